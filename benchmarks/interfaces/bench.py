"""A throwaway site, the means to drive it, and the table of what each job took."""

import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from tests.site.installation import Site, wait_for

ROOT = Path(__file__).parents[2]
INTERFACES = ("Command", "Page", "Library")
PASSWORD = "for this benchmark only"
# Workers would audit every new set in the background of the next measurement.
NO_AUDITS = """
    CREATE TRIGGER no_audit_on_{event} AFTER {event} ON experiments_questionset
    WHEN NEW.audit = '{{}}' AND NEW.name NOT LIKE 'awaited%' BEGIN
        UPDATE experiments_questionset SET audit = '{{"error": "Not audited."}}' WHERE id = NEW.id;
    END"""


class Table:
    def __init__(self) -> None:
        self.cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    @contextmanager
    def timing(self, job: str, interface: str) -> Iterator[None]:
        cpu, start = cpu_seconds(), time.perf_counter()
        yield
        seconds, cpu = time.perf_counter() - start, cpu_seconds() - cpu
        self.cells[job][interface].append(f"{seconds:.{(seconds < 10) + (seconds < 1)}f}")
        print(f"{seconds:6.2f} s {cpu:6.2f} CPU  {interface}: {job}", file=sys.stderr)

    def __str__(self) -> str:
        rows = [
            [job, *(" / ".join(cells[interface]) for interface in INTERFACES)]
            for job, cells in self.cells.items()
        ]
        head, *body = (f"| {' | '.join(row)} |" for row in [["", *INTERFACES], *rows])
        return "\n".join([head, "|---|---|---|---|", *body]).replace("|  ", "| ")


def cpu_seconds() -> float:
    """Add up this process and all that it has started, whether or not they have ended."""
    total, own = 0.0, psutil.Process()
    for process in own, *own.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _is_quiet() -> bool:
    before = cpu_seconds()
    time.sleep(0.5)
    return cpu_seconds() - before < 0.15


class Bench(Site):
    """In a command's line, `{}` stands for the folder of inputs."""

    def __init__(self, inputs: Path, scale: int, table: Table) -> None:
        super().__init__(inputs / "site", postgres=False)
        self.inputs, self.timing = inputs, table.timing
        self.questions, self.judges = 30 * scale, 20 * scale
        self.env |= {"DJANGO_SUPERUSER_PASSWORD": PASSWORD, "PYTHONPATH": str(ROOT)}
        self.browser = self.enter_context(httpx.Client(timeout=180, follow_redirects=True))

    def __enter__(self) -> "Bench":
        self.inputs.mkdir(parents=True)
        self.turing("createsuperuser --noinput --username=admin --email=")
        with closing(self._database()) as database:
            for event in "INSERT", "UPDATE":
                database.execute(NO_AUDITS.format(event=event))
        self.server = self.serve(job_workers=2, stdout=subprocess.DEVNULL)
        self.browser.base_url = self.server.url
        wait_for(_is_quiet)  # The workers load their numerics as they start.
        self.get("/admin/login/")
        self.post("/admin/login/?next=/admin/", username="admin", password=PASSWORD)
        return self

    def turing(self, line: str) -> str:
        return self.run(*(word.format(self.inputs) for word in line.split()))

    def get(self, address: str) -> httpx.Response:
        return self.browser.get(address).raise_for_status()

    def post(
        self, address: str, files: dict[str, Path] | None = None, **fields: Any
    ) -> httpx.Response:
        """Send a form, and stop if it is refused, which would be quick but no measurement."""
        sent = {field: (path.name, path.read_bytes()) for field, path in (files or {}).items()}
        token = next(each.value for each in self.browser.cookies.jar if "csrf" in each.name)
        data = fields | {"csrfmiddlewaretoken": token}
        reply = self.browser.post(address, data=data, files=sent or None).raise_for_status()
        for refusal in 'class="errorlist', 'class="error"':
            if refusal in reply.text:
                raise SystemExit(f"{address}: {reply.text.partition(refusal)[2][:300]}")
        return reply

    def command(self, job: str, *lines: str) -> None:
        with self.timing(job, "Command"):
            for line in lines:
                self.turing(line)

    def page(self, job: str, address: str) -> None:
        """Time the second visit, since a server loads its numerics on the first."""
        self.get(address)
        with self.timing(job, "Page"):
            self.get(address)

    def form(self, job: str, address: str, files: Any = None, **fields: Any) -> httpx.Response:
        with self.timing(job, "Page"):
            return self.post(address, files, **fields)

    def value(self, query: str, *values: Any) -> Any:
        """Ask the database itself, since polling a page would take a core from the workers."""
        with closing(self._database()) as database:
            return next((first for first, *_ in database.execute(query, values)), None)

    def _database(self) -> sqlite3.Connection:
        return sqlite3.connect(self.folder / "turing.sqlite3", timeout=20)

    def set_url(self, name: str) -> str:
        pk = self.value("SELECT id FROM experiments_questionset WHERE name = ?", name)
        return f"/admin/experiments/questionset/{pk}/"

    def study_url(self, slug: str) -> str:
        pk = self.value("SELECT id FROM experiments_study WHERE slug = ?", slug)
        return f"/admin/experiments/study/{pk}/"
