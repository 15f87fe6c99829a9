"""A methods section, filled in from a study and its results."""

from collections import Counter
from importlib.metadata import version

from agp_core.names import TASKS
from agp_core.questions.attachments import WEIGHTS
from agp_core.questions.origins import NULL_CONTROL, SEEN, recorded_digests, recorded_seen
from agp_core.stats.report import Report
from agp_core.stats.schedule import Schedule
from agp_core.stats.stopping_wording import course_sentences, plan_sentences
from agp_core.stats.wording import count, listed
from experiments.analytics import findings
from experiments.analytics.kinds import kind_of
from experiments.models import Document, Judge, QuestionSet, Role, Source, Study
from experiments.studies import confidence
from experiments.studies.conduct import exclusion_rules
from experiments.studies.places import USABLE
from experiments.studies.preregistration import digest_of
from experiments.studies.questionnaires import design as questionnaires
from experiments.studies.table import MANUAL
from experiments.trials import type_of

SET_FACTS = ("corpus", "look", "seed")
DEALS = {
    "random": "pictures dealt to them at random",
    "subfolders": "pictures matched by category",
    "names": "pictures matched by file name",
}


def methods(study: Study, report: Report) -> str:
    """Draft the methods and the results, as Markdown."""
    sections = {
        "Judges": _judges(study, report),
        "Stimuli": [_stimuli(study, report)],
        "Procedure": [*_procedure(study, report), *questionnaires.description(study)],
        "Analysis": kind_of(report).analysis(report, margin_fixed=True),
        "Stopping": _stopping(study, report),
        "Design and software": [*_preregistration(study), _versions(study)],
    }
    return findings.draft(report, sections)


def _judges(study: Study, report: Report) -> list[str]:
    gone = study.judges.filter(mode=Judge.Mode.REAL, status=Judge.Status.WITHDRAWN)
    withdrew = 0 if report.simulated else gone.count()
    erased = 0 if report.simulated else study.erasures.count()
    joined = len(report.by_judge) + withdrew + erased
    open_link = study.recruiter == Study.Recruiter.OPEN
    source = "an open link" if open_link else study.get_recruiter_display()
    sentences = [
        f"A program simulated {count(joined, 'judge')}."
        if report.simulated
        else f"In all, {count(joined, 'judge')} joined through {source} and gave consent."
    ]
    if withdrew:
        sentences.append(f"Of these, {withdrew} withdrew, and their answers were erased.")
    if erased:
        sentences.append(f"We erased all the data of {count(erased, 'judge')}.")
    if rules := exclusion_rules(study):
        sentences.append(
            f"By rules fixed before the study opened, we left out any who {listed(rules, 'or')}."
        )
    reasons = Counter(map(_first_reason, report.excluded.values()))
    if reasons:
        detail = "; ".join(f"{reason}: {number}" for reason, number in reasons.most_common())
        sentences.append(f"We left out {count(len(report.excluded), 'judge')} ({detail}).")
    return [*sentences, f"The analysis covers {count(report.judges, 'judge')}."]


def _first_reason(reasons: str) -> str:
    manual = reasons.startswith(MANUAL)
    return "by the researcher's own decision" if manual else reasons.split("; ")[0]


def _stopping(study: Study, report: Report) -> list[str]:
    """Say how the study was meant to end and how it did. Simulated judges follow no plan."""
    if report.simulated:
        return []
    if study.schedule:
        schedule = Schedule.from_dict(study.schedule)
        return [*plan_sentences(schedule), *course_sentences(schedule, study.look_records())]
    if study.status == Study.Status.OPEN:
        return ["The study is still open."]
    if not study.quota:
        sentences = ["No number of judges was fixed, and we chose when to close the study."]
    elif study.judges.filter(USABLE, mode=Judge.Mode.REAL).count() < study.quota:
        sentences = [f"The study ended off its plan, short of its quota of {study.quota} judges."]
    else:
        sentences = [f"The study closed at its quota of {count(study.quota, 'usable judge')}."]
    if study.reopenings:
        sentences.append(
            f"We reopened it {count(study.reopenings, 'time')} after a verdict could be read, "
            "which the intervals do not allow for."
        )
    return sentences


def _preregistration(study: Study) -> list[str]:
    document = study.document(Document.Name.PREREGISTRATION).decode()
    digest = f"The design that was frozen at opening has the SHA-256 digest {digest_of(document)}."
    return [digest] if document else []


def _stimuli(study: Study, report: Report) -> str:
    """An uploaded question's task is guessed from its references, so it is no fact to report."""
    stored = list(study.sets.order_by("name"))
    known = all("corpus" in each.origin or each.drawn_in_id for each in stored)
    tasks = [TASKS[task].lower() for task in report.tasks if known and task in TASKS]
    asked = f" Both sides had been asked to draw {listed(tasks, 'or')}." if tasks else ""
    return f"The questions came from {listed([_describe(study, it) for it in stored])}.{asked}"


def _describe(study: Study, stored: QuestionSet) -> str:
    """Describe a set, and those of its models that the study used."""
    models = list(stored.sources.filter(conditions__study=study).distinct())
    facts = [count(stored.size, "question")]
    if deal := DEALS.get(str(stored.origin.get("dealt_by"))):
        facts.append(deal)
    facts += [f"{name} {stored.origin[name]}" for name in SET_FACTS if name in stored.origin]
    if stored.drawn_in_id:
        facts.append("human side drawn by participants who were given the same prompts")
    facts += _classifier_facts(stored)
    if len(models) == 1:
        return f"the set “{stored.name}” ({', '.join(facts + _model_facts(models[0]))})"
    named = [
        f"“{model.name}” ({', '.join(known)})" if (known := _model_facts(model)) else f"“{model}”"
        for model in models
    ]
    return f"the set “{stored.name}” ({', '.join(facts)}), with the models {listed(named)}"


def _classifier_facts(stored: QuestionSet) -> list[str]:
    files, seen = recorded_digests(stored.origin), recorded_seen(stored.origin)
    return [
        *(f"{name} with the file {digest}" for name, digest in files.items()),
        *(f"{name} trained on drawings that the questions show" for name in seen if seen[name]),
    ]


def _model_facts(model: Source) -> list[str]:
    generator, settings = model.origin.get("generator"), model.origin.get("settings")
    if generator == NULL_CONTROL:
        return ["other people's drawings, as a null control"]
    facts = [f"generator {generator}"] if generator else []
    if generator == "agp-vae-paper":
        facts.append("the published AGP-VAE recipe with no pre-training, run unattended")
    elif generator == "agp-vae":
        # Sets from before this generator was trained record no weights.
        made = "pre-trained" if isinstance(settings, dict) and WEIGHTS in settings else "hand-tuned"
        facts.append(f"a {made} redesign of AGP-VAE and not the published method")
    if isinstance(settings, dict):
        facts += [f"{name} {value}" for name, value in settings.items() if value is not None]
    if model.origin.get(SEEN):
        facts.append("trained on alphabets that the questions come from")
    return facts


def _procedure(study: Study, report: Report) -> list[str]:
    then = ", and then which was the better job" if study.ask_preference else ""
    models = study.conditions.filter(role=Role.TEST).count()
    between = study.assignment == Study.Assignment.BETWEEN and models > 1
    limit = min(study.trials_per_judge or 0, sum(each.size for each in study.sets))
    trials = f"up to {count(limit, 'question')}" if limit else "every question"
    several = study.sets.count() > 1 and not between
    if not limit and (several or study.assignment == Study.Assignment.COUNTERBALANCED):
        trials = "questions from every set"
    procedure = type_of(study).procedure
    if study.subject == Study.Subject.PICTURES:
        procedure = procedure.replace("drawings", "pictures")
    sentences = [
        f"{procedure}{then}.",
        f"Each judge was given {trials}{' of one model' if between else ''}, in random order and "
        f"{type_of(study).balance}.",
        *type_of(study).details(study),
    ]
    if study.ask_confidence:
        sentences.insert(1, confidence.PROCEDURE)
    if study.assignment == Study.Assignment.COUNTERBALANCED or (
        several and study.exclude_bypassing
    ):
        sentences.append(
            "Where questions of different sets shared a drawing, each judge was given only one of "
            "them, the least answered."
        )
    if models > study.sets.count() and not between and kind_of(report).HAS_ACCURACY:
        sentences.append("A judge met each prompt once, under one model, balanced across judges.")
    if study.attention_checks:
        checks = count(study.attention_checks, "attention check")
        sentences.append(f"We mixed in {checks}, whose text said what to answer.")
    if study.quiz.strip():
        sentences.append(_quiz(study, report))
    if study.practice_set and study.practice_trials:
        sentences.append(f"They began with {count(study.practice_trials, 'practice trial')}.")
    if study.control_set and study.control_trials:
        controls = count(study.control_trials, "control trial")
        sentences.append(f"We mixed in {controls} from {_describe(study, study.control_set)}.")
    every = study.feedback_every
    feedback = f"their score after every {every} trials" if every else "no feedback on test trials"
    if study.trial_feedback:
        feedback = "the right answer after each trial"
    return [*sentences, f"Judges got {feedback}."]


def _quiz(study: Study, report: Report) -> str:
    """A study that opened before skipping was a reason for exclusion may count such judges."""
    counted = set(report.by_judge.query("trials > 0")["judge"]) - set(report.excluded)
    skipped = counted & set(study.judges.filter(quiz_passed=False).values_list("name", flat=True))
    if not skipped:
        return "Judges first had to pass a quiz on the instructions."
    return f"A quiz on the instructions came first; {count(len(skipped), 'judge')} skipped it."


def _versions(study: Study) -> str:
    ran, analysed = study.software_version, version("visual-turing-test")
    later = f", and was analysed with {analysed}" if ran not in ("", analysed) else ""
    return f"The study ran on Visual Turing Test {ran or analysed}{later}."
