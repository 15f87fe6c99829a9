"""A report is put into words here, alike for the page, the terminal and the bundle."""

from collections.abc import Iterable, Sequence

from agp_core.names import TASKS
from agp_core.stats.columns import OFF_PLAN, PENDING
from agp_core.stats.comparison import Comparison
from agp_core.stats.details import CONTROL_GOAL
from agp_core.stats.matches import Difference
from agp_core.stats.report import Rank, Report
from agp_core.stats.results import Result
from agp_core.stats.verdict import ORDINARY, Accuracy, Estimate

SIMULATED = "Simulated judges: a program gave these answers, and they say nothing about people."
TITLES = {
    "identification": "Identification accuracy",
    "preference": "Preference for the machine",
    "match": "Accuracy at matching",
}
HEADLINES = {
    "distinguishable": "Judges can tell the machine from a person",
    "indistinguishable": "Judges cannot tell the machine from a person",
    "split": "Judges are split",
    "inconclusive": "These data do not settle it",
    PENDING: "No verdict yet",
}
MACHINES_NOTE = (
    "Machine judges are programs, and count towards no result about people. Their intervals allow "
    "for other questions only."
)
RANKING_NOTE = (
    "Hardest to catch means nearest to guessing, on either side: judges who are reliably wrong see "
    "a difference too. Each verdict and interval speaks for its own model, and is not corrected "
    "for the number of models."
)
COMPARISONS_NOTE = (
    "Differences are paired by prompt and by judge where models share them. Their intervals are "
    "corrected for their number (Bonferroni), so that those of one measure hold together at 95%."
)
MOST_NAMES = 8
_PENDING = (
    "The study is still collecting. The verdict comes when it closes, because stopping at the "
    "first one seen would triple the chance of a false one."
)


def percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_interval(found: Estimate) -> str:
    ends = f"{percent(found.low)} to {percent(found.high)}"
    return f"{percent(found.mean)} ({interval_label([found])} {ends})"


def interval_label(estimates: Iterable[Estimate]) -> str:
    """Name the intervals' level. Where it differs among them, each needs its `own_level`."""
    levels = {found.level for found in estimates} or {ORDINARY.interval}
    return f"{short_percent(levels.pop())} interval" if len(levels) == 1 else "Interval"


def own_level(found: Estimate, among: Iterable[Estimate]) -> str:
    """Give the words that follow an interval whose level its column's label cannot give."""
    alike = all(other.level == found.level for other in among)
    return "" if alike else f" at {short_percent(found.level)}"


def short_percent(share: float) -> str:
    return f"{round(100 * share, 4):g}%"


def band(chance: float, margin: float) -> str:
    return f"{short_percent(max(chance - margin, 0))} to {short_percent(chance + margin)}"


def listed(items: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some(names: list[str]) -> str:
    more = len(names) - MOST_NAMES
    return listed([*names[:MOST_NAMES], f"{more:,} more"] if more > 1 else names)


def group_name(report: Report, condition: str, task: str) -> str:
    """Name a row of `Report.results`."""
    if len(report.conditions) > 1 and not condition:
        null = [each.null_control for each in report.conditions.values()]
        condition = "Pooled, without null controls" if any(null) and not all(null) else "Pooled"
    return ": ".join(filter(None, (condition, task))) or "Overall"


def rank_name(rank: Rank) -> str:
    return f"{rank.condition} (null control)" if rank.null_control else rank.condition


def d_prime(found: Accuracy) -> str:
    """Write d′ with its interval."""
    if found.d_prime is None:
        return "–"
    low = "−∞" if found.d_prime_low is None else f"{found.d_prime_low:z.2f}"
    high = "∞" if found.d_prime_high is None else f"{found.d_prime_high:z.2f}"
    return f"{found.d_prime:z.2f} ({low} to {high})"


def points(found: Comparison | Difference) -> str:
    mean, low, high = (f"{100 * each:+z.1f}" for each in (found.mean, found.low, found.high))
    return f"{mean} ({low} to {high})"


def title(report: Report) -> str:
    """Give the report's headline. Several conditions have a ranking, and no common verdict."""
    if report.ranking and not report.pending:
        return f"{count(len(report.ranking), 'model')}, from the hardest to catch to the easiest"
    return headline(report.overall.identification)


def summary(report: Report) -> list[str]:
    """Give the sentences that follow the headline."""
    if report.pending:
        return [_PENDING, stopping_note(report)]
    if report.ranking:
        sentences = [leader(report), *ranking_reasons(report), ranking_scope(report)]
    elif found := report.overall.identification:
        sentences = [finding(found), reason(found, report.margin), scope(found)]
    else:
        return []
    return list(filter(None, [*sentences, stopping_note(report)]))


def stopping_note(report: Report) -> str:
    """Say how the study stopped, and what that means for its intervals."""
    ordinary = all(stop.levels == ORDINARY for stop in report.stops.values())
    if report.pending and ordinary:
        return "The figures are provisional. Closing because they look right makes them mislead."
    if report.pending:
        return "Until then, intervals are wide enough to hold however often they are read."
    off_plan = any(stop.status == OFF_PLAN for stop in report.stops.values())
    sentences = [
        "The study was closed off its plan." if off_plan else "",
        "" if ordinary else "Intervals are wider than 95% ones, to allow for the stopping.",
        *(_changed(report, name) for name in report.stops),
    ]
    return " ".join(filter(None, sentences))


def _changed(report: Report, condition: str) -> str:
    """Say so where judges have withdrawn, or been left out, since the deciding look."""
    results: dict[str, Result] = {"": report.overall, **report.conditions}
    stop = report.stops[condition]
    found = results[condition].identification if condition in results else None
    if not (found and stop.verdict and stop.judges):
        return ""
    if found.judges == stop.judges and not found.verdict_now:
        return ""
    which = f" on {condition}" if report.ranking else ""
    now = f"would be {found.verdict_now}, so report both" if found.verdict_now else "is the same"
    return (
        f"The verdict{which} was given on {count(stop.judges, 'judge')}. The figures are for the "
        f"{found.judges:,} who count now, on whom it {now}."
    )


def leader(report: Report) -> str:
    """Say which model came first, and from which others the data do not set it apart."""
    first = next((rank for rank in report.ranking if not rank.null_control), report.ranking[0])
    clear = {
        each.second if each.first == first.condition else each.first: each.clear
        for each in report.comparisons
        if each.ask == "identification" and first.condition in (each.first, each.second)
    }
    others = [rank for rank in report.ranking if rank.condition in clear]
    apart = some([rank_name(rank) for rank in others if clear[rank.condition]])
    close = some([rank_name(rank) for rank in others if not clear[rank.condition]])
    aside = "Null controls aside, accuracy" if first != report.ranking[0] else "Accuracy"
    sentences = [
        f"{aside} came nearest to guessing for {first.condition}: {with_interval(first.accuracy)}.",
        apart and f"That differs clearly from {apart}.",
        close and f"It does not differ clearly from {close}, so that order may be luck.",
    ]
    return " ".join(filter(None, sentences))


def ranking_reasons(report: Report) -> list[str]:
    """Give the intervals that put models within the margin, which the ranking's own may cross."""
    return [
        f"For {rank.condition}, the {short_percent(found.equivalence_level)} interval for "
        f"equivalence, {percent(found.low90)} to {percent(found.high90)}, lies within the margin "
        f"of {band(found.chance, report.margin)}."
        for rank in report.ranking
        if (found := rank.accuracy).verdict == "indistinguishable" and not found.verdict_now
    ]


def scope(found: Accuracy) -> str:
    """Say which alphabets, writers or categories the verdict speaks for."""
    if not (found.groups and found.across_groups):
        return ""
    these = f"The verdict speaks for {_groups(found.groups)}."
    low, high = found.across_groups.low, found.across_groups.high
    if (low, high) == (0, 1):
        return f"{these} It says nothing about others."
    return f"{these} For others like them, the interval is {percent(low)} to {percent(high)}."


def ranking_scope(report: Report) -> str:
    groups = {tuple(rank.accuracy.groups or ()) for rank in report.ranking}
    if len(groups) > 1:
        return "Each verdict speaks for the groups that its own model's questions came from."
    return f"The verdicts speak for {_groups(names)}." if (names := groups.pop()) else ""


def _groups(names: Sequence[str]) -> str:
    return f"the {count(len(names), 'group')} that the questions came from: {some(list(names))}"


def headline(found: Accuracy | None) -> str:
    if found is None:
        return "No identification answers count yet"
    if found.verdict is None:
        return "Pooled conditions have no verdict"
    if found.verdict == "distinguishable" and found.mean < found.chance:
        return "Judges see a difference, but take the machine for the person"
    return HEADLINES[found.verdict]


def finding(found: Accuracy) -> str:
    return (
        f"Averaged over {count(found.judges, 'judge')}, accuracy at identifying the machine was "
        f"{with_interval(found)}, on {count(found.questions, 'question')}. Each judge counts once, "
        f"however many trials they answered. Guessing gives {short_percent(found.chance)}."
    )


def reason(found: Accuracy, margin: float) -> str:
    """Say why the verdict is what it is."""
    if found.verdict is None:
        return "Each condition has a verdict of its own."
    if found.verdict == PENDING:
        return _PENDING
    if found.verdict_now:
        return "The verdict is that of the deciding look, and the data have changed since."
    if found.clusters == 1 < min(found.judges, found.questions):
        return "The questions are all of one cluster, so any accuracy remains possible for others."
    if min(found.judges, found.questions) == 1:
        one = "judge" if found.judges == 1 else "question"
        return f"One {one} says nothing about other {one}s, so any accuracy remains possible."
    chance, limits = short_percent(found.chance), band(found.chance, margin)
    level = short_percent(found.equivalence_level)
    narrow = f"The {level} interval, {percent(found.low90)} to {percent(found.high90)},"
    return {
        "indistinguishable": f"{narrow} lies within the margin of {limits}.",
        "distinguishable": f"The interval leaves out {chance}, and accuracy may lie outside the "
        f"margin of {limits}.",
        "split": "The mean hides judges who differ from each other by clearly more than the "
        "margin. Some may see a difference and label it backwards.",
        "inconclusive": f"Chance is possible, but so is a real difference. {narrow} reaches "
        f"outside the margin of {limits}.",
    }[found.verdict]


def group_verdicts(report: Report) -> list[tuple[str, str]]:
    """Return a name and a sentence for each ranked condition, or else for each task."""
    tasks = report.estimates("identification")[1:]
    named = [(rank_name(rank), rank.accuracy) for rank in report.ranking] or [
        (TASKS.get(task, task), found) for _, task, found in tasks
    ]
    return [(name, f"{headline(found)}: {with_interval(found)}.") for name, found in named]


def checks_passed(report: Report) -> bool:
    """Tell whether controls or attention checks show that judges took care, and neither failed."""
    statuses = {report.controls.status, report.attention.status}
    return "passed" in statuses and "failed" not in statuses


def checks_note(report: Report) -> str:
    """Say what the control trials and the attention checks show."""
    notes = []
    for name, checks in ("control trials", report.controls), ("attention checks", report.attention):
        if checks.everyone:
            meaning = {
                "passed": "so they were paying attention",
                "unclear": "which is too little evidence that they were paying attention",
                "failed": f"short of {CONTROL_GOAL:.0%}. The {name} failed, so accuracy near "
                "chance may only mean that they were not trying",
            }[checks.status]
            score = with_interval(checks.everyone)
            notes.append(f"On {name}, with everyone in, judges scored {score}, {meaning}.")
    return " ".join(notes) or (
        "No control trials or attention checks were answered. Careless judges also score at "
        "chance, and only such trials show that judges were trying."
    )


def exclusions_note(report: Report) -> str:
    if not report.excluded:
        return "No judge was left out."
    were = "was" if len(report.excluded) == 1 else "were"
    note = f"{count(len(report.excluded), 'judge')} {were} left out."
    if matched := report.everyone.match:
        note += f" With everyone in, accuracy is {with_interval(matched)}."
    if report.ranking:
        each = [f"{percent(mean)} for {name}" for name, mean in report.everyone_means.items()]
        note += f" With everyone in, accuracy is {some(each)}."
    elif everyone := report.everyone.identification:
        verdict = "" if report.pending or not everyone.verdict else f": {everyone.verdict}"
        note += f" With everyone in, accuracy is {with_interval(everyone)}{verdict}."
    return note


def outliers_note(report: Report) -> str:
    found = report.outliers
    pooled = " These scores pool the models, so judges who met other models differ for that alone."
    return (
        f"{count(found.above, 'judge')} scored clearly above chance and {found.below:,} clearly "
        f"below. Guessing alone would give about {found.expected:.1f} on each side."
        f"{pooled if report.ranking else ''}"
    )


def notes(report: Report) -> list[str]:
    """Give the paragraphs that end a report in a terminal."""
    found = report.overall.identification
    if found is None:
        return [exclusions_note(report)]
    notes = [checks_note(report), exclusions_note(report), outliers_note(report)]
    if found.d_prime is not None and not report.ranking and not report.detection:
        notes.append(f"Sensitivity, d′, is {d_prime(found)}.")
    follows = report.belief and report.belief.prefers_believed_human
    habits = {"named side A": report.side_bias, "preferred the side taken for human": follows}
    sentence = "The average judge {} on {} of trials."
    return notes + [sentence.format(what, with_interval(it)) for what, it in habits.items() if it]
