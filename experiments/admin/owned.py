"""The admin of anything that has an owner."""

from collections import Counter
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db import connection
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from experiments.admin.pages import page
from experiments.admin.stale import MergingForm, typed_texts
from experiments.admin_site import ResearcherSite

MOST_NAMED = 10


class OverviewChangeList(ChangeList):
    def url_for_result(self, result: Any) -> str:
        overview = getattr(result, "get_absolute_url", None)
        return overview() if overview else super().url_for_result(result)


class OwnedAdmin(admin.ModelAdmin):
    own_urls: list[URLPattern] = []
    form = MergingForm
    actions = None
    view_on_site = False
    show_facets = admin.ShowFacets.NEVER
    list_select_related = ["owner"]
    change_form_template = "admin/owned_form.html"

    def get_urls(self) -> list[URLPattern]:
        return cast(ResearcherSite, self.admin_site).guarded(self.own_urls) + super().get_urls()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return self.model.objects.visible_to(request.user)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        obj = super().get_object(request, object_id, from_field)
        if obj and request.method == "POST" and connection.in_atomic_block:
            # Edits, deleting and a study's opening take turns, so that each sees the one before.
            obj.refresh_from_db(from_queryset=self.model.objects.select_for_update(no_key=True))
        return obj

    def change_view(
        self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if (typed := typed_texts(request.POST)) and not self.get_object(request, object_id):
            gone = page(request, "admin/gone.html", "Nothing was saved", typed=typed)
            gone.status_code = 404
            return gone
        return super().change_view(request, object_id, *args, **kwargs)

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

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*super().get_fields(request, obj), "owner"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        theirs = [] if self.has_delete_permission(request, obj) else ["shared_with"]
        superusers = [] if request.user.is_superuser else ["owner"]
        return [*self.readonly_fields, *theirs, *superusers]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "shared_with":
            field = db_field.formfield(widget=forms.CheckboxSelectMultiple)
            field.queryset = field.queryset.order_by("username")
            return field
        if db_field.name == "owner":
            return db_field.formfield(empty_label="Superusers alone")
        # Without the admin's pop-up buttons beside related objects.
        if db_field.is_relation:
            return db_field.formfield()
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Model, form: Any, change: bool) -> None:
        """Write only what was edited: workers and judges change the other columns meanwhile."""
        columns = {field.name for field in obj._meta.concrete_fields}
        obj.save(update_fields=columns & set(form.changed_data) | set(getattr(form, "derived", [])))

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> Any:
        has_page = hasattr(obj, "get_absolute_url")
        return redirect(obj) if has_page else super().response_post_save_change(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Say in a line what goes, where Django would list every picture and trial."""
        (obj,) = objs
        blocking = [
            f"{why}: {names}."
            for why, things in self.dependants(obj).items()
            if (names := names_for(request.user, things))
        ]
        return [self.what_goes(obj)], {}, set(), [*self.why_it_stays(obj), *blocking]

    def what_goes(self, obj: Any) -> str:
        return str(obj)

    def why_it_stays(self, obj: Any) -> list[str]:
        return []

    def dependants(self, obj: Any) -> dict[str, QuerySet[Any]]:
        """The owned things that keep it from being deleted, under a phrase that says why."""
        return {}


def names_for(user: Any, things: QuerySet[Any]) -> str:
    """Name the things that the user may see. Of the rest, say only whom to ask."""
    visible = things.model.objects.visible_to(user).filter(pk__in=things)
    names = [f"“{each}”" for each in visible]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} more"]
    owners = things.exclude(pk__in=visible).values_list("pk", "owner__username")
    for owner, count in Counter(dict(owners).values()).items():
        names.append(f"{count} that {owner or 'a superuser'} has not shared with you")
    return ", ".join(names)
