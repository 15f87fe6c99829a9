"""The web server and the job workers, as child processes that end with their parent.

Children import this module before Django is set up, so it imports no model.
"""

import multiprocessing
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from threading import Event, Thread
from typing import Any

import django
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from agp_core.errors import InputError

# Each thread keeps a database connection open.
THREADS_PER_WEB_WORKER = 4
JOB_NICENESS = 10


def claim_address(host: str, port: int) -> None:
    """Refuse a port that is in use, which Granian would share, and default the site's URL to it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from error
    if not os.environ.get("TURING_SITE_URL"):
        name = _local_name(host)
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        settings.SITE_URL = os.environ["TURING_SITE_URL"] = url


def serve(
    host: str, port: int, *, ready: Callable[[], None], web_workers: int = 2, job_workers: int = 2
) -> None:
    """Run until interrupted, and call `ready` once the port takes connections."""
    connections.close_all()
    multiprocessing.set_start_method("spawn", force=True)
    server = Granian(
        "turing",
        address=host if ":" in host else socket.gethostbyname(host),
        port=port,
        interface=Interfaces.WSGI,
        workers=web_workers,
        blocking_threads=THREADS_PER_WEB_WORKER,
        blocking_threads_idle_timeout=600,
        backlog=4096,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    )
    Thread(target=_when_listening, args=[host, port, ready], daemon=True).start()
    with running_job_workers(job_workers):
        server.serve(target_loader=_web_application, wrap_loader=False)


def _when_listening(host: str, port: int, ready: Callable[[], None]) -> None:
    while True:
        try:
            socket.create_connection((_local_name(host), port)).close()
        except OSError:
            time.sleep(0.05)
        else:
            return ready()


def _local_name(host: str) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


@contextmanager
def running_job_workers(count: int) -> Iterator[None]:
    """Keep `count` job workers running, replacing any that dies."""
    workers, stop = [_start(_job_worker) for _ in range(count)], Event()

    def supervise() -> None:
        while not stop.wait(2):
            workers[:] = [each if each.is_alive() else _start(_job_worker) for each in workers]

    supervisor = Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()
        _end(workers)


def _start(target: Callable[[], None]) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=target)
    process.start()
    return process


def _end(workers: list[BaseProcess]) -> None:
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + 3
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait, daemon=True).start()


def _web_application() -> Any:
    _end_with_parent()
    application = get_wsgi_application()
    get_resolver().check()  # Import every view now, not while the first judge waits.
    return application


def _job_worker() -> None:
    _end_with_parent()
    if hasattr(os, "nice"):
        os.nice(JOB_NICENESS)  # Judges come first.
    django.setup()
    from experiments.operations.worker import work

    work()
