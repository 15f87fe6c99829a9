"""BPL's learned libraries: storing them, and tying a set to the one that it is made with."""

import hashlib
import re
from dataclasses import replace

from django.utils import timezone

from agp_core.errors import InputError
from agp_core.questions.values import Recipe
from experiments.database import database_exists, prepare_database
from experiments.models import BplLibrary


def store_library(data: bytes) -> str:
    """Make this the library of new sets, and return its digest."""
    stored, _ = BplLibrary.objects.update_or_create(
        digest=digest_of(data), defaults={"data": data, "created_at": timezone.now()}
    )
    return stored.digest


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def pin_library(recipe: Recipe) -> Recipe:
    """Name the latest library in a BPL recipe that names none. None stands for the built-in one."""
    if recipe.generator != "bpl" or "library" in recipe.settings:
        return recipe
    latest = BplLibrary.objects.order_by("-created_at", "-pk").values_list("digest", flat=True)
    return replace(recipe, settings=recipe.settings | {"library": latest.first()})


def attach_library(recipe: Recipe) -> Recipe:
    """The recipe with the stored library that it names, ready for `make_question`."""
    digest = recipe.settings.get("library") if recipe.generator == "bpl" else None
    if digest is None:
        return recipe
    stored = BplLibrary.objects.filter(digest=digest).first()
    if stored is None:
        raise _missing(digest)
    return replace(recipe, attachments={"library": bytes(stored.data)})


def resolve_library(recipe: Recipe) -> Recipe:
    """Pin and attach for a command, where the setting may be a file. It creates no database."""
    if recipe.generator != "bpl" or not isinstance(recipe.settings, dict):
        return recipe
    named = recipe.settings.get("library")
    if named is not None and not re.fullmatch("[0-9a-f]{64}", str(named)):
        return _with_file(recipe, str(named))
    if named is None and ("library" in recipe.settings or not database_exists()):
        return replace(recipe, settings=recipe.settings | {"library": None})
    if not database_exists():
        raise _missing(named)
    prepare_database()
    return attach_library(pin_library(recipe))


def _with_file(recipe: Recipe, path: str) -> Recipe:
    from agp_core.bpl.library import library_bytes, read_library

    data = library_bytes(path)
    read_library(data, path)
    settings = recipe.settings | {"library": digest_of(data)}
    return replace(recipe, settings=settings, attachments={"library": data})


def _missing(digest: object) -> InputError:
    return InputError(
        f"No BPL library {digest} is stored here. Give the path of its file as the library."
    )
