"""Researchers' accounts, which superusers manage."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

admin.site.unregister([Group, User])


@admin.register(User)
class ResearcherAdmin(UserAdmin):
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = []
    actions = None
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]})]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)
