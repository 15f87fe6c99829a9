"""Everything that is said about a response table. Pages, commands and exports all start here."""

from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from agp_core.errors import InputError
from agp_core.names import ASKS
from agp_core.stats import details, summaries
from agp_core.stats.columns import DEFAULT_BLOCK_SIZE, DEFAULT_MARGIN
from agp_core.stats.intervals import Share
from agp_core.stats.table import complete, named_groups, number_blocks, score, share_of
from agp_core.stats.verdict import Accuracy, Estimate, accuracy, estimate

MAX_GROUPS = 1000


@dataclass(frozen=True)
class Result:
    """An ask that nobody answered is None."""

    identification: Accuracy | None
    preference: Estimate | None


@dataclass(frozen=True)
class ConditionResult(Result):
    tasks: dict[str, Result]


@dataclass(frozen=True, kw_only=True)
class Report:
    simulated: bool
    margin: float
    judges: int
    """Those who count and answered a test trial."""
    overall: Result
    tasks: dict[str, Result]
    conditions: dict[str, ConditionResult]
    comparisons: list[details.Comparison]
    excluded: dict[str, str]
    """Why each judge was left out."""
    everyone: Result
    """The overall result with those judges back in."""
    controls: details.Controls
    outliers: details.Outliers
    blocks: list[details.Block]
    belief: details.Belief | None
    side_bias: Estimate | None
    """The share of identification answers that named side A."""
    times: dict[str, details.Times]
    by_judge: pd.DataFrame = field(repr=False, compare=False)
    by_question: pd.DataFrame = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON, with None where there is no number."""
        tables = {"by_judge": self.by_judge, "by_question": self.by_question}
        return asdict(self) | {name: records(table) for name, table in tables.items()}

    def results(self) -> list[tuple[str, str, Result]]:
        """(condition, task, result), with "" for all of them. None merely repeats another."""
        rows: list[tuple[str, str, Result]] = [("", "", self.overall)]
        if len(self.tasks) > 1:
            rows += [("", task, result) for task, result in self.tasks.items()]
        if len(self.conditions) > 1:
            for name, condition in self.conditions.items():
                rows.append((name, "", condition))
                if len(condition.tasks) > 1:
                    rows += [(name, task, result) for task, result in condition.tasks.items()]
        return rows

    def ranked_judges(self) -> pd.DataFrame:
        """Those who count and identified something, from the lowest accuracy to the highest."""
        judges = self.by_judge
        counted = judges[(judges["excluded"] == "") & (judges["trials"] > 0)]
        return counted.sort_values("accuracy", kind="stable")


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def analyze(
    responses: pd.DataFrame, *, margin: float | None = None, block_size: int | None = None
) -> Report:
    """Analyse a table with the columns of `columns.RESPONSES`, as `read_responses` returns it.

    The margin and the blocks come from the options, else from the table, else from the defaults.
    Simulated judges are analysed only in a table that holds nobody else.
    """
    table = complete(responses)
    real = table["judge_type"] == "real"
    table = table[real] if real.any() else table
    if block_size is not None or table["block"].isna().all():
        table = table.assign(block=number_blocks(table, _block_size(block_size)))
    simulated = len(table) > 0 and not real.any()
    return _report(score(table), _margin(table, margin), simulated=simulated)


def _margin(table: pd.DataFrame, margin: float | None) -> float:
    if margin is None:
        margin = next(iter(table["margin"].dropna()), DEFAULT_MARGIN)
    if not 0 < margin < 0.5:
        raise InputError("The margin must be above 0 and below 50 points.")
    return float(margin)


def _block_size(size: int | None) -> int:
    if size is not None and size < 1:
        raise InputError("A block must hold at least 1 trial.")
    return size or DEFAULT_BLOCK_SIZE


def _report(scores: pd.DataFrame, margin: float, *, simulated: bool) -> Report:
    if scores.groupby(["condition", "task"]).ngroups > MAX_GROUPS:
        raise InputError(f"There are over {MAX_GROUPS:,} pairs of a condition and a task.")
    by_judge = summaries.by_judge(scores)
    left_out = by_judge[by_judge["excluded"] != ""]
    counts = ~scores["judge"].isin(left_out["judge"])
    answered = (scores["kind"] == "test") & scores[list(ASKS)].notna().any(axis=1)
    tests = scores[answered & counts]
    overall = _result(_shares(tests), margin)
    conditions, comparisons = _conditions(tests, margin)
    return Report(
        simulated=simulated,
        margin=margin,
        judges=tests["judge"].nunique(),
        overall=overall,
        tasks=_tasks(tests, margin),
        conditions=conditions,
        comparisons=comparisons,
        excluded=dict(zip(left_out["judge"], left_out["excluded"], strict=True)),
        everyone=overall if left_out.empty else _result(_shares(scores[answered]), margin),
        controls=details.controls(scores, counts),
        outliers=details.outliers(by_judge.drop(left_out.index)),
        blocks=details.blocks(tests),
        belief=details.belief(tests),
        side_bias=details.estimate_of(tests, "chose_a"),
        times=details.times(tests),
        by_judge=by_judge,
        by_question=summaries.by_question(tests),
    )


def _shares(tests: pd.DataFrame) -> dict[str, Share]:
    return {ask: share for ask in ASKS if (share := share_of(tests, ask))}


def _result(shares: dict[str, Share], margin: float) -> Result:
    identification, preference = map(shares.get, ASKS)
    return Result(
        accuracy(identification, margin=margin) if identification else None,
        estimate(preference) if preference else None,
    )


def _tasks(tests: pd.DataFrame, margin: float) -> dict[str, Result]:
    return {task: _result(_shares(rows), margin) for task, rows in named_groups(tests, "task")}


def _conditions(
    tests: pd.DataFrame, margin: float
) -> tuple[dict[str, ConditionResult], list[details.Comparison]]:
    results = {}
    by_ask: dict[str, dict[str, Share]] = {ask: {} for ask in ASKS}
    for name, rows in named_groups(tests, "condition"):
        shares = _shares(rows)
        results[name] = ConditionResult(**vars(_result(shares, margin)), tasks=_tasks(rows, margin))
        for ask, share in shares.items():
            by_ask[ask][name] = share
    return results, [found for ask in ASKS for found in details.comparisons(ask, by_ask[ask])]
