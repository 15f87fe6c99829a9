"""set.json: where a question set came from, and what is behind each question."""

import json
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from agp_core.errors import InputError
from agp_core.files.chunks import is_film
from agp_core.names import MATCHING, TASKS
from agp_core.questions.origins import MACHINE, without_model
from agp_core.questions.values import MAX_GROUP_LENGTH, QuestionSet

FILE = "set.json"
FORMATS = (1, 2)
MODELS = "model_origins"
MAX_BYTES = 30 * 10**6


@dataclass(frozen=True)
class Entry:
    task: str | None = None
    given: tuple[str, ...] = ()
    human: tuple[str, ...] = ()
    group: str = ""


@dataclass
class Manifest:
    origin: dict[str, Any] = field(default_factory=dict)
    models: dict[str, dict[str, Any]] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def write_manifest(question_set: QuestionSet) -> bytes:
    questions = {
        question.name: {
            "task": question.task,
            "given": question.given,
            "human": question.human_sources,
            **({"group": question.group} if question.group else {}),
        }
        for question in question_set.questions
    }
    extras = (each.text or any(map(is_film, each.pictures)) for each in question_set.questions)
    plain = len(question_set.models) <= 1 and not any(extras) and not question_set.is_matching
    document = {"format": 1 if plain else 2, **_sorted(question_set.origin)}
    if models := _models(question_set):
        document[MODELS] = {name: _sorted(origin) for name, origin in models.items()}
    document["questions"] = questions
    return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"


def _models(question_set: QuestionSet) -> dict[str, dict[str, Any]]:
    """Give what the top of the file does not already say about the models."""
    if len(question_set.models) > 1:
        return question_set.models
    rest = {name: without_model(origin) for name, origin in question_set.models.items()}
    return {} if rest == {MACHINE: {}} else rest


def _sorted(origin: dict[str, Any]) -> dict[str, Any]:
    """A database may hand an origin's keys back in any order."""
    return json.loads(json.dumps(origin, sort_keys=True))


def read_manifest(data: bytes, path: str) -> Manifest:
    """Raises if the file cannot be used at all; faulty entries are left out and listed."""
    origin = _document(data, path)
    if (version := origin.pop("format", 1)) not in (*FORMATS, *map(str, FORMATS)):
        raise InputError(f"{path}: its format is {version!r}, and only 1 and 2 can be read.")
    models = origin.pop(MODELS, {})
    if not isinstance(models, dict) or not all(isinstance(own, dict) for own in models.values()):
        raise InputError(f'{path}: "{MODELS}" must hold an object under each model\'s name.')
    questions = origin.pop("questions", {})
    if not isinstance(questions, dict):
        raise InputError(f'{path}: "questions" must be an object, keyed by question name.')
    manifest = Manifest(origin, {unicodedata.normalize("NFC", n): o for n, o in models.items()})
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
        raise InputError(f'{path}: must be a JSON object, such as {{"format": 1}}.')
    return document


def _entry(entry: Any) -> Entry:
    if not isinstance(entry, dict):
        raise InputError('must be an object, such as {"task": "exemplars"}')
    problems = []
    task = None if entry.get("task") is None else str(entry["task"]).strip().lower()
    if task is not None and task not in (*TASKS, MATCHING):
        problems.append(f"the task {entry['task']!r} is not one of {', '.join(TASKS)}, {MATCHING}")
    given, human = entry.get("given") or [], entry.get("human") or []
    if not (_is_names(given) and _is_names(human)):
        problems.append('"given" and "human" must be lists of drawings\' names')
    elif both := sorted(set(given) & set(human)):
        problems.append(f"the generator was given {both[0]}, which is on the human side")
    group = "" if entry.get("group") is None else entry["group"]
    if not isinstance(group, str | int) or len(str(group)) > MAX_GROUP_LENGTH:
        problems.append(f'"group" must be a name of up to {MAX_GROUP_LENGTH} characters')
    if problems:
        raise InputError(*problems)
    return Entry(task, tuple(given), tuple(human), str(group).strip())


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)
