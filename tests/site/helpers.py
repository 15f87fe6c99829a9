"""Judges and workers for the tests to drive."""

from dataclasses import replace
from datetime import timedelta
from functools import cache
from io import BytesIO

from django.db.models import F, OuterRef, Subquery
from django.test import Client
from django_tasks_db.management.commands.db_worker import Worker

from agp_core.drawings.corpus import Corpus, pack_corpus, read_corpus
from agp_core.drawings.sources import open_corpus
from agp_core.questions.build import make_set
from agp_core.questions.values import QuestionSet, Recipe
from experiments.models import Judge, Response, Trial
from experiments.studies.quiz import right_choices
from experiments.studies.table import report_of, response_table

OTHER = {"A": "B", "B": "A"}


@cache
def sample():
    return open_corpus("sample")


@cache
def small_corpus():
    """Two of the sample's alphabets, with a few drawings of each character, and quick to store."""
    alphabets = list(sample().alphabets.values())[:2]
    keys = [key for characters in alphabets for keys in characters.values() for key in keys[:9]]
    return read_corpus(BytesIO(pack_corpus(Corpus("small", keys, sample().drawing))), name="small")


@cache
def generated(generator="affine", **recipe):
    return make_set(sample(), Recipe(generator=generator, **recipe), workers=1)


def with_models(made, *names):
    """Models with pictures of their own: other seeds' machine sides."""
    size = len(made.questions) // 3
    others = [generated(questions=size, seed=seed).questions for seed in range(1, len(names) + 1)]
    questions = (
        replace(question, models={name: it.machine for name, it in zip(names, rest, strict=True)})
        for question, *rest in zip(made.questions, *others, strict=True)
    )
    return QuestionSet(tuple(questions))


def trials(**which):
    """Trials in order, each with the right `machine_side` and the judge's `identification`."""
    asked = Response.objects.filter(trial=OuterRef("pk"), ask="identification")
    columns = {"machine_side": "expected", "identification": "value"}
    values = {name: Subquery(asked.values(field)) for name, field in columns.items()}
    return Trial.objects.annotate(**values).filter(**which).order_by("judge", "position")


def answers():
    return Response.objects.exclude(Response.OPEN)


def post(path, body):
    return Client().post(path, body, content_type="application/json")


def try_join(study, query="", **body):
    return post(f"/s/{study.slug}/join{query}", {"consent": True, **body})


class Run:
    """One judge, through the judge API."""

    def __init__(self, study, query="", **body):
        response = try_join(study, query, **body)
        assert response.status_code == 200, response.content
        self.url, self.study = response.json()["url"], study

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

    def finish(self, choose=lambda trial: trial.machine_side, ms=2000, upto=None, quiz=True):
        if quiz and self.study.quiz:
            self.post("quiz", attempt=0, choices=right_choices(self.study.quiz))
        for trial in trials(judge=self.judge)[:upto]:
            for ask in ["identification", "preference"][: 1 + self.study.ask_preference]:
                assert self.answer(trial.position, ask, choose(trial), ms).status_code == 200
        return self.skip_questionnaire() if upto is None else self

    def skip_questionnaire(self):
        if self.study.questionnaire_after:
            self.answer(self.judge.trials.count() + 1, "questionnaire", {})
        return self


def let_time_pass(**duration):
    """Move every judge's past further back."""
    passed = timedelta(**duration)
    Judge.objects.update(joined_at=F("joined_at") - passed, held_until=F("held_until") - passed)
    Response.objects.update(answered_at=F("answered_at") - passed)


def work(max_tasks=None):
    """Run the queued tasks here and now."""
    options = {"interval": 0, "startup_delay": False, "excluded_queue_names": []}
    names = {"queue_names": ["*"], "backend_name": "default", "worker_id": "test"}
    Worker(batch=True, max_tasks=max_tasks, **options, **names).run()


def study_report(study, *, simulated=False):
    return report_of(study, response_table(study, simulated=simulated))
