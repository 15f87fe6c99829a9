"""Generators: each makes new drawings from the given ones, and never sees the human side.

Other packages add theirs as entry points of the group `visual_turing_test.generators`.
Importing this package loads none of them.
"""

from importlib.metadata import EntryPoint, entry_points
from typing import Any, Protocol

import numpy as np

from agp_core.drawings import Drawing
from agp_core.errors import InputError

GROUP = "visual_turing_test.generators"

_BUILT_IN = {
    "agp-vae": ("agp_vae", "AGP-VAE over Gaussian parts, with no picking by eye"),
    "agp-vae-paper": ("agp_vae_paper", "AGP-VAE as published, run unattended (slow)"),
    "bpl": ("bpl", "Bayesian Program Learning: motor programs of strokes"),
    "affine": ("affine", "Stretched and turned copies: a deliberately weak control"),
    "human": ("human", "Other people's drawings: a null control"),
}


class Generator(Protocol):
    def __call__(
        self, task: str, given: list[Drawing], count: int, rng: np.random.Generator, **settings: Any
    ) -> list[Drawing]:
        """`count` drawings for the task. All chance comes from `rng`."""


def available() -> dict[str, str]:
    """Each generator's name, with a line that describes it."""
    added = {name: f"From {point.module}" for name, point in _added().items()}
    return {name: description for name, (_, description) in _BUILT_IN.items()} | added


def load(name: str) -> Generator:
    if name in _BUILT_IN:
        return EntryPoint(name, f"{__name__}.{_BUILT_IN[name][0]}:generate", GROUP).load()
    if name in _added():
        return _added()[name].load()
    choices = ", ".join(available())
    raise InputError(f"There is no generator called {name!r}. Choose from: {choices}.")


def _added() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=GROUP) if point.name not in _BUILT_IN}
