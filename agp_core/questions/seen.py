"""A question is no test of one-shot learning if the model was trained on its alphabet."""

from collections.abc import Iterable
from typing import Any

from agp_core.drawings.corpus import Corpus
from agp_core.drawings.fingerprints import recognised
from agp_core.errors import first_few
from agp_core.files.reading import natural
from agp_core.files.weights import read_weights
from agp_core.questions.attachments import WEIGHTS, file_setting, shipped_weights
from agp_core.questions.origins import SEEN, WARNING
from agp_core.questions.values import Model, Question

_MOST_NAMED = 10


def seen_alphabets(model: Model, corpus: Corpus | None, questions: Iterable[Question]) -> set[str]:
    """Return the questions' alphabets that a pinned model's weights were trained on."""
    if corpus is None or file_setting(model) != WEIGHTS or WEIGHTS not in model.attachments:
        return set()
    record = read_weights(model.attachments[WEIGHTS] or shipped_weights(model.generator)).record
    used = {key.partition("/")[0] for each in questions for key in each.given + each.human_sources}
    return recognised(corpus, used & corpus.alphabets.keys(), record.get("fingerprints", {}))


def warned(origin: dict[str, Any], seen: Iterable[str]) -> dict[str, Any]:
    """Return a model's origin with a warning that covers these alphabets too, if there are any."""
    if not (names := natural({*origin.get(SEEN, ()), *seen})):
        return origin
    warning = (
        f"Its weights were trained on alphabets that these questions come from: "
        f"{first_few(names, _MOST_NAMED)}. Those questions are no test of one-shot "
        "learning. For that, generate from other alphabets."
    )
    return origin | {SEEN: names, WARNING: warning}
