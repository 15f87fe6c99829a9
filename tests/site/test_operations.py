"""Real server and worker processes: killed, restarted, doubled up and backed up."""

import json
import re
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import takewhile

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from agp_core.questions.archive import read_set
from tests.site.browsing import answer, begin, code_of, log_in
from tests.site.helpers import generated
from tests.site.installation import (
    POSTGRES,
    Site,
    free_port,
    is_up,
    join,
    send_answer,
    sqlite_only,
    wait_for,
)

ALL_ANSWERS = """
import json
rows = Response.objects.filter(ask="identification").exclude(value="").order_by("trial")
print(json.dumps([[f"/j/{r.trial.judge.token}/", r.trial.position, r.value] for r in rows]))
"""
START_GENERATING = """
from agp_core.questions.values import Recipe
from experiments.sets.generation import start_generating
start_generating("queued", "sample", Recipe(seed=0, generator="affine", questions=10))
"""
WAIT_FOR_SET = """
import time
while (queued := QuestionSet.objects.get(name="queued")) and not ({}): time.sleep(0.05)
"""


def keep_judging(url, acknowledged, stop=(), pause=0):
    """Join and answer until the server goes away."""
    with httpx.Client(base_url=url, timeout=30) as client, suppress(httpx.TransportError):
        while not stop:
            run = join(client)
            for position, choice in enumerate("ABBABA", start=1):
                send_answer(client, run, position, choice).raise_for_status()
                acknowledged.append((run, position, choice))
                time.sleep(pause)


def stored_answers(site):
    return set(map(tuple, json.loads(site.python(ALL_ANSWERS))))


def test_acknowledged_answers_survive_kill_9(pilot_site):
    server, acknowledged = pilot_site.serve(), []
    with ThreadPoolExecutor(6) as pool:
        judges = [pool.submit(keep_judging, server.url, acknowledged) for _ in range(6)]
        wait_for(lambda: len(acknowledged) > 200)
        pilot_site.kill(server)
    assert not any(judge.exception() for judge in judges)
    assert stored_answers(pilot_site) >= set(acknowledged)


@pytest.mark.skipif(bool(POSTGRES), reason="PostgreSQL's server does its own syncing")
def test_an_answer_is_synced_to_disk_before_it_is_acknowledged(pilot_site, tmp_path):
    """After kill -9 the system still writes its cache out. After a power cut it does not."""
    calls = tmp_path / "calls"
    pilot_site.run_under = ["strace", "-fy", "--seccomp-bpf", "-e", "fsync,fdatasync", "-o", calls]
    with httpx.Client(base_url=pilot_site.serve().url, timeout=30) as client:
        run = join(client)
        for position in range(1, 7):
            before = calls.read_text().count("turing.sqlite3-wal>")
            send_answer(client, run, position).raise_for_status()
            assert calls.read_text().count("turing.sqlite3-wal>") > before


def test_a_judge_carries_on_through_a_server_restart(pilot_site, new_page):
    server = pilot_site.serve()
    page = new_page(base_url=server.url)
    begin(page)
    answer(page, "AABB")
    server.kill()  # The parent alone: its children must not go on holding the port.
    wait_for(lambda: not is_up(server.url))
    answer(page, "BBAA")
    pilot_site.serve(server.port)
    answer(page, "AABB")
    assert code_of(page)
    assert "".join(choice for *_, choice in sorted(stored_answers(pilot_site))) == "ABBAAB"


def test_a_set_is_finished_although_its_worker_is_killed(pilot_site, tmp_path):
    pilot_site.python(START_GENERATING)
    supervisor = psutil.Process(pilot_site.start("worker").pid)
    pilot_site.python(WAIT_FOR_SET.format("queued.questions.count() >= 3"))
    worker = max(supervisor.children(), key=psutil.Process.nice)
    assert worker.nice() > supervisor.nice()
    worker.kill()
    pilot_site.python(WAIT_FOR_SET.format("queued.status == 'ready'"))
    pilot_site.run("export_set", "queued", "--out", tmp_path / "out.zip")
    assert read_set(tmp_path / "out.zip") == generated(questions=10, seed=0)


@pytest.mark.skipif(not POSTGRES, reason="it needs TURING_TEST_DATABASE_URL")
def test_two_servers_and_two_workers_share_only_the_database(pilot_site, tmp_path):
    pilot_site.run("create_study", "seven", "--set=digits", "--protocol=agp", "--quota=7", "--open")
    with Site(tmp_path / "elsewhere", database=pilot_site.database) as other:
        urls = [each.serve(job_workers=1).url for each in (pilot_site, other)]
        pilot_site.python(START_GENERATING)

        def arrive(number):
            link = f"{urls[number % 2]}/s/seven/join?PROLIFIC_PID=p{number // 2}"
            return httpx.post(link, json={"consent": True}, timeout=60).json().get("url")

        with ThreadPoolExecutor(40) as pool:
            runs = set(pool.map(arrive, range(40))) - {None}
        assert len(runs) == 7
        states = [httpx.get(f"{url}{run}state", timeout=60) for url in urls for run in runs]
        assert all(state.json()["trials"] for state in states)
        assert other.python("print(Worker.objects.filter(queue='default').count())") == "2"
        other.python(WAIT_FOR_SET.format("queued.status == 'ready'"))


def test_a_backup_made_while_judges_answer_restores_on_either_database(
    pilot_site, piloting, empty_site, tmp_path
):
    server, acknowledged, stop = pilot_site.serve(), [], []
    with ThreadPoolExecutor() as pool:
        judge = pool.submit(keep_judging, server.url, acknowledged, stop, pause=0.02)
        wait_for(lambda: len(acknowledged) > 20)
        before = set(acknowledged)
        pilot_site.run("backup", tmp_path / "backup")
        stop.append(True)
    assert judge.exception() is None
    assert len(acknowledged) > len(before)
    assert "Stop it first" in pilot_site.run("restore", tmp_path / "backup", "--replace", ok=False)
    with Site(tmp_path / "on-sqlite", postgres=False) as on_sqlite:
        for restored in [empty_site, on_sqlite] if POSTGRES else [empty_site]:
            restored.run("restore", tmp_path / "backup")
            assert before <= stored_answers(restored) <= set(acknowledged)
            restored.run("create_study", "new", "--set=digits")
            restored.run("export_set", "digits", "--out", tmp_path / "out.zip")
            assert (tmp_path / "out.zip").read_bytes() == piloting.set_file.read_bytes()


def test_neither_backup_nor_restore_overwrites_silently(pilot_site, tmp_path):
    pilot_site.run("backup", tmp_path / "backup")
    pilot_site.run("create_study", "later", "--set=digits")
    assert "this file exists" in pilot_site.run("backup", tmp_path / "backup", ok=False)
    assert "already holds data" in pilot_site.run("restore", tmp_path / "backup", ok=False)
    set_aside = pilot_site.run("restore", tmp_path / "backup", "--replace").split()[-1]
    assert "no study called" in pilot_site.run("study", "later", ok=False)
    assert "studies: 2" in pilot_site.run("restore", set_aside, "--replace")


@sqlite_only
def test_a_backup_has_the_columns_and_the_record_that_migrating_gives(pilot_site, tmp_path):
    def layout(path):
        columns = """
            SELECT t.name, c.name, c.type, c."notnull", c.dflt_value
            FROM sqlite_master t, pragma_table_xinfo(t.name) c
            WHERE t.type = 'table' AND (t.name LIKE 'experiments%' OR t.name LIKE 'auth%')"""
        record = "SELECT app, name FROM django_migrations WHERE app IN ('experiments', 'auth')"
        with closing(sqlite3.connect(path)) as database:
            return sorted(database.execute(columns)), sorted(database.execute(record))

    pilot_site.run("backup", tmp_path / "backup")
    assert layout(tmp_path / "backup") == layout(pilot_site.folder / "turing.sqlite3")


def test_a_damaged_foreign_or_newer_backup_is_refused(pilot_site, piloting, tmp_path):
    shutil.copy(piloting.set_file, tmp_path)
    pilot_site.run("backup", backup := tmp_path / "backup")
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-8192])
    with closing(sqlite3.connect(shutil.copy(backup, tmp_path / "newer"))) as newer, newer:
        newer.execute(
            "INSERT INTO django_migrations VALUES (999, 'experiments', '9999_x', '2999-01-01')"
        )
    for name, cause in {
        "cut": "not a whole",
        "set.zip": "not a whole",
        "newer": "newer release",
    }.items():
        assert cause in pilot_site.run("restore", tmp_path / name, "--replace", ok=False)
    assert pilot_site.python("print(QuestionSet.objects.count())") == "1"


@pytest.mark.skipif(bool(POSTGRES), reason="the run on SQLite covers it")
def test_the_demo_runs_keeps_its_data_and_serves_without_the_heavy_libraries(
    site, new_page, tmp_path
):
    def demo():
        process = site.start("demo", "--port", port, stdout=subprocess.PIPE)
        lines = iter(process.stdout.readline, "")
        said = "".join(takewhile(lambda line: "Your data" not in line, lines))
        return process, dict(re.findall(r"(\w+): +(\S+)", said))

    port = free_port()
    first, said = demo()
    assert "Cannot listen" in site.run("serve", "--port", port, ok=False)
    page = new_page(base_url=said["Admin"])
    log_in(page, said["Username"], said["Password"])
    page.click("a:text('Results of')")
    expect(page.locator(".verdict .badge")).to_have_text(
        "simulated: distinguishable", ignore_case=True
    )
    for url in ("generate", "upload", "1", "1/download"):
        assert page.request.get(f"/admin/experiments/questionset/{url}/").ok
    begin(page, said["link"])
    answer(page, "AB")
    wait_for(lambda: page.request.get(f"{page.url}state").json()["trials"][0]["position"] == 2)
    web = [each for each in psutil.Process(first.pid).children() if "granian" in libraries_of(each)]
    web = [each for each in web if each.nice() == psutil.Process().nice()]
    assert web and not any(re.search("torch|sklearn|skimage", libraries_of(each)) for each in web)

    first.terminate()
    assert first.wait() == 0
    assert demo()[1] == said
    page.reload()
    expect(page.locator("#count")).to_have_text("2 of 33")


def libraries_of(process):
    return " ".join(mapped.path for mapped in process.memory_maps())
