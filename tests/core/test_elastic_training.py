from dataclasses import replace

import numpy as np
import pytest
import torch

from agp_core.agp.elastic.costs import elastic_log_costs, rigid_log_costs
from agp_core.agp.elastic.features import Description, describe
from agp_core.agp.elastic.model import build_model
from agp_core.agp.elastic.parameters import neutral_parameters, shipped_parameters
from agp_core.agp.elastic.parts import Normalisation, as_pairs, fit_parts
from agp_core.agp.elastic.symmetries import square_symmetries
from agp_core.agp.elastic.training import OTHER_CHARACTER, SAME_CHARACTER
from agp_core.classifiers import make_classifier
from agp_core.errors import InputError
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.files.weights import Weights, pack_weights, read_weights
from agp_core.training import train
from tests.core.trained import part_of_sample


@pytest.fixture(scope="module")
def corpus():
    return part_of_sample({"Tilted": "Tilted"}, characters=slice(2, 10), drawings=slice(3))


@pytest.fixture(scope="module")
def rows(corpus):
    """Shape (3 drawers, 8 characters, 105, 105)."""
    characters = corpus.alphabets["Tilted"].values()
    return np.array([[corpus.drawing(key) for key in keys] for keys in characters]).swapaxes(0, 1)


@pytest.fixture(scope="module")
def untrained(corpus):
    return train("elastic", corpus, options={"steps": 1})


@pytest.fixture(scope="module")
def trained(corpus):
    return train("elastic", corpus, options={"steps": 40})


def costs_with(weights, rows):
    classifier = make_classifier("elastic", weights=weights).fit(rows[0], range(8))
    return classifier.example_costs(rows[1])


def worst_lead(weights, rows):
    """This is how far the right example leads its nearest rival, for the hardest query."""
    logs = np.log(costs_with(pack_weights(weights), rows))
    return (np.where(np.eye(8), np.inf, logs).min(axis=1) - logs.diagonal()).min()


def test_training_learns_to_tell_its_characters_apart(untrained, trained, rows):
    assert worst_lead(trained, rows) > max(0, worst_lead(untrained, rows)) + 0.1


def test_every_parameter_is_fitted(trained):
    for name, start in neutral_parameters().items():
        assert (trained.arrays[name] != start).all(), name


def test_a_seed_gives_the_same_file(corpus, untrained):
    again, other = (train("elastic", corpus, seed=seed, options={"steps": 1}) for seed in (0, 1))
    assert pack_weights(again) == pack_weights(untrained)
    assert not np.array_equal(other.arrays["linear_map"], again.arrays["linear_map"])


def test_costs_keep_their_scale_after_a_refit(trained, rows):
    costs = costs_with(pack_weights(trained), rows)
    assert np.median(costs.diagonal()) == pytest.approx(SAME_CHARACTER, rel=0.25)
    assert np.median(costs[~np.eye(8, dtype=bool)]) == pytest.approx(OTHER_CHARACTER, rel=0.25)


def test_weights_may_be_a_path_or_bytes(trained, rows, tmp_path):
    (path := tmp_path / "mine.safetensors").write_bytes(pack_weights(trained))
    from_bytes = costs_with(path.read_bytes(), rows)
    assert np.array_equal(costs_with(path, rows), from_bytes)
    assert np.array_equal(costs_with(str(path), rows), from_bytes)
    assert not np.allclose(costs_with(None, rows), from_bytes, rtol=0.05)


def test_the_shipped_weights_are_the_commands_own_on_the_background_alphabets():
    record = read_weights(SHIPPED_WEIGHTS["elastic"], "elastic").record
    assert (record["corpus"], len(record["alphabets"])) == ("images_background", 30)
    assert (record["seed"], record["options"]) == (0, {})


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("model", "changes", "message"),
    [
        ("siamese", {}, "trained for siamese"),
        ("elastic", {"linear_map": np.zeros((3, 3))}, "do not fit"),
        ("elastic", {"stranger": np.zeros(1)}, "do not fit"),
        ("elastic", {"cost_intercept": np.array(1e9)}, "not finite"),
    ],
)
def test_unusable_weights_are_refused(model, changes, message, rows):
    with pytest.raises(InputError, match=message):
        costs_with(pack_weights(Weights(model, shipped_parameters() | changes)), rows)


@pytest.mark.parametrize("too_few", [{"characters": slice(1)}, {"drawings": slice(1)}])
def test_a_corpus_without_trials_is_refused(too_few):
    with pytest.raises(InputError, match="two characters of two drawings"):
        train("elastic", part_of_sample({"Tilted": "Tilted"}, **too_few))


@pytest.mark.parametrize("log_costs", [rigid_log_costs, elastic_log_costs])
def test_the_trainer_differentiates_the_cost_that_the_classifier_uses(log_costs, rows):
    def cost(convert):
        parameters = {name: convert(value) for name, value in shipped_parameters().items()}
        described = (Description._make(map(convert, describe(fit_parts(d)))) for d in rows[:2, 0])
        return float(log_costs(*(build_model(each, parameters) for each in described), parameters))

    assert cost(torch.tensor) == pytest.approx(cost(np.asarray), abs=1e-3)


def test_a_symmetry_gives_the_features_of_the_turned_drawing(rows):
    parts = fit_parts(rows[0, 0])
    (row, column), spread = parts.normalisation.centre, parts.normalisation.spread
    turned = replace(
        parts,
        means=1j * parts.means,
        labels=np.rot90(parts.labels),
        skeleton=np.rot90(parts.skeleton),
        normalisation=Normalisation(np.array([parts.labels.shape[1] - 1 - column, row]), spread),
    )
    before, after = as_pairs(parts.means).T, as_pairs(turned.means).T
    (symmetry,) = (each for each in square_symmetries() if np.allclose(each.means @ before, after))
    errors = np.abs(symmetry.features @ describe(parts).features - describe(turned).features)
    assert errors.mean(axis=1).max() < 0.02
