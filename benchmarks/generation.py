"""How often three machine judges catch a generator, and whether it keeps the character.

    TURING_TEST_DATA=FOLDER python -m benchmarks.generation [--generator NAME] [--questions N]
    TURING_TEST_DATA=FOLDER python -m benchmarks.generation --without decoder --task exemplars
    TURING_TEST_DATA=FOLDER python -m benchmarks.generation (--ceiling | --published | --renderer)

Sets come from the evaluation alphabets. To make decisions, give a --corpus of background alphabets
and --weights that were trained without them.
"""

import os
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from skimage.feature import hog
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from agp_core.agp.elastic import cost_matrix, prepare
from agp_core.agp.learned.model import AgpVae
from agp_core.agp.learned.parts import Parts, Traced
from agp_core.drawings import Drawing
from agp_core.drawings.corpus import Corpus, read_corpus
from agp_core.drawings.ink import read_drawing
from agp_core.drawings.render import render_png
from agp_core.files.weights import Weights, pack_weights, read_weights
from agp_core.names import LOOKS, TASKS
from agp_core.questions.archive import read_set, write_set
from agp_core.questions.attachments import shipped_weights
from agp_core.questions.audit import audit_set
from agp_core.questions.audit.judge import folds
from agp_core.questions.build import make_set
from agp_core.questions.generating import draw
from agp_core.questions.origins import NULL_CONTROL
from agp_core.questions.sampling import deal
from agp_core.questions.values import Question, QuestionSet, Recipe
from benchmarks import vision

Features = Callable[[Sequence[bytes]], NDArray]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--generator", default="agp-vae")
    add("--task", choices=TASKS, action="append")
    add("--questions", type=int, default=200, help="for each task")
    add("--seed", type=int, default=0)
    add("--workers", type=int)
    add("--corpus", type=Path)
    add("--weights", type=Path, help="for agp-vae")
    add("--without", choices=("decoder", "picker", "prior"), help="leave this part untrained")
    add("--out", type=Path, help="keep the set, for a contact sheet")
    add("--ceiling", action="store_true", help="pass people's drawings through agp-vae's parts")
    add("--published", action="store_true", help="audit Lake et al.'s stimuli")
    add("--renderer", action="store_true", help="classify rendered drawings")
    options = parser.parse_args()
    data = Path(os.environ["TURING_TEST_DATA"])
    corpus = read_corpus(options.corpus or data / "omniglot/images_evaluation_10.zip")
    if options.published:
        for path in sorted(data.glob("lake2015/*.zip")):
            print(path.name)
            report(read_set(path))
    elif options.renderer:
        classify_rendered(corpus, np.random.default_rng(options.seed))
    else:
        weights = (
            untrained(options.without, options.weights) if options.without else options.weights
        )
        recipe = Recipe(
            seed=options.seed,
            generator=NULL_CONTROL if options.ceiling else options.generator,
            tasks=tuple(options.task or TASKS),
            questions=options.questions,
        )
        made = generated(corpus, recipe, weights, options.workers)
        made = through_parts(made, corpus, recipe) if options.ceiling else made
        if options.out:
            write_set(made, options.out)
        report(made, corpus)


def untrained(part: str, path: Path | None) -> bytes:
    """Return agp-vae's weights with one part as it is before training."""
    torch.manual_seed(0)
    fresh = {name: a for name, a in AgpVae().arrays().items() if name.startswith(f"{part}.")}
    trained = read_weights(path or shipped_weights("agp-vae")).arrays
    return pack_weights(Weights("agp-vae", trained | fresh))


def generated(
    corpus: Corpus, recipe: Recipe, weights: Path | bytes | None, workers: int | None
) -> QuestionSet:
    with TemporaryDirectory() as folder:
        if isinstance(weights, bytes):
            (path := Path(folder, "weights")).write_bytes(weights)
            weights = path
        settings = {"weights": str(weights)} if weights else {}
        return make_set(corpus, replace(recipe, settings=settings), workers=workers)


def through_parts(control: QuestionSet, corpus: Corpus, recipe: Recipe) -> QuestionSet:
    """Redraw a null control's people from their parts: a perfect decoder could do no better."""
    rng, questions = np.random.default_rng(recipe.seed), []
    for question, hand in zip(control.questions, deal(corpus, recipe), strict=True):
        traced = (Traced.of(corpus.drawing(key)) for key in hand.stand_ins)
        drawings = (
            replace(t, strokes=Parts.along(t.strokes, rng).strokes()).penned() for t in traced
        )
        questions.append(
            question.with_model(*question.models, [draw(d, recipe.look) for d in drawings])
        )
    return replace(control, questions=tuple(questions))


def report(question_set: QuestionSet, corpus: Corpus | None = None) -> None:
    audit = audit_set(question_set, corpus=corpus)
    for name, task in audit.tasks.items():
        questions = [q for q in question_set.questions if q.task == name]
        lines = [task.headline, *(cue.text for cue in task.cues), *task.findings]
        lines.append(f"The gradient judge: {caught(questions, gradients):.0%}.")
        lines.append(f"The ResNet judge: {caught(questions, vision.features):.0%}.")
        if name == "exemplars":
            machine, human = (lost(questions, side) for side in ("machine", "human"))
            lines.append(f"The character is lost in {machine:.1%}, and by people in {human:.1%}.")
        print(name, *lines, sep="\n  ")
    print("Leaks:", *([leak.text for leak in audit.leaks] or ["none"]), flush=True)


def lost(questions: list[Question], side: str) -> float:
    """The share of questions where no drawing of a side has the reference's pieces and loops."""

    def build(png: bytes) -> tuple[int, int]:
        drawing = read_drawing(png, "image")
        return ndimage.label(drawing, np.ones((3, 3)))[1], ndimage.label(~drawing)[1]

    return float(
        np.mean([build(q.reference[0]) not in map(build, getattr(q, side)) for q in questions])
    )


def caught(questions: list[Question], features: Features) -> float:
    """The accuracy of a judge that sees the mean and spread of a side's features, by folds."""

    def summary(side: Sequence[bytes]) -> NDArray:
        values = features(side)
        return np.concatenate([values.mean(axis=0), values.std(axis=0)])

    differences = np.array([summary(q.machine) - summary(q.human) for q in questions])
    differences /= np.sqrt(np.mean(differences**2, axis=0)) + 1e-6
    answers = []
    for train, test in folds([{*q.given, *q.human_sources, *q.reference} for q in questions]):
        if len(train):
            both = np.concatenate([differences[train], -differences[train]])
            model = LogisticRegression(C=0.02, fit_intercept=False)
            answers += list(
                model.fit(both, np.repeat([1, 0], len(train))).predict(differences[test])
            )
    return float(np.mean(answers))


def gradients(pngs: Sequence[bytes]) -> NDArray[np.float64]:
    drawings = [read_drawing(png, "image").astype(float) for png in pngs]
    return np.array([hog(drawing, 9, (26, 26), (1, 1)) for drawing in drawings])


def classify_rendered(corpus: Corpus, rng: np.random.Generator, episodes: int = 100) -> None:
    """20-way within an alphabet, on the same episodes before and after rendering."""
    alphabets = [list(a.values()) for a in corpus.alphabets.values() if len(a) >= 20]
    hits: dict[str, list[bool]] = {look: [] for look in ("original", *LOOKS)}
    for episode in range(episodes):
        alphabet = alphabets[episode % len(alphabets)]
        pairs = [rng.permutation(alphabet[i])[:2] for i in rng.permutation(len(alphabet))[:20]]
        drawings = [corpus.drawing(key) for pair in pairs for key in pair]
        for look, results in hits.items():
            shown = [prepare(d if look == "original" else _shown(d, look)) for d in drawings]
            results += list(cost_matrix(shown[::2], shown[1::2]).argmin(axis=1) == np.arange(20))
    for look, results in hits.items():
        print(f"{look}: {np.mean(results):.1%} of {len(results)} trials")


def _shown(drawing: Drawing, look: str) -> Drawing:
    return read_drawing(render_png(drawing, look), look)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
