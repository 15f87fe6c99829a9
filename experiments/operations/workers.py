"""Keeping job workers running, and picking up after any that died, on this machine or another."""

import logging
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django.db import DatabaseError, close_old_connections
from django.utils import timezone
from django.utils.crypto import get_random_string
from django_tasks_db.models import DBTaskResult

from experiments.models import Worker
from experiments.models.jobs import HEARTBEAT
from experiments.operations.children import job_worker
from experiments.rehearsal.tasks import fail_rehearsal, run_rehearsal
from experiments.sets.generation import cause_of, enqueue_missing_work
from experiments.tryouts.tasks import fail_panel, fill_panel

logger = logging.getLogger(__name__)

# Someone is watching these tasks, and is told of a failure at once.
NOT_RETRIED = {run_rehearsal.module_path: fail_rehearsal, fill_panel.module_path: fail_panel}


class Child:
    def __init__(self, queue: str) -> None:
        self.id, self.queue = get_random_string(32), queue
        # Known to be alive before it claims a task, or that task would be taken for lost.
        self.beat()
        spawn = multiprocessing.get_context("spawn")
        self.process = spawn.Process(target=job_worker, args=[self.id, queue])
        self.process.start()

    def beat(self) -> None:
        Worker(self.id, self.queue, timezone.now()).save()

    def forget(self) -> None:
        Worker.objects.filter(pk=self.id).delete()


@contextmanager
def running_job_workers(count: int) -> Iterator[None]:
    """`count` workers for long jobs, and one more so that the Try it page never waits for them."""
    queues = ["default"] * count + ["quick"] if count else []
    children, stop = list(map(Child, queues)), Event()

    me = Worker.objects.create(pk=get_random_string(32), seen_at=timezone.now())

    def supervise() -> None:
        while not stop.wait(HEARTBEAT.total_seconds()):
            try:
                close_old_connections()
                me.seen_at = timezone.now()
                me.save()
                for place, child in enumerate(children):
                    children[place] = _alive(child)
                tidy_up()
            except DatabaseError as error:
                logger.warning("The job workers cannot reach the database: %s", error)

    supervisor = Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()
        _end(children)
        with suppress(DatabaseError):
            me.delete()


def _alive(child: Child) -> Child:
    if child.process.is_alive():
        child.beat()
        return child
    child.forget()
    return Child(child.queue)


def _end(children: list[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + 3
    for child in children:
        child.process.join(max(0, deadline - time.monotonic()))
        child.process.kill()
        with suppress(DatabaseError):
            child.forget()


def tidy_up() -> None:
    """The queue leaves a killed worker's task marked as running: fail it, and queue it afresh."""
    running = list(DBTaskResult.objects.running())
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    for job in running:
        if job.worker_ids[-1] not in alive:
            job.set_failed(RuntimeError("The worker stopped. It may have run out of memory."))
    for job in DBTaskResult.objects.failed().filter(task_path__in=NOT_RETRIED):
        NOT_RETRIED[job.task_path](job.args_kwargs["args"][0], cause_of(job))
        job.delete()
    DBTaskResult.objects.successful().delete()
    Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
    enqueue_missing_work()
