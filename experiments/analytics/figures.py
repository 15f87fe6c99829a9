"""These figures are for print. The page draws its own lighter charts, from the same report."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from agp_core.stats import detection_wording, match_wording, wording
from agp_core.stats.report import Report
from agp_core.stats.results import MEASURES
from agp_core.stats.tournament import Entry
from agp_core.stats.tournament_wording import entry_name
from agp_core.stats.verdict import Accuracy

INK = "#24508f"
MOST_ROWS = 60
MOST_POINTS = 10
"""No more colours than this can be told apart."""

# Journals refuse Type 3 fonts, and a set's name is no formula.
matplotlib.rcParams.update({"pdf.fonttype": 42, "text.parse_math": False})


def figure_files(figures: dict[str, Figure], *, simulated: bool) -> Iterator[tuple[str, bytes]]:
    """Yield file names and contents."""
    for name, figure in figures.items():
        if simulated:
            figure.suptitle("Simulated judges", color="#b3261e", fontweight="bold")
        for kind in ("svg", "pdf"):
            file = io.BytesIO()
            figure.savefig(file, format=kind)
            yield f"{name}.{kind}", file.getvalue()


def of_accuracy(report: Report) -> dict[str, Figure]:
    """A figure with nothing to show is left out."""
    figures = {}
    for measure in filter(report.estimates, MEASURES):
        rows = [(wording.group_name(report, *at), it) for *at, it in report.estimates(measure)]
        figures[measure] = _intervals(rows[:MOST_ROWS], measure, report.margin)
    if report.ranking:
        figures["ranking"] = _ranking(report)
    if report.detection:
        figures["detection"] = _detection(report)
    if overall := report.overall.identification:
        judges, chance = report.ranked_judges()[["accuracy", "low", "high"]], overall.chance
        ranks = np.arange(1, len(judges) + 1)
        figures["judges"] = _whiskers("Judges, by accuracy", ranks, judges, chance)
    if overall and report.blocks:
        blocks = pd.DataFrame(vars(block.identification) for block in report.blocks)
        places = np.array([(block.first + block.last) / 2 for block in report.blocks])
        figures["blocks"] = _whiskers("Block", places, blocks[["mean", "low", "high"]], chance)
    return figures


def _canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.5, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _ranking(report: Report) -> Figure:
    ranks = report.ranking[:MOST_ROWS]
    rows = [(wording.rank_name(rank), rank.accuracy) for rank in ranks]
    figure = _intervals(rows, "identification", report.margin)
    axes = figure.axes[0]
    low = min(min(found.low, found.chance - report.margin) for _, found in rows)
    axes.set_xlim(max(low - 0.05, 0), 1)
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(range(len(rows)), [found.verdict or "" for _, found in rows])
    verdicts.tick_params(length=0, pad=10)
    verdicts.spines["right"].set_visible(False)
    return figure


def _detection(report: Report) -> Figure:
    """Set hits against false alarms. On the diagonal, judges see no difference."""
    figure, axes = _canvas(4.5)
    axes.plot([0, 1], [0, 1], color="0.4", linestyle="--", linewidth=1)
    for name, it in list(detection_wording.detections(report).items())[:MOST_POINTS]:
        x, y = it.false_alarm_rate, it.hit_rate
        (point,) = axes.plot(x, y, "o", label=f" {_wrapped(name)}", clip_on=False)
        axes.hlines(y, it.false_alarm_rate_low, it.false_alarm_rate_high, color=point.get_color())
        axes.vlines(x, it.hit_rate_low, it.hit_rate_high, color=point.get_color())
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect=1)
    axes.set(xlabel="False alarms, with interval", ylabel="Hits, with interval")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PercentFormatter(1))
    if report.ranking:
        figure.legend(loc="outside right center", frameon=False)
    return figure


def of_matching(report: Report) -> Figure:
    return _intervals([*match_wording.rows(report).items()][:MOST_ROWS], "match", 0)


def of_entries(ranking: list[Entry], *, pending: bool) -> Figure:
    entries = ranking[:MOST_ROWS]
    rows = [(entry_name(entry, entries), entry) for entry in entries]
    figure = _intervals(rows, "preference", 0)
    level = wording.short_percent(entries[0].level)
    figure.axes[0].set_xlabel(f"Preferred to another entry, with {level} interval")
    figure.axes[0].set_title("Provisional: the study is still collecting" if pending else "")
    return figure


def _wrapped(name: str) -> str:
    """A long name loses its middle, since names that are alike tend to differ at the end."""
    return textwrap.fill(name if len(name) <= 48 else f"{name[:23]}…{name[-24:]}", 28)


def _intervals(rows: Sequence[tuple[str, Any]], measure: str, margin: float) -> Figure:
    figure, axes = _canvas(1.2 + 0.4 * len(rows))
    chance = rows[0][1].chance
    if isinstance(rows[0][1], Accuracy):
        axes.axvspan(chance - margin, chance + margin, color="0.9")
    axes.axvline(chance, color="0.4", linestyle="--", linewidth=1)
    for place, (_, found) in enumerate(rows):
        axes.plot([found.low, found.high], [place, place], color=INK)
        axes.plot(found.mean, place, "o", color=INK, clip_on=False)
    among = [found for _, found in rows]
    names = [_wrapped(name) for name, _ in rows]
    if len({found.level for found in among}) > 1:
        names = [f"{_wrapped(name)}\n{wording.interval_label([found])}" for name, found in rows]
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    axes.set_xlabel(f"{wording.TITLES[measure]}, with {wording.interval_label(among).lower()}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _whiskers(label: str, places: np.ndarray, values: pd.DataFrame, chance: float) -> Figure:
    figure, axes = _canvas(3.4)
    means, lows, highs = values.to_numpy().T
    axes.axhline(chance, color="0.4", linestyle="--", linewidth=1)
    axes.vlines(places, lows, highs, color=INK, alpha=0.35)
    axes.plot(places, means, "o", color=INK, markersize=5 if len(places) < 80 else 2, clip_on=False)
    axes.set(xlabel=label, ylabel="Identification accuracy, with 95% interval")
    axes.set(ylim=(0, 1), xlim=(0.5, places.max() + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
