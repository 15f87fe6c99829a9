"""Question sets as folders and zips: a folder for each question, and set.json."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from agp_core.classifiers.episodes import runs_in
from agp_core.drawings import stroke_files
from agp_core.errors import InputError
from agp_core.files.images import is_image, map_images, survey
from agp_core.files.reading import (
    Files,
    Source,
    is_stray,
    list_files,
    natural,
    opened,
    source_name,
    zip_stem,
)
from agp_core.files.writing import write_zip_to
from agp_core.names import MATCHING, MAX_SET_SIZE, MAX_WAYS, Progress
from agp_core.questions import manifest
from agp_core.questions.layout import TEXT_FILE, Folder, find_folders, find_root, model_folders
from agp_core.questions.manifest import Entry, Manifest
from agp_core.questions.matching import set_of_runs, without_stale_choices
from agp_core.questions.origins import MACHINE
from agp_core.questions.parallel import counted
from agp_core.questions.sides import Stimulus, open_stimulus, with_sides_alike
from agp_core.questions.values import MAX_MODELS, OTHERS, Question, QuestionSet, model_name_problems

MAX_QUESTIONS = 10_000
MAX_REFERENCES = 64
MAX_NAME_LENGTH = 200
MAX_TEXT_LENGTH = 500
MAX_STORED_BYTES = 2 * 10**9

_UNSAFE_NAME = re.compile(r"[\x00-\x1f\x7f/\\]|^([A-Za-z]:)?$")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


def read_set(
    source: Source, *, name: str | None = None, progress: Progress | None = None
) -> QuestionSet:
    """Read a folder or zip, or refuse it with every problem. `name` is what messages call it.

    Omniglot's all_runs.zip, or runs that are laid out like it, give a matching set.
    """
    name = name or source_name(source)
    with opened(source, name) as place:
        return _read(list_files(place, name), name, progress)


def _read(files: Files, name: str, progress: Progress | None) -> QuestionSet:
    try:
        root = find_root(files, name)
    except InputError:
        if runs := runs_in(files):
            return set_of_runs(runs, progress=progress)
        raise
    folders, problems = find_folders(files, root, zip_stem(name))
    if len(folders) > MAX_QUESTIONS:
        raise InputError(f"{name}: holds more than the limit of {MAX_QUESTIONS:,} questions.")
    record = _manifest(files, root)
    models = _models(record, folders, name)
    problems += record.problems + _unmatched(record, folders) + _namesakes(folders)
    problems += model_name_problems(models) + _strokes_without_pictures(files)
    largest = survey({path: read for path, read in files.items() if is_image(path)}, name)

    def read(question: str) -> Question:
        entry = record.entries.get(question, Entry())
        return _question(question, folders[question], list(models), entry, files)

    made = within_limit(map_images(read, natural(folders), largest, problems), name)
    questions = counted(made, len(folders), progress)
    return QuestionSet(questions, without_stale_choices(record.origin, questions), models)


def within_limit(questions: Iterable[Question], name: str) -> Iterator[Question]:
    """Pass questions on, until together they hold more than a set may."""
    stored = 0
    for question in questions:
        stored += sum(map(len, question.pictures))
        stored += sum(stroke.nbytes for stroke in chain(*question.strokes.values()))
        if stored > MAX_STORED_BYTES:
            limit = f"{MAX_STORED_BYTES // 10**9} GB"
            raise InputError(
                f"{name}: as PNG, its images pass the limit of {limit}. Split the set."
            )
        yield question


def write_set(question_set: QuestionSet, out: str | Path | BinaryIO) -> None:
    """Write a zip, the same bytes for the same set. A path never holds half of one."""
    names = Counter(unicodedata.normalize("NFC", each.name) for each in question_set.questions)
    problems = [problem for name in names for problem in _name_problems(name)]
    problems += [f"{name}: two questions have this name." for name in names if names[name] > 1]
    for question in question_set.questions:
        problems += _text_problems(question.text, question.name)
    if problems:
        raise InputError(*problems)
    write_zip_to(_members(question_set), out)


def _members(question_set: QuestionSet) -> Iterator[tuple[str, bytes]]:
    yield manifest.FILE, manifest.write_manifest(question_set)
    models = model_folders(list(question_set.models))
    if question_set.is_matching:
        models = {model: f"models/{model}" for model in models}  # No machine drew them.
    for question in question_set.questions:
        if question.text:
            yield f"{question.name}/{TEXT_FILE}", f"{question.text}\n".encode()
        sources = {"reference": question.reference, "human": question.human}
        sources |= {folder: question.models[model] for model, folder in models.items()}
        for folder, pictures in sources.items():
            for number, picture in enumerate(pictures, 1):
                path = f"{question.name}/{folder}/{number:02}.png"
                yield path, picture
                if picture in question.strokes:
                    strokes = stroke_files.write_strokes(question.strokes[picture])
                    yield stroke_files.beside(path), strokes


def _models(record: Manifest, folders: dict[str, Folder], name: str) -> dict[str, dict[str, Any]]:
    """Give each model's origin: first those that set.json lists, and then any others."""
    found = {model for folder in folders.values() for model in folder.models} or {MACHINE}
    if found == {MACHINE} and len(record.models) == 1:
        return record.models  # It names the model whose pictures are in machine/.
    models = record.models | {model: record.models.get(model, {}) for model in natural(found)}
    if len(models) > MAX_MODELS:
        raise InputError(f"{name}: holds more than the limit of {MAX_MODELS} models.")
    return models


def _manifest(files: Files, root: list[str]) -> Manifest:
    """The set.json beside the questions, or else the nearest above them."""
    for depth in range(len(root), -1, -1):
        wanted = "/".join([*root[:depth], manifest.FILE]).lower()
        if path := next((path for path in files if path.lower() == wanted), None):
            try:
                return manifest.read_manifest(files[path](), path)
            except InputError as error:
                return Manifest(problems=list(error.problems))
    return Manifest()


def _unmatched(record: Manifest, folders: dict[str, Folder]) -> list[str]:
    """A renamed folder would otherwise lose its task, and a lost one go unnoticed."""
    return [
        f"{manifest.FILE}: lists {name}, which has no images. Restore its folder or drop the entry."
        for name in record.entries
        if name not in folders
    ]


def _namesakes(names: Iterable[str]) -> list[str]:
    """Response tables drop the spaces around a name, which would merge or lose such questions."""
    first: dict[str, str] = {}
    problems = []
    for name in natural(names):
        if not name.strip():
            problems.append(f"{name!r}: a question's name cannot be blank. Rename it.")
        elif (other := first.setdefault(name.strip(), name)) != name:
            problems.append(f"{name!r}: differs from {other!r} only by spaces. Rename one.")
    return problems


def _strokes_without_pictures(files: Files) -> list[str]:
    wanted = {stroke_files.beside(path) for path in files if is_image(path)}
    return [
        f"{path}: there is no picture of this name beside it."
        for path in natural(path for path in files if path.endswith(stroke_files.SUFFIX))
        if path not in wanted
    ]


def _question(name: str, folder: Folder, models: list[str], entry: Entry, files: Files) -> Question:
    answers = {
        place: folder.models.get(model) or folder.models.get(place, [])
        for model, place in model_folders(models).items()
    }
    faults = _matching_faults(folder) if entry.task == MATCHING else _faults(folder, answers, entry)
    problems = _name_problems(name) + [f"{name}: {fault}." for fault in faults]
    text = _text(files[folder.text](), folder.text, problems) if folder.text else ""
    sources = [folder.reference, folder.human, *answers.values()]
    references, *sides = [_stimuli(paths, files, problems) for paths in sources]
    if problems:
        raise InputError(*problems)
    question = Question(
        name=name,
        task=entry.task or task_by_references(len(references)),
        reference=(),
        human=(),
        models={},
        text=text,
        group=entry.group,
        given=entry.given,
        human_sources=entry.human,
    )
    return with_sides_alike(
        question, references, sides[0], dict(zip(models, sides[1:], strict=True))
    )


def task_by_references(count: int) -> str:
    """Name the task of an uploaded question that states none."""
    return {0: "unconstrained", 1: "exemplars"}.get(count, "alphabet")


def _stimuli(paths: list[str], files: Files, problems: list[str]) -> list[Stimulus]:
    stimuli = []
    for path in paths[:MAX_REFERENCES]:  # Any more have been refused.
        beside = stroke_files.beside(path)
        try:
            strokes = (
                stroke_files.read_strokes(files[beside](), beside) if beside in files else None
            )
            stimuli.append(open_stimulus(files[path](), path, strokes))
        except InputError as error:
            problems += error.problems
    return stimuli


def _text(data: bytes, path: str, problems: list[str]) -> str:
    try:
        text = data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        problems.append(f"{path}: not UTF-8 text. Save it again as UTF-8.")
        return ""
    problems += _text_problems(text, path)
    return text


def _text_problems(text: str, name: str) -> list[str]:
    if len(text) > MAX_TEXT_LENGTH or _NOT_TEXT.search(text) or text != text.strip():
        return [
            f"{name}: a question's text must be one line of up to {MAX_TEXT_LENGTH} characters, "
            "with no spaces around it."
        ]
    return []


def _name_problems(name: str) -> list[str]:
    if len(name) > MAX_NAME_LENGTH:
        return [f"{name}: a question's name may have at most {MAX_NAME_LENGTH} characters."]
    if _UNSAFE_NAME.search(name) or is_stray(name) or name.lower() == manifest.FILE:
        return [f"{name!r}: cannot be the name of a question's folder in a zip. Rename it."]
    return []


def _faults(folder: Folder, answers: dict[str, list[str]], entry: Entry) -> Iterator[str]:
    references, human = len(folder.reference), len(folder.human)
    for side, paths in ({"human": folder.human} | answers).items():
        count = len(paths)
        if not count:
            yield f"there are no images in {side}/"
        elif count > MAX_SET_SIZE:
            yield f"{side}/ holds {count} images, and the limit is {MAX_SET_SIZE}"
        if human and count and human != count:
            yield f"both sides need as many images, but human/ holds {human} and {side}/ {count}"
    if references > MAX_REFERENCES:
        yield f"reference/ holds {references} images, and the limit is {MAX_REFERENCES}"
    if not references and entry.task in ("exemplars", "alphabet"):
        yield f"{manifest.FILE} gives the task {entry.task}, which needs images in reference/"
    if human and entry.human and len(entry.human) != human:
        yield f"{manifest.FILE} lists {len(entry.human)} human drawings, but human/ holds {human}"


def _matching_faults(folder: Folder) -> Iterator[str]:
    if len(folder.reference) != 1 or len(folder.human) != 1:
        yield "a matching question needs one image in reference/, and its right option in human/"
    if list(folder.models) != [OTHERS] or not 0 < len(folder.models[OTHERS]) < MAX_WAYS:
        yield f"the wrong options, 1 to {MAX_WAYS - 1} of them, go in models/{OTHERS}/ alone"
