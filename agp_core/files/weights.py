"""What training learns is kept as a safetensors file, which holds numbers and text but no code."""

import json
from base64 import b64decode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from agp_core.errors import InputError
from agp_core.files.reading import read_file

Arrays = dict[str, NDArray]
_RECORD = "record.json"


@dataclass(frozen=True, eq=False)
class Weights:
    model: str
    """This is the name that `turing train` was given."""
    arrays: Arrays
    record: dict[str, Any] = field(default_factory=dict)
    """This says how they were made: the corpus, its alphabets, the seed and the command."""


def pack_weights(weights: Weights) -> bytes:
    record = json.dumps({"model": weights.model, **weights.record}, sort_keys=True).encode()
    arrays = {name: np.asarray(array, order="C") for name, array in weights.arrays.items()}
    return save(arrays | {_RECORD: np.frombuffer(record, np.uint8)})


def read_weights(
    source: str | Path | bytes, model: str | None = None, *, name: str | None = None
) -> Weights:
    """Read a file, or its bytes. With `model`, refuse the weights of any other."""
    name = name or ("The weights" if isinstance(source, bytes) else str(source))
    data = source if isinstance(source, bytes) else read_file(source)
    try:
        arrays = load(data)
        record = dict(json.loads(arrays.pop(_RECORD).tobytes()))
        found = str(record.pop("model"))
        _check_record(record)
    except (SafetensorError, KeyError, RecursionError, TypeError, ValueError) as error:
        if isinstance(error, SafetensorError) and data[8:10] == b'{"':  # The header is JSON.
            raise InputError(f"{name}: cut short or damaged. Copy the file again.") from error
        raise InputError(f"{name}: not a file that `turing train` wrote.") from error
    if model not in (None, found):
        raise InputError(f"{name}: these were trained for {found}, not for {model}.")
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"{name}: some of the numbers are not finite.")
    return Weights(found, arrays, record)


def read_arrays(source: str | Path | bytes, model: str, *, like: Arrays) -> Arrays:
    """Read a model's arrays, and refuse any whose names or shapes differ from those of `like`."""
    arrays = read_weights(source, model).arrays
    if arrays.keys() != like.keys() or any(arrays[key].shape != like[key].shape for key in like):
        raise InputError(f"The weights do not fit this release's {model}. Train it again.")
    return arrays


def _check_record(record: dict[str, Any]) -> None:
    for fingerprint in dict(record.get("fingerprints", {})).values():
        b64decode(fingerprint, validate=True)
    if not isinstance(record.get("fingerprints", {}), dict) or not is_storable(record):
        raise ValueError("The record is damaged.")


def is_storable(record: dict[str, Any]) -> bool:
    """Python reads NaN, lone surrogates and NUL, none of which a database can store as JSON."""
    try:
        text = json.dumps(record, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return False
    return rb"\u0000" not in text.replace(rb"\\", b"")
