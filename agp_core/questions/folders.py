"""Plain folders, one of people's pictures and one for each model, become a question set."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain
from typing import Any

from agp_core.errors import InputError, unknown
from agp_core.files.images import map_images
from agp_core.files.reading import Source, source_name
from agp_core.names import LOOKS, MATCHES, MAX_SET_SIZE, Progress
from agp_core.questions import dealing
from agp_core.questions.archive import MAX_QUESTIONS, task_by_references, within_limit
from agp_core.questions.build import MAX_SEED, out_of_range
from agp_core.questions.dealing import USUAL_SET_SIZE, Lot
from agp_core.questions.finishing import check_lines, redrawn, spread, stimulus, why_not_redrawn
from agp_core.questions.origins import MACHINE, NOTES, coarsest
from agp_core.questions.pairing import Pairing, find_pairing, is_numbered
from agp_core.questions.parallel import counted
from agp_core.questions.piles import Pile, read_pile, without_copies
from agp_core.questions.sides import with_sides_alike
from agp_core.questions.uploads import Entry, Streams, listed, open_upload, usual_edge
from agp_core.questions.values import (
    MAX_GROUP_LENGTH,
    Drawn,
    Question,
    QuestionSet,
    check_new_model,
    new_seed,
)

PEOPLE, REFERENCES = "People", "References"


@dataclass(frozen=True, kw_only=True)
class Options:
    """With the folders, these decide the set. `read_folders` describes them."""

    seed: int
    set_size: int | None = None
    questions: int | None = None
    look: str | None = None
    match: str = "auto"

    def check(self) -> None:
        size, most = (1 if each is None else each for each in (self.set_size, self.questions))
        problems = [
            *out_of_range("seed", self.seed, 0, MAX_SEED),
            *out_of_range("set size", size, 1, MAX_SET_SIZE),
            *out_of_range("number of questions", most, 1, MAX_QUESTIONS),
            *(unknown("look", self.look, LOOKS) if self.look else []),
            *unknown("way to match", self.match, MATCHES),
        ]
        if problems:
            raise InputError(*problems)


@dataclass(frozen=True)
class Deal:
    """This says which files each question takes. Its pictures are made on demand."""

    lots: list[Lot]
    models: list[str]
    origin: dict[str, Any]
    edges: list[int | None]
    """The usual sizes of the people's pictures, and then of each model's."""
    largest: int

    def question_set(self, progress: Progress | None = None) -> QuestionSet:
        total = len(self.lots)
        return QuestionSet(
            counted(self.questions(range(1, total + 1)), total, progress), self.origin
        )

    def questions(self, positions: Iterable[int], *, redraw: bool = True) -> Iterator[Question]:
        """Make the questions at these positions, counted from 1, or list every file's fault."""
        look = self.origin.get("look") if redraw else None
        made = map_images(
            lambda at: self._question(int(at), look), map(str, positions), self.largest
        )
        return within_limit(made, "The set")

    def _question(self, position: int, look: str | None) -> Question:
        lot, name = self.lots[position - 1], f"q{position:03}"
        task = task_by_references(len(lot.references))
        if lot.references and not self.origin["references_match"]:
            task = "alphabet"  # They show a style, and not what was to be drawn.
        group = lot.group[:MAX_GROUP_LENGTH].strip()
        question = Question(name=name, task=task, reference=(), human=(), models={}, group=group)
        if look is None:
            shown, human, *models = (
                [*map(stimulus, each)] for each in (lot.references, *lot.sides)
            )
            return with_sides_alike(
                question, shown, human, dict(zip(self.models, models, strict=True))
            )
        people, *drawn = (
            self._redrawn(*each, look) for each in zip(lot.sides, self.edges, strict=True)
        )
        references = self._redrawn(lot.references, usual_edge(lot.references), look)
        return question.with_pictures(
            references, people, dict(zip(self.models, drawn, strict=True))
        )

    def _redrawn(self, entries: list[Entry], edge: int | None, look: str) -> list[Drawn]:
        least = coarsest(self.edges)
        pixels = None if edge and least and edge <= least else least
        return [
            redrawn(
                entry.content(), entry.name, look, strokes=entry.strokes_beside(), pixels=pixels
            )
            for entry in entries
        ]


def read_folders(
    human: Source,
    machine: Source | Mapping[str, Source],
    *,
    reference: Source | None = None,
    set_size: int | None = None,
    questions: int | None = None,
    look: str | None = None,
    match: str = "auto",
    seed: int | None = None,
    progress: Progress | None = None,
) -> QuestionSet:
    """Make a set from folders, zips or single files. `machine` may give several by model name.

    A side has `set_size` pictures: by default 4, or fewer if a typical category has fewer. There
    are as many questions as the pictures allow, up to `questions`. With a `look`, all sources are
    redrawn alike. `match` is one of `agp_core.names.MATCHES`. What was done, and what was left
    over, is in the set's `origin["import_notes"]`.
    """
    seed = new_seed(seed)
    options = Options(seed=seed, set_size=set_size, questions=questions, look=look, match=match)
    models = machine if isinstance(machine, Mapping) else {MACHINE: machine}
    with dealt_from(human, models, reference, options) as deal:
        return deal.question_set(progress)


@contextmanager
def dealt_from(
    human: Source, models: Mapping[str, Source], reference: Source | None, options: Options
) -> Iterator[Deal]:
    """Open the sources and deal their files. Only the files' headers are decoded."""
    with ExitStack() as stack:

        def listing(source: Source) -> Streams:
            return stack.enter_context(open_upload(source, source_name(source)))

        named = {name: listing(source) for name, source in models.items()}
        shown = None if reference is None else listing(reference)
        yield deal_folders(listing(human), named, shown, options)


def deal_folders(
    human: Streams, models: Mapping[str, Streams], reference: Streams | None, options: Options
) -> Deal:
    """Decide which files make each question, or refuse sources that make none."""
    options.check()
    sides, references = _piles(human, models, reference)
    pairing = _pairing(sides, references, options.match)
    lots, size = _dealt(sides, references, pairing, options)
    used = [[entry for lot in lots for entry in lot.sides[n]] for n in range(len(sides))]
    shown = [entry for lot in lots for entry in lot.references]
    piles = list(zip([*sides, *filter(None, [references])], [*used, shown], strict=False))
    look = options.look or _look_for_strokes(used)
    for pile, entries in piles if look else ():
        check_lines(entries, pile.name)
    matched = bool(pairing and pairing.references)
    notes = [
        _how(sides, pairing, lots, size),
        *(
            ["The references match nothing, so they were dealt at random."]
            * (bool(shown) and not matched)
        ),
        *(
            ["There are strokes, so every source was redrawn with a pen."]
            * (look != (options.look or None))
        ),
        *chain.from_iterable(pile.notes + _unused(pile, entries) for pile, entries in piles),
    ]
    origin = {
        "seed": options.seed,
        "dealt_by": pairing.by if pairing else "random",
        **({"references_match": matched} if shown else {}),
        **({"look": look} if look else {}),
        NOTES: notes,
        "software_version": version("visual-turing-test"),
    }
    largest = max(pile.largest for pile, _ in piles)
    return Deal(
        lots, [pile.name for pile in sides[1:]], origin, list(map(usual_edge, used)), largest
    )


def _piles(
    human: Streams, models: Mapping[str, Streams], reference: Streams | None
) -> tuple[list[Pile], Pile | None]:
    """A model's repeats are its own flaw, and stay. People's would only tell a judge the side."""
    machines: list[Pile] = []
    for name, streams in models.items():
        machines.append(read_pile(check_new_model((m.name for m in machines), name), streams))
    if not machines:
        raise InputError("Give at least one model's pictures.")
    people = read_pile(PEOPLE, human)
    for machine in machines:
        if len(machine.digests & people.digests) > len(machine.digests) / 2:
            raise InputError(
                f"{machine.name}: its pictures are among the people's too. "
                "Give separate folders, neither of them inside the other."
            )
    references = (
        None if reference is None else without_copies(read_pile(REFERENCES, reference), set())
    )
    taken = set().union(*(pile.digests for pile in (*machines, *filter(None, [references]))))
    people = without_copies(people, taken)
    if not people.entries:
        raise InputError("Each of the people's pictures is also a reference or a model's.")
    return [people, *machines], references


def _pairing(sides: list[Pile], references: Pile | None, match: str) -> Pairing | None:
    if match == "random":
        return None
    labels = [pile.labels for pile in sides]
    pairing = find_pairing(
        labels, references.labels if references else [], trust_numbers=match == "names"
    )
    if pairing is None and match == "names":
        examples = "; ".join(f"{pile.name}: {pile.entries[0].name}" for pile in sides)
        raise InputError(f"The sources' subfolders and names do not correspond ({examples}).")
    return pairing


def _dealt(
    sides: list[Pile], references: Pile | None, pairing: Pairing | None, options: Options
) -> tuple[list[Lot], int]:
    lots = dealing.lots_of(sides, references, pairing, options.seed)
    depth = dealing.usual_depth(lots) if lots else 0
    size = options.set_size or min(max(depth, 1), USUAL_SET_SIZE)
    if pairing and depth == 1 < size:
        lots = dealing.bundled(lots, size)
    spare = []
    if references and not (pairing and pairing.references):
        spare = dealing.shuffled_entries(references, options.seed)
    dealt = dealing.deal_lots(lots, size, options.questions or MAX_QUESTIONS, spare=spare)
    if not dealt:
        counts = ", ".join(f"{pile.name} {len(pile.entries):,}" for pile in sides)
        within = f" in any of the {pairing.by} that they share" if pairing else ""
        raise InputError(
            f"The sources do not all have {size} pictures{within} ({counts}). Lower the set size."
        )
    return dealt, size


def _look_for_strokes(used: list[list[Entry]]) -> str | None:
    """Strokes have no pen of their own, so single drawings get the renderer's on every side."""
    if all(entry.is_picture for entry in chain(*used)):
        return None
    samples = ([(entry.name, entry.content()) for entry in spread(each)] for each in used)
    return None if any(map(why_not_redrawn, samples)) else "pen"


def _how(sides: list[Pile], pairing: Pairing | None, lots: list[Lot], size: int) -> str:
    count = len(lots)
    made = f"Made {count:,} question{'s' * (count != 1)}, with {size} a side."
    if pairing:
        pair = (side[0].name for side in lots[0].sides[:2])
        by = "subfolder or label" if pairing.by == "subfolders" else "file name"
        return f"{made} Pictures were matched by {by}: {' goes with '.join(pair)}."
    dealt = f"{made} Pictures were dealt at random."
    if all(is_numbered(pile.labels) for pile in sides):
        return f"{dealt} The running numbers in their names were not used to pair them."
    return dealt


def _unused(pile: Pile, used: list[Entry]) -> list[str]:
    left = {entry.name for entry in pile.entries} - {entry.name for entry in used}
    counts = f"{len(left):,} of {len(pile.entries):,}"
    return [f"{pile.name}: {counts} pictures were left over: {listed(left, 3)}."] if left else []
