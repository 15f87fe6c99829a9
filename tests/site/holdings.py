"""All that a site holds, as its commands, pages and judge API give it out.

A release's `make.py` records this, and every later release must say the same of that site.
"""

import csv
import json
import re
from hashlib import sha256
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from agp_core.questions.archive import read_set
from experiments import models
from experiments.sets.corpora import load_corpus

REPORTED = ("judges", "overall", "conditions", "ranking", "comparisons", "stops", "excluded")


def turing(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def digest(data):
    return sha256(data).hexdigest()[:16]


def figures(source):
    report = json.loads(turing("analyze", source, "--json"))
    return {key: report[key] for key in (*REPORTED, "matching", "machine_judges")}


def contents(path):
    """Describe the file of a question set."""
    made = read_set(path)
    questions = [
        [it.name, it.task, it.text, it.group, *it.given, *map(digest, it.pictures)]
        + [stroke.tolist() for drawn in it.strokes.values() for stroke in drawn]
        for it in made.questions
    ]
    return {"origin": made.origin, "models": made.models, "questions": questions}


def holdings():
    admin = Client(HTTP_HOST="127.0.0.1")
    root = User.objects.get(is_superuser=True)
    admin.force_login(root, "django.contrib.auth.backends.ModelBackend")
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        return {
            "studies": {it.slug: _study(it, out) for it in models.Study.objects.all()},
            "sets": {it.name: _set(it, out) for it in models.QuestionSet.objects.all()},
            "runs": {it.name: _run(it, admin) for it in models.Judge.objects.all()},
            **_the_rest(admin),
        }


def _rows(out, *command):
    turing(*command, "--out", out)
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _study(study, out):
    command = ("study", study.slug)
    found = {
        "status": study.status,
        "people": [str(study.owner), *map(str, study.shared_with.all())],
        "documents": {it.name: digest(study.document(it.name)) for it in study.documents.all()},
        "looks": study.look_records(),
        "key": _rows(out, *command, "key"),
        "erasures": turing(*command, "erasures"),
        "ledger": {str(it.number): it.status for it in study.payment_lists.all()},
        "lists": {
            str(it.number): turing(*command, "list", it.number)
            for it in study.payment_lists.exclude(status="cancelled")
        },
    }
    if study.questionnaire_after:
        found["questionnaire"] = _rows(out, *command, "questionnaire", "--all-answers")
    if study.trial_type == "drawing":
        turing("drawings", study.slug, "--out", out)
        with ZipFile(out) as drawn:
            return found | {"drawings": {it: digest(drawn.read(it)) for it in drawn.namelist()}}
    responses = _rows(out, "export_responses", study.slug)
    return found | {"responses": responses, "figures": figures(study.slug)}


def _set(stored, out):
    turing("export_set", stored.name, "--out", out)
    return contents(out) | {"audit": stored.audit, "drawn_in": str(stored.drawn_in)}


def _run(judge, client):
    state = client.get(f"/j/{judge.token}/state").text
    return json.loads(re.sub(r'data:image[^"]+', lambda it: digest(it[0].encode()), state))


def _the_rest(admin):
    def page(row):
        reply = admin.get(row.get_absolute_url())
        assert reply.status_code == 200, row
        return reply.text

    return {
        "accounts": dict(User.objects.values_list("username", "password")),
        "corpora": {it.name: len(load_corpus(it.pk)) for it in models.Corpus.objects.all()},
        "libraries": [digest(it.data) for it in models.BplLibrary.objects.all()],
        "weights": {it.name: digest(it.data) for it in models.Weights.objects.all()},
        "searches": [
            [it.result, it.rounds, digest(it.plot), "Download the plot" in page(it)]
            for it in models.Search.objects.all()
        ],
        "tryouts": [it.strokes for it in models.Tryout.objects.all() if page(it)],
        "previews": [it.preview for it in models.Intake.objects.all() if page(it)],
    }
