"""Differences between the sides that have nothing to do with drawing."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, kstwo, rankdata

from agp_core.errors import first_few
from agp_core.questions.audit.examination import Examined
from agp_core.questions.audit.finishes import FINISHES, OTHER_FINISHES
from agp_core.questions.audit.report import Kind, Leak

SIGNIFICANCE = 0.001
"""This holds for each finish, and is shared among a set's models."""
FEWEST_FOR_A_GAP = 6
"""Photographs and words differ so much that fewer may fall into two groups by chance."""
REUSE = 0.2
"""The sides' shares of images seen in other questions may differ by this much."""


def find_leaks(questions: list[Examined], kind: Kind, *, models: int = 1) -> list[Leak]:
    """Find the leaks of one of a set's `models`."""
    names = [name for name in FINISHES | OTHER_FINISHES if name in questions[0].human.finishes[0]]
    found = [_finish_leak(name, questions, kind, SIGNIFICANCE / models) for name in names]
    return [leak for leak in (*found, _duplicates(questions), _reuse(questions)) if leak]


def _finish_leak(name: str, questions: list[Examined], kind: Kind, level: float) -> Leak | None:
    finish = (FINISHES | OTHER_FINISHES)[name]
    machine, human = (
        np.array([each[name] for q in questions for each in q.sides[side].finishes])
        for side in ("machine", "human")
    )
    gap = max(machine.min() - human.max(), human.min() - machine.max())
    split = gap > max(finish.tolerance, np.ptp(machine), np.ptp(human))
    split = split and (kind == "line drawings" or len(human) >= FEWEST_FOR_A_GAP)
    if not split and not (name == "duration" and _one_ends_first(questions, level)):
        deciles = np.percentile([machine, human], [10, 50, 90], axis=1)
        sizes = [len(question.human.digests) for question in questions]
        visible = np.ptp(deciles, axis=1).max() > finish.tolerance
        if not visible or chance_of_difference(machine, human, sizes) >= level:
            return None
    shift = machine.mean() - human.mean()
    if abs(shift) > abs(machine.std() - human.std()):
        words = finish.more if shift > 0 else finish.less
    else:
        words = f"vary {'more' if machine.std() > human.std() else 'less'} in {name}"
    noun = "drawings" if kind == "line drawings" else "pictures"
    return Leak(name, f"The machine's {noun} {words} than people's. Judges can go by that alone.")


def _one_ends_first(questions: list[Examined], level: float) -> bool:
    """Films play side by side, where a gap shows that is small against the set's whole range."""
    ends = [
        [max(f["duration"] for f in side.finishes) for side in q.sides.values()] for q in questions
    ]
    gaps, visible = np.diff(ends).ravel(), OTHER_FINISHES["duration"].tolerance
    counts = np.sum(gaps > visible), np.sum(gaps < -visible)
    return bool(2 * binom.cdf(min(counts), sum(counts), 0.5) < level)


def chance_of_difference(machine: NDArray, human: NDArray, sizes: list[int]) -> float:
    """Return Kolmogorov and Smirnov's p, for sides that come in questions of these sizes.

    A model's drawings for one question are often much alike, so they count as fewer: the sample is
    divided by the design effect of their ranks.
    """
    ranks = rankdata([machine, human]).reshape(2, -1)
    excess = ranks[0] - ranks[1]
    by_question = np.add.reduceat(excess - excess.mean(), np.cumsum([0, *sizes[:-1]]))
    effect = max(1, np.sum(by_question**2) / (ranks.size * ranks.var() + 1e-9))
    below = [np.searchsorted(np.sort(side), ranks.ravel(), side="right") for side in ranks]
    distance = np.abs(below[0] - below[1]).max() / len(human)
    return float(kstwo.sf(distance, max(1, round(len(human) / 2 / effect))))


def _duplicates(questions: list[Examined]) -> Leak | None:
    names = [q.question.name for q in questions if _repeats_an_image(q)]
    if not names:
        return None
    listed = first_few(names)
    return Leak("duplicates", f"The same image is shown twice within a question: {listed}.")


def _repeats_an_image(question: Examined) -> bool:
    shown = question.human.digests + question.machine.digests
    return len(set(shown) - set(question.reference_digests)) < len(shown)


def _reuse(questions: list[Examined]) -> Leak | None:
    machine, human = (_reused_share(questions, side) for side in ("machine", "human"))
    if abs(machine - human) <= REUSE:
        return None
    return Leak(
        "reuse",
        f"{machine:.0%} of the machine's images and {human:.0%} of people's come up in more than "
        "one question. Judges may learn which side repeats.",
    )


def _reused_share(questions: list[Examined], side: str) -> float:
    uses = Counter(d for q in questions for d in set(q.sides[side].digests))
    return sum(count for count in uses.values() if count > 1) / uses.total()
