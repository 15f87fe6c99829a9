"""An audit's models are set side by side here, from its JSON, for the command and the page."""

from typing import Any

from agp_core.questions.origins import MACHINE

Json = dict[str, Any]
Table = list[list[str]]
"""The first row holds the headings, and the first column the names."""

MEASURES = {"recognition": "Recognisability", "variety": "Diversity", "originality": "Originality"}
PEOPLE = "People"


def ranked_models(audit: Json) -> dict[str, Json]:
    """List the least often caught first. Release 0.1.0 stored only one model's tasks."""
    if "models" in audit:
        return {name: audit["models"][name] for name in audit["ranking"]}
    return {MACHINE: audit} if "tasks" in audit else {}


def accuracy_table(audit: Json) -> Table:
    """Tabulate how often the machine judge caught each model in each task."""
    models = ranked_models(audit)
    tasks = next(iter(models.values()))["tasks"]
    return [
        ["Model", *(task["title"] for task in tasks.values())],
        *([name, *(_caught(own["tasks"][key]) for key in tasks)] for name, own in models.items()),
    ]


def likeness_points(audit: Json) -> list[tuple[str, dict[str, tuple[float, float]]]]:
    """Give people's means and margins on each of `MEASURES` that is known, then each model's."""
    tasks = {name: own["tasks"].get("exemplars", {}) for name, own in ranked_models(audit).items()}
    sides = [(name, task, "machine") for name, task in tasks.items()]
    people = [(PEOPLE, task, "human") for _, task, _ in sides[:1]]
    points = []
    for name, task, side in people + sides:
        known = {key: task[key] for key in MEASURES if task.get(key)}
        if means := {key: (of[side], of.get(f"{side}_margin", 0)) for key, of in known.items()}:
            points.append((name, means))
    return points


def likeness_table(audit: Json) -> Table:
    """Tabulate `likeness_points`. A set without new examples has no rows."""
    points = likeness_points(audit)
    rows = [[name, *(_figure(key, *own[key]) for key in own)] for name, own in points]
    return [["Source", *map(MEASURES.__getitem__, points[0][1])], *rows] if points else []


def _caught(task: Json) -> str:
    if task["accuracy"] is None:
        return task["verdict"]
    return "{accuracy:.0%} ({low:.0%} to {high:.0%}), {verdict}".format(**task)


def _figure(measure: str, mean: float, margin: float) -> str:
    style = ".0%" if measure == "recognition" else ".2f"
    return f"{mean:{style}} ± {margin:{style}}" if margin else f"{mean:{style}}"
