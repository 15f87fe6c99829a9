"""One row for each judge, and one for each question."""

import pandas as pd

from agp_core.stats.intervals import clopper_pearson
from agp_core.stats.table import QUESTION


def by_judge(scores: pd.DataFrame) -> pd.DataFrame:
    """Every judge, whether left out or not. One marked row leaves the whole judge out."""
    judges = pd.CategoricalIndex(scores["judge"].drop_duplicates().sort_values(), name="judge")
    tests = scores[scores["kind"] == "test"]
    controls = scores[scores["kind"] == "control"].groupby("judge")["identification"]
    marked = scores.loc[scores["excluded"] != "", ["judge", "excluded"]].drop_duplicates("judge")
    summary = _answers(tests, ["judge"]).reindex(judges)
    return (
        summary.assign(
            chose_a=tests.groupby("judge")["chose_a"].mean(),
            controls=controls.count(),
            control_accuracy=controls.mean(),
            excluded=marked.set_index("judge")["excluded"].astype(object),
        )
        .fillna({"trials": 0, "correct": 0, "controls": 0, "excluded": ""})
        .astype({"trials": int, "correct": int, "controls": int})
        .reset_index()
    )


def by_question(tests: pd.DataFrame) -> pd.DataFrame:
    return _answers(tests, QUESTION).reset_index()


def _answers(tests: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = tests.groupby(keys)
    trials, correct = groups["identification"].count(), groups["identification"].sum().astype(int)
    low, high = clopper_pearson(correct, trials)
    return pd.DataFrame(
        {
            "trials": trials,
            "correct": correct,
            "accuracy": correct / trials.where(trials > 0),
            "low": low,
            "high": high,
            "preference": groups["preference"].mean(),
            "median_ms": groups["identification_ms"].median(),
        }
    )
