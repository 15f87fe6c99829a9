"""Keeping job workers running, and telling the database that they are alive."""

import logging
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from django.db import Error, close_old_connections
from django.utils import timezone
from django.utils.crypto import get_random_string

from experiments.database import scrub_erased
from experiments.jobs.recovery import forget_interrupted_jobs, recover
from experiments.jobs.workers import job_worker
from experiments.models import Worker
from experiments.models.jobs import HEARTBEAT

logger = logging.getLogger(__name__)


class Heartbeat:
    """A process's row in the database, by which every machine knows that it is alive."""

    def __init__(self, queue: str = "") -> None:
        self.id, self.queue = get_random_string(32), queue
        self.beat()

    def beat(self) -> None:
        Worker(self.id, self.queue, timezone.now()).save()

    def forget(self) -> None:
        with suppress(Error):  # The row expires in any case.
            Worker.objects.filter(pk=self.id).delete()


class WorkerProcess(Heartbeat):
    def __init__(self, queue: str) -> None:
        # Known to be alive before it claims a task, or that task would be taken for lost.
        super().__init__(queue)
        spawn = multiprocessing.get_context("spawn")
        self.process = spawn.Process(target=job_worker, args=[self.id, queue])
        self.process.start()


@contextmanager
def running_job_workers(count: int) -> Iterator[None]:
    """Run `count` workers for long jobs, and one more so that the Try it page never waits."""
    own, stop = Heartbeat(), Event()
    scrub_erased()  # The last process may have been killed between an erasure and its scrub.
    workers = [WorkerProcess(queue) for queue in ["default"] * count + ["quick"] if count]
    supervisor = Thread(target=_supervise, args=[own, workers, stop])
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()
        _stop(workers)
        own.forget()


def _supervise(own: Heartbeat, workers: list[WorkerProcess], stop: Event) -> None:
    while not stop.wait(HEARTBEAT.total_seconds()):
        try:
            close_old_connections()
            own.beat()
            for place, worker in enumerate(workers):
                workers[place] = _kept_alive(worker)
            recover()
        except (Error, OSError) as error:
            logger.warning("Jobs are waiting for the database or the disk: %s", error)
        except BaseException:
            # Unsupervised, the site would look healthy and finish no job. Its children end too.
            logger.exception("Stopping, because the supervision of jobs failed.")
            os._exit(1)


def _kept_alive(worker: WorkerProcess) -> WorkerProcess:
    if worker.process.is_alive():
        worker.beat()
        return worker
    worker.forget()
    return WorkerProcess(worker.queue)


def _stop(workers: list[WorkerProcess]) -> None:
    for worker in workers:
        worker.process.terminate()
    deadline = time.monotonic() + 3
    for worker in workers:
        worker.process.join(max(0, deadline - time.monotonic()))
        worker.process.kill()
        with suppress(Error):
            forget_interrupted_jobs(worker.id)
        worker.forget()
