"""This module arranges a report for templates/analytics/report.html."""

from functools import partial
from statistics import median_high
from typing import Any
from urllib.parse import urlencode

from agp_core.names import TASKS
from agp_core.questions.origins import classifier_warnings
from agp_core.stats import text_tables, wording
from agp_core.stats.report import Report, records
from agp_core.stats.results import MEASURES
from agp_core.stats.table import distinct_names
from agp_core.stats.verdict import Estimate
from experiments.analytics import charts
from experiments.analytics.charts import MOST_ROWS
from experiments.analytics.kinds import kind_of
from experiments.models import Question, Source, Study
from experiments.sets.pictures import sheet_of
from experiments.studies.prompts import condition_names
from experiments.studies.review import seen_in_training

MOST_JUDGES = 30
PICTURE_BYTES = 3 * 2**20

Row = tuple[str, Estimate, str]
"""A row of estimates.html has a name, an estimate and a CSS class."""


def report_context(
    report: Report, study: Study | None = None, *, drawings: bool = True
) -> dict[str, Any]:
    found = report.overall.identification
    ranked = report.ranked_judges()
    kind = kind_of(report)
    questions = kind.questions(report)
    if study and drawings and questions:
        _add_drawings(study, questions, kind.CAPTIONS)
    return {
        "report": report,
        "kind_template": f"analytics/{report.kind}.html",
        "group_verdicts": wording.group_verdicts(report)[:MOST_ROWS],
        "band": found and wording.band(found.chance, report.margin),
        "margin_width": 2 * report.margin,
        "planner_query": found and urlencode(_design(report, found, study)),
        "checks_note": wording.checks_note(report),
        "checks_in_doubt": _near_chance(report) and not wording.checks_passed(report),
        "d_prime": found and found.d_prime is not None and wording.d_prime(found),
        "exclusions_note": wording.exclusions_note(report),
        "machine_judges": text_tables.machine_table(report).to_dict("records"),
        "machines_note": wording.MACHINES_NOTE,
        "outliers_note": wording.outliers_note(report),
        **{f"{name}_rows": _result_rows(report, name) for name in MEASURES},
        "hidden_groups": max(len(report.results()) - MOST_ROWS, 0),
        "differences": {name: charts.differences(report.comparisons, name) for name in MEASURES},
        "judge_points": charts.judge_points(ranked),
        "ranked_count": len(ranked),
        "top_judges": records(ranked[::-1][:MOST_JUDGES]),
        "block_points": charts.block_points(report.blocks),
        "block_rows": [(charts.block_name(each), each.identification) for each in report.blocks],
        "confidence_rows": [(*row, "") for row in text_tables.confidence_rows(report).items()],
        **_habit_rows(report),
        "times": [(ask, times, charts.time_bars(times)) for ask, times in report.times.items()],
        "left_out": list(report.excluded.items())[:MOST_JUDGES],
        "questions": questions,
        **(_seen_in_training(study) if study else {}),
        **kind.page_context(report),
    }


def _seen_in_training(study: Study) -> dict[str, list[str]]:
    """Warn of the tested models, and the classifiers, whose weights saw what the questions show."""
    of_classifiers = {text for each in study.sets for text in classifier_warnings(each.origin)}
    return {
        "model_warnings": seen_in_training(study),
        "classifier_warnings": sorted(of_classifiers),
    }


def _near_chance(report: Report) -> bool:
    """Only a result that careless judges could have given needs proof of their care."""
    results = [each.identification for each in (report.conditions.values() or [report.overall])]
    return any(found and found.verdict != "distinguishable" for found in results)


def _design(report: Report, found: Estimate, study: Study | None) -> dict[str, Any]:
    """Fill in the planner's form. A study's pool includes questions that nobody has met yet."""
    pool = sum(study.sets.values_list("size", flat=True)) if study else found.questions
    trials = median_high(report.ranked_judges()["trials"])
    return {
        "judges": max(found.judges, 2),
        "questions": max(pool, 2),
        "trials": min(trials, pool),
        "margin": f"{100 * report.margin:g}",
        "chance": f"{100 * found.chance:g}",
    }


def _result_rows(report: Report, measure: str) -> list[Row]:
    """A task's row is indented under the whole study's, or under its condition's."""
    whole = partial(wording.group_name, report, task="")
    return [
        (TASKS.get(task, task) or whole(condition), found, "part" if task else "whole")
        for condition, task, found in report.estimates(measure)[:MOST_ROWS]
    ]


def _habit_rows(report: Report) -> dict[str, list[Row]]:
    belief, controls = report.belief, report.controls
    beliefs = {
        "Preferred the side they took for human": belief and belief.prefers_believed_human,
        "Preferred the machine when they had caught it": belief and belief.machine_when_caught,
        "Preferred the machine when they had missed it": belief and belief.machine_when_missed,
    }
    checks: dict[str, Any] = {
        "Accuracy on controls": controls.everyone,
        "Accuracy on controls, without those left out": report.excluded and controls.counted,
        "Attention checks passed": report.attention.everyone,
        "Named side A as the machine (the dashed line is no bias)": report.side_bias,
    }
    return {
        key: [(name, found, "") for name, found in rows.items() if found]
        for key, rows in {"belief_rows": beliefs, "check_rows": checks}.items()
    }


def _add_drawings(study: Study, questions: list[dict[Any, Any]], captions: dict[str, str]) -> None:
    """Add the questions' drawings, but of large ones only as many as keep the page light."""
    names, budget = condition_names(study), PICTURE_BYTES
    conditions = {names[each.pk]: each for each in study.conditions.select_related("source")}
    sets = {each.question_set_id for each in conditions.values()}
    people = Source.objects.filter(question_set__in=sets, is_human=True)
    people_of = {source.question_set_id: source for source in people}
    stored = Question.objects.filter(question_set__in=sets).values_list(
        "question_set", "name", "pk"
    )
    distinct = distinct_names(name for _, name, _ in stored)
    keys = {(question_set, distinct[name]): key for question_set, name, key in stored}
    for shown in questions:
        model = conditions[shown["condition"]].source
        key = keys[model.question_set_id, shown["question"]]
        shown["drawings"] = sheet_of([key], [people_of[model.question_set_id], model], captions)[
            key
        ]
        budget -= sum(len(address) for *_, addresses in shown["drawings"] for address in addresses)
        if budget < 0:
            return
