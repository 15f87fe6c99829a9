"""The result of some test trials: of a whole study, of one condition or of one task."""

from dataclasses import dataclass, field, replace

import pandas as pd

from agp_core.stats import matches
from agp_core.stats.clustered import ClusteredProportion, clustered_proportion
from agp_core.stats.columns import PENDING
from agp_core.stats.detection import Detection, detection
from agp_core.stats.groups import with_groups
from agp_core.stats.scoring import Scoring
from agp_core.stats.stopping import Stop, as_decided, is_pending, levels_of
from agp_core.stats.verdict import Accuracy, Estimate, Match, accuracy, estimate

Proportions = dict[str, ClusteredProportion]
_D_PRIME = ("d_prime", "d_prime_low", "d_prime_high")
MEASURES = {"identification": "correct", "preference": "preference"}
"""Each field of a `Result` is estimated from one column of the scores."""


@dataclass(frozen=True)
class Result:
    """A measure is None if nobody gave an answer for it."""

    identification: Accuracy | None
    preference: Estimate | None
    detection: Detection | None = field(default=None, kw_only=True)
    """Only trials of one picture have this."""
    match: Match | None = field(default=None, kw_only=True)
    """Matching trials have this in the place of `identification`."""


@dataclass(frozen=True)
class ConditionResult(Result):
    tasks: dict[str, Result]
    null_control: bool
    """People drew both sides, so this condition shows what a perfect model would score."""


def proportions_of(tests: pd.DataFrame) -> Proportions:
    found = {name: clustered_proportion(tests, column) for name, column in MEASURES.items()}
    return {name: proportion for name, proportion in found.items() if proportion}


@dataclass(frozen=True)
class Estimator:
    """This holds what all the results of one report have in common."""

    scoring: Scoring
    margin: float
    stopped: dict[str, Stop]

    def decided(self, rows: pd.DataFrame, proportions: Proportions) -> Result:
        """Give the result of a study or a condition, with the verdict of its deciding look."""
        found = self.undecided(rows, proportions)
        if not found.identification or found.identification.verdict in (None, PENDING):
            return found
        stop = self.stopped.get(rows["condition"].iloc[0])
        return replace(found, identification=as_decided(found.identification, stop))

    def undecided(self, rows: pd.DataFrame, proportions: Proportions) -> Result:
        """Give the result with its interval for other groups, and the verdict of these rows."""
        found = self._result(rows, proportions)
        grouped = found.identification and with_groups(found.identification, rows)
        return replace(found, identification=grouped)

    def by_task(self, rows: pd.DataFrame) -> dict[str, Result]:
        parts = rows.groupby("task")
        return {str(task): self._result(it, proportions_of(it)) for task, it in parts if task}

    def _result(self, rows: pd.DataFrame, proportions: Proportions) -> Result:
        correct, preference = map(proportions.get, MEASURES)
        if correct and matches.is_matching(rows):
            return Result(None, None, match=with_groups(matches.match_of(correct), rows))
        names = [name for name in rows["condition"].unique() if name] or [""]
        levels, pending = levels_of(self.stopped, names), is_pending(self.stopped)
        found, d_prime = None, self.scoring.d_prime
        if correct:
            found = accuracy(correct, margin=self.margin, d_prime=d_prime, levels=levels)
        if found and (pending or len(names) > 1):
            found = replace(found, verdict=PENDING if pending else None)
        if (detected := detection(rows, levels.interval)) and found:
            found = replace(found, **{it: getattr(detected, it) for it in _D_PRIME})
        liked = estimate(preference, levels.interval) if preference else None
        return Result(found, liked, detection=detected)
