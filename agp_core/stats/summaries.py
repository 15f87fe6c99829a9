"""One row for each judge, and one for each question."""

import pandas as pd

from agp_core.stats.intervals import clopper_pearson
from agp_core.stats.table import QUESTION

_ANSWERS = ["identification", "preference", "identification_ms", "chose_a"]


def by_judge(scores: pd.DataFrame) -> pd.DataFrame:
    """Every judge, whether left out or not. One marked row leaves the whole judge out."""
    judge, kind = scores["judge"], scores["kind"]
    tests = scores[_ANSWERS].where(kind == "test", axis="index").assign(judge=judge)
    controls = scores["identification"].where(kind == "control").groupby(judge)
    reasons = scores["excluded"].where(scores["excluded"] != "").groupby(judge).first()
    summary = _answers(tests, ["judge"]).assign(
        chose_a=tests.groupby("judge")["chose_a"].mean(),
        controls=controls.count(),
        control_accuracy=controls.mean(),
        excluded=reasons.astype(object).fillna(""),
    )
    return summary.reset_index()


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
