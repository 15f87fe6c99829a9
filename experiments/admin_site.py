"""The researcher's site. Any staff user is a researcher; `Owned` decides what they see."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver


class ResearcherSite(admin.AdminSite):
    site_header = site_title = "Visual Turing Test"
    index_title = "Can people tell the machine’s handwriting from a person’s?"
    index_template = "admin/home.html"
    site_url = None
    enable_nav_sidebar = False

    def guarded(self, patterns: list[URLPattern]) -> list[URLPattern]:
        """The same URLs, for researchers who are logged in."""
        return [
            URLPattern(each.pattern, self.admin_view(each.callback), each.default_args, each.name)
            for each in patterns
        ]

    def get_urls(self) -> list[URLPattern | URLResolver]:
        from experiments.admin import analytics, backups, tryouts, tuning

        return [
            *self.guarded([*analytics.site_urls, *tryouts.urls, *tuning.urls, *backups.urls]),
            *super().get_urls(),
        ]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        from experiments.models import ScheduledBackup, Worker

        idle = self.has_permission(request) and not Worker.objects.alive().filter(queue="default")
        backup = ScheduledBackup.objects.first() if request.user.is_superuser else None
        return super().each_context(request) | {"no_worker": idle, "scheduled_backup": backup}

    def index(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> TemplateResponse:
        from experiments.admin.home import home_context

        return super().index(request, home_context(request))
