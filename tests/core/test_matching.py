"""Matching questions, from a corpus or from runs, and the report on their answers."""

import io
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from agp_core.classifiers import make_classifier
from agp_core.drawings.corpus import Corpus
from agp_core.drawings.sources import open_corpus
from agp_core.errors import InputError
from agp_core.questions import classifying
from agp_core.questions.adding import add_generator
from agp_core.questions.archive import read_set, write_set
from agp_core.questions.audit import audit_set
from agp_core.questions.classifying import choices_of, with_choices
from agp_core.questions.matching import make_matching_set, matching_questions
from agp_core.questions.prompts import write_prompts
from agp_core.questions.redrawing import redraw_set
from agp_core.questions.values import MatchingRecipe
from agp_core.stats.match_wording import as_text
from agp_core.stats.reading import read_responses
from agp_core.stats.report import analyze

sample = cache(lambda: open_corpus("sample"))


@cache
def dealt():
    return make_matching_set(sample(), MatchingRecipe(seed=1, questions=6, ways=4))


def zipped(made, keep=lambda name: True):
    whole, out = io.BytesIO(), io.BytesIO()
    write_set(made, whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(out, "w") as target:
        for name in filter(keep, source.namelist()):
            target.writestr(name, source.read(name))
    return out


def test_options_are_one_other_writers_characters_from_the_drawings_alphabet():
    keys = [f"{a}/c{c}/{c}_{w:02}.png" for a in "AB" for c in range(25) for w in range(4)]
    corpus = Corpus("named", keys, lambda key: np.eye(105, dtype=bool))
    recipe = MatchingRecipe(seed=0, questions=50)
    questions = make_matching_set(corpus, recipe).questions
    for question in questions:
        shown, *options = (key.split("/") for key in (*question.given, *question.human_sources))
        assert {option[0] for option in options} == {shown[0]}
        assert len({option[1] for option in options}) == 20 and options[-1][1] == shown[1]
        [writer] = {option[2][-6:] for option in options}
        assert writer != shown[2][-6:]
    assert len({question.given[0].rpartition("/")[0] for question in questions}) == 50
    assert list(matching_questions(corpus, recipe, [37])) == [questions[36]]


def test_ways_fit_a_small_corpus_by_default_and_too_many_are_refused():
    [question] = make_matching_set(sample(), MatchingRecipe(seed=0, questions=1)).questions
    most = max(map(len, sample().alphabets.values()))
    assert len(question.human + question.machine) == min(most, 20)
    for ways, reason in (1, "from 2 to 20"), (21, "from 2 to 20"), (most + 1, "its largest has"):
        with pytest.raises(InputError, match=reason):
            make_matching_set(sample(), MatchingRecipe(seed=0, ways=ways))


def test_a_matching_set_survives_its_zip_with_the_classifiers_choices():
    made = with_choices(dealt(), {"pixel": make_classifier("pixel")})
    assert read_set(zipped(made), name="set.zip") == made
    edited = zipped(made, lambda name: name != "q002/models/others/01.png")
    assert "classifier_choices" not in read_set(edited, name="set.zip").origin
    with pytest.raises(InputError, match="q002: the wrong options"):
        read_set(zipped(made, lambda name: not name.startswith("q002/models")), name="set.zip")


@pytest.mark.parametrize(
    "work",
    [
        audit_set,
        redraw_set,
        lambda made: add_generator(made, "more", "affine"),
        lambda made: write_prompts(made, io.BytesIO()),
    ],
)
def test_work_that_needs_a_machines_side_is_refused(work):
    with pytest.raises(InputError, match="This is a matching set"):
        work(dealt())


def choices_by(classifier, made):
    return list(choices_of({"it": classifier}, made)["it"].values())


def test_a_classifier_that_cannot_tell_options_apart_is_not_always_right():
    blind = make_classifier("pixel")
    blind.costs = lambda query, examples: np.zeros(len(examples))
    assert set(choices_by(blind, dealt())) != {1}
    copies = tuple(replace(each, reference=each.machine[1:2]) for each in dealt().questions)
    chosen = choices_by(make_classifier("pixel"), replace(dealt(), questions=copies))
    assert set(chosen) == {3}


def test_worker_processes_choose_as_this_process_does(monkeypatch):
    classifiers = {name: make_classifier(name) for name in ("pixel", "elastic")}
    here = choices_of(classifiers, dealt())
    monkeypatch.setattr(classifying, "workers_for", lambda pictures: 2)
    assert choices_of(classifiers, dealt()) == here


def test_the_official_runs_give_omniglots_own_baseline(data):
    made = read_set(data / "omniglot" / "all_runs.zip")
    assert len({question.given[0].rpartition("/")[0] for question in made.questions}) == 200
    assert len({question.given[0].partition("/")[0] for question in made.questions}) == 10
    assert choices_by(make_classifier("pixel"), made).count(1) == 76


def answers(judges=60, accuracy=0.9):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"judge": np.repeat(range(judges), 10), "trial_type": "matching"})
    question = np.arange(len(table)) % 200
    correct = (rng.random(len(table)) < accuracy).astype(int)
    return table.assign(question=question, correct=correct)


def report_of(table):
    return analyze(read_responses(io.BytesIO(table.to_csv(index=False).encode())))


def test_a_table_from_elsewhere_needs_only_its_type_and_scores():
    report = report_of(answers())
    found = report.to_dict()["overall"]["match"]
    assert found["mean"] == pytest.approx(answers()["correct"].mean())
    assert found["low"] < 0.9 < found["high"] and found["error"] == pytest.approx(1 - found["mean"])
    assert found["chance"] == pytest.approx(0.05) and report.overall.identification is None
    assert "no column named ways" in " ".join(as_text(report).split())
    assert report_of(answers().assign(ways=5)).overall.match.chance == pytest.approx(0.2)


def test_choices_are_scored_even_where_a_gap_made_them_decimals():
    table = answers(3).drop(columns="correct").assign(right_option=3, match=[3, 4, np.nan] * 10)
    assert report_of(table).overall.match.trials == 20
    assert report_of(table).overall.match.mean == pytest.approx(0.5, abs=0.03)
    with pytest.raises(InputError, match="ways must be"):
        report_of(table.assign(ways=3))


def test_classifiers_are_weighted_as_judges_are_and_compared_in_pairs():
    table = answers().drop(range(1, 10))
    table = table.assign(
        classifier_elastic=1,
        classifier_affine=table["correct"],
        classifier_pixel=(table["judge"] == 0).astype(int),
    )
    elastic, affine, pixel = report_of(table).matching.classifiers
    assert pixel.match.mean == pytest.approx(1 / 60) and affine.difference.mean == 0
    verdicts = [each.verdict for each in (elastic, affine, pixel)]
    assert verdicts == ["classifier better", "no clear difference", "people better"]
    open_study = report_of(
        table.assign(look_status="pending", look_level=0.95, look_equivalence_level=0.9)
    )
    assert {each.verdict for each in open_study.matching.classifiers} == {"pending"}
