"""A study's response table, whole or in batches."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import CharField, Count, F, FilteredRelation, FloatField, Q, QuerySet, Value
from django.db.models.functions import Cast, Coalesce, Left, NullIf

from agp_core.errors import InputError
from agp_core.stats.columns import DEFAULT_BLOCK_SIZE
from agp_core.stats.report import Report, analyze
from agp_core.stats.schedule import Schedule
from agp_core.stats.scoring import TRIAL_TYPES, scoring_of
from agp_core.stats.stopping import with_looks
from agp_core.stats.table import complete, look_up, number_blocks
from experiments.models import Judge, Study, Trial
from experiments.studies import confidence
from experiments.studies.conduct import conduct_of
from experiments.studies.outcomes import outcome_of
from experiments.studies.prompts import condition_names, null_controls, questions_of
from experiments.trials import type_of

MANUAL = "by the researcher: "
BATCH_ROWS = 50_000


def judges_of(study: Study, *, simulated: bool) -> QuerySet[Judge]:
    """Never previews, and never those who withdrew."""
    mode = Judge.Mode.SIMULATED if simulated else Judge.Mode.REAL
    return study.judges.filter(mode=mode).exclude(status=Judge.Status.WITHDRAWN)


def _in_table(study: Study, *, simulated: bool) -> QuerySet[Judge]:
    """The table of real judges holds the machine judges too, marked as such."""
    judges = judges_of(study, simulated=simulated)
    machines = study.judges.filter(mode=Judge.Mode.MACHINE).exclude(status=Judge.Status.WITHDRAWN)
    return judges if simulated else judges | machines


def only_simulated(study: Study) -> bool:
    real, simulated = (judges_of(study, simulated=flag).exists() for flag in (False, True))
    return simulated and not real


def report_of(study: Study, responses: pd.DataFrame) -> Report:
    """The margin is given apart, since a table without rows cannot carry it."""
    return analyze(responses, margin=study.margin / 100)


def response_table(study: Study, *, simulated: bool = False, dated: bool = True) -> pd.DataFrame:
    """Every planned trial, answered or not. `answered_at` is there only if `dated`."""
    labelled = _labeller(study, simulated)
    return labelled(table_of(study, _in_table(study, simulated=simulated), dated=dated))


def response_batches(study: Study, *, simulated: bool) -> tuple[int, Iterator[pd.DataFrame]]:
    """The number of rows, and the table some judges at a time, so that memory stays flat."""
    judges, labelled = _in_table(study, simulated=simulated), _labeller(study, simulated)
    sizes = _frame(judges.annotate(rows=Count("trials")).order_by("pk"), ["rows"])["rows"]

    def batches() -> Iterator[pd.DataFrame]:
        for _, batch in sizes.groupby((sizes.cumsum() - 1) // BATCH_ROWS):
            some = judges.filter(pk__range=(int(batch.index[0]), int(batch.index[-1])))
            table = table_of(study, some, dated=True)
            if len(table) != batch.sum():
                raise InputError("A judge's answers were erased during the export. Export again.")
            yield labelled(table)

    return int(sizes.sum()), batches()


def _labeller(study: Study, simulated: bool) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Return a function that adds the study's own columns, as they are at this moment."""
    schedule = Schedule.from_dict(study.schedule) if study.schedule else None
    looks, collecting = study.look_records(), study.status == Study.Status.OPEN

    def labelled(table: pd.DataFrame) -> pd.DataFrame:
        table = table.assign(margin=study.margin / 100)
        return table if simulated else with_looks(table, schedule, looks, collecting=collecting)

    return labelled


def table_of(study: Study, whom: QuerySet[Judge], *, dated: bool) -> pd.DataFrame:
    """Return some judges' rows, with their blocks and the reasons for leaving them out."""
    # Judges come first: one who finishes meanwhile is then not counted with answers missing.
    judges = _frame(whom, ["name", "mode", "status", "broken_rule", "excluded_reason", "returned"])
    trials = _trials(study, whom, dated=dated)
    trials = outcome_of(study).label(study, trials[trials["judge_id"].isin(judges.index)])
    questions = questions_of(study)
    table = complete(
        trials.assign(
            judge=look_up(judges["name"], trials["judge_id"]),
            judge_type=look_up(judges["mode"], trials["judge_id"]),
            condition=look_up(pd.Series(condition_names(study)), trials["condition_id"]),
            trial_type=pd.Categorical([_scored_as(study)]).repeat(len(trials)),
            **{str(name): look_up(questions[name], trials["question_id"]) for name in questions},
            **{
                name: trials["question_id"].map(dict(values)).astype(float)
                for name, values in type_of(study).question_columns(study).items()
            },
        )
    )
    return table.assign(
        correct=scoring_of(table).score(table)["correct"],
        null_control=table["condition_id"].isin(null_controls(study)).astype(float),
        block=number_blocks(table, study.feedback_every or DEFAULT_BLOCK_SIZE),
        excluded=look_up(_reasons(study, whom, judges), table["judge_id"]),
    ).drop(columns=["judge_id", "question_id", "condition_id"])


def _scored_as(study: Study) -> str:
    """A type with no scoring of its own goes by the name that the judge API has for it."""
    name = study.trial_type
    return name if name in TRIAL_TYPES else type_of(study).sent_as.get("type", name)


def _frame(rows: QuerySet[Any], fields: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows.values_list("pk", *fields)), columns=["pk", *fields])
    return table.set_index("pk")


def _trials(study: Study, judges: QuerySet[Judge], *, dated: bool) -> pd.DataFrame:
    """Read a row for each trial, with each ask's response joined to it."""
    trial_type = type_of(study)
    trials = Trial.objects.filter(judge__in=judges).order_by("judge_id", "position")
    columns: dict[str, tuple[Any, str]] = {
        **{name: (name, "i8") for name in ("judge_id", "question_id", "condition_id", "position")},
        "kind": ("role", "O"),
        trial_type.key_column: (f"{trial_type.asks[0]}__expected", "O"),
        **trial_type.columns(study),
    }
    for ask in trial_type.asks:
        response = FilteredRelation("responses", condition=Q(responses__ask=ask))
        trials = trials.annotate(**{ask: response})
        columns |= {ask: (f"{ask}__value", "O"), f"{ask}_ms": (f"{ask}__ms", "f8")}
    if study.ask_confidence:
        rating = FilteredRelation("responses", condition=Q(responses__ask=confidence.ASK))
        trials = trials.annotate(rating=rating)
        columns[confidence.ASK] = (Cast(NullIf("rating__value", Value("")), FloatField()), "f8")
    if dated:
        times = [F(f"{ask}__answered_at") for ask in reversed(trial_type.asks)]
        # Both databases give a time as UTC text, which numpy reads far faster than Django does.
        columns["answered_at"] = (Left(Cast(Coalesce(*times, None), CharField()), 19), "M8[s]")
    rows = trials.values_list(*(field for field, _ in columns.values())).iterator(chunk_size=500)
    records = np.fromiter(rows, dtype=[(name, dtype) for name, (_, dtype) in columns.items()])
    return pd.DataFrame({name: _column(records[name]) for name in columns})


def _column(values: np.ndarray) -> Any:
    if values.dtype != object:
        return values
    codes, names = pd.factorize(values)
    return pd.Categorical.from_codes(codes, pd.Index(names))


def _reasons(study: Study, whom: QuerySet[Judge], judges: pd.DataFrame) -> pd.Series:
    """A finisher's broken rule was stored at the end of their run. Others are judged so far."""
    under_way = judges.index[judges["status"].isin(Judge.UNDER_WAY)]
    conduct = conduct_of(whom.filter(pk__in=under_way.tolist()), finished=False)

    def reasons(judge: Any) -> str:
        if judge.mode == Judge.Mode.MACHINE:  # The rules are for people.
            return ""
        by_rule = "screened out" if judge.status == Judge.Status.SCREENED_OUT else judge.broken_rule
        if judge.Index in conduct:
            by_rule = study.rules.broken_by(conduct[judge.Index])
        manual = judge.excluded_reason and MANUAL + judge.excluded_reason
        return "; ".join(filter(None, [judge.returned and "returned", by_rule, manual]))

    return pd.Series(list(map(reasons, judges.itertuples())), index=judges.index, dtype=object)
