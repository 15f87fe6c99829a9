"""One-shot classification: how well one drawing's programs can be made to draw another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from agp_core.bpl.alignment import Outline, aligned, warped
from agp_core.bpl.fitting import Motion, climb
from agp_core.bpl.model import Model
from agp_core.bpl.parser import Parse, in_model_ink, parse
from agp_core.bpl.splines import Array
from agp_core.bpl.tokens import Rig, further_tokens
from agp_core.drawings import Drawing

LEADERS = 3


@dataclass(frozen=True)
class Concept:
    """A drawing with its posterior over programs."""

    drawing: Drawing
    outline: Outline
    parses: list[Parse]
    log_evidence: float
    """log P(drawing)."""


def learn_concept(drawing: Drawing, model: Model, rng: np.random.Generator) -> Concept:
    parses = parse(drawing, rng=rng, model=model)
    evidence = float(logsumexp([parse.score for parse in parses]))
    return Concept(in_model_ink(drawing), Outline.of(drawing), parses, evidence)


class Template:
    """One of a concept's parses, ready to be fitted to other drawings."""

    def __init__(self, concept: Concept, rank: int, model: Model) -> None:
        self._rig = Rig(concept.parses[rank].program)
        tokens = further_tokens(self._rig, model)
        self._motion = self._rig.motion(tokens)
        self._log_peak = concept.parses[rank].score - concept.log_evidence + tokens.log_peak

    def refit(self, target: Concept, *, thorough: bool = False) -> float:
        """log of the parse's weight times P(target, token | parse), at the best token found.

        A thorough search also climbs from the unaligned token, under a heavier blur.
        """
        motion, z = warped(self._motion, target.outline)
        best = self._climb(target, motion, aligned(motion, z, target.outline), blur=1.5, steps=15)
        return max(best, self._climb(target, motion, z, blur=3.0, steps=30)) if thorough else best

    def _climb(self, target: Concept, motion: Motion, z: Array, blur: float, steps: int) -> float:
        carried = self._rig.carried(motion.at(z))
        fit = climb(target.drawing, motion, z, carried, blur=blur, steps=steps)
        return self._log_peak - float(fit.z @ fit.z) / 2 + fit.log_likelihood


def two_way_scores(
    query: Concept, examples: Sequence[Concept], model: Model, *, leaders: int = LEADERS
) -> Array:
    """log P(query | example) + log P(example | query) - log P(example), for each example.

    Every example is scored with the best parses, and then the leaders thoroughly, with all. That
    can only add to a score, so the others stay behind.
    """
    own = Template(query, 0, model)
    evidence = np.array([example.log_evidence for example in examples])
    fits = np.array([Template(each, 0, model).refit(query) + own.refit(each) for each in examples])
    for index in np.argsort(evidence - fits)[:leaders]:
        leader = examples[index]
        fits[index] = _predicts(leader, query, model) + _predicts(query, leader, model)
    return fits - evidence


def _predicts(source: Concept, target: Concept, model: Model) -> float:
    """log P(target | source)."""
    templates = (Template(source, rank, model) for rank in range(len(source.parses)))
    return float(logsumexp([template.refit(target, thorough=True) for template in templates]))
