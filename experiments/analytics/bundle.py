"""A publication bundle: a Psych-DS data set with its stimuli, figures and methods."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.utils.text import slugify

from agp_core.questions.archive import write_set
from agp_core.stats import wording
from experiments.analytics import findings
from experiments.analytics.figures import figure_files
from experiments.analytics.kinds import kind_of
from experiments.analytics.methods import methods
from experiments.analytics.results import COLUMNS, Results
from experiments.analytics.sheets import csv_chunks
from experiments.markup import markdown
from experiments.models import Document, QuestionSet, Study
from experiments.sets.store import load_set
from experiments.spooling import chunks_of, spool
from experiments.studies.preregistration import digest_of, preregistration
from experiments.studies.questionnaires.design import FIELDS
from experiments.studies.wording import consent_of

PLAN = Document.Name.PREREGISTRATION.value
R_SCRIPT = "mixed_model.R"


def write_bundle(results: Results, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in _files(results):
            with archive.open(name, "w", force_zip64=name.startswith("stimuli/")) as member:
                member.writelines(chunks)


def _files(results: Results) -> Iterator[tuple[str, Iterable[bytes]]]:
    stimuli = _stimuli(results.study) if results.study else {}
    texts = {
        "dataset_description.json": _json(_description(results)),
        "README.md": _readme(results, stimuli),
        "codebook.md": _codebook(results),
        **_script(results),
        "results/report.json": _json(results.report.to_dict()),
        **{f"tables/{name}": text for name, text in findings.table_files(results.report)},
        **_account(results),
    }
    yield from ((name, [text.encode()]) for name, text in texts.items())
    for name in COLUMNS:
        yield _table_path(results, name), csv_chunks(results.described[name], [results.table(name)])
    for name, table in results.extra_tables().items():
        yield _table_path(results, name), csv_chunks(table.columns, [table])
    report = results.report
    figures = figure_files(kind_of(report).figures(report), simulated=report.simulated)
    yield from ((f"figures/{name}", [content]) for name, content in figures)
    if example := results.study and results.study.document(Document.Name.EXAMPLE):
        yield f"materials/{Document.Name.EXAMPLE}", [example]
    for name, stored in stimuli.items():
        # The set may have gained models since the study opened, which are not its to publish.
        used = stored.sources.filter(conditions__study=results.study).distinct()
        shown = load_set(stored).only(*(source.name for source in used))
        yield name, chunks_of(spool(partial(write_set, shown)))


def _script(results: Results) -> dict[str, str]:
    """The script models accuracy in pair trials, and is right for no others."""
    script = Path(__file__).with_name(R_SCRIPT).read_text(encoding="utf-8")
    return {R_SCRIPT: script} if "machine_side" in results.described["responses"] else {}


def _account(results: Results) -> dict[str, str]:
    """Say how the study was run. Of an uploaded table, only the analysis is known."""
    study, report = results.study, results.report
    if study is None:
        analysis = kind_of(report).analysis(report, margin_fixed=False)
        return {"methods.md": findings.draft(report, {"Analysis": analysis})}
    materials = {
        "materials/consent.md": consent_of(study),
        "materials/instructions.md": study.instructions,
        **{f"materials/{it}.txt": text for it in FIELDS if (text := getattr(study, it).strip())},
    }
    return {"methods.md": methods(study, report), PLAN: preregistration(study), **materials}


def _table_path(results: Results, table: str) -> str:
    if table != "responses":
        return f"results/{table}.csv"
    study = re.sub(r"[^A-Za-z0-9]", "", results.slug) or "unnamed"
    return f"data/study-{study}{'_description-simulated' if results.simulated else ''}_data.csv"


def _stimuli(study: Study) -> dict[str, QuestionSet]:
    """By path. The number keeps apart names that differ only in what a path cannot hold."""
    return {
        f"stimuli/{number}-{slugify(stored.name) or 'set'}.zip": stored
        for number, stored in enumerate(study.all_sets().order_by("name"), 1)
    }


def _json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _summary(results: Results) -> str:
    summary = kind_of(results.report).about(results.report)
    return f"{wording.SIMULATED} {summary}" if results.simulated else summary


def _description(results: Results) -> dict[str, Any]:
    return {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": results.title,
        "description": _summary(results),
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name, "description": meaning}
            for name, meaning in results.described["responses"].items()
        ],
    }


def _readme(results: Results, stimuli: dict[str, QuestionSet]) -> str:
    data = _table_path(results, "responses")
    contents = {
        data: f"{wording.count(len(results.responses), 'row')}, one for each trial",
        "codebook.md": "what each column means",
        "methods.md": "a draft of the methods and results, to check and edit",
        PLAN: results.study
        and f"the design, with the digest {digest_of(preregistration(results.study))}",
        "results/": "the full report, and summaries by judge, question and task",
        "results/questionnaire.csv": results.background
        and f"each judge's answers, {'with' if results.all_answers else 'without'} free text and "
        "rare answers",
        "figures/": "each as SVG and PDF",
        "tables/": any(findings.table_files(results.report))
        and "the results and differences, as LaTeX and Markdown",
        R_SCRIPT: _script(results) and "fits a logistic mixed model to the data, with R and lme4",
        "materials/": results.study and "the consent text, the instructions and any questionnaire",
        **{path: f"the question set “{markdown(stored.name)}”" for path, stored in stimuli.items()},
    }
    listing = "\n".join(f"- `{path}`: {what}" for path, what in contents.items() if what)
    return (
        f"# {markdown(results.title)}\n\n{_summary(results)}\n\n{listing}\n\n"
        f"To compute every number again:\n\n    turing analyze {data}\n"
    )


def _cell(meaning: str) -> str:
    """A meaning may quote the researcher's own question."""
    return re.sub(r"([|<\[\\])", r"\\\1", meaning)


def _codebook(results: Results) -> str:
    sections = [
        f"## {table}\n\n| Column | Meaning |\n|---|---|\n"
        + "".join(f"| `{name}` | {_cell(meaning)} |\n" for name, meaning in described.items())
        for table, described in results.described.items()
    ]
    note = (
        "Shares run from 0 to 1. Text that begins with `=`, `+`, `-` or `@` has an apostrophe put "
        "before it, so that no spreadsheet takes it for a formula.\n"
    )
    return "\n".join(["# Codebook\n", note, *sections])
