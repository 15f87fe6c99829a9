"""Picking up after processes that died, on this machine or another. Each step can be repeated."""

from django.db.models import Q
from django_tasks import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from experiments.database import retry_scrub
from experiments.intake import jobs as intakes
from experiments.models import Study, Worker
from experiments.models.jobs import HEARTBEAT
from experiments.rehearsal.tasks import fail_rehearsal, run_rehearsal
from experiments.sets import training
from experiments.sets.generation import cause_of, enqueue_missing_work
from experiments.sets.store import purge_deleted_sets
from experiments.sets.tasks import classify_with, fail_classifying
from experiments.studies import looks
from experiments.tryouts.tasks import fail_panel, fill_panel
from experiments.tuning import searches

# Someone is watching these tasks, and is told of a failure at once.
NOT_RETRIED = {
    run_rehearsal.module_path: fail_rehearsal,
    fill_panel.module_path: fail_panel,
    classify_with.module_path: fail_classifying,
}


def recover() -> None:
    retry_scrub()
    _fail_jobs_of_dead_workers()
    _report_failures()
    _forget_what_has_ended()
    enqueue_missing_work()
    intakes.keep_up()
    training.keep_up()
    searches.keep_up()
    _take_due_looks()
    purge_deleted_sets(seconds=HEARTBEAT.total_seconds() / 2)
    intakes.purge(seconds=HEARTBEAT.total_seconds() / 2)


def forget_interrupted_jobs(worker_id: str) -> None:
    """A job that was cut short on purpose has not failed. A sweep will queue it afresh."""
    # A worker that is told twice to stop, as by Ctrl+C and its supervisor, exits within its job.
    cut_short = Q(status=TaskResultStatus.RUNNING) | Q(exception_class_path="builtins.SystemExit")
    own = DBTaskResult.objects.filter(cut_short, worker_ids__0=worker_id)
    own.exclude(task_path__in=NOT_RETRIED).delete()


def _fail_jobs_of_dead_workers() -> None:
    """The queue leaves a killed worker's job marked as running, so it would never be retried."""
    # In this order, so that a worker that starts between the two queries is not taken for dead.
    running = list(DBTaskResult.objects.running())
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    for job in running:
        if alive.isdisjoint(job.worker_ids[-1:]):
            job.set_failed(RuntimeError("The worker stopped. It may have run out of memory."))


def _report_failures() -> None:
    for job in DBTaskResult.objects.failed().filter(task_path__in=NOT_RETRIED):
        NOT_RETRIED[job.task_path](job.args_kwargs["args"][0], cause_of(job))
        job.delete()


def _take_due_looks() -> None:
    """A look that waited for a judge falls due when they stall, which no request announces."""
    for study in Study.objects.filter(status=Study.Status.OPEN, next_look__isnull=False):
        looks.advance(study)


def _forget_what_has_ended() -> None:
    DBTaskResult.objects.successful().delete()
    Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
