"""A model's answers are found in a folder or zip, and join a set as one more source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from posixpath import basename, dirname
from typing import Any

from agp_core.drawings.corpus import Corpus
from agp_core.drawings.formats import holds_many
from agp_core.drawings.restoring import PEN, people_pen
from agp_core.errors import InputError
from agp_core.files.images import map_images
from agp_core.files.reading import Source, source_name
from agp_core.names import Progress
from agp_core.questions import uploads
from agp_core.questions.finishing import check_lines, look_of, redrawn, spread, stimulus
from agp_core.questions.given import check_given, prompts_of
from agp_core.questions.origins import NOTES, PIXELS, coarsest
from agp_core.questions.parallel import counted
from agp_core.questions.sides import like_people
from agp_core.questions.uploads import Entry, Streams, listed
from agp_core.questions.values import Question, QuestionSet, check_new_model

_NOT_ANSWERS = {"given", "reference", "references", "human", "humans"}
_SEPARATORS = "_-. "


@dataclass(frozen=True)
class Answers:
    """These are the entries that each question takes, by its name."""

    entries: dict[str, list[Entry]]
    origin: dict[str, Any]
    largest: int
    """The largest picture has this many pixels."""


def add_answers(
    question_set: QuestionSet,
    name: str,
    source: Source,
    *,
    corpus: Corpus | None = None,
    label: str | None = None,
    progress: Progress | None = None,
) -> QuestionSet:
    """Return the set with one more model, whose answers are in a folder or zip of `q001/*`.

    The `corpus`, if given, says how wide the lines of the people's drawings are. `label` is
    what messages call the source.
    """
    name, label = check_new_model(question_set.models, name), label or source_name(source)
    questions = {question.name: question for question in question_set.questions}
    look = look_of(question_set.origin, question_set.questions[0].human[0])
    sample = spread(prompts_of(question_set))
    check_given(sample, corpus, None)
    pen = people_pen(corpus.drawing(key) for q in sample for key in q.given[:1]) if corpus else PEN
    with uploads.open_upload(source, label) as streams:
        answers = find_answers(
            streams, {n: len(q.human) for n, q in questions.items()}, look, label
        )

        def answer(each: str) -> Question:
            return with_answers(questions[each], name, answers.entries[each], look=look, pen=pen)

        made = counted(map_images(answer, questions, answers.largest), len(questions), progress)
    return replace(
        question_set, questions=made, models=question_set.models | {name: answers.origin}
    )


def with_answers(
    question: Question, name: str, entries: Sequence[Entry], *, look: str | None, pen: float = PEN
) -> Question:
    """Finish one question's answers as its people's pictures were finished."""
    if look is None:
        return question.with_model(name, like_people(list(map(stimulus, entries)), question.human))
    drawn = [
        redrawn(entry.content(), entry.name, look, strokes=entry.strokes_beside(), pen=pen)
        for entry in entries
    ]
    return question.with_model(name, drawn)


def find_answers(streams: Streams, counts: dict[str, int], look: str | None, label: str) -> Answers:
    """Find as many entries as `counts` asks for each question, or list all that are missing."""
    paths = _by_question(uploads.drawing_files(streams, streams), counts)
    if not paths:
        first = next(iter(counts))
        raise InputError(
            f"{label}: holds no answers. Put each question's in a folder of its name, such as "
            f"{first}/1.png. Pictures in given/ are not answers."
        )
    found = {}
    problems: list[str] = []
    for question, count in counts.items():
        try:
            found[question] = _entries(question, paths.get(question, []), streams, count)
        except InputError as error:
            problems += error.problems
    largest = uploads.survey_entries(chain(*found.values()))
    sheets = uploads.contact_sheets(list(chain(*found.values())))
    found = {q: _without(sheets, entries, counts[q]) for q, entries in found.items()}
    problems += [
        f"{question}: needs {counts[question]} answers, and has {len(entries) or 'none'}."
        for question, entries in found.items()
        if len(entries) < counts[question]
    ]
    if problems:
        raise InputError(*problems)
    taken = {question: entries[: counts[question]] for question, entries in found.items()}
    if look:
        check_lines(list(chain(*taken.values())), label)
    surplus = [question for question in found if found[question] != taken[question]]
    return Answers(taken, _origin(taken, surplus, look), largest)


def _without(sheets: set[str], entries: list[Entry], count: int) -> list[Entry]:
    """A large picture is only taken for a contact sheet where it is one too many."""
    rest = [entry for entry in entries if entry.name not in sheets]
    return rest if len(rest) >= count else entries


def _origin(taken: dict[str, list[Entry]], surplus: list[str], look: str | None) -> dict[str, Any]:
    notes, edge = [], uploads.usual_edge(chain(*taken.values()))
    if surplus:
        notes.append(f"The first answers, by name, were taken of the many for {listed(surplus)}.")
    if look == "pen" and coarsest([edge]):
        notes.append(
            f"At {edge} pixels a side, the answers hold less detail than people's drawings may. "
            "If the audit catches them, redraw the set, which takes that detail from every source."
        )
    return ({PIXELS: edge} if edge else {}) | ({NOTES: notes} if notes else {})


def _by_question(paths: list[str], questions: Iterable[str]) -> dict[str, list[str]]:
    """Go by the innermost folder that is named for a question, or else by the file's own name."""
    names = {name.casefold(): name for name in questions} | {name: name for name in questions}

    def named(text: str) -> str | None:
        return names.get(text) or names.get(text.casefold())

    in_folders, in_names = defaultdict(list), defaultdict(list)
    for path in paths:
        folders, file = path.split("/")[:-1], uploads.stem(basename(path))
        starts = [file, *(file[:i] for i in range(len(file) - 1, 0, -1) if file[i] in _SEPARATORS)]
        depth = next((i for i in reversed(range(len(folders))) if named(folders[i])), None)
        if depth is not None:
            if not _NOT_ANSWERS & {folder.lower() for folder in folders[depth + 1 :]}:
                in_folders[str(named(folders[depth]))].append(path)
        elif question := next(filter(None, map(named, starts)), None):
            in_names[question].append(path)
    return dict(in_folders or in_names)


def _entries(question: str, paths: list[str], streams: Streams, count: int) -> list[Entry]:
    """Arrays beside enough pictures are likely their latents, and are not opened."""
    folders = set(map(dirname, paths))
    outer = min(folders, key=len, default="")
    if len(folders) > 1 and not all(f"{folder}/".startswith(f"{outer}/") for folder in folders):
        raise InputError(f"{question}: has answers in {listed(folders)}. Keep one of them.")
    direct = [path for path in paths if dirname(path) == outer]
    chosen = direct if len(direct) >= count or any(map(holds_many, direct)) else paths
    entries = [Entry(path, streams) for path in chosen if not holds_many(path)]
    for path in filter(holds_many, chosen):
        if len(entries) < count:
            entries += uploads.entries_in(path, streams, count + 1)
    return entries
