"""A report of any kind is written out here, as `turing analyze` prints it."""

import textwrap

from agp_core.stats import match_wording, text_tables, tournament_wording, wording
from agp_core.stats.report import Report
from agp_core.stats.results import MEASURES


def as_text(report: Report) -> str:
    """Write the whole report for a terminal or a notebook."""
    if report.tournament:
        return tournament_wording.as_text(report, report.tournament)
    return match_wording.as_text(report) if report.matching else _verdict(report)


def _verdict(report: Report) -> str:
    opening = [wording.SIMULATED if report.simulated else "", f"{wording.title(report)}."]
    parts = [
        *(textwrap.fill(paragraph, 88) for paragraph in opening),
        text_tables.ranking_text(report),
        textwrap.fill(" ".join(wording.summary(report)), 88),
        *(
            text_tables.measure_text(report, measure)
            for measure in MEASURES
            if report.estimates(measure)
        ),
        text_tables.detection_text(report),
        text_tables.comparisons_text(report),
        text_tables.confidence_text(report),
        text_tables.machines_text(report),
        *(textwrap.fill(paragraph, 88) for paragraph in wording.notes(report)),
    ]
    return "\n\n".join(filter(None, parts))
