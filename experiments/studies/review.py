"""What a researcher is told about a study: its state, its faults and its risks."""

from collections.abc import Iterator, Sequence

from agp_core.errors import InputError
from agp_core.questions.origins import warnings_of
from experiments.models import Judge, QuestionSet, Role, Source, Study
from experiments.sets.films import is_animated
from experiments.studies import translation
from experiments.studies.places import is_at_spending_limit
from experiments.studies.questionnaires import design as questionnaires
from experiments.studies.quiz import parse_quiz
from experiments.studies.recruiters import ENDINGS, PROLIFIC_ACTIONS, code_for, study_link
from experiments.studies.repeats import candidates_in, repeats_between
from experiments.studies.wording import PHRASES
from experiments.trials import foreign_settings, type_of


def describe(study: Study) -> str:
    """The study's state, link and codes, as the commands print them."""
    real = study.judges.filter(mode=Judge.Mode.REAL)
    lines = [
        f"Study “{study.slug}”: {study.status}; {real.count():,} judges joined, "
        f"{real.exclude(finished_at=None).count():,} finished.",
        f"Judge link: {study_link(study)}",
    ]
    if study.recruiter != Study.Recruiter.OPEN:
        for label, code, action in codes_of(study):
            lines.append(
                f"{label}: {code}" + (f" (action on Prolific: {action})" if action else "")
            )
    return "\n".join([*lines, *filter(None, outlook(study)), *alerts(study)])


def outlook(study: Study) -> tuple[str, str]:
    """Say what a draft can show or how an opened study stands, and give the fix for a weak one."""
    if not type_of(study).scored or (study.frozen and not study.schedule):
        return "", ""
    from experiments.studies import prospects

    if study.frozen:
        return " ".join(prospects.course_of(study)), ""
    sentences, fix = prospects.forecast_of(study)
    return " ".join(sentences), fix


def codes_of(study: Study) -> list[tuple[str, str, str]]:
    """The label and the code of each ending that has one, with the action that Prolific needs."""
    actions = PROLIFIC_ACTIONS if study.recruiter == Study.Recruiter.PROLIFIC else {}
    labels = {field.name: str(field.verbose_name) for field in Study._meta.fields}
    return [
        (labels[f"{ending}_code"], code, actions.get(ending, ""))
        for ending in ENDINGS
        if (code := code_for(study, ending))
    ]


def faults(study: Study, sets: Sequence[QuestionSet]) -> Iterator[str]:
    """Reasons why judges cannot be given this design."""
    if not sets:
        yield "A study needs at least one question set."
    for each in filter(None, [*sets, study.practice_set, study.control_set]):
        if each.status != QuestionSet.Status.READY:
            yield f"The set “{each}” is not complete: its status is {each.status}."
        elif not type_of(study).plays_films and is_animated(each):
            yield (
                f"The set “{each}” holds films, which this study cannot play. "
                "Create a study for it with the film protocol."
            )
        elif not each.questions.filter(position=1, task__in=type_of(study).tasks).exists():
            yield (
                f"The set “{each}” has matching questions, which only the protocol matching shows."
                if each.is_matching
                else f"The set “{each}” has no matching questions. Deal some in the admin, or with "
                "turing generate --task matching."
            )
    yield from type_of(study).faults(study, sets)
    for field in Study._meta.fields:
        if (
            field.name in foreign_settings(study)
            and getattr(study, field.name) != field.get_default()
        ):
            yield f"The setting {field.name} does not apply to {study.trial_type} trials."
    yield from _extra_trial_faults(study, sets)
    if study.ask_confidence and "ask_confidence" in type_of(study).unused_settings:
        yield "Confidence can be asked only where something is judged."
    if study.stopping == Study.Stopping.LOOKS and study.quota:
        yield "Planned looks set the number of judges. Empty the quota, or choose a fixed size."
    sizes_itself = "difference" in type_of(study).own_settings
    if study.stopping == Study.Stopping.FIXED and not (study.quota or sizes_itself):
        yield "A fixed size needs a quota."
    try:
        parse_quiz(study.quiz)
    except InputError as error:
        yield from (f"Quiz: {problem}" for problem in error.problems)
    yield from questionnaires.faults(study)
    if not isinstance(study.wording, dict):
        yield "Wording must be a table of phrases."
        return
    for key, phrase in study.wording.items():
        if key not in PHRASES or not isinstance(phrase, str):
            yield f"Wording: “{key}” must name one of the judge's phrases, and be text."


def _extra_trial_faults(study: Study, sets: Sequence[QuestionSet]) -> Iterator[str]:
    extras = {
        "practice": (study.practice_set, study.practice_trials),
        "control": (study.control_set, study.control_trials),
    }
    for kind, (source, count) in extras.items():
        needed = sum(number for other, number in extras.values() if other == source)
        if bool(source) != bool(count):
            yield f"Choose both a {kind} set and a number of {kind} trials, or neither."
        elif source in sets:
            yield f"The set “{source}” cannot give both test trials and {kind} trials."
        elif source and needed > source.size:
            yield f"The {kind} set “{source}” has {source.size} questions; {needed} are needed."
        elif source and not study.trials_per_judge and needed > _without_a_side_of(sets, source):
            yield (
                f"The {kind} set “{source}” repeats whole sides of the test questions, which "
                "would give their answers away. Generate it with another seed, or limit the "
                "trials per judge."
            )


def _without_a_side_of(sets: Sequence[QuestionSet], source: QuestionSet) -> int:
    tested = [each for stored in sets for each in candidates_in(stored)]
    sides = {side for each in tested for side in (each.human_digests, each.model_digests)}
    others = candidates_in(source)
    return len({c.question for c in others if not sides & {c.human_digests, c.model_digests}})


def recruiting_faults(study: Study) -> Iterator[str]:
    """Reasons why real judges could not be credited."""
    needs_link = study.recruiter in (Study.Recruiter.SONA, Study.Recruiter.CONNECT)
    has_connects_code = study.recruiter == Study.Recruiter.CONNECT and code_for(study, "completed")
    if needs_link and not (study.completed_url or has_connects_code):
        yield f"Paste {study.get_recruiter_display()}'s completion link into “Link: completed”."
    if study.recruiter == Study.Recruiter.PROLIFIC and not study.completed_code:
        yield "Prolific needs one completion code for everyone: fill in “Code: completed”."
    for part in ("code", "url"):
        completed, *others = (getattr(study, f"{ending}_{part}") for ending in ENDINGS)
        if completed and completed in others and "{code}" not in completed:
            yield f"“{completed}” is for judges who completed: no other ending may share it."


def alerts(study: Study) -> Iterator[str]:
    """What a researcher must decide while judges are coming."""
    admits_anyone = study.status == Study.Status.OPEN and study.recruiter == Study.Recruiter.OPEN
    if admits_anyone and is_at_spending_limit(study):
        yield (
            "So many finishers are left out that over twice the judges wanted are owed pay, and "
            "newcomers are turned away. "
            + (
                "Find out why, then close the study and correct a copy."
                if study.schedule
                else "Raise the quota to admit more."
            )
        )


def leaks(study: Study, sets: Sequence[QuestionSet]) -> Iterator[str]:
    """What the audits found. One may finish only after the study has opened."""
    if type_of(study).scored and study.status != Study.Status.CLOSED:
        yield from (f"“{each}”: {leak}" for each in sets for leak in each.leaks)


def seen_in_training(study: Study) -> list[str]:
    """Warn of the tested models whose weights saw the alphabets that the questions come from."""
    models = Source.objects.filter(conditions__study=study, conditions__role=Role.TEST)
    return sorted({text for each in models for text in warnings_of({each.name: each.origin})})


def warnings(study: Study, sets: Sequence[QuestionSet]) -> Iterator[str]:
    """What a researcher should know before paying judges."""
    yield from translation.warnings(study)
    yield from seen_in_training(study)
    if not type_of(study).hides_makers:
        return
    every_question = study.assignment != Study.Assignment.BETWEEN and not study.trials_per_judge
    if every_question and (repeats := repeats_between(sets)):
        yield (
            f"Drawings recur between the sets, in {repeats} of the questions. No judge meets a "
            "drawing twice, so each judge gets only some of the questions."
        )
    yield from leaks(study, sets)
    for each in sets:
        if not each.audit:
            yield f"“{each}” has not been audited for leaks yet. A running site does so by itself."
    if not study.control_trials and not study.attention_checks:
        yield (
            "There are no control trials or attention checks. A careless judge also scores 50%, "
            "and only they show that yours were trying."
        )
