from django.apps import AppConfig
from django.contrib.admin import apps as admin_apps


class ExperimentsConfig(AppConfig):
    name = "experiments"
    default = True

    def ready(self) -> None:
        from experiments import checks  # noqa: F401


class ResearcherAdminConfig(admin_apps.AdminConfig):
    default = False
    default_site = "experiments.admin_site.ResearcherSite"
