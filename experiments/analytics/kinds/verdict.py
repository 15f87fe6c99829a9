"""This module arranges a verdict on accuracy for its page, and for a paper."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from agp_core.stats import detection_wording, text_tables, wording
from agp_core.stats.report import Report, records
from agp_core.stats.results import MEASURES
from agp_core.stats.scoring import pair
from agp_core.stats.verdict import ORDINARY
from experiments.analytics.charts import MOST_ROWS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS: dict[str, dict[str, str]] = {}
CAPTIONS: dict[str, str] = {}
HAS_ACCURACY = True
GIVEAWAYS = 6
MOST_DIFFERENCES = 30


def about(report: Report) -> str:
    if report.detection:
        return "Responses in a visual Turing test: did a person or a machine make this picture?"
    return "Responses in a visual Turing test: can judges tell a machine's work from a person's?"


def page_context(report: Report) -> dict[str, Any]:
    return {
        "headline": wording.title(report),
        "summary": wording.summary(report),
        **_ranking(report),
        "detection": report.detection and _detection(report),
    }


def questions(report: Report) -> list[dict[Any, Any]]:
    """Rank by the interval's lower end, so that a lucky answer or two do not come first."""
    answered = report.by_question[report.by_question["trials"] > 0]
    return records(answered.sort_values("low", ascending=False, kind="stable")[:GIVEAWAYS])


def _ranking(report: Report) -> dict[str, Any]:
    ranks = report.ranking[:MOST_ROWS]
    return {
        "ranking": [
            (wording.rank_name(rank), rank.accuracy, wording.d_prime(rank.accuracy))
            for rank in ranks
        ],
        "ranking_has_groups": any(rank.accuracy.across_groups for rank in ranks),
        "ranking_note": wording.RANKING_NOTE,
        "comparisons_note": wording.COMPARISONS_NOTE,
    }


def _detection(report: Report) -> dict[str, Any]:
    kinds = {"hit_rate": "machine’s pictures", "false_alarm_rate": "people’s pictures"}
    named = list(detection_wording.detections(report).items())[:MOST_ROWS]
    rates = [
        (
            f"{name}: {kind}" if report.ranking else kind.capitalize(),
            {"chance": 0.5, "mean": getattr(found, rate)}
            | {end: getattr(found, f"{rate}_{end}") for end in ("low", "high")},
            detection_wording.with_ends(found, rate),
        )
        for name, found in named
        for rate, kind in kinds.items()
    ]
    rows = detection_wording.table(report)[["Model", "d′", "Criterion", "Level"]][:MOST_ROWS]
    return {
        "note": detection_wording.NOTE,
        "rates": rates,
        "rows": rows.to_numpy().tolist(),
        "remarks": detection_wording.remarks(report),
    }


def analysis(report: Report, *, margin_fixed: bool) -> list[str]:
    found = report.overall.identification
    fixed = ", fixed before the study opened" if margin_fixed else ""
    band = wording.band(found.chance if found else pair.CHANCE, report.margin)
    looked = any(stop.levels != ORDINARY for stop in report.stops.values())
    interval = "interval for equivalence" if looked else "90% interval"
    sentences = [
        "Accuracy is the mean over judges of the share of test trials on which they identified "
        "the machine.",
        "Intervals are t intervals with standard errors clustered by judge and by question, "
        "widened near 0% and 100% to include Wilson's interval and to allow for two more judges or "
        "questions at chance.",
        f"With a margin of ±{100 * report.margin:g} points{fixed}, the sides count as "
        f"indistinguishable if the {interval} lies within {band} (two one-sided tests), unless "
        "judges' true accuracies differ by clearly more than the margin (Cochran's Q).",
    ]
    if report.detection:
        sentences[0] = detection_wording.METHOD
    if found and found.clusters < found.questions:
        sentences.insert(2, "Questions that share a prompt or a character count as one cluster.")
    if found and found.across_groups:
        sentences.append("The interval for other groups takes each group as one cluster.")
    if report.ranking:
        sentences += [wording.RANKING_NOTE, wording.COMPARISONS_NOTE]
    return sentences


def results(report: Report) -> list[str]:
    found, preference = report.overall.identification, report.overall.preference
    sentences = wording.summary(report)
    if report.ranking:
        sentences.append(_differences(report))
    else:
        sentences.insert(0, f"{wording.title(report)}.")
        if found and found.d_prime is not None and not report.detection:
            sentences.append(f"Sensitivity, d′, was {wording.d_prime(found)}.")
    sentences += detection_wording.rates(report)[:MOST_DIFFERENCES]
    sentences += detection_wording.remarks(report)
    if preference and len(report.conditions) < 2:
        sentences.append(f"Preference for the machine was {wording.with_interval(preference)}.")
    elif liked := _preferences(report):
        sentences.append(f"Preference for the machine was {wording.some(liked)}.")
    return [*sentences, wording.checks_note(report), wording.exclusions_note(report)]


def _preferences(report: Report) -> list[str]:
    found = {name: result.preference for name, result in report.conditions.items()}
    return [f"{wording.with_interval(it)} for {name}" for name, it in found.items() if it]


def _differences(report: Report) -> str:
    found = [each for each in report.comparisons if each.ask == "identification"]
    named = [f"{each.first} minus {each.second}, {wording.points(each)}" for each in found]
    more = " The others are in the table of differences." if named[MOST_DIFFERENCES:] else ""
    listed = "; ".join(named[:MOST_DIFFERENCES])
    return f"The differences in accuracy, in points, were: {listed}.{more}" if named else ""


def tables(report: Report) -> Iterator[tuple[str, pd.DataFrame, str]]:
    if not report.ranking:
        return
    ranking = text_tables.ranking_table(report).rename_axis("Rank").reset_index().astype(str)
    differences = pd.DataFrame(
        [(it.ask, it.first, it.second, wording.points(it)) for it in report.comparisons],
        columns=["Measure", "First", "Second", "First minus second, in points"],
    )
    wider = " Other groups: the interval for groups beyond those shown to judges."
    about = f"{wording.title(report)}. {wording.RANKING_NOTE}{wider * ('Other groups' in ranking)}"
    yield "ranking", ranking, about
    yield "differences", differences, wording.COMPARISONS_NOTE
    if report.detection:
        yield "detection", detection_wording.table(report), detection_wording.NOTE


def figures(report: Report) -> dict[str, "Figure"]:
    from experiments.analytics.figures import of_accuracy

    return of_accuracy(report)


def estimates(report: Report) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": condition, "task": task, "ask": measure, **vars(found)}
        for condition, task, result in report.results(repeats=True)
        for measure in MEASURES
        if (found := getattr(result, measure))
    )
