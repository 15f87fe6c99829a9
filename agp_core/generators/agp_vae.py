"""AGP-VAE that needs no picking by eye."""

import numpy as np

from agp_core.agp.hand import idealise, write
from agp_core.agp.part_vae import LATENT, PartVAE
from agp_core.agp.recombine import recombine
from agp_core.agp.variation import vary
from agp_core.drawings import Drawing
from agp_core.drawings.strokes import find_strokes

PROTOTYPES = 160
CARE = 0.3


def generate(
    task: str, given: list[Drawing], count: int, rng: np.random.Generator
) -> list[Drawing]:
    traced = [find_strokes(drawing) for drawing in given]
    if task == "exemplars":
        parts = idealise(traced[0], rng)
        characters = [parts.at(vary(parts, 1, rng)[0])]
    else:
        characters = [idealise(strokes, rng) for strokes in recombine(traced, count, rng)]
    model = PartVAE([vary(parts, PROTOTYPES, rng) for parts in characters], rng).fit(rng)
    drawings = []
    for label in np.arange(count) % len(characters):
        latent = rng.standard_normal(LATENT) * rng.lognormal(0, CARE)
        drawings.append(write(characters[label].at(model.decode(label, latent)), 5.0, rng))
    return drawings
