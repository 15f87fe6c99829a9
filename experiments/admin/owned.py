"""The admin of anything that has an owner."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.urls import URLPattern

from experiments.admin_site import ResearcherSite


class OverviewChangeList(ChangeList):
    def url_for_result(self, result: Any) -> str:
        overview = getattr(result, "get_absolute_url", None)
        return overview() if overview else super().url_for_result(result)


class OwnedAdmin(admin.ModelAdmin):
    own_urls: list[URLPattern] = []
    actions = None
    view_on_site = False
    show_facets = admin.ShowFacets.NEVER
    list_select_related = ["owner"]
    change_form_template = "admin/owned_form.html"

    def get_urls(self) -> list[URLPattern]:
        return cast(ResearcherSite, self.admin_site).guarded(self.own_urls) + super().get_urls()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return self.model.objects.visible_to(request.user)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return OverviewChangeList

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.admin_site.has_permission(request)

    has_add_permission = has_module_permission

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # `get_queryset` has done the choosing.

    has_change_permission = has_view_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None or obj.belongs_to(request.user)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        theirs = [] if self.has_delete_permission(request, obj) else ["shared_with"]
        return [*self.readonly_fields, *theirs]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "shared_with":
            field = db_field.formfield(widget=forms.CheckboxSelectMultiple)
            field.queryset = field.queryset.order_by("username")
            return field
        # Without the admin's pop-up buttons beside related objects.
        if db_field.is_relation:
            return db_field.formfield()
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        """Write only what was edited: workers and judges change the other columns meanwhile."""
        columns = {field.name for field in obj._meta.concrete_fields}
        obj.save(update_fields=columns & set(form.fields) | set(getattr(form, "derived", [])))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Say in a line what goes, where Django would list every picture and trial."""
        (obj,) = objs
        return [self.what_goes(obj)], {}, set(), self.why_it_stays(obj)

    def what_goes(self, obj: Any) -> str:
        return str(obj)

    def why_it_stays(self, obj: Any) -> list[str]:
        return []
