"""These parts of a paper follow from a report alone, so a table from elsewhere gets them too."""

from collections.abc import Iterator

from agp_core.stats import wording
from agp_core.stats.report import Report
from experiments.analytics.kinds import kind_of
from experiments.markup import latex_table, markdown, markdown_table


def draft(report: Report, methods: dict[str, list[str]]) -> str:
    """Write the methods, from the sentences under each heading, and the results, as Markdown."""
    parts = ["# Methods"]
    for heading, sentences in methods.items():
        parts += [f"## {heading}", markdown(" ".join(sentences))] if sentences else []
    parts += ["# Results", markdown(" ".join(kind_of(report).results(report)))]
    if groups := wording.group_verdicts(report):
        # The bold marks keep a name such as "1. Ours" from starting a list of its own.
        parts.append("\n".join(f"- **{markdown(name)}**: {text}" for name, text in groups))
    return "\n\n".join([f"**{wording.SIMULATED}**", *parts] if report.simulated else parts) + "\n"


def table_files(report: Report) -> Iterator[tuple[str, str]]:
    """Yield the ranking and the differences as LaTeX and Markdown, with their file names."""
    for name, table, note in kind_of(report).tables(report):
        caption = f"{wording.SIMULATED} {note}" if report.simulated else note
        yield f"{name}.tex", latex_table(table, caption)
        yield f"{name}.md", markdown_table(table, caption)
