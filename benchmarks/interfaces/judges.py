"""Made-up judges, written into a database that is thrown away. Run this in the site's shell.

Simulated judges would not do, since looks and payments leave them out.
"""

import random

from django.db import connection, transaction
from django.utils import timezone

from experiments.models import Judge, Response, Study
from experiments.studies import lifecycle
from experiments.studies.enrolment import enrol
from experiments.studies.recruiters import Arrival
from experiments.trials import type_of

MACHINES = 2
ANSWER = "UPDATE experiments_response SET value = %s, ms = %s, answered_at = %s WHERE id = %s"


@transaction.atomic
def add_judges(count: int) -> None:
    """Give every open study `count` people and two machines who guessed, and take its looks."""
    people = [Arrival(recruiter_id=f"{number:024x}") for number in range(count)]
    machines = [Arrival(mode=Judge.Mode.MACHINE, program=f"m{n}") for n in range(MACHINES)]
    for study in Study.objects.filter(status=Study.Status.OPEN):
        for arrival in people + machines:
            enrol(study, arrival)
        _guess(study)
        finished = {"status": Judge.Status.FINISHED, "finished_at": timezone.now(), "started": True}
        study.judges.exclude(mode=Judge.Mode.SIMULATED).update(**finished)
        lifecycle.catch_up(study)


def _guess(study: Study) -> None:
    kind, rng = type_of(study), random.Random(0)
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    asks = Response.objects.filter(Response.OPEN, trial__judge__study=study)
    rows = []
    for pk, ask, role, expected in asks.values_list("pk", "ask", "trial__role", "expected"):
        guess = kind.read(ask, kind.guess(ask, rng)) if ask in kind.asks else rng.choice("12345")
        value = expected if role == "attention" and expected else guess
        rows.append((value, round(rng.lognormvariate(8, 0.4)), now, pk))
    with connection.cursor() as cursor:
        cursor.executemany(ANSWER, rows)
