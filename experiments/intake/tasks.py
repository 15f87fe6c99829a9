"""The background tasks of intakes. Running one twice is harmless."""

from collections.abc import Callable

from django.db import IntegrityError
from django_tasks import task

from agp_core.errors import InputError
from experiments.intake import further_models, new_corpora, new_sets
from experiments.intake.status import Status, Stopped, move
from experiments.models import Intake

_WHOLE: dict[str, Callable[[Intake], None]] = {
    Intake.Kind.FOLDERS: new_sets.make_from_folders,
    Intake.Kind.REDRAW: new_sets.make_redrawn,
    Intake.Kind.ANSWERS: further_models.add_whole,
    Intake.Kind.GENERATOR: further_models.add_whole,
    Intake.Kind.CORPUS: new_corpora.make_corpus,
}


@task(priority=5)
def take_in(intake_id: int) -> None:
    _run(intake_id, lambda intake: _WHOLE[intake.kind](intake))


@task()
def answer_question(intake_id: int, position: int) -> None:
    _run(intake_id, lambda intake: further_models.answer_question(intake, position))


def _run(intake_id: int, work: Callable[[Intake], None]) -> None:
    running = Intake.objects.filter(pk=intake_id, status=Status.RUNNING).defer("preview")
    if (intake := running.first()) is None:
        return
    try:
        work(intake)
    except Stopped:
        pass
    except InputError as error:
        fail(intake, str(error))
    except IntegrityError:
        fail(intake, "That name was taken, or the set was deleted, a moment ago.")


def fail(intake: Intake, error: str) -> None:
    """Folders go back to their preview, where another name or other options may help."""
    status = Status.PREVIEW if intake.kind == Intake.Kind.FOLDERS else Status.FAILED
    move(intake, Status.RUNNING, status=status, error=error)
