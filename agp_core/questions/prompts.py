"""A set's prompts are written for a model that runs elsewhere. They never hold a side."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from agp_core.drawings.corpus import Corpus
from agp_core.files.images import encode_png
from agp_core.files.writing import write_zip_to
from agp_core.questions.given import check_given, prompts_of
from agp_core.questions.layout import TEXT_FILE
from agp_core.questions.values import Question, QuestionSet

FILE = "prompts.json"
GIVEN = "given"


def write_prompts(
    question_set: QuestionSet, out: str | Path | BinaryIO, *, corpus: Corpus | None = None
) -> None:
    """Write a zip of all that a generator would get for each question.

    With the `corpus` that the set was made from, those are its own drawings. Without, they are the
    references, and a generated question that shows none is refused.
    """
    check_given(prompts_of(question_set), corpus, question_set.origin.get("corpus"))
    write_checked_prompts(question_set, out, corpus)


def write_checked_prompts(
    question_set: QuestionSet, out: str | Path | BinaryIO, corpus: Corpus | None
) -> None:
    """Write the prompts of a corpus that has passed `check_given`, which is most of the work."""
    write_zip_to(_members(prompts_of(question_set), corpus), out)


def _members(questions: tuple[Question, ...], corpus: Corpus | None) -> Iterator[tuple[str, bytes]]:
    document = {"questions": {question.name: _entry(question) for question in questions}}
    yield FILE, json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"
    for question in questions:
        if question.text:
            yield f"{question.name}/{TEXT_FILE}", f"{question.text}\n".encode()
        for number, png in enumerate(_given(question, corpus), 1):
            yield f"{question.name}/{GIVEN}/{number:02}.png", png


def _entry(question: Question) -> dict[str, Any]:
    words = {"text": question.text, "group": question.group}
    stated = {key: value for key, value in words.items() if value}
    return {"task": question.task, "count": len(question.human), **stated}


def _given(question: Question, corpus: Corpus | None) -> tuple[bytes, ...]:
    if corpus is None or not question.given:
        return question.reference
    return tuple(encode_png((~corpus.drawing(key)).astype("u1") * 255) for key in question.given)
