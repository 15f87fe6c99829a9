"""One pass over a question set."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from agp_core.drawings import Drawing
from agp_core.drawings.corpus import Corpus
from agp_core.errors import InputError
from agp_core.names import DEALT_TASKS, LOOKS, TASKS, Progress
from agp_core.questions.audit import judge, likeness
from agp_core.questions.audit.examination import Examined, Order, examine
from agp_core.questions.audit.kinds import kind_of_set
from agp_core.questions.audit.leaks import find_leaks
from agp_core.questions.audit.report import Audit, Kind, ModelAudit, TaskAudit
from agp_core.questions.given import is_hidden, prompts_of
from agp_core.questions.parallel import in_workers, workers_for
from agp_core.questions.values import QuestionSet, refuse_matching


def audit_set(
    question_set: QuestionSet,
    *,
    corpus: Corpus | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Judge each model by machine, and look for leaks. The same set always gets the same audit.

    Questions without references do not show what the generator was given. Pass the `corpus` that
    the set was made from to have their copies counted too. By default, a large set uses every core.
    """
    questions = question_set.questions
    if not questions:
        raise InputError("The set has no questions to audit.")
    refuse_matching(question.task for question in questions)
    advance = progress or (lambda done, total: None)
    steps = len(questions) + len(question_set.models)
    kind = _kind(question_set)
    titles = DEALT_TASKS if "dealt_by" in question_set.origin else TASKS
    examined: dict[str, list[Examined]] = {name: [] for name in question_set.models}
    models: dict[str, ModelAudit] = {}
    with threadpool_limits(1):
        orders = _orders(question_set, kind, corpus)
        pictures = sum(len(question.pictures) for question in questions)
        results = in_workers(examine, orders, workers or workers_for(pictures))
        for done, (digests, human, sides) in enumerate(results):
            for name, side in sides.items():
                examined[name].append(Examined(questions[done], digests, human, side))
            advance(done + 1, steps)
        for name, own in examined.items():
            leaks = find_leaks(own, kind, models=len(examined))
            models[name] = ModelAudit(_audit_tasks(own, kind, titles), leaks)
            advance(len(questions) + len(models), steps)
    return Audit(kind, models, films=questions[0].moves)


def _kind(question_set: QuestionSet) -> Kind:
    """People's pictures decide, since a poor model's may look like anything."""
    if question_set.origin.get("look") in tuple(LOOKS):
        return "line drawings"
    return kind_of_set([png for question in question_set.questions for png in question.human])


def _orders(question_set: QuestionSet, kind: Kind, corpus: Corpus | None) -> Iterator[Order]:
    questions, look = prompts_of(question_set), question_set.origin.get("look")
    if kind != "line drawings":
        yield from (Order(question, kind) for question in questions)
        return
    known = set(corpus or ())
    for question, rivals in zip(questions, likeness.choose_rivals(questions), strict=True):
        unshown: tuple[Drawing, ...] = ()
        if corpus and is_hidden(question) and known.issuperset(question.given):
            unshown = tuple(map(corpus.drawing, question.given))
        yield Order(question, kind, rivals, unshown, look if look in tuple(LOOKS) else "pen")


def _audit_tasks(
    examined: list[Examined], kind: Kind, titles: dict[str, str]
) -> dict[str, TaskAudit]:
    by_task = {task: [q for q in examined if q.question.task == task] for task in TASKS}
    limit = likeness.same_character_distance(by_task["exemplars"])
    return {
        task: _audit_task(task, titles[task], questions, limit)
        if kind == "line drawings"
        else TaskAudit(task=task, title=titles[task], questions=len(questions), applies=False)
        for task, questions in by_task.items()
        if questions
    }


def _audit_task(task: str, title: str, questions: list[Examined], copy_limit: float) -> TaskAudit:
    keys, differences = judge.contrasts(questions)
    answers = judge.cross_validate(differences, [question.sources for question in questions])
    answers = answers[~np.isnan(answers)]
    accuracy = low = high = None
    if len(answers):
        accuracy = float(answers.mean())
        low, high = judge.interval(accuracy, len(answers))
    examples = task == "exemplars"
    return TaskAudit(
        task=task,
        title=title,
        questions=len(questions),
        scored=len(answers),
        accuracy=accuracy,
        low=low,
        high=high,
        cues=judge.strongest_cues(keys, differences),
        recognition=likeness.recognition(questions) if examples else None,
        variety=likeness.variety(questions) if examples else None,
        originality=likeness.originality(questions) if examples else None,
        copies=None if examples else likeness.copies(questions, copy_limit),
    )
