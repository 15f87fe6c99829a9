"""New sets come from a zip, from plain folders after a preview, or from redrawing another."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from io import BytesIO
from itertools import count
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction

from agp_core.errors import InputError
from agp_core.questions import values
from agp_core.questions.origins import NOTES, PIXELS, coarsest
from experiments.intake import files
from experiments.intake.membership import locked
from experiments.intake.status import Status, carry_on, held, move, reporting
from experiments.models import Intake, QuestionSet
from experiments.sets.naming import MAX_LENGTH, check_name
from experiments.sets.pictures import captioned, data_url
from experiments.sets.store import load_sample, load_set, store_set

if TYPE_CHECKING:
    from agp_core.questions.folders import Deal, Options

Kind = Intake.Kind
PREVIEWED = 6
THUMBNAIL = (320, 168)


def import_zip(upload: files.Upload, name: str, user: User, ticket: str) -> QuestionSet:
    """Read and store a set in this process. Its page asks for the progress by the `ticket`."""
    from agp_core.questions.archive import read_set

    name = check_name(QuestionSet, name)
    with held(kind=Kind.ZIP, name=name, owner=user, options={"ticket": ticket}) as intake:
        made = read_set(upload.file, name=upload.name, progress=reporting(intake))
        return store_set(made, name, user)


def receive_folders(
    name: str, uploads: Sequence[files.Upload], models: list[str], options: "Options", user: User
) -> Intake:
    """Deal the folders and keep them, with a preview.

    The uploads are the people's, then one for each of the `models`, and then any references.
    """
    name, preview = check_name(QuestionSet, name), _preview(uploads, models, options)
    chosen = {"models": models, "deal": asdict(options)}
    with held(kind=Kind.FOLDERS, name=name, owner=user, options=chosen) as intake:
        files.keep(intake, uploads)
        carry_on(intake, status=Status.PREVIEW, preview=preview, size=preview["size"])
    return intake


def deal_again(intake: Intake, name: str, options: "Options") -> None:
    """Replace the preview with that of other options."""
    with files.kept(intake) as uploads:
        preview = _preview(uploads, intake.options["models"], options)
    changes = {"options": intake.options | {"deal": asdict(options)}, "size": preview["size"]}
    move(intake, Status.PREVIEW, name=name.strip(), preview=preview, error="", **changes)


@transaction.atomic
def confirm(intake: Intake, name: str, options: "Options") -> bool:
    """Have the set made, unless its preview is of other options than these."""
    intake.refresh_from_db(from_queryset=Intake.objects.select_for_update())
    if intake.status != Status.PREVIEW:
        return True
    if intake.options["deal"] != asdict(options):
        return False
    return move(intake, Status.PREVIEW, status=Status.RUNNING, name=check_name(QuestionSet, name))


@contextmanager
def _dealt(
    uploads: Sequence[files.Upload], models: list[str], options: "Options"
) -> Iterator["Deal"]:
    from agp_core.questions.folders import deal_folders

    with files.listing(uploads) as (human, *rest):
        reference = rest[-1] if len(rest) > len(models) else None
        yield deal_folders(human, dict(zip(models, rest, strict=False)), reference, options)


def _preview(
    uploads: Sequence[files.Upload], models: list[str], options: "Options"
) -> dict[str, Any]:
    """The pictures are shown before any redrawing, which only a worker may load the tools for."""
    with _dealt(uploads, models, options) as deal:
        first = range(1, min(len(deal.lots), PREVIEWED) + 1)
        rows = [_row(question) for question in deal.questions(first, redraw=False)]
    return {
        "size": len(deal.lots),
        "notes": deal.origin[NOTES],
        "look": deal.origin.get("look"),
        "rows": rows,
    }


def _row(question: values.Question) -> list[Any]:
    sides = [
        ("reference", "Reference", question.reference),
        (*captioned("human", "human"), question.human),
        *((*captioned("machine", name), pngs) for name, pngs in question.models.items()),
    ]
    shown = [(role, words, list(map(_thumbnail, pngs))) for role, words, pngs in sides if pngs]
    return [{"name": question.name, "group": question.group}, shown]


def _thumbnail(png: bytes) -> str:
    from PIL import Image

    image, out = Image.open(BytesIO(png)), BytesIO()
    image.thumbnail(THUMBNAIL)
    image.save(out, "PNG")
    return data_url(out.getvalue())


def make_from_folders(intake: Intake) -> None:
    from agp_core.questions.folders import Options

    options = Options(**intake.options["deal"])
    with files.kept(intake) as uploads, _dealt(uploads, intake.options["models"], options) as deal:
        made = deal.question_set(reporting(intake))
    store_set(made, intake.name, intake.owner, then=partial(_finish, intake))


def gains_by_redrawing(stored: QuestionSet) -> bool:
    """Redrawing mends the finish of line drawings, but not pictures that come twice."""
    leaks = {leak["name"] for leak in stored.audit.get("leaks", [])} - {"duplicates", "reuse"}
    coarse = coarsest(source.origin.get(PIXELS) for source in stored.sources.all())
    return bool(stored.audit.get("line_drawings", bool(leaks)) and (leaks or coarse))


def receive_redrawing(stored: QuestionSet, look: str, user: User) -> Intake:
    """Have a copy of the set redrawn. A second click finds the first one's work."""
    from agp_core.questions.redrawing import check_redrawing

    check_redrawing(load_sample(stored).questions, look)
    fields = {"kind": Kind.REDRAW, "status": Status.RUNNING, "owner": user}
    with transaction.atomic():
        intakes = locked(stored.pk).intakes
        return intakes.filter(**fields).first() or intakes.create(
            name=_free_name(stored.name), options={"look": look}, size=stored.size, **fields
        )


def _free_name(name: str) -> str:
    endings = (" redrawn" + f" {number}" * (number > 1) for number in count(1))
    names = (name[: MAX_LENGTH - len(ending)].strip() + ending for ending in endings)
    return next(each for each in names if not QuestionSet.objects.filter(name=each).exists())


def make_redrawn(intake: Intake) -> None:
    from agp_core.questions.redrawing import redraw_set

    if (stored := intake.question_set) is None:
        raise InputError("The set has been deleted.")
    made = redraw_set(
        load_set(stored), intake.options["look"], workers=1, progress=reporting(intake)
    )
    name = _free_name(stored.name)
    store_redrawn(made, name, intake.owner, stored, then=partial(_finish, intake))


def store_redrawn(
    made: values.QuestionSet, name: str, owner: User | None, original: QuestionSet, **more: Any
) -> QuestionSet:
    """The copy keeps its ties: to a corpus, and to the study whose participants drew it."""
    path = original.corpus_path
    return store_set(made, name, owner, drawn_in=original.drawn_in, corpus_path=path, **more)


def _finish(intake: Intake, made: QuestionSet) -> None:
    carry_on(intake, status=Status.DONE, made=made, preview={})
