"""The audit's result, and the sentences that state it."""

from dataclasses import asdict, dataclass
from typing import Any

from agp_core.names import TASKS

ENOUGH_QUESTIONS = 40
"""With fewer, the interval around chance is wider than ±20 points."""
CAVEATS = (
    "A machine judge is no substitute for people: it catches sets that people cannot tell apart, "
    "and it can miss what people see at a glance.",
    "It learns from this set alone, so it grows sharper with more questions. Compare generators "
    "on sets of the same size.",
)


@dataclass(frozen=True)
class Cue:
    name: str
    share: float
    """Of the questions whose sides differ in this, the share that differ in the stated way."""
    text: str


@dataclass(frozen=True)
class Leak:
    name: str
    text: str


@dataclass(frozen=True, kw_only=True)
class TaskAudit:
    task: str
    questions: int
    scored: int
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None
    cues: list[Cue]
    recognition: dict[str, float] | None = None
    variety: dict[str, float] | None = None
    copies: dict[str, float] | None = None

    @property
    def verdict(self) -> str:
        if self.low is not None and self.low > 0.5:
            return "caught"
        return "not caught" if self.scored >= ENOUGH_QUESTIONS else "too small"

    @property
    def headline(self) -> str:
        advice = f"It needs about {ENOUGH_QUESTIONS} questions that share no drawings."
        if self.accuracy is None:
            return f"This set is too small for a machine judge to tell. {advice}"
        conclusion = {
            "caught": "It can tell the sides apart.",
            "not caught": "That is not clearly better than guessing.",
            "too small": f"This set is too small to tell. {advice}",
        }[self.verdict]
        return (
            f"A machine judge found the machine's side in {self.accuracy:.0%} of {self.scored} "
            f"questions (95% interval {self.low:.0%} to {self.high:.0%}). {conclusion}"
        )

    @property
    def findings(self) -> list[str]:
        both = "{machine:.0%} of the machine's drawings and {human:.0%} of people's"
        templates = (
            (self.recognition, f"Recognised as the given character among {{ways}}: {both}."),
            (
                self.variety,
                "Mean distance between a side's drawings: {machine:.2f} for the machine and "
                "{human:.2f} for people.",
            ),
            (self.copies, f"Copies of a given drawing: {both}."),
        )
        found = [template.format(**values) for values, template in templates if values]
        if self.task != "exemplars" and not self.copies:
            found.append("Copies were not counted: the set does not hold the given drawings.")
        return found

    def as_dict(self) -> dict[str, Any]:
        words = {"verdict": self.verdict, "headline": self.headline, "findings": self.findings}
        return {"title": TASKS[self.task]} | asdict(self) | words


@dataclass(frozen=True)
class Audit:
    tasks: dict[str, TaskAudit]
    leaks: list[Leak]

    def as_dict(self) -> dict[str, Any]:
        return {
            "questions": sum(task.questions for task in self.tasks.values()),
            "tasks": {name: task.as_dict() for name, task in self.tasks.items()},
            "leaks": [asdict(leak) for leak in self.leaks],
            "caveats": list(CAVEATS),
        }

    def as_text(self) -> str:
        blocks = [
            [f"{TASKS[name]} ({name})", task.headline, *(c.text for c in task.cues), *task.findings]
            for name, task in self.tasks.items()
        ]
        blocks.append(["Leaks", *([leak.text for leak in self.leaks] or ["None found."])])
        blocks.append(["Bear in mind", *CAVEATS])
        return "\n\n".join("\n  ".join(block) for block in blocks)
