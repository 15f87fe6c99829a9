"""A few columns of the response table say how a study stopped, so that any copy gives one report.

`with_looks` writes them, and `stops` reads them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from agp_core.errors import InputError
from agp_core.stats.columns import LOOKS, OFF_PLAN, ON_PLAN, PENDING
from agp_core.stats.levels import ANY_TIME
from agp_core.stats.looks import Look, Standing
from agp_core.stats.schedule import Schedule
from agp_core.stats.table import complete
from agp_core.stats.verdict import ORDINARY, Accuracy, Levels

AFTER_THE_LOOK = "not in the deciding look"
_PER_CONDITION = [name for name in LOOKS if name != "in_look"]


def with_looks(
    table: pd.DataFrame, schedule: Schedule | None, looks: Sequence[Look], *, collecting: bool
) -> pd.DataFrame:
    """Add the columns of `columns.LOOKS` to a study's table, or to any batch of whole judges.

    A study without a schedule is pending while it is `collecting`, and then gets no columns. Nor
    do simulated judges. Judges who missed the deciding look are marked in `excluded` too.
    """
    if "judge_type" in table and len(table) and (table["judge_type"] != "real").all():
        return table
    if schedule and "margin" not in table:
        table = table.assign(margin=schedule.design.margin)
    if looks and looks[-1]["done"] and not (collecting and looks[-1]["off_plan"]):
        return _decided(table, looks)
    if schedule is None and not collecting:
        return table
    levels = ANY_TIME if schedule else ORDINARY
    return table.assign(
        look_status=PENDING if collecting else OFF_PLAN,
        look_level=levels.interval,
        look_equivalence_level=levels.equivalence,
    )


def _decided(table: pd.DataFrame, looks: Sequence[Look]) -> pd.DataFrame:
    judges = {look["number"]: look["judges"] for look in looks}
    standings = looks[-1]["conditions"]
    rows = complete(table).set_axis(table.index)
    tests, names, judge = rows["kind"] == "test", rows["condition"], rows["judge"]
    in_look = ~tests & judge.isin(looks[-1]["judges"])
    for name, standing in standings.items():
        in_look |= tests & (names == name) & judge.isin(judges[standing["look"]])
    values = pd.DataFrame(map(_cells, standings.values()), list(standings), _PER_CONDITION)
    values = values.reindex(names.astype(object).where(tests)).set_axis(table.index)
    excluded = rows["excluded"].astype(object)
    missed = ~judge.isin(judge[in_look]) & (excluded == "")
    missed &= table.get("judge_type", "real") != "machine"
    return table.assign(
        **{name: values[name] for name in _PER_CONDITION},
        in_look=in_look.astype(int),
        excluded=pd.Categorical(excluded.mask(missed, AFTER_THE_LOOK)),
    )


def _cells(standing: Standing) -> dict[str, Any]:
    return {
        "look_status": OFF_PLAN if standing["off_plan"] else ON_PLAN,
        "look_number": standing["look"],
        "look_judges": standing["judges"],
        "look_level": standing["level"],
        "look_equivalence_level": standing["equivalence_level"],
        "look_verdict": standing["verdict"],
    }


@dataclass(frozen=True, kw_only=True)
class Stop:
    """This is how the collection of answers on one condition ended, if it has."""

    status: str
    """It is `pending`, `on plan` or `off plan`."""
    levels: Levels
    look: int | None = None
    judges: int | None = None
    verdict: str | None = None
    """The look gave this verdict, which stands whatever happens to its judges later."""


def stops(table: pd.DataFrame) -> dict[str, Stop]:
    """Read each condition's stop from a complete table. Without the columns there is none."""
    if (table["look_status"] == "").all() and table["look_level"].isna().all():
        return {}
    rows = table.loc[table["kind"] == "test", ["condition", *_PER_CONDITION]]
    found: dict[str, Stop | None] = {}
    for row in rows.drop_duplicates().to_dict("records"):
        cells = {str(name): it for name, it in row.items() if not (pd.isna(it) or it == "")}
        condition = cells.pop("condition", "")
        if found.setdefault(condition, stop := _stop(cells) if cells else None) != stop:
            raise InputError(
                f"The columns on looks differ between test rows of “{condition}”. Analyse each "
                "study, and each export of one, apart."
            )
    return {name: stop for name, stop in found.items() if stop}


def levels_of(stopped: Mapping[str, Stop], conditions: Iterable[str]) -> Levels:
    """Return the levels for these conditions together, which are the highest of any of them."""
    levels = [stopped[name].levels for name in conditions if name in stopped] or [ORDINARY]
    return Levels(max(it.interval for it in levels), max(it.equivalence for it in levels))


def as_decided(found: Accuracy, stop: Stop | None) -> Accuracy:
    """Put a look's verdict in the place of the one that its remaining judges give."""
    if stop is None or stop.verdict in (None, found.verdict):
        return found
    return replace(found, verdict=stop.verdict, verdict_now=found.verdict)


def _stop(cells: dict[str, Any]) -> Stop:
    needed = ("look_status", "look_level", "look_equivalence_level")
    if missing := [name for name in needed if name not in cells]:
        raise InputError(f"The columns on looks need {' and '.join(missing)} too. Export again.")
    look, judges = (cells.get(name) for name in ("look_number", "look_judges"))
    return Stop(
        status=cells["look_status"],
        levels=Levels(cells["look_level"], cells["look_equivalence_level"]),
        look=look and int(look),
        judges=judges and int(judges),
        verdict=cells.get("look_verdict"),
    )


def is_pending(stopped: dict[str, Stop]) -> bool:
    return any(stop.status == PENDING for stop in stopped.values())
