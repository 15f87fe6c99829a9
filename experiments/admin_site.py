from django.contrib import admin


class ResearcherSite(admin.AdminSite):
    pass
