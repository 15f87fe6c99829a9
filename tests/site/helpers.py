"""Judges and servers for the tests to drive."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from django.db.models import F
from django.test import Client
from django_tasks_db.management.commands.db_worker import Worker

from agp_core.drawings.sources import open_corpus
from agp_core.questions.build import make_set
from agp_core.questions.values import Recipe
from experiments.models import Judge, Trial

OTHER = {"A": "B", "B": "A"}
POSTGRES = os.environ.get("TURING_TEST_DATABASE_URL", "")
needs_postgres = pytest.mark.skipif(not POSTGRES, reason="runs with TURING_TEST_DATABASE_URL")


@cache
def sample():
    return open_corpus("sample")


@cache
def generated(generator="affine", **recipe):
    return make_set(sample(), Recipe(generator=generator, **recipe), workers=1)


def post(path, body):
    return Client().post(path, body, content_type="application/json")


def try_join(study, query="", **body):
    return post(f"/s/{study.slug}/join{query}", {"consent": True, **body})


class Run:
    """One judge, through the judge API."""

    def __init__(self, study, query="", **body):
        response = try_join(study, query, **body)
        assert response.status_code == 200, response.content
        self.url = response.json()["url"]

    @property
    def judge(self):
        return Judge.objects.get(token=self.url.split("/")[2])

    def get(self, name):
        return Client().get(self.url + name)

    def post(self, name, **body):
        return post(self.url + name, body)

    def state(self):
        return self.get("state").json()

    def answer(self, position=1, ask="identification", choice="A", ms=2000):
        return self.post("answers", position=position, ask=ask, choice=choice, ms=ms)

    def finish(self, choose=lambda trial: trial.machine_side, ms=2000, upto=None):
        for trial in self.judge.trials.order_by("position")[:upto]:
            for ask in ["identification", "preference"][: 1 + trial.asks_preference]:
                assert self.answer(trial.position, ask, choose(trial), ms).status_code == 200
        return self


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz").is_success


class Site(ExitStack):
    """A data folder and a database of its own, with real server and worker processes."""

    def __init__(self, folder, *, postgres=bool(POSTGRES), database=""):
        super().__init__()
        self.folder = folder
        self.database = database or (self._new_database() if postgres else "")
        self.env = os.environ | {
            "TURING_DATA_DIR": str(folder),
            "TURING_DATABASE_URL": self.database,
        }
        del self.env["DJANGO_ALLOW_ASYNC_UNSAFE"]

    def _new_database(self):
        import psycopg

        name = f"turing_{uuid.uuid4().hex}"
        server = self.enter_context(psycopg.connect(POSTGRES, autocommit=True))
        server.execute(f"CREATE DATABASE {name}")
        self.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return urlsplit(POSTGRES)._replace(path=f"/{name}").geturl()

    def _command(self, arguments):
        return [Path(sys.executable).with_name("turing"), *map(str, arguments)]

    def run(self, *arguments, ok=True):
        done = subprocess.run(
            self._command(arguments), env=self.env, capture_output=True, text=True, timeout=180
        )
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout if ok else done.stderr

    def start(self, *arguments, **options):
        command = self._command(arguments)
        process = subprocess.Popen(
            command, env=self.env, start_new_session=True, text=True, **options
        )
        self.callback(self.kill, process)
        return process

    def serve(self, port=None, job_workers=0, **options):
        port = port or free_port()
        flags = ["--port", port, "--web-workers", 1, "--job-workers", job_workers]
        process = self.start("serve", *flags, **options)
        process.port, process.url = port, f"http://127.0.0.1:{port}"
        wait_for(lambda: is_up(process.url))
        return process

    def kill(self, process):
        """kill -9, for the process and its children."""
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def python(self, code):
        """What `code` prints, with the models imported."""
        return self.run("shell", "-v", "0", "-c", code).strip()


def let_time_pass(**duration):
    """Move every judge's past further back."""
    Judge.objects.update(joined_at=F("joined_at") - timedelta(**duration))
    Trial.objects.update(answered_at=F("answered_at") - timedelta(**duration))


def work(max_tasks=None):
    """Run the queued tasks here and now."""
    options = {"interval": 0, "startup_delay": False, "excluded_queue_names": []}
    names = {"queue_names": ["*"], "backend_name": "default", "worker_id": "test"}
    Worker(batch=True, max_tasks=max_tasks, **options, **names).run()
