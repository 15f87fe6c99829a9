"""Writing quickly on SQLite, which has one writer at a time and waits for the disk at each commit.

Left alone, waiting writers sleep for ever longer spells, and a slow disk caps the answers per
second. So a process's threads queue here, and whoever is first commits for all who wait.
PostgreSQL does both by itself.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from threading import Lock
from typing import Any

from django.db import connection, transaction

_turn = Lock()
_waiting: deque[tuple[str, Sequence[Any], Future[int]]] = deque()


def turn_to_write() -> AbstractContextManager[Any]:
    return _turn if connection.vendor == "sqlite" else nullcontext()


def commit(sql: str, values: Sequence[Any]) -> int:
    """Run one statement, and return its row count once it is on disk."""
    if connection.vendor != "sqlite":
        return _run(sql, values)
    mine: Future[int] = Future()
    _waiting.append((sql, values, mine))
    with _turn:
        if not mine.done():
            _commit_waiting()
    return mine.result()


def _commit_waiting() -> None:
    batch = [_waiting.popleft() for _ in range(len(_waiting))]
    try:
        with transaction.atomic() if len(batch) > 1 else nullcontext():
            counts = [_run(sql, values) for sql, values, _ in batch]
    except Exception as error:
        for *_, result in batch:
            result.set_exception(error)
    else:
        for (*_, result), count in zip(batch, counts, strict=True):
            result.set_result(count)


def _run(sql: str, values: Sequence[Any]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount
