"""What the response table says of a study's questions and conditions."""

from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

from agp_core.names import MATCHING
from agp_core.questions.origins import NULL_CONTROL
from agp_core.stats.table import distinct_names
from experiments.models import Question, Study
from experiments.studies.conditions import candidates_of


def condition_names(study: Study) -> dict[int, str]:
    names = dict(study.conditions.values_list("pk", "name"))
    distinct = distinct_names(names.values())
    return {condition: distinct[name] for condition, name in names.items()}


def null_controls(study: Study) -> list[int]:
    """List the conditions in which other people drew the machine's side."""
    null = study.conditions.filter(source__origin__generator=NULL_CONTROL)
    return list(null.values_list("pk", flat=True))


def questions_of(study: Study) -> pd.DataFrame:
    """Return the columns that depend on the question alone, indexed by the question's key.

    Questions share a prompt if all but the model's pictures is the same. They are one cluster if
    they are on one character, or else show the same references.
    """
    conditions = list(study.conditions.all())
    pictures = {each.question: each for each in candidates_of(study, conditions)}
    stored = Question.objects.filter(question_set__in={each.question_set_id for each in conditions})
    fields = ("pk", "name", "task", "text", "group", "given")
    rows = list(stored.order_by("question_set", "position").values_list(*fields, named=True))
    references = [frozenset(pictures[row.pk].reference_digests) for row in rows]
    prompts = [
        (row.task, row.text, shown, frozenset(pictures[row.pk].human_digests))
        for row, shown in zip(rows, references, strict=True)
    ]
    clusters = map(_cluster, rows, references, prompts)
    names = distinct_names(row.name for row in rows)
    columns = {
        "question": [names[row.name] for row in rows],
        "task": [row.task for row in rows],
        "prompt": _numbered("p", prompts),
        "cluster": _numbered("c", clusters),
        "group": [row.group or _alphabet(row) for row in rows],
    }
    return pd.DataFrame(columns, index=[row.pk for row in rows], dtype=object)


def _cluster(row: Any, references: frozenset[str], prompt: Hashable) -> Hashable:
    on_one = row.task in ("exemplars", MATCHING) and row.given
    character = row.given[0].rpartition("/")[0] if on_one else ""
    return character or references or prompt


def _alphabet(row: Any) -> str:
    """Corpus keys begin with the alphabet. A free invention belongs to none."""
    alphabet, slash, _ = row.given[0].partition("/") if row.given else ("", "", "")
    return alphabet if slash and row.task != "unconstrained" else ""


def _numbered(letter: str, keys: Iterable[Hashable]) -> list[str]:
    numbers: dict[Hashable, int] = {}
    return [f"{letter}{numbers.setdefault(key, len(numbers) + 1):03}" for key in keys]
