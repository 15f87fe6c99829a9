"""`turing train agp-vae` fits every part of the model to one corpus, a stage at a time."""

import numpy as np
import torch

from agp_core.agp.learned.model import AgpVae
from agp_core.agp.learned.training import calibration, characters, criticism, flow, people
from agp_core.agp.learned.training.data import Tally, TrainingSet
from agp_core.drawings.corpus import Corpus
from agp_core.files.weights import Arrays
from agp_core.names import Progress


def train(
    corpus: Corpus, *, rng: np.random.Generator, progress: Progress | None = None, epochs: int = 80
) -> Arrays:
    """Return the weights. The decoder sees each drawing `epochs` times."""
    tally, streams = Tally(progress), iter(rng.spawn(7))
    data = TrainingSet(corpus, next(streams), tally.stage(2))
    with torch.random.fork_rng([]):
        torch.manual_seed(int(rng.integers(2**63)))
        model = AgpVae().requires_grad_(False).eval()
    people.fit_variation(model, data, next(streams), tally.stage(2))
    flow.fit_decoder(model, data, next(streams), tally.stage(70), epochs=epochs)
    calibration.calibrate(model, data, next(streams), tally.stage(4))
    calibration.fit_picker(model, data, next(streams), tally.stage(4))
    criticism.fit_eye(model.prior, data, next(streams), tally.stage(15))
    characters.fit_picker(model.prior, data, next(streams), tally.stage(3))
    return model.arrays()
