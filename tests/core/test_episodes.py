import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from agp_core.classifiers import make_classifier
from agp_core.classifiers.episodes import random_episodes, read_runs, score_episodes
from agp_core.drawings.corpus import Corpus
from agp_core.errors import InputError
from tests.core.saving import saved, scribble, under, zipped

KEY = "run01/test/a.png run01/training/class2.png\nrun01/test/b.png run01/training/class10.png\n"


def named_corpus(**alphabets):
    """Its "drawings" are their own keys, which shows what an episode was made of."""
    keys = [f"{a}/{c}/{d}" for a, size in alphabets.items() for c in range(size) for d in range(3)]
    return Corpus("named", [*keys, "big/lonely/0"], lambda key: tuple(key.split("/")))


def episodes(*, ways=4, within=True, trials=200, seed=0):
    corpus, rng = named_corpus(big=6, enough=4, small=3), np.random.default_rng(seed)
    return list(random_episodes(corpus, ways=ways, within=within, trials=trials, rng=rng))


def run_files(key=KEY):
    seeds = {"training/class2": 0, "training/class10": 1, "test/a": 0, "test/b": 1}
    files = {f"run01/{name}.png": saved(scribble(seed)) for name, seed in seeds.items()}
    return files | {"run01/class_labels.txt": key.encode()}


@pytest.mark.parametrize("within", [True, False])
def test_the_query_is_another_drawing_of_exactly_one_example(within):
    for episode in episodes(within=within):
        (query,), (answer,) = episode.queries, episode.answers
        assert len({example[:2] for example in episode.examples}) == 4
        assert episode.examples[answer][:2] == query[:2]
        assert query not in episode.examples


def test_within_uses_one_alphabet_of_those_large_enough_and_across_mixes_them():
    def alphabets(within):
        return {frozenset(key[0] for key in one.examples) for one in episodes(within=within)}

    assert alphabets(True) == {frozenset({"big"}), frozenset({"enough"})}
    assert {"big", "enough", "small"} in alphabets(False)


def test_the_seed_fixes_the_episodes_and_the_answer_may_be_anywhere():
    assert episodes() == episodes() != episodes(seed=1)
    assert {episode.answers[0] for episode in episodes()} == {0, 1, 2, 3}


def test_more_ways_than_characters_are_refused():
    with pytest.raises(InputError, match="largest alphabet has 6"):
        episodes(ways=7)


@pytest.mark.parametrize(
    "files",
    [
        run_files(),
        under("download/all_runs/", run_files()),
        run_files("\ufeff\r\n" + KEY.replace("\n", " \r\n").replace("/", "\\")),
    ],
)
def test_runs_are_read_however_they_were_saved(files):
    (run,) = read_runs(zipped(files))
    assert run.answers == [0, 1]
    assert score_episodes(make_classifier("pixel"), [run]).correct == 2


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (KEY.replace("class10", "class11"), "line 2: must name"),
        (KEY + KEY, "line 3: .* already has an answer"),
        (KEY.splitlines()[0], "no answer for run01/test/b.png"),
    ],
)
def test_a_faulty_answer_key_is_refused(key, message):
    with pytest.raises(InputError, match=message):
        read_runs(zipped(run_files(key)))


def test_the_command_prints_one_document_with_an_interval(capsys):
    call_command("benchmark_classifier", "--corpus=sample", "--ways=5", "--trials=20", "--json")
    result = json.loads(capsys.readouterr().out)
    assert result["trials"] == 20
    assert 0.2 < result["low"] < result["accuracy"] <= result["high"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--corpus sample --ways 5", "needs --ways and --trials"),
        ("--corpus sample --ways 1 --trials 5", "at least 2 ways"),
        ("--corpus sample --ways 5 --trials 5 --seed -1", "0 or more"),
        ("--runs runs.zip --ways 5", "fix their own trials"),
        ("--runs missing.zip", "missing.zip: cannot be read"),
    ],
)
def test_the_command_refuses_a_design_that_it_cannot_run(arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("benchmark_classifier", *arguments.split())


@pytest.mark.parametrize(
    ("method", "fewest", "most"), [("hausdorff", 245, 245), ("elastic", 388, 400)]
)
def test_the_official_runs(data, method, fewest, most):
    score = score_episodes(make_classifier(method), read_runs(data / "omniglot/all_runs.zip"))
    assert score.trials == 400
    assert fewest <= score.correct <= most
