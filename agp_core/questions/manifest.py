"""set.json: where a question set came from, and what is behind each question."""

import json
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from agp_core.errors import InputError
from agp_core.names import TASKS
from agp_core.questions.values import QuestionSet

FILE = "set.json"
FORMAT = 1
MAX_BYTES = 30 * 10**6


@dataclass(frozen=True)
class Entry:
    task: str | None = None
    given: tuple[str, ...] = ()
    human: tuple[str, ...] = ()


@dataclass
class Manifest:
    origin: dict[str, Any] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def write_manifest(question_set: QuestionSet) -> bytes:
    questions = {
        question.name: {
            "task": question.task,
            "given": question.given,
            "human": question.human_sources,
        }
        for question in question_set.questions
    }
    # Sorted, because a database may hand the origin's keys back in any order.
    origin = json.loads(json.dumps(question_set.origin, sort_keys=True))
    document = {"format": FORMAT, **origin, "questions": questions}
    return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"


def read_manifest(data: bytes, path: str) -> Manifest:
    """Raises if the file cannot be used at all; faulty entries are left out and listed."""
    origin = _document(data, path)
    if (version := origin.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise InputError(f"{path}: its format is {version!r}, and only {FORMAT} can be read.")
    questions = origin.pop("questions", {})
    if not isinstance(questions, dict):
        raise InputError(f'{path}: "questions" must be an object, keyed by question name.')
    manifest = Manifest(origin)
    for name, entry in questions.items():
        try:
            manifest.entries[unicodedata.normalize("NFC", name)] = _entry(entry)
        except InputError as error:
            manifest.problems += [f"{path}: {name}: {problem}." for problem in error.problems]
    return manifest


def _document(data: bytes, path: str) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB.")
    try:
        document = json.loads(data)
        # Python reads NaN, lone surrogates and NUL, none of which a database can store as JSON.
        text = json.dumps(document, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}).") from error
    if rb"\u0000" in text.replace(rb"\\", b""):
        raise InputError(f"{path}: holds a NUL character.")
    if not isinstance(document, dict):
        raise InputError(f'{path}: must be a JSON object, such as {{"format": {FORMAT}}}.')
    return document


def _entry(entry: Any) -> Entry:
    if not isinstance(entry, dict):
        raise InputError('must be an object, such as {"task": "exemplars"}')
    problems = []
    task = None if entry.get("task") is None else str(entry["task"]).strip().lower()
    if task is not None and task not in TASKS:
        problems.append(f"the task {entry['task']!r} is not one of {', '.join(TASKS)}")
    given, human = entry.get("given") or [], entry.get("human") or []
    if not (_is_names(given) and _is_names(human)):
        problems.append('"given" and "human" must be lists of drawings\' names')
    elif both := sorted(set(given) & set(human)):
        problems.append(f"the generator was given {both[0]}, which is on the human side")
    if problems:
        raise InputError(*problems)
    return Entry(task, tuple(given), tuple(human))


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)
