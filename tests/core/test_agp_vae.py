import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from agp_core.agp.elastic import cost_matrix, prepare
from agp_core.agp.learned.decoder import Decoder
from agp_core.agp.learned.encoder import KERNELS, Encoder, fields, kernels
from agp_core.agp.learned.examples import departures
from agp_core.agp.learned.grafts import Donors, Grafts
from agp_core.agp.learned.habits import Habits
from agp_core.agp.learned.model import AgpVae
from agp_core.agp.learned.novelty import Known
from agp_core.agp.learned.outlines import Outline, Outlines
from agp_core.agp.learned.parts import Batch, Parts, Traced
from agp_core.agp.learned.picking import Picker
from agp_core.agp.learned.prior import Brood, Prior
from agp_core.agp.learned.training.registration import register
from agp_core.drawings.corpus import Corpus
from agp_core.drawings.sample import sample_corpus
from agp_core.drawings.shape import WORDS, measure_shape, trace_cropped
from agp_core.drawings.strokes import chamfer, resample
from agp_core.errors import InputError
from agp_core.files.weights import Weights, pack_weights, read_weights
from agp_core.generators.agp_vae import generate
from agp_core.questions.attachments import shipped_weights
from agp_core.training import train

TEE = [
    resample(np.array(ends, float), 1) for ends in ([[-30, -20], [30, -20]], [[0, -20], [0, 40]])
]
points = st.tuples(st.floats(-40, 40), st.floats(-40, 40))
scribbles = st.lists(st.lists(points, min_size=1, max_size=4).map(np.array), min_size=1, max_size=3)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def shipped():
    return read_weights(shipped_weights("agp-vae"), "agp-vae")


@pytest.fixture(scope="module")
def model():
    return AgpVae.read(shipped_weights("agp-vae"))


@pytest.fixture(scope="module")
def digits():
    corpus = sample_corpus()
    return [corpus.drawing(keys[0]) for keys in corpus.alphabets["Turned"].values()][:6]


def part_of_sample(characters, drawings):
    corpus = sample_corpus()
    chosen = list(corpus.alphabets["Turned"].values())[:characters]
    return Corpus("few", [key for keys in chosen for key in keys[:drawings]], corpus.drawing)


def outline(drawing):
    return Outline.of(Traced.of(drawing).strokes)


def grafts_of(characters, rng):
    outlines = list(map(Outline.of, characters))
    return Grafts(outlines[0], 0, Donors(outlines, rng), rng)


def build(drawing):
    return ndimage.label(drawing, np.ones((3, 3)))[1], ndimage.label(~drawing)[1]


def test_the_shipped_weights_are_small_and_saw_only_background_alphabets(shipped):
    assert len(shipped_weights("agp-vae")) < 3_000_000
    assert len(shipped.record["alphabets"]) == 30
    assert "--corpus images_background" in shipped.record["command"]


def test_parts_lie_along_the_drawing_that_they_came_from(digits, rng):
    for drawing in digits:
        traced = Traced.of(drawing)
        again = Traced.of(
            Traced(Parts.along(traced.strokes, rng).strokes(), traced.log_size).penned()
        )
        assert chamfer(*(np.concatenate(each.strokes) for each in (traced, again))) < 1.5


def test_the_quick_noise_has_the_covariance_that_is_fitted(rng):
    batch = Batch.of([Parts.along(TEE, rng)])
    draws = fields(batch[torch.zeros(1500, dtype=int)], rng).permute(1, 3, 2, 0)
    assert (draws @ draws.mT / 1500 - kernels(batch)[0]).abs().mean((1, 2, 3)).max() < 0.04


def test_a_stroke_that_meets_another_moves_with_it(rng):
    batch = Batch.of([Parts.along(TEE, rng)])[torch.zeros(50, dtype=int)]
    along_stroke = fields(batch, rng)[:, -2]
    ends = batch.from_ends.amin(2) == 0
    meeting = ends & (batch.to_other_ink.norm(dim=2) < 2)
    slips = (along_stroke - batch.nearest @ along_stroke).norm(dim=2)
    assert slips[meeting].mean() < 0.25 * slips[ends & ~meeting].mean()


def test_padding_changes_neither_the_encoder_nor_registration(digits, rng):
    short, long = sorted(
        (Parts.along(Traced.of(d).strokes, rng) for d in digits[:2]), key=lambda p: len(p.stroke)
    )
    alone, padded = Batch.of([short]), Batch.of([short, long])[torch.tensor([0])]
    assert alone.stroke.shape < padded.stroke.shape
    target = Batch.of([long])
    losses = [Encoder().loss(each, register(each, target)[0]).item() for each in (alone, padded)]
    assert losses[0] == pytest.approx(losses[1], rel=0.01)


def test_registration_lays_a_stretched_character_on_the_other(rng):
    source = Batch.of([Parts.along(TEE, rng)])
    target = source.at(source.means * torch.tensor([1.2, 0.85]))
    moves, unmatched = register(source, target)
    before, after = (
        chamfer(target.means[0].numpy(), means[0].numpy())
        for means in (source.means, source.means + moves)
    )
    assert after < before / 2
    assert unmatched < 2


def test_the_encoder_learns_which_kind_of_variation_there_is(rng):
    batch, encoder = Batch.of([Parts.along(TEE, rng) for _ in range(12)]), Encoder()
    moves = 4 * fields(batch, rng)[:, 0]
    optimiser = torch.optim.Adam(encoder.parameters(), 0.1)
    for _ in range(30):
        optimiser.zero_grad()
        encoder.loss(batch, moves).backward()
        optimiser.step()
    stretch, *others = encoder.amplitudes(batch).mean((0, 2))
    assert len(others) == KERNELS - 1 and stretch > 3 * max(others)


def test_other_writers_keep_the_share_of_a_habit_that_is_the_characters(rng):
    character = torch.tensor(rng.normal(0, [2, 1, 0.1, 1], (4000, 4))).float()
    first, second = (character + torch.tensor(rng.normal(size=(4000, 4))).float() for _ in "ab")
    habits = Habits()
    habits.fit(first, second)
    others = habits.of_others(first, 1, rng)
    assert (others * first).mean(0).tolist() == pytest.approx([4, 1, 0, 1], abs=0.3)
    assert others.std(0).tolist() == pytest.approx(second.std(0).tolist(), rel=0.05)


def test_a_picker_brings_its_picks_to_the_real_mean(rng):
    real, candidates = (
        torch.tensor(rng.normal(m, 1, s)).float()
        for m, s in (([0.5, 0], (900, 2)), (0, (300, 10, 2)))
    )
    picker = Picker(2)
    picker.measure(real)
    picker.fit(real.mean(0), candidates, torch.zeros(()), ridge=0.01)
    chances = picker.log_odds(candidates).softmax(1)[..., None]
    assert (chances * candidates).sum(1).mean(0).tolist() == pytest.approx(
        real.mean(0).tolist(), abs=0.03
    )


@settings(max_examples=15)
@given(st.lists(scribbles, min_size=2, max_size=3))
def test_any_scribbles_give_finite_grafts_with_finite_traits(model, characters):
    grafts = grafts_of(characters, np.random.default_rng(0))
    assert np.isfinite(grafts.misfits()).all()
    outlines = [grafts.host, *map(grafts.outline, range(len(grafts))[:20])]
    looks = model.prior.eye(outlines)
    assert looks.traits(looks).isfinite().all()


def test_a_graft_joins_the_strokes_that_were_cut(rng):
    grafts = grafts_of([[np.array([[0.0, -35], [slant, 35]])] for slant in (10, -25)], rng)
    assert len(grafts) > 20
    assert {len(grafts.outline(index).strokes()) for index in range(20)} == {1}


def test_a_glance_is_the_same_alone_and_among_others(digits):
    outlines = list(map(outline, digits))
    together, alone = Outlines(outlines), Outlines(outlines[3:4])
    assert torch.allclose(together.glances()[3], alone.glances()[0], atol=1e-4)
    assert torch.allclose(together.samples()[1][3], alone.samples()[1][0])


def test_the_critic_estimates_the_measures_of_drawings_that_it_never_saw(model):
    corpus = sample_corpus()
    drawings = [corpus.drawing(key) for key in list(corpus)[::9][:60]]
    estimates = model.prior.eye(list(map(outline, drawings))).own
    shapes = [measure_shape(*trace_cropped(drawing)) for drawing in drawings]
    for name in "amount of line", "free ends", "proportions":
        pair = estimates[:, list(WORDS).index(name)], [shape[name] for shape in shapes]
        assert np.corrcoef(*pair)[0, 1] > 0.8


def test_a_trained_prior_picks_grafts_that_look_more_real_than_an_untrained_one(model, digits, rng):
    def log_odds(prior):
        brood = Brood(prior, list(map(outline, digits)), 6, rng)
        brood.breed()
        return model.prior.eye([best for best, *_ in brood.finalists()]).log_odds.mean()

    assert log_odds(model.prior) > log_odds(Prior().requires_grad_(False).eval()) + 1


def test_new_characters_are_no_copies_of_the_given_or_of_each_other(model, digits, rng):
    made = list(map(prepare, generate("alphabet", digits, 4, rng)))
    costs = cost_matrix(made, made + list(map(prepare, digits)))
    np.fill_diagonal(costs, np.inf)
    assert costs.min() > 0.7 * model.prior.far_enough


def test_a_straight_line_is_not_taken_for_a_new_character(digits):
    line, tee = (Traced(strokes, 0).brushed() for strokes in (TEE[:1], TEE))
    assert Known(digits, far_enough=1).first_new([line, tee]) is tee


def test_new_examples_keep_the_pieces_and_loops(digits, rng):
    sides = [generate("exemplars", [drawing], 4, rng) for drawing in digits]
    assert all(build(old) in map(build, side) for old, side in zip(digits, sides, strict=True))


def test_a_higher_temperature_strays_further(digits, rng):
    def distance(temperature):
        made = generate("exemplars", digits[2:3], 4, rng, temperature=temperature)
        return cost_matrix([prepare(digits[2])], list(map(prepare, made))).mean()

    assert distance(1.6) > 1.5 * distance(0.3)


def test_an_untrained_decoder_draws_much_shakier_examples(digits, shipped):
    untrained = {f"decoder.{name}": t.numpy() for name, t in Decoder().state_dict().items()}
    ablated = pack_weights(Weights("agp-vae", shipped.arrays | untrained))

    def waviness(weights):
        made = generate("exemplars", digits[2:], 6, np.random.default_rng(0), weights=weights)
        return departures(digits[2], made)[:, list(WORDS).index("inflections")].mean()

    assert waviness(ablated) > waviness(None)


def test_dots_that_allow_no_graft_still_give_drawings(rng):
    dot = np.pad(np.ones((4, 4), bool), ((50, 51), (50, 51)))
    assert [each.any() for each in generate("alphabet", [dot, dot], 3, rng)] == [True] * 3


def test_training_on_a_small_corpus_gives_weights_that_draw(digits, rng, tmp_path):
    reports = []
    weights = train(
        "agp-vae",
        part_of_sample(5, 4),
        options={"epochs": 3},
        progress=lambda *done: reports.append(done),
    )
    assert reports == sorted(reports) and reports[-1] == (1000, 1000)
    fitted, fresh = weights.arrays, AgpVae().arrays()
    assert not [name for name in fresh if np.array_equal(fitted[name], fresh[name])]
    (tmp_path / "own").write_bytes(pack_weights(weights))
    own = generate("alphabet", digits, 2, np.random.default_rng(0), weights=tmp_path / "own")
    assert all(drawing.any() for drawing in own)
    assert not np.array_equal(own, generate("alphabet", digits, 2, np.random.default_rng(0)))


def test_a_corpus_of_identical_dots_trains_to_finite_weights():
    dots = np.zeros((105, 105), bool)
    dots[30:34, 50:54] = dots[70:74, 50:54] = True
    corpus = Corpus("dots", [f"a/{c}/{n}.png" for c in range(4) for n in range(3)], lambda _: dots)
    arrays = train("agp-vae", corpus, options={"epochs": 1}).arrays
    assert all(np.isfinite(array).all() for array in arrays.values())


def test_a_corpus_with_one_drawing_of_each_character_is_refused():
    with pytest.raises(InputError, match="three drawings"):
        train("agp-vae", part_of_sample(8, 1))


def test_weights_of_another_shape_are_refused(digits, rng):
    with pytest.raises(InputError, match="agp-vae"):
        generate(
            "exemplars", digits, 1, rng, weights=pack_weights(Weights("agp-vae", {"x": np.ones(2)}))
        )
