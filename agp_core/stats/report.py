"""A report holds all that is said of a response table. Pages, commands and exports share it."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd

from agp_core.errors import InputError
from agp_core.stats import details, matches
from agp_core.stats import tournament as tournaments
from agp_core.stats.clustered import clustered_proportion
from agp_core.stats.columns import DEFAULT_BLOCK_SIZE, DEFAULT_MARGIN
from agp_core.stats.comparison import Comparison, comparisons
from agp_core.stats.detection import Detection, one_answer_judges
from agp_core.stats.exposure import Exposure, exposure
from agp_core.stats.machines import MachineResult, machine_results
from agp_core.stats.results import (
    MEASURES,
    ConditionResult,
    Estimator,
    Proportions,
    Result,
    proportions_of,
)
from agp_core.stats.scoring import Scoring, scoring_of
from agp_core.stats.stopping import Stop, is_pending, levels_of, stops
from agp_core.stats.table import (
    by_condition,
    by_judge,
    by_question,
    complete,
    contradictions,
    number_blocks,
    score,
)
from agp_core.stats.verdict import Accuracy, Estimate

MAX_GROUPS = 1000


@dataclass(frozen=True)
class Rank:
    """A condition's place in the ranking comes with its own identification accuracy."""

    condition: str
    null_control: bool
    accuracy: Accuracy


@dataclass(frozen=True, kw_only=True)
class Report:
    simulated: bool
    margin: float
    stops: dict[str, Stop]
    """This says how each condition's collection ended, where the table has the columns on looks."""
    judges: int
    """This many judges count and answered a test trial."""
    overall: Result
    """This, `tasks`, `blocks` and `belief` pool every condition but the null controls."""
    tasks: dict[str, Result]
    conditions: dict[str, ConditionResult]
    comparisons: list[Comparison]
    excluded: dict[str, str]
    """This says why each judge was left out."""
    everyone: Result
    """This is the overall result with those judges back in."""
    everyone_means: dict[str, float] = field(default_factory=dict)
    """This is each condition's accuracy with them back in, if anyone was left out."""
    controls: details.Controls
    attention: details.Controls
    outliers: details.Outliers
    blocks: list[details.Block]
    by_confidence: list[details.AtConfidence]
    belief: details.Belief | None
    side_bias: Estimate | None
    """This share of identification answers named side A."""
    times: dict[str, details.Times]
    one_answer_judges: int = 0
    """This many of the judges who count said the same of every single picture."""
    exposure: Exposure | None = None
    machine_judges: list[MachineResult] = field(default_factory=list)
    tournament: tournaments.Tournament | None = None
    """Where trials set two entries against each other, this takes the place of accuracy."""
    task_rankings: dict[str, list[tournaments.Entry]] = field(default_factory=dict)
    machine_rankings: dict[str, list[tournaments.Entry]] = field(default_factory=dict)
    matching: matches.Matching | None = None
    """Where trials are of matching, this puts the classifiers beside the judges."""
    by_judge: pd.DataFrame = field(repr=False, compare=False)
    by_question: pd.DataFrame = field(repr=False, compare=False)

    @property
    def pending(self) -> bool:
        """Tell whether the study is still collecting, so that nothing has a verdict."""
        return is_pending(self.stops)

    @property
    def kind(self) -> str:
        """Name the kind of result, which decides how the report is worded and shown."""
        if self.tournament:
            return "tournament"
        return "matching" if self.matching else "verdict"

    @property
    def detection(self) -> Detection | None:
        return self.overall.detection

    @property
    def ranking(self) -> list[Rank]:
        """List the conditions, if there are several, with the hardest to catch first.

        That is the nearest to chance: judges who are reliably wrong see a difference too.
        """
        ranks = [
            Rank(name, result.null_control, result.identification)
            for name, result in self.conditions.items()
            if result.identification and len(self.conditions) > 1
        ]
        return sorted(ranks, key=lambda it: round(abs(it.accuracy.mean - it.accuracy.chance), 12))

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for JSON, with None where there is no number."""
        tables = {"by_judge": self.by_judge, "by_question": self.by_question}
        plain: dict[str, Any] = asdict(self) | {
            name: records(table) for name, table in tables.items()
        }
        ranking = [
            {"condition": it.condition, "null_control": it.null_control, **asdict(it.accuracy)}
            for it in self.ranking
        ]
        if self.detection:
            plain["detection"] = asdict(self.detection)
        if self.tournament:
            ranking = list(map(asdict, self.tournament.ranking))
        return plain | {"ranking": ranking}

    def results(self, *, repeats: bool = False) -> list[tuple[str, str, Result]]:
        """List (condition, task, result), where "" stands for all of them together.

        A lone task or condition has the same result as the whole, so only `repeats` lists it.
        """
        least = 1 if repeats else 2
        wholes: list[tuple[str, Result, dict[str, Result]]] = [("", self.overall, self.tasks)]
        if len(self.conditions) >= least:
            wholes += [(name, whole, whole.tasks) for name, whole in self.conditions.items()]
        models = sum(not each.null_control for each in self.conditions.values())
        if models == 1 < len(self.conditions) and not repeats:
            del wholes[0]  # Beside null controls, the pool of a lone model only repeats it.
        rows = []
        for name, whole, tasks in wholes:
            rows.append((name, "", whole))
            rows += [(name, task, part) for task, part in tasks.items() if len(tasks) >= least]
        return rows

    def estimates(self, measure: str) -> list[tuple[str, str, Any]]:
        """List (condition, task, estimate) for the results that have this measure."""
        rows = ((*group, getattr(result, measure)) for *group, result in self.results())
        return [(condition, task, found) for condition, task, found in rows if found]

    def ranked_judges(self) -> pd.DataFrame:
        """Return the judges who count and have an accuracy, from the lowest to the highest."""
        judges = self.by_judge
        counted = judges[(judges["excluded"] == "") & judges["accuracy"].notna()]
        return counted.sort_values("accuracy", kind="stable")


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def analyze(
    responses: pd.DataFrame, *, margin: float | None = None, block_size: int | None = None
) -> Report:
    """Analyse a table with the columns of `columns.RESPONSES`, as `read_responses` returns it.

    The margin and the blocks come from the options, else from the table, else from the defaults.
    Simulated judges are analysed only in a table that holds no real ones. Machine judges are
    reported apart.
    """
    table = complete(responses)
    machine = table["judge_type"] == "machine"
    if machine.any():
        people = analyze(responses[~machine.to_numpy()], margin=margin, block_size=block_size)
        programs = score(table[machine])
        if tournaments.is_tournament(programs):
            return replace(people, machine_rankings=tournaments.machine_rankings(programs))
        return replace(people, machine_judges=machine_results(programs))
    real = table["judge_type"] == "real"
    table = table[real] if real.any() else table
    own_margin = next(iter(table["margin"].dropna()), DEFAULT_MARGIN)
    margin = own_margin if margin is None else margin
    if not 0 < margin < 0.5:
        raise InputError("The margin must be above 0 and below 50 points.")
    if block_size is not None and block_size < 1:
        raise InputError("A block must hold at least 1 trial.")
    if table.groupby(["condition", "task"]).ngroups > MAX_GROUPS:
        raise InputError(f"There are over {MAX_GROUPS:,} pairs of a condition and a task.")
    if contradictions(table).any():
        raise InputError("The column correct contradicts the answers. Mend it, or leave it out.")
    if block_size or table["block"].isna().all():
        table = table.assign(block=number_blocks(table, block_size or DEFAULT_BLOCK_SIZE))
    simulated = len(table) > 0 and not real.any()
    stopped = {} if simulated else stops(table)
    if not math.isclose(margin, own_margin):  # A look's verdict was for the study's own margin.
        stopped = {name: replace(stop, verdict=None) for name, stop in stopped.items()}
    scores, scoring = score(table), scoring_of(table)
    report = _report(scores, scoring, float(margin), stopped, simulated=simulated)
    return _ranked(report, scores, scoring) if tournaments.is_tournament(scores) else report


def _ranked(report: Report, scores: pd.DataFrame, scoring: Scoring) -> Report:
    """Fill in the report from choices between entries, none of which is right or wrong."""
    everyone = tournaments.choices_in(scores)
    choices = everyone[~everyone["judge"].isin(report.excluded) & (everyone["in_look"] != 0)]
    level = levels_of(report.stops, report.stops).interval
    found = tournaments.tournament_of(choices, level)
    return replace(
        report,
        tournament=found,
        task_rankings=tournaments.task_rankings(choices, level),
        comparisons=found.comparisons,
        judges=choices["judge"].nunique(),
        side_bias=details.estimate_of(choices, "chose_a"),
        times=details.times(choices, scoring.ASKS),
        by_judge=tournaments.counting_choices(report.by_judge, everyone),
        by_question=tournaments.by_entry_and_question(choices),
    )


def _report(
    scores: pd.DataFrame,
    scoring: Scoring,
    margin: float,
    stopped: dict[str, Stop],
    *,
    simulated: bool,
) -> Report:
    estimator = Estimator(scoring, margin, stopped)
    judges = by_judge(scores)
    left_out = judges[judges["excluded"] != ""]
    counts = ~scores["judge"].isin(left_out["judge"])
    answered = (scores["kind"] == "test") & scores[list(MEASURES.values())].notna().any(axis=1)
    all_in = _models(scores[answered])
    tests = scores[answered & counts & (scores["in_look"] != 0)]
    pooled = _models(tests)
    overall = estimator.decided(pooled, proportions_of(pooled))
    conditions, measured = {}, {}
    for name, rows in by_condition(tests):
        measured[name] = proportions_of(rows)
        conditions[name] = ConditionResult(
            **vars(estimator.decided(rows, measured[name])),
            tasks=estimator.by_task(rows),
            null_control=bool((rows["null_control"] == 1).all()),
        )
    compared, matching = _comparisons(measured, stopped), None
    if matches.is_matching(scores):
        compared = [replace(each, ask="match") for each in compared]
        matching = matches.matching_of(pooled, pending=is_pending(stopped))
    return Report(
        simulated=simulated,
        margin=margin,
        stops=stopped,
        judges=tests["judge"].nunique(),
        overall=overall,
        tasks=estimator.by_task(pooled),
        conditions=conditions,
        comparisons=compared,
        matching=matching,
        excluded=dict(zip(left_out["judge"], left_out["excluded"], strict=True)),
        everyone=overall if left_out.empty else estimator.undecided(all_in, proportions_of(all_in)),
        everyone_means={} if left_out.empty else _means(scores[answered]),
        controls=details.controls(scores, counts, "control"),
        attention=details.controls(scores, counts, "attention"),
        outliers=details.outliers(judges.drop(left_out.index)),
        blocks=details.blocks(pooled),
        by_confidence=details.by_confidence(pooled),
        belief=details.belief(pooled),
        side_bias=details.estimate_of(tests, "chose_a"),
        times=details.times(tests, scoring.ASKS),
        one_answer_judges=one_answer_judges(tests),
        exposure=exposure(tests),
        by_judge=judges,
        by_question=by_question(tests),
    )


def _means(tests: pd.DataFrame) -> dict[str, float]:
    found = {name: clustered_proportion(rows, "correct") for name, rows in by_condition(tests)}
    return {name: proportion.mean for name, proportion in found.items() if proportion}


def _models(tests: pd.DataFrame) -> pd.DataFrame:
    """Leave out the null controls, which would pull a pool towards chance, unless that is all."""
    null = tests["null_control"] == 1
    return tests[~null] if null.any() and not null.all() else tests


def _comparisons(measured: dict[str, Proportions], stopped: dict[str, Stop]) -> list[Comparison]:
    found, levels = [], {name: levels_of(stopped, [name]).interval for name in measured}
    for ask in MEASURES:
        conditions = {name: it[ask] for name, it in measured.items() if ask in it}
        found += comparisons(ask, conditions, levels)
    return found
