"""AGP-VAE, trained on other alphabets to vary a drawing as people do and to pick new characters."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from agp_core.agp.learned.model import AgpVae
from agp_core.drawings import Drawing
from agp_core.errors import InputError
from agp_core.files.shipped import SHIPPED_WEIGHTS

TEMPERATURES = (0.1, 3.0)


def generate(
    task: str,
    given: list[Drawing],
    count: int,
    rng: np.random.Generator,
    *,
    temperature: float = 1.0,
    weights: str | Path | bytes | None = None,
) -> list[Drawing]:
    """`temperature` multiplies the encoder's noise. `weights` come from `turing train agp-vae`."""
    low, high = TEMPERATURES
    if not isinstance(temperature, int | float) or not low <= temperature <= high:
        raise InputError(f"The temperature must be from {low} to {high:g}, not {temperature!r}.")
    given = [drawing for drawing in given if drawing.any()]
    if not given:
        raise InputError("AGP-VAE needs a given drawing with some ink in it.")
    model = _model(weights) if isinstance(weights, str | Path) else _kept_model(weights)
    if task == "exemplars":
        return model.new_examples(given[0], count, rng, temperature=temperature)
    return model.new_characters(given, count, rng, temperature=temperature)


def _model(weights: str | Path | bytes | None) -> AgpVae:
    return AgpVae.read(SHIPPED_WEIGHTS["agp-vae"] if weights is None else weights)


_kept_model = lru_cache(maxsize=2)(_model)
"""A path is read afresh each time, since its file may have been trained again."""
