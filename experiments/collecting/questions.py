"""Rendering one question from collected drawings. It loads scikit-image, so workers run it."""

import json
from dataclasses import replace
from typing import Any

from agp_core.bpl.ink import ink_paths
from agp_core.drawings import Drawing
from agp_core.drawings.images import encode_png, read_drawing
from agp_core.drawings.render import render
from agp_core.errors import InputError
from agp_core.names import LOOKS
from agp_core.questions import values
from experiments.collecting.drawings import key_of
from experiments.models import Question, Trial
from experiments.sets.store import load_questions


def collected_question(plan: dict[str, Any], position: int) -> values.Question:
    pair = plan["pairs"][position - 1]
    source = Question.objects.filter(pk=pair["question"]).select_related("question_set").first()
    drawn = Trial.objects.select_related("question").in_bulk(pair["trials"])
    if source is None or len(drawn) < len(pair["trials"]):
        raise InputError("A drawing or the machine's set was erased meanwhile. Build a new set.")
    (question,) = load_questions([source])
    look = source.question_set.origin.get("look")
    if look not in list(LOOKS):
        # An uploaded set's machine side has not been through our renderer yet.
        look = "pen"
        machine = [read_drawing(png, question.name) for png in question.machine]
        question = replace(question, machine=_rendered(machine, look))
    trials = [drawn[pk] for pk in pair["trials"]]
    human = _rendered([ink_paths(json.loads(trial.drawing)) for trial in trials], look)
    return replace(question, human=human, human_sources=tuple(map(key_of, trials)))


def _rendered(drawings: list[Drawing], look: str) -> tuple[bytes, ...]:
    return tuple(encode_png(render(drawing, look)) for drawing in drawings)
