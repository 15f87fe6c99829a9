"""The home page: the steps of a study, in order, and which comes next."""

from typing import Any

from django.http import HttpRequest

from experiments.models import Judge, QuestionSet, Study


def home_context(request: HttpRequest) -> dict[str, Any]:
    studies = Study.objects.visible_to(request.user)
    sets = QuestionSet.objects.visible_to(request.user)
    finished = Judge.objects.filter(mode=Judge.Mode.REAL, status=Judge.Status.FINISHED)
    done = [
        sets.filter(status=QuestionSet.Status.READY).exists(),
        studies.exists(),
        studies.exclude(opened_at=None).exists(),
        finished.filter(study__in=studies).exists(),
    ]
    return {"done": done, "studies": list(studies[:5]), "sets": list(sets[:5])}
