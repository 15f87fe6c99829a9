import json
from dataclasses import replace
from io import StringIO
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from agp_core.errors import InputError
from agp_core.files.reading import digest_of
from agp_core.questions.adding import add_generator
from agp_core.questions.archive import read_set
from agp_core.questions.attachments import shipped_digest
from agp_core.questions.build import make_set
from agp_core.questions.values import Recipe
from experiments.analytics.methods import _model_facts
from experiments.jobs.recovery import recover
from experiments.models import QuestionSet, Source
from experiments.sets import generation
from experiments.sets.attachments import warn_of
from experiments.sets.corpora import store_corpus
from experiments.sets.store import load_set, store_set
from experiments.sets.training import store_weights
from tests.core.trained import generator_weights, part_of_sample
from tests.site.helpers import work

pytestmark = pytest.mark.django_db(transaction=True)
RECIPE = Recipe(seed=0, tasks=("exemplars",), questions=4, set_size=1)
FORM = {"name": "new", "corpus": "part", "generator": "agp-vae", "tasks": "exemplars"}
FORM |= {"questions": 4, "set_size": 1, "look": "pen", "seed": 0}
GENERATE = "/admin/experiments/questionset/generate/"
CORPUS = part_of_sample({"Seen": "Tilted", "Renamed": "Turned"}, characters=slice(2))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine").write_bytes(generator_weights("Tilted"))
    return tmp_path / "mine"


@pytest.fixture
def weights(owner):
    store_corpus(CORPUS, "part", owner)
    return store_weights(generator_weights("Tilted"), "a file", "mine", owner)


def made(**settings):
    return make_set(CORPUS, replace(RECIPE, settings=settings), workers=1)


def test_the_library_records_a_digest_and_the_alphabets_that_the_weights_saw(file):
    shipped, own = made(), made(weights=file)
    assert shipped.models["machine"] == {
        "generator": "agp-vae",
        "settings": {"weights": shipped_digest("agp-vae")},
    }
    assert own.origin["settings"] == {"weights": digest_of(file.read_bytes())}
    assert own.models["machine"]["seen_alphabets"] == ["Seen"]
    assert own.questions != shipped.questions and made(**shipped.origin["settings"]) == shipped
    grown = add_generator(shipped, "own", "agp-vae", corpus=CORPUS, settings={"weights": str(file)})
    assert grown.models["own"] == own.models["machine"]
    assert [q.models["own"] for q in grown.questions] == [q.machine for q in own.questions]


@pytest.mark.parametrize(
    ("named", "cause"), [("nowhere", "cannot be read"), (3, "path of a file"), ("a" * 64, "digest")]
)
def test_weights_that_are_no_file_are_refused(named, cause):
    with pytest.raises(InputError, match=cause):
        made(weights=named)


def test_the_command_warns_and_records_no_path(weights, file, tmp_path):
    said, out = StringIO(), tmp_path / "set.zip"
    for named in str(file), weights.digest:
        call_command(
            *("generate", "--corpus=part", "--task=exemplars", "--questions=4", "--set-size=1"),
            *("--seed=0", "--out", out, "--options", json.dumps({"weights": named})),
            stderr=said,
        )
        assert str(tmp_path).encode() not in ZipFile(out).read("set.json")
        assert read_set(out) == made(weights=file)
    assert said.getvalue().count("come from: Seen.") == 2


def test_a_study_warns_of_alphabets_that_its_model_saw(make_study, owner, client_of):
    study = make_study(draft=True)
    warn_of(study.conditions.get().source, {"Greek"})
    for tab in "", "analytics/":
        assert "come from: Greek." in client_of(owner).get(study.get_absolute_url() + tab).text


def test_a_resumed_set_keeps_its_weights_and_warns(weights, file, owner, client_of):
    client, delete = client_of(owner), f"{weights.get_absolute_url()}delete/"
    url = client.post(GENERATE, FORM | {"weights": weights.digest}).url
    work(max_tasks=1)
    generation.cancel(stored := QuestionSet.objects.get())
    assert "still need them" in client.post(delete, {"post": "yes"}).text
    generation.resume(stored)
    work()
    assert load_set(QuestionSet.objects.get()) == made(weights=file)
    assert client.post(delete, {"post": "yes"}).status_code == 302
    assert "come from: Seen." in client.get(url).text
    stale = client.post(GENERATE, FORM | {"name": "again", "weights": weights.digest})
    assert "weights" in stale.context["form"].errors


def test_a_model_that_workers_add_is_as_the_librarys(weights, file, owner, client_of):
    stored = store_set(make_set(CORPUS, replace(RECIPE, generator="affine")), "first", owner)
    asked = {"built_in": "", "built-generator": "agp-vae", "built-weights": weights.digest}
    client_of(owner).post(f"{stored.get_absolute_url()}models/add/", asked)
    recover()
    work(max_tasks=5)
    added, own = load_set(QuestionSet.objects.get()), made(weights=file)
    assert added.models["agp-vae"] == own.models["machine"]
    assert [q.models["agp-vae"] for q in added.questions] == [q.machine for q in own.questions]


def test_a_page_takes_neither_a_path_nor_anothers_weights(weights, file, outsider, client_of):
    client = client_of(outsider)
    assert "weights" not in client.get(GENERATE).context["form"].fields
    for named in str(file), weights.digest:
        typed = {"corpus": "sample", "settings": json.dumps({"weights": named})}
        assert "are stored here for you" in client.post(GENERATE, FORM | typed).text
    assert not QuestionSet.objects.exists()


@pytest.mark.parametrize(
    ("generator", "settings", "words"),
    [
        ("agp-vae", {"weights": "0" * 64}, "a pre-trained redesign"),
        ("agp-vae", {}, "a hand-tuned redesign"),
        ("agp-vae-paper", {}, "the published AGP-VAE recipe with no pre-training"),
    ],
)
def test_the_methods_say_which_agp_vae_drew_a_set(generator, settings, words):
    source = Source(origin={"generator": generator, "settings": settings})
    assert words in ", ".join(_model_facts(source))
