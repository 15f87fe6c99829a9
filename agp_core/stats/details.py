"""What lies behind the verdict: judges, learning, belief, times, conditions and controls."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from agp_core.names import ASKS
from agp_core.stats.intervals import CHANCE, Share, difference
from agp_core.stats.table import share_of
from agp_core.stats.verdict import Estimate, estimate

MOST_BLOCKS = 20
ALL_PAIRS_UP_TO = 8
CONTROL_GOAL = 0.75
TIME_EDGES_MS = (0, 500, 1000, 2000, 4000, 8000, 16000, 32000)


def estimate_of(scores: pd.DataFrame, column: str) -> Estimate | None:
    share = share_of(scores, column)
    return estimate(share) if share else None


@dataclass(frozen=True)
class Outliers:
    """Judges whose own 95% interval lies wholly above or below chance."""

    above: int
    below: int
    expected: float
    """On each side, if everyone guessed."""


def outliers(judges: pd.DataFrame) -> Outliers:
    return Outliers(
        above=int((judges["low"] > CHANCE).sum()),
        below=int((judges["high"] < CHANCE).sum()),
        expected=sum(
            count * _chance_of_standing_out(int(trials))
            for trials, count in zip(*np.unique(judges["trials"], return_counts=True), strict=True)
        ),
    )


def _chance_of_standing_out(trials: int) -> float:
    tails = special.bdtr(np.arange(trials + 1), trials, CHANCE)
    return float(tails[tails < 0.025].max(initial=0))


@dataclass(frozen=True)
class Block:
    first: int
    last: int
    identification: Estimate


def blocks(tests: pd.DataFrame) -> list[Block]:
    """Accuracy as the run goes on. In a very long run, neighbouring blocks are joined."""
    numbers = np.sort(tests["block"].dropna().unique())
    found = []
    for joined in np.array_split(numbers, min(max(len(numbers), 1), MOST_BLOCKS)):
        if accuracy := estimate_of(tests[tests["block"].isin(joined)], "identification"):
            found.append(Block(int(joined[0]), int(joined[-1]), accuracy))
    return found


@dataclass(frozen=True)
class Belief:
    prefers_believed_human: Estimate
    machine_when_caught: Estimate | None
    """Preference for the machine on trials where it was identified."""
    machine_when_missed: Estimate | None


def belief(tests: pd.DataFrame) -> Belief | None:
    both = tests.dropna(subset=list(ASKS))
    both = both.assign(follows=(both["identification"] != both["preference"]).astype(float))
    follows = estimate_of(both, "follows")
    if follows is None:
        return None
    caught = both["identification"] == 1
    return Belief(
        follows, estimate_of(both[caught], "preference"), estimate_of(both[~caught], "preference")
    )


@dataclass(frozen=True)
class Times:
    """In milliseconds. `counts` holds the answers from each of TIME_EDGES_MS up to the next."""

    lower_quartile: float
    median: float
    upper_quartile: float
    counts: list[int]


def times(tests: pd.DataFrame) -> dict[str, Times]:
    found = {}
    for ask in ASKS:
        if len(values := tests[f"{ask}_ms"].dropna()):
            lower, median, upper = np.percentile(values, [25, 50, 75]).tolist()
            counts = np.histogram(values, [*TIME_EDGES_MS, np.inf])[0].tolist()
            found[ask] = Times(lower, median, upper, counts)
    return found


@dataclass(frozen=True)
class Comparison:
    """`first` minus `second`, with a 95% interval that is not adjusted for other comparisons."""

    ask: str
    first: str
    second: str
    mean: float
    low: float
    high: float


def comparisons(ask: str, shares: dict[str, Share]) -> list[Comparison]:
    """Every pair of conditions or, when there are many, the first against each other."""
    pairs = list(combinations(shares, 2))
    if len(shares) > ALL_PAIRS_UP_TO:
        pairs = pairs[: len(shares) - 1]
    return [Comparison(ask, a, b, **vars(difference(shares[a], shares[b]))) for a, b in pairs]


@dataclass(frozen=True)
class Controls:
    status: str
    """missing, passed, failed or unclear."""
    everyone: Estimate | None
    counted: Estimate | None
    """Without the judges who were left out."""


def controls(scores: pd.DataFrame, counts: pd.Series) -> Controls:
    """The status rests on everyone: those kept for passing the controls cannot fail them."""
    rows = (scores["kind"] == "control") & scores["identification"].notna()
    everyone, counted = _on_controls(scores[rows]), _on_controls(scores[rows & counts])
    if everyone is None:
        return Controls("missing", None, None)
    if everyone.mean < CONTROL_GOAL:
        return Controls("failed", everyone, counted)
    return Controls("passed" if everyone.low > CHANCE else "unclear", everyone, counted)


def _on_controls(rows: pd.DataFrame) -> Estimate | None:
    """Did judges catch these very controls? So the interval allows for judges, not questions."""
    found = estimate_of(rows.assign(item=np.arange(len(rows))), "identification")
    return replace(found, questions=rows["item"].nunique()) if found else None
