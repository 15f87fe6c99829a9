"""The rehearsal that a researcher starts from the admin."""

from django.conf import settings
from django_tasks import task

from agp_core.errors import InputError
from experiments.models import Rehearsal


@task(priority=20)
def run_rehearsal(rehearsal_id: int) -> None:
    from experiments.rehearsal.run import connector, rehearse

    waiting = Rehearsal.objects.filter(pk=rehearsal_id, passed=None)
    if (asked := waiting.first()) is None:
        return
    try:
        connect = connector(settings.SITE_URL)
        outcome = rehearse(asked.study, connect, judges=asked.judges, accuracy=asked.accuracy)
    except InputError as error:
        fail_rehearsal(rehearsal_id, str(error))
    else:
        waiting.update(passed=not outcome.faults, report=str(outcome))


def fail_rehearsal(rehearsal_id: int, cause: str) -> None:
    Rehearsal.objects.filter(pk=rehearsal_id, passed=None).update(passed=False, report=cause)
