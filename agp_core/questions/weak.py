"""A weak model for any set, as a control that shows that judges could have caught a machine."""

from dataclasses import replace

import numpy as np
from PIL import Image

from agp_core.files.images import encode_png, open_image
from agp_core.questions.origins import MACHINE
from agp_core.questions.values import Question

BLOCKS = 16
"""A picture that has nothing to be a copy of is cut down to this many blocks a side."""


def weakened(question: Question, rng: np.random.Generator) -> Question:
    """Put a weak model in the place of the question's models.

    It makes slightly turned copies of one picture: the character to be redrawn, or else the first
    model's first picture. Where a lone copy could not be seen to be one, it is made blocky.
    """
    first = next(iter(question.models.values()))
    redraws = question.task == "exemplars" and len(question.reference) == 1
    like = open_image(first[0], question.name)
    original = open_image(question.reference[0], question.name) if redraws else like
    original = original.convert(like.mode).resize(like.size)
    if len(first) == 1 and not redraws:
        small = original.reduce(max(max(original.size) // BLOCKS, 2))
        original = small.resize(like.size, Image.Resampling.NEAREST)
    paper = original.getpixel((0, 0))
    angles = rng.uniform(1, 3, len(first)) * rng.choice([-1, 1], len(first))
    copies = (
        original.rotate(angle, Image.Resampling.BILINEAR, fillcolor=paper) for angle in angles
    )
    pictures = tuple(encode_png(np.asarray(copy)) for copy in copies)
    return replace(question, models={MACHINE: pictures}, strokes={})
