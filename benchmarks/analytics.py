"""The results page and the CSV export, at 100,000 trials and at ten times that.

python -m benchmarks.analytics [--trials 100000 1000000]
"""

import argparse
import os
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import django
import numpy as np

EACH = 50


def make_study(slug: str, owner: Any) -> Any:
    """Two conditions of 90 questions, so that every part of the page has work to do."""
    from agp_core.drawings.sources import open_corpus
    from agp_core.questions.build import make_set
    from agp_core.questions.values import Recipe
    from experiments.sets.store import store_set
    from experiments.studies.lifecycle import create_study

    made = make_set(open_corpus("sample"), Recipe(generator="affine", questions=30, seed=0))
    sets = [store_set(made, f"{slug}-{name}", owner) for name in "ab"]
    return create_study(slug, sets, owner=owner, trials_per_judge=EACH)


def add_judges(study: Any, count: int, rng: np.random.Generator) -> None:
    """Made-up rows, in a database that is thrown away. One judge in twenty is left out."""
    from django.db import connection, transaction

    from experiments.models import Judge, Question

    questions = Question.objects.filter(question_set__studies=study).values_list("pk", flat=True)
    pool = np.array(questions)
    judges = Judge.objects.bulk_create(
        Judge(study=study, name=f"judge-{n}", status="finished" if n % 20 else "active")
        for n in range(count)
    )
    columns = (
        "judge_id, position, question_id, machine_side, identification, preference, "
        "identification_ms, preference_ms, answered_at, kind, asks_preference, focus_losses, "
        "drawing, rejected"
    )
    fixed = "'test', true, 0, '', false"
    insert = f"INSERT INTO experiments_trial ({columns}) VALUES ({'%s, ' * 9}{fixed})"
    with transaction.atomic(), connection.cursor() as cursor:
        for judge in judges:
            moments = np.datetime64("2027-01-01T00:00:00") + judge.pk * EACH + np.arange(EACH)
            values = [
                [judge.pk] * EACH,
                range(1, EACH + 1),
                rng.choice(pool, EACH, replace=False).tolist(),
                *rng.choice(["A", "B"], (3, EACH)).tolist(),
                *rng.lognormal(8, 0.6, (2, EACH)).astype(int).tolist(),
                [moment.replace("T", " ") for moment in moments.astype(str).tolist()],
            ]
            cursor.executemany(insert, list(zip(*values, strict=True)))


def seconds(action: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The medians of wall time and of CPU time."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return statistics.median(walls), statistics.median(cpus)


def peak_megabytes(action: Callable[[], object]) -> float:
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(trials: int) -> dict[str, float]:
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    owner = User.objects.create_user(f"owner-{trials}", is_staff=True)
    study = make_study(f"trials-{trials}", owner)
    add_judges(study, trials // EACH, np.random.default_rng(0))
    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")

    def page() -> None:
        response = client.get(reverse("admin:study_analytics", args=[study.pk]))
        assert response.status_code == 200

    def export() -> None:
        response = client.get(reverse("admin:study_export", args=[study.pk, "csv"]))
        assert sum(chunk.count(b"\n") for chunk in response.streaming_content) == trials + 1

    print(f"{trials:,} trials: first page {seconds(page, 1)[0]:.2f} s")
    walls = {}
    for name, action in {"page": page, "CSV": export}.items():
        walls[name], cpu = seconds(action, 5 if trials < 500_000 else 1)
        print(
            f"  {name}: {walls[name]:.2f} s ({cpu:.2f} s of CPU), {peak_megabytes(action):.0f} MB"
        )
    return walls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes = parser.parse_args().trials
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TURING_DATA_DIR=folder, TURING_DATABASE_URL="", TURING_SITE_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "turing_site.settings"
        django.setup()
        from experiments.database import prepare_database

        prepare_database()
        first, *others = [measure(trials) for trials in sizes]
    for trials, walls in zip(sizes[1:], others, strict=True):
        ratios = ", ".join(f"{name} {walls[name] / first[name]:.1f}×" for name in walls)
        print(f"{trials / sizes[0]:g}× the trials: {ratios}")


if __name__ == "__main__":
    main()
