"""Signal detection and exposure are put into words here, for the page, terminal and bundle."""

from typing import Any

import pandas as pd

from agp_core.stats.detection import Detection
from agp_core.stats.report import Report
from agp_core.stats.wording import short_percent

NOTE = (
    "A hit is a machine's picture called machine, and a false alarm is a person's picture called "
    "machine. Sensitivity, d′, is 0 if judges see no difference. A criterion above 0 means that "
    "they lean towards calling pictures human."
)
METHOD = (
    "Accuracy is the mean over judges of the average of their hit rate and their rate of correct "
    "rejections, so that a judge who always gives one answer scores 50%. Sensitivity (d′) and the "
    "criterion come from the mean hit and false-alarm rates, and their intervals combine those of "
    "the two rates on the probit scale, with their covariance (Zou and Donner)."
)
MEASURES = {
    "hit_rate": "Hits",
    "false_alarm_rate": "False alarms",
    "d_prime": "d′",
    "criterion": "Criterion",
}


def detections(report: Report) -> dict[str, Detection]:
    """Name each ranked model's detection, or else give the only one."""
    found = {rank.condition: report.conditions[rank.condition].detection for rank in report.ranking}
    return {name: it for name, it in (found or {"Overall": report.detection}).items() if it}


def with_ends(found: Detection, measure: str) -> str:
    """Write one of the four measures with its interval."""
    style = ".1%" if measure.endswith("rate") else "z.2f"
    value, low, high = (getattr(found, f"{measure}{end}") for end in ("", "_low", "_high"))
    low = "−∞" if low is None else format(low, style)
    high = "∞" if high is None else format(high, style)
    return f"{value:{style}} ({low} to {high})"


def table(report: Report) -> pd.DataFrame:
    """Give a row of text for each of `detections`."""

    def row(name: str, found: Detection) -> dict[str, Any]:
        cells = {title: with_ends(found, measure) for measure, title in MEASURES.items()}
        return {"Model": name, **cells, "Level": short_percent(found.level)}

    return pd.DataFrame([row(*each) for each in detections(report).items()])


def rates(report: Report) -> list[str]:
    """Give a sentence for each of `detections`."""
    return [
        f"{f'For {name}, the' if report.ranking else 'The'} hit rate was "
        f"{with_ends(found, 'hit_rate')}, the false-alarm rate "
        f"{with_ends(found, 'false_alarm_rate')}, d′ {with_ends(found, 'd_prime')} and the "
        f"criterion {with_ends(found, 'criterion')}."
        for name, found in detections(report).items()
    ]


def remarks(report: Report) -> list[str]:
    """Say how many judges gave only one answer, and how the exposures went."""
    sentences = []
    if alike := report.one_answer_judges:
        sentences.append(
            f"Of the judges who count, {alike:,} gave the same answer to every picture. That "
            "scores 50%, and pulls the result towards chance."
        )
    if (found := report.exposure) and found.median_ms is not None:
        sentences.append(
            f"The measured exposure had a median of {found.median_ms:,.0f} ms, and 95% lay between "
            f"{found.low_ms:,.0f} and {found.high_ms:,.0f} ms."
        )
    if found:
        sentences.append(
            f"Of {found.trials:,} test trials, the exposure was cut short in "
            f"{found.interrupted:,}, repeated in {found.repeated:,} and not recorded in "
            f"{found.unrecorded:,}. All are in the result."
        )
    return sentences
