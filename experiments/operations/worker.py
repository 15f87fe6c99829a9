"""A job worker that says it is alive, and picks up after those that are not."""

import logging
import time
from threading import Thread

from django.core.management import call_command
from django.db import DatabaseError, close_old_connections
from django.utils import timezone
from django.utils.crypto import get_random_string
from django_tasks_db.models import DBTaskResult

from experiments.models import Rehearsal, Worker
from experiments.models.jobs import HEARTBEAT
from experiments.rehearsal.tasks import run_rehearsal
from experiments.sets.generation import enqueue_missing_work

logger = logging.getLogger(__name__)


def work() -> None:
    worker_id = get_random_string(32)
    _beat(worker_id)
    Thread(target=_keep_beating, args=[worker_id], daemon=True).start()
    try:
        call_command("db_worker", worker_id=worker_id, interval=0.5, reload=False, verbosity=0)
    finally:
        Worker.objects.filter(pk=worker_id).delete()


def _beat(worker_id: str) -> None:
    Worker(worker_id, seen_at=timezone.now()).save()


def _keep_beating(worker_id: str) -> None:
    while True:
        try:
            close_old_connections()
            _beat(worker_id)
            tidy_up()
        except DatabaseError as error:
            logger.warning("The worker cannot reach the database: %s", error)
        time.sleep(HEARTBEAT.total_seconds())


def tidy_up() -> None:
    """The queue leaves a killed worker's task marked as running: fail it, and queue it afresh."""
    running = list(DBTaskResult.objects.running())
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    for job in running:
        if job.worker_ids[-1] not in alive:
            job.set_failed(RuntimeError("The worker stopped. It may have run out of memory."))
    for job in DBTaskResult.objects.failed().filter(task_path=run_rehearsal.module_path):
        unfinished = Rehearsal.objects.filter(pk=job.args_kwargs["args"][0], passed=None)
        unfinished.update(passed=False, report=job.traceback.strip().splitlines()[-1])
        job.delete()
    DBTaskResult.objects.successful().delete()
    Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
    enqueue_missing_work()
