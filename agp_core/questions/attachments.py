"""Some generators run on a trained file. A set records its digest, and never where it was."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from agp_core.errors import InputError
from agp_core.files.reading import digest_of, read_file
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.questions.values import Model

WEIGHTS, LIBRARY = "weights", "library"
FILE_SETTINGS = {"agp-vae": WEIGHTS, "bpl": LIBRARY}
"""Each of these generators has one setting that names a file."""


def file_setting(model: Model) -> str | None:
    """Return the name of the model's setting for a trained file, if it has one."""
    return FILE_SETTINGS.get(model.generator) if isinstance(model.settings, dict) else None


def is_digest(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{64}", value))


def is_built_in(generator: str, named: object) -> bool:
    """Say whether a setting's value stands for what the generator has when it is given no file."""
    return named is None or named == shipped_digest(generator)


@cache
def shipped_digest(generator: str) -> str | None:
    return digest_of(data) if (data := shipped_weights(generator)) else None


@cache
def shipped_weights(generator: str) -> bytes:
    return SHIPPED_WEIGHTS[generator].read_bytes() if generator in SHIPPED_WEIGHTS else b""


def with_file(model: Model, data: bytes | None) -> Model:
    """Attach the file's contents, or None for the built-in one, and set its digest."""
    key = FILE_SETTINGS[model.generator]
    digest = shipped_digest(model.generator) if data is None else digest_of(data)
    return replace(model, settings=model.settings | {key: digest}, attachments={key: data})


def pinned(model: Model) -> Model:
    """Read the file that the model's settings name, once, so that all questions get the same."""
    key = file_setting(model)
    if key is None or (key == LIBRARY and key not in model.settings | model.attachments):
        return model
    named = (model.settings | model.attachments).get(key)
    if is_built_in(model.generator, named):
        return with_file(model, None)
    if is_digest(named):
        raise InputError(f"{named!s}: this is a digest. Give the path of that file as the {key}.")
    if not isinstance(named, str | Path | bytes):
        raise InputError(f"The {key} must be the path of a file, not {named!r}.")
    return with_file(model, _checked(model.generator, named))


def _checked(generator: str, source: str | Path | bytes) -> bytes:
    if FILE_SETTINGS[generator] == WEIGHTS:
        from agp_core.files.weights import read_weights

        data = source if isinstance(source, bytes) else read_file(Path(source).expanduser())
        read_weights(data, generator, name=None if isinstance(source, bytes) else str(source))
        return data
    from agp_core.bpl.library import library_bytes, read_library

    data = source if isinstance(source, bytes) else library_bytes(source)
    read_library(data, "The library" if isinstance(source, bytes) else str(source))
    return data
