import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from skimage.draw import disk

from agp_core.agp.elastic import align, cost_matrix, pair_costs, prepare, prepare_all
from agp_core.agp.elastic.arrays import log_kernel
from agp_core.agp.elastic.parts import fit_parts
from agp_core.agp.kernels import BATCH, closeness
from agp_core.classifiers import make_classifier
from agp_core.drawings.sources import open_corpus
from agp_core.errors import InputError

any_ink = arrays(bool, st.tuples(st.integers(1, 24), st.integers(1, 24))).filter(np.any)


@pytest.fixture(scope="module")
def drawings():
    corpus = open_corpus("sample")
    return [corpus.drawing(keys[0]) for keys in corpus.alphabets["Mirrored"].values()]


@pytest.fixture(scope="module")
def prototypes(drawings):
    return [prepare(drawing) for drawing in drawings]


def bent(drawing):
    rows, columns = np.indices(drawing.shape)
    places = [rows + 4 * np.sin(columns / 18), columns + 5 * np.cos(rows / 20)]
    return ndimage.map_coordinates(drawing, places, order=0)


def test_costs_are_symmetric_and_a_copy_is_by_far_the_cheapest(prototypes):
    costs = cost_matrix(prototypes, prototypes)
    np.testing.assert_allclose(costs, costs.T, rtol=1e-3, atol=0.01)
    assert 20 * costs.diagonal().max() < costs[~np.eye(len(costs), dtype=bool)].min()


def test_batching_changes_no_cost(prototypes):
    many = prototypes * 5
    assert len(many) > 2 * BATCH
    alone = [pair_costs([prototypes[2]], [other])[0] for other in many]
    np.testing.assert_allclose(cost_matrix(prototypes[2:3], many)[0], alone, rtol=1e-3)
    np.testing.assert_allclose(pair_costs([prototypes[2]] * len(many), many), alone, rtol=1e-3)


def test_where_a_drawing_lies_makes_no_difference(drawings, prototypes):
    moved = prepare(np.pad(drawings[3], ((40, 0), (7, 90))))
    assert np.array_equal(
        cost_matrix([moved], prototypes), cost_matrix(prototypes[3:4], prototypes)
    )


def test_a_bent_drawing_is_nearest_to_its_original(drawings, prototypes):
    costs = cost_matrix([prepare(bent(drawing)) for drawing in drawings], prototypes)
    assert (costs.argmin(axis=1) == range(len(drawings))).mean() > 0.85


def test_aligning_carries_the_parts_onto_the_other_drawings_ink(drawings, prototypes):
    target, moving = bent(drawings[3]), prototypes[3]
    fixed, ink = prepare(target), KDTree(np.argwhere(target))
    moved, partners = align(moving, fixed)
    before, after = (
        ink.query(fixed.normalisation.pixels(at))[0].mean() for at in (moving.model.means, moved)
    )
    assert after < min(0.7, before / 2)
    assert np.linalg.norm(moved[:, partners] - fixed.model.means, axis=0).mean() < 0.15


def test_a_blot_is_one_dot():
    drawing = np.zeros((105, 105), bool)
    drawing[disk((20, 20), 9)] = drawing[80:86, 70:79] = True
    assert len(np.unique(fit_parts(drawing).means.round(3))) == 2


def test_a_ring_drawn_with_a_fat_pen_is_not_a_dot():
    drawing = np.zeros((105, 105), bool)
    drawing[disk((50, 50), 30)] = True
    drawing[disk((50, 50), 10)] = False
    parts = fit_parts(drawing)
    assert np.abs(parts.means).min() * parts.normalisation.spread > 15


@given(any_ink, any_ink)
def test_any_two_drawings_have_a_finite_cost(first, second):
    (cost,) = pair_costs([prepare(first)], [prepare(second)])
    assert 0 <= cost < np.inf


@given(arrays(float, (2, 2, 5, 3), elements=st.floats(-9, 9)))
def test_closeness_is_minus_half_the_squared_distance(points):
    plainly = [cdist(a, b, "sqeuclidean") / -2 for a, b in zip(*points, strict=True)]
    np.testing.assert_allclose(closeness(*points), plainly, atol=1e-9)
    np.testing.assert_allclose(log_kernel(*points.mT), plainly, atol=1e-9)


def test_no_pairs_give_no_costs_and_uneven_lists_are_refused(prototypes):
    assert pair_costs([], []).shape == (0,)
    assert cost_matrix(prototypes[:2], []).shape == (2, 0)
    with pytest.raises(ValueError, match="1 drawings with 2"):
        pair_costs(prototypes[:1], prototypes[:2])


def test_a_blank_drawing_is_refused():
    with pytest.raises(InputError, match="blank"):
        prepare(np.zeros((105, 105), bool))


def test_only_a_close_call_gets_a_second_look(drawings, prototypes):
    query, twin = bent(drawings[3]), drawings[3].copy()
    twin[*np.argwhere(twin)[0]] = False
    plain = cost_matrix([prepare(query)], [prepare(twin), *prototypes])[0]
    clear, close = (
        make_classifier().fit(examples, range(len(examples))).example_costs([query])[0]
        for examples in (drawings, [twin, *drawings])
    )
    np.testing.assert_allclose(clear, plain[1:], rtol=1e-5)
    assert np.flatnonzero(~np.isclose(close, plain, rtol=1e-5)).tolist() == [0, 4]
    assert close[0] * close[4] == pytest.approx(plain[0] * plain[4])


@pytest.mark.parametrize("place", [(0, 0), (0, 104), (104, 104), (50, 51)])
def test_a_close_call_between_single_pixels_is_settled(place):
    pixel = np.zeros((105, 105), bool)
    pixel[place] = True
    assert make_classifier().fit([pixel, pixel], [0, 1]).predict([pixel]) == [0]


def test_drawings_prepared_together_do_not_affect_one_another(drawings, prototypes):
    together, alone = prepare_all(drawings[:4]), prototypes[:4]
    assert np.allclose(cost_matrix(together, alone), cost_matrix(alone, alone), rtol=1e-3)
