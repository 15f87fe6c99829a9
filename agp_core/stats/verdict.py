"""What a share of answers shows: its estimate, and whether judges can tell."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from agp_core.stats.intervals import CHANCE, Share


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """`mean`, `sd`, `min` and `max` are over judges; `low` and `high` bound the 95% interval."""

    mean: float
    sd: float | None
    min: float
    max: float
    low: float
    high: float
    judges: int
    questions: int
    trials: int


@dataclass(frozen=True, kw_only=True)
class Accuracy(Estimate):
    verdict: str
    low90: float
    high90: float
    d_prime: float
    judge_sd: float | None
    """How much judges' true accuracies differ, once the luck of the trials is taken out."""


def estimate(share: Share) -> Estimate:
    low, high = share.interval()
    return Estimate(
        mean=share.mean,
        sd=float(share.by_judge.std(ddof=1)) if len(share.judges) > 1 else None,
        min=float(share.by_judge.min()),
        max=float(share.by_judge.max()),
        low=low,
        high=high,
        judges=len(share.judges),
        questions=len(share.questions),
        trials=len(share.hits),
    )


def accuracy(share: Share, *, margin: float) -> Accuracy:
    low90, high90 = share.interval(0.90)
    return Accuracy(
        **vars(estimate(share)),
        verdict=verdict(share, margin=margin),
        low90=low90,
        high90=high90,
        d_prime=_d_prime(share),
        judge_sd=_judge_sd(share),
    )


def verdict(share: Share, *, margin: float) -> str:
    low90, high90 = share.interval(0.90)
    low, high = share.interval()
    within_margin = low90 >= CHANCE - margin and high90 <= CHANCE + margin
    if not within_margin and not low <= CHANCE <= high:
        return "distinguishable"
    if _judges_differ(share, margin):
        return "split"
    return "indistinguishable" if within_margin else "inconclusive"


def _judges_differ(share: Share, margin: float) -> bool:
    """Whether Cochran's Q rejects, at 2.5%, that true accuracies have an SD within the margin."""
    if not share.generalises:
        return False
    luck = max(share.mean * (1 - share.mean) - margin**2, 0) / share.independent_answers
    weights = 1 / (margin**2 + luck)
    spread = weights @ (share.by_judge - np.average(share.by_judge, weights=weights)) ** 2
    return bool(spread > special.chdtri(len(weights) - 1, 0.025))


def _judge_sd(share: Share) -> float | None:
    """By moments: var(judges' shares) = SD² + mean((p(1 - p) - SD²) / answers)."""
    per_answer = np.mean(1 / share.independent_answers)
    if not share.generalises or np.isclose(per_answer, 1):
        return None
    excess = share.by_judge.var(ddof=1) - share.mean * (1 - share.mean) * per_answer
    return float(np.sqrt(np.clip(excess / (1 - per_answer), 0, 0.25)))


def _d_prime(share: Share) -> float:
    """√2 Φ⁻¹(accuracy). A perfect score is moved in by half a trial, to keep it finite."""
    half_trial = 0.5 / len(share.hits)
    return float(np.sqrt(2) * special.ndtri(np.clip(share.mean, half_trial, 1 - half_trial)))
