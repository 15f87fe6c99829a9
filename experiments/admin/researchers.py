"""Researchers' accounts, which superusers manage."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from experiments.admin.stale import MergingForm
from experiments.models import Corpus, QuestionSet, Study, Weights
from experiments.studies.lifecycle import revoke_links

OWNED = (Corpus, QuestionSet, Study, Weights)
LAST_SUPERUSER = "This is the last active superuser. Make someone else one first."

admin.site.unregister([Group, User])
User._meta.verbose_name, User._meta.verbose_name_plural = "researcher", "researchers"


@transaction.atomic
def _is_last_superuser(user: User) -> bool:
    # The lock keeps two superusers from removing each other at the same moment.
    superusers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    return list(superusers.select_for_update(no_key=True)) == [user]


def _studies_of(pk: int | None) -> set[Study]:
    """Find the studies whose links a researcher can read."""
    user = User.objects.filter(pk=pk or 0, is_active=True).first()
    return set(Study.objects.visible_to(user)) if user else set()


@contextmanager
def _revoking_lost_links(request: HttpRequest, pk: int | None) -> Iterator[None]:
    """Whoever loses a study meanwhile may have kept a link to its pictures."""
    before = _studies_of(pk)
    yield
    lost = before - _studies_of(pk)
    for study in lost:
        revoke_links(study)
    if lost:
        messages.info(
            request,
            "Earlier preview and machine judges' links no longer work in the studies that this "
            f"researcher has lost ({len(lost)}).",
        )


class ResearcherForm(MergingForm, UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        if not (given["is_superuser"] and given["is_active"]) and _is_last_superuser(self.instance):
            raise ValidationError(LAST_SUPERUSER)
        return super().clean()


@admin.register(User)
class ResearcherAdmin(UserAdmin):
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = []
    actions = None
    form = ResearcherForm
    change_form_template = "admin/owned_form.html"
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]})]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        with _revoking_lost_links(request, obj.pk):
            super().save_model(request, obj, form, change)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        (user,) = objs
        owned = ", ".join(
            f"{model._meta.verbose_name_plural} ({model.objects.filter(owner=user).count()})"
            for model in OWNED
        )
        goes = f"The account “{user}”, its Try it pages and its tuning. You take over its {owned}."
        if _is_last_superuser(user):
            return [], {}, set(), [LAST_SUPERUSER]
        if user == request.user:
            return [], {}, set(), ["Another superuser must do it, and takes over what you own."]
        return [goes], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        with _revoking_lost_links(request, obj.pk):
            for model in OWNED:
                model.objects.filter(owner=obj).update(owner=request.user)
            super().delete_model(request, obj)
