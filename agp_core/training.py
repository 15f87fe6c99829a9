"""A model is trained on a corpus here, and its weights record how to train it again.

A trainer is `train(corpus, *, rng, progress=None, **options)`, and returns named arrays.
Importing this module loads none of them.
"""

import inspect
import json
import math
import shlex
from typing import Any

import numpy as np

from agp_core.drawings.corpus import Corpus
from agp_core.drawings.fingerprints import fingerprint
from agp_core.errors import InputError, unknown
from agp_core.files.reading import digest_of
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.files.weights import Weights, read_weights
from agp_core.names import Progress
from agp_core.registry import Method, Registry

_BUILT_IN: dict[str, Method] = {
    "agp-vae": Method("agp_core.agp.learned.training:train", "The default generator"),
    "elastic": Method("agp_core.agp.elastic.training:train", "The default classifier"),
    "convnet": Method("agp_core.classifiers.convnet:train", "A baseline classifier, by features"),
    "siamese": Method("agp_core.classifiers.siamese:train", "A baseline classifier, by pairs"),
}
TRAINERS = Registry("model to train", _BUILT_IN)
_BASELINE_SHAPES = {"convnet": "a1222ed97105", "siamese": "5306f5b6beb2"}
"""These ship no weights, and only torch could build them, so `_shapes` of each is noted here."""
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def train(
    model: str,
    corpus: Corpus,
    *,
    seed: int = 0,
    options: dict[str, Any] | None = None,
    progress: Progress | None = None,
) -> Weights:
    """Train one of `TRAINERS` on every alphabet of the corpus."""
    options = {} if options is None else options
    check_options(model, options)
    record = {
        "corpus": corpus.name,
        "alphabets": list(corpus.alphabets),
        "fingerprints": {name: fingerprint(corpus, name) for name in corpus.alphabets},
        "seed": seed,
        "options": options,
        "command": _command(model, corpus.name, seed, options),
    }
    rng = np.random.default_rng(seed)
    arrays = TRAINERS.load(model)(corpus, rng=rng, progress=progress, **options)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError("Training diverged: some weights are not finite. Try another seed.")
    return Weights(model, arrays, record)


def check_fit(weights: Weights, name: str) -> None:
    """Refuse weights that no model of this release can load, without importing any model."""
    if problems := unknown(TRAINERS.kind, weights.model, TRAINERS.methods()):
        raise InputError(*problems)
    if shipped := SHIPPED_WEIGHTS.get(weights.model):
        expected = _shapes(read_weights(shipped))
    else:
        expected = _BASELINE_SHAPES[weights.model]
    if _shapes(weights) != expected:
        raise InputError(f"{name}: these do not fit this release's {weights.model}. Train again.")


def _shapes(weights: Weights) -> str:
    """Return a short digest of the arrays' names and shapes."""
    shapes = {name: array.shape for name, array in weights.arrays.items()}
    return digest_of(json.dumps(shapes, sort_keys=True).encode())[:12]


def default_options(model: str) -> dict[str, Any]:
    """Return every option that a model's trainer takes, with its default."""
    parameters = inspect.signature(TRAINERS.load(model)).parameters.values()
    named = (each for each in parameters if each.kind == each.KEYWORD_ONLY)
    return {each.name: each.default for each in named if each.name not in ("rng", "progress")}


def check_options(model: str, options: Any) -> None:
    """Refuse options that the trainer does not take, or that are unlike their defaults in kind."""
    defaults = default_options(model)
    offered = f"Its options, with their defaults, are {json.dumps(defaults, default=str)}."
    if not isinstance(options, dict):
        raise InputError(f"The options of {model} must be a JSON object. {offered}")
    if strangers := [repr(name) for name in options if name not in defaults]:
        raise InputError(f"{model} has no option {' or '.join(strangers)}. {offered}")
    if problems := [p for name in options for p in _unlike(name, options[name], defaults[name])]:
        raise InputError(*problems)


def _unlike(name: str, value: Any, default: Any) -> list[str]:
    kind = type(default)
    if kind in _KINDS and type(value) not in (kind, int if kind is float else kind):
        return [f"The option {name!r} must be {_KINDS[kind]}, not {value!r}."]
    if kind in (int, float) and default >= 0:
        least = 1 if kind is int and default > 0 else 0
        if not least <= value < math.inf:
            return [f"The option {name!r} must be {_KINDS[kind]} from {least} up, not {value!r}."]
    return []


def _command(model: str, corpus: str, seed: int, options: dict[str, Any]) -> str:
    words = ["turing", "train", model, "--corpus", corpus, "--out", "weights.safetensors"]
    words += ["--seed", str(seed), *(["--options", json.dumps(options)] if options else [])]
    return shlex.join(words)
