"""Rows of a response table that can each be read, but that contradict one another."""

import pandas as pd

from agp_core.stats.cells import fold, name_rows
from agp_core.stats.table import QUESTION

_MOST_SPELLINGS = 10


def inconsistencies(table: pd.DataFrame) -> list[str]:
    """`table` is indexed by row number, and holds only the file's own columns."""
    return _gaps(table) + _spellings(table) + _repeats(table) + _mixed_margins(table)


def _spellings(table: pd.DataFrame) -> list[str]:
    """J1 beside j1 would count as one judge more, and narrow the interval."""
    if "judge_type" in table:  # An export, whose names are exact.
        return []
    problems = []
    for name in filter(table.__contains__, ("judge", *QUESTION)):
        first: dict[str, str] = {}
        spellings = [(first.setdefault(fold(text), text), text) for text in _texts(table[name])]
        for usual, other in [pair for pair in spellings if pair[0] != pair[1]][:_MOST_SPELLINGS]:
            rows = table[name] == other
            # One judge who answered both shows that they are two, as the letters a and A are.
            both = table["judge"][rows].isin(table["judge"][table[name] == usual]).any()
            if not (both and name == "question"):
                problems.append(
                    f"{name_rows(table.index[rows])}: {name} “{other}” looks like “{usual}”. "
                    "Spell them alike, or give them clearly different names."
                )
    return problems


def _texts(column: pd.Series) -> list[str]:
    return list(column.dropna().unique())


def _gaps(table: pd.DataFrame) -> list[str]:
    """Merged cells leave them, and would turn one question into two."""
    tests = table[table["kind"] == "test"] if "kind" in table else table
    blank = {name: tests[name] == "" for name in ("condition", "task") if name in table}
    return [
        f"{name_rows(tests.index[rows])}: {name} is empty, though other test trials have one."
        for name, rows in blank.items()
        if rows.any() and not rows.all()
    ]


def _repeats(table: pd.DataFrame) -> list[str]:
    if "position" not in table:
        return []
    key = [name for name in ("judge", *QUESTION, "kind", "position") if name in table]
    rows = table.index[table.duplicated(key) & table["position"].notna()]
    if rows.empty:
        return []
    return [f"{name_rows(rows)}: an earlier row has the same judge, question and position."]


def _mixed_margins(table: pd.DataFrame) -> list[str]:
    if "margin" in table and table["margin"].nunique() > 1:
        return ["The column margin holds several values. Give every row the same one."]
    return []
