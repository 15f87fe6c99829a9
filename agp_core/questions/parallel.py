"""Questions are made here, or on all cores once that is seen to save time."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import joblib

from agp_core.errors import InputError
from agp_core.names import Progress
from agp_core.questions.values import Question

_WORKER_START_SECONDS = 3
"""About what a new process takes to import the numerical libraries."""
_PICTURES_PER_WORKER = 800
"""With fewer to measure, a new process takes longer to start than it saves."""

T = TypeVar("T")
R = TypeVar("R")


def make_all(
    make: Callable[[T], Question],
    orders: Iterable[T],
    total: int,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> tuple[Question, ...]:
    """Make a question of each of the `total` orders, which are sent to any worker processes."""
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be at least 1, not {workers}.")
    orders = iter(orders)
    made = (
        in_workers(make, orders, min(workers, total)) if workers else _fastest(make, orders, total)
    )
    return counted(made, total, progress)


def counted(
    made: Iterable[Question], total: int, progress: Progress | None
) -> tuple[Question, ...]:
    """Collect questions as they come, and report each."""
    questions = []
    for question in made:
        questions.append(question)
        if progress:
            progress(len(questions), total)
    return tuple(questions)


def _fastest(make: Callable[[T], Question], orders: Iterator[T], left: int) -> Iterator[Question]:
    """Work here until the last question's time shows that workers would finish the rest sooner."""
    for order in orders:
        start = time.process_time()
        question = make(order)
        left -= 1
        workers = max(1, min(joblib.cpu_count(), left))
        saving = (time.process_time() - start) * left * (1 - 1 / workers)
        yield question
        if saving > _WORKER_START_SECONDS:
            yield from in_workers(make, orders, workers)


def workers_for(pictures: int) -> int:
    """Return how many processes should measure or classify this many pictures."""
    return max(1, min(joblib.cpu_count(), pictures // _PICTURES_PER_WORKER))


def in_workers(make: Callable[[T], R], orders: Iterable[T], workers: int) -> Iterator[R]:
    """Yield the result of each order in turn. One worker means this process."""
    pool = joblib.Parallel(
        workers, return_as="generator", initializer=_end_with, initargs=(os.getpid(),)
    )
    return pool(joblib.delayed(make)(order) for order in orders)


def _end_with(parent: int) -> None:
    """End this worker once its parent is gone, since a killed parent cannot stop its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
