"""Finding things by the names that commands are given."""

from django.contrib.auth.models import User

from agp_core.errors import InputError
from experiments.models import Study


def find_study(slug: str, *, kind: str | None = None) -> Study:
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        known = ", ".join(Study.objects.values_list("slug", flat=True)) or "none"
        raise InputError(f"There is no study called “{slug}”. Studies: {known}.")
    if kind and study.kind != kind:
        raise InputError(f"“{slug}” is a {study.kind} study, and this is for {kind} studies.")
    return study


def find_owner(username: str | None) -> User | None:
    """What has no owner is seen by superusers alone."""
    owner = User.objects.filter(username=username).first()
    if username and owner is None:
        raise InputError(f"There is no researcher called “{username}”.")
    return owner
