import json
import multiprocessing
from dataclasses import replace
from importlib import import_module
from io import StringIO

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django_tasks_db.models import DBTaskResult

from agp_core.errors import InputError
from agp_core.files.reading import digest_of
from agp_core.files.shipped import SHIPPED_WEIGHTS
from agp_core.files.weights import pack_weights, read_weights
from agp_core.questions.attachments import shipped_weights
from agp_core.questions.matching import make_matching_set
from agp_core.questions.values import MatchingRecipe
from agp_core.training import TRAINERS
from experiments.analytics import methods
from experiments.jobs import supervision
from experiments.jobs.recovery import recover
from experiments.models import QuestionSet, Source, Weights
from experiments.sets import training
from experiments.sets.corpora import store_corpus
from experiments.sets.matching import accuracies
from experiments.sets.store import store_set
from experiments.studies.lifecycle import create_study
from tests.core.trained import barely_trained, part_of_sample
from tests.site.browsing import log_in
from tests.site.helpers import Run, work

pytestmark = pytest.mark.django_db(transaction=True)
PAGES = "/admin/experiments/weights/"
TRAINING = {"name": "mine", "model": "siamese", "corpus": "part", "seed": 0}
BRIEFLY = '{"epochs": 1}'


def turing(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


@pytest.fixture
def corpus(owner):
    return store_corpus(part_of_sample({"Tilted": "Tilted"}, drawings=slice(2)), "part", owner)


@pytest.fixture
def weights(owner):
    return training.store_weights(barely_trained("siamese"), "a file", "mine", owner)


def test_the_page_and_the_command_train_the_same_weights(corpus, owner, client_of, tmp_path):
    client, out = client_of(owner), tmp_path / "out"
    url = client.post(f"{PAGES}train/", TRAINING | {"options": BRIEFLY}).url
    assert client.get(f"{url}download/").status_code == 404
    assert "being trained" in client.get(f"/admin/experiments/corpus/{corpus.pk}/delete/").text
    DBTaskResult.objects.all().delete()  # As after a restore.
    recover()
    work()
    said = turing("train", "siamese", "--corpus=part", "--options", BRIEFLY, "--out", out)
    assert client.get(f"{url}download/").getvalue() == out.read_bytes() == barely_trained("siamese")
    assert said.split()[-1] in client.get(url).text


def test_the_command_refuses_before_it_opens_the_corpus(tmp_path):
    train = ["train", "siamese", "--corpus=nowhere"]
    with pytest.raises(CommandError, match="cannot be written"):
        turing(*train, "--out", tmp_path / "no/out")
    with pytest.raises(CommandError, match="no option 'speed'"):
        turing(*train, "--out", tmp_path / "out", '--options={"speed": 1}')
    with pytest.raises(CommandError, match="replace the corpus"):
        turing("train", "siamese", "--corpus", tmp_path / "a.zip", "--out", tmp_path / "a.zip")
    assert not list(tmp_path.iterdir())


def test_a_training_that_fails_says_why_and_frees_its_corpus(corpus, owner, client_of):
    url = client_of(owner).post(f"{PAGES}train/", TRAINING | {"options": '{"epochs": 0}'}).url
    work()
    assert "from 1 up" in client_of(owner).get(url).text
    corpus.delete()


def test_a_failed_trainings_name_is_free_for_its_owners_next_attempt(owner, outsider, client_of):
    Weights.objects.create(name="mine", owner=owner, status="failed")
    form = TRAINING | {"corpus": "sample"}
    assert "already" in client_of(outsider).post(f"{PAGES}train/", form).text
    client_of(owner).post(f"{PAGES}train/", form)
    assert "already" in client_of(owner).post(f"{PAGES}train/", form).text
    assert Weights.objects.get().status == "training"


def test_deleting_stops_a_training(corpus, owner, monkeypatch):
    stored = training.start_training("mine", "siamese", corpus, seed=0, options={"epochs": 10**9})
    reporting = training._reporting
    monkeypatch.setattr(training, "_reporting", lambda pk: stored.delete() and reporting(pk))
    work()
    assert not Weights.objects.exists() and not DBTaskResult.objects.failed().exists()


def test_an_upload_is_checked_and_is_its_owners_alone(owner, outsider, client_of):
    def upload(data):
        file = SimpleUploadedFile("mine.safetensors", data)
        return client_of(owner).post(f"{PAGES}upload/", {"file": file})

    assert "mine.safetensors: not a file that" in upload(b"PK").text
    url = upload(barely_trained("siamese")).url
    assert "already" in upload(barely_trained("siamese")).text
    assert "mine" in client_of(owner).get(PAGES).text
    assert url not in client_of(outsider).get(PAGES).text
    assert {client_of(outsider).get(url + end).status_code for end in ("", "download/")} == {404}


@pytest.mark.parametrize("model", TRAINERS.methods())
def test_weights_of_another_shape_are_refused_on_upload(model, owner):
    made = {
        "agp-vae": shipped_weights("agp-vae"),
        "elastic": SHIPPED_WEIGHTS["elastic"].read_bytes(),
    }
    right = read_weights(data := made.get(model) or barely_trained(model))
    name, array = next(iter(right.arrays.items()))
    for change in {name: array[None]}, {"stranger": array}:
        wrong = pack_weights(replace(right, arrays=right.arrays | change))
        with pytest.raises(InputError, match=f"a file: these do not fit this release's {model}"):
            training.store_weights(wrong, "a file", "mine", owner)
    assert training.store_weights(data, "a file", "mine", owner).model == model


@pytest.mark.parametrize("told_twice", [False, True])
def test_stopping_the_server_never_makes_a_training_give_up(corpus, told_twice):
    stored = training.start_training("mine", "siamese", corpus, seed=0, options={})
    for _ in range(4):
        worker = supervision.Heartbeat()
        worker.process = multiprocessing.get_context("spawn").Process(target=int)
        worker.process.start()
        (job := DBTaskResult.objects.ready().get()).claim(worker.id)
        if told_twice:
            job.set_failed(SystemExit(1))
        supervision._stop([worker])
        recover()
    stored.refresh_from_db()
    assert stored.status == "training" and DBTaskResult.objects.get().status == "READY"


def test_a_benchmark_takes_weights_and_warns_of_alphabets_that_they_saw(corpus, weights, tmp_path):
    (file := tmp_path / "file").write_bytes(barely_trained("siamese"))
    run = ["benchmark_classifier", "--corpus=part", "--ways=2", "--trials=3"]
    said = turing(*run, "--method=siamese", "--weights", file)
    assert "trained on 1 of the 1 alphabets" in said
    assert turing(*run, "--method=siamese", "--weights=mine") == said
    for wrong, cause in ("convnet", "trained for siamese"), ("pixel", "--weights is for"):
        with pytest.raises(CommandError, match=cause):
            turing(*run, "--method", wrong, "--weights", file)


def test_a_matching_set_records_the_weights_that_answered(weights, owner, outsider, client_of):
    dealt = make_matching_set(part_of_sample({"A": "Turned"}), MatchingRecipe(seed=0, questions=2))
    own, other = store_set(dealt, "own", owner), store_set(dealt, "other", outsider)
    for stored in own, other:
        url = f"{stored.get_absolute_url()}classify/"
        client_of(stored.owner).post(url, {"weights": weights.pk})
    work()
    assert digest_of(weights.data)[:12] in client_of(owner).get(own.get_absolute_url()).text
    other.refresh_from_db()
    assert "siamese" not in json.dumps(other.origin)
    turing("classify_set", "other", "--method=siamese", "--weights=mine")
    for stored in own, other:
        stored.refresh_from_db()
    assert other.origin["classifier_weights"] == own.origin["classifier_weights"]
    assert accuracies(other) == {"siamese": accuracies(own)["siamese"]}


def test_a_set_can_go_back_to_the_shipped_elastic_once_other_weights_are_gone(owner, client_of):
    own = training.store_weights(SHIPPED_WEIGHTS["elastic"].read_bytes(), "a file", "own", owner)
    dealt = make_matching_set(part_of_sample({"A": "Turned"}), MatchingRecipe(seed=0, questions=1))
    client, url = client_of(owner), store_set(dealt, "set", owner).get_absolute_url()
    client.post(f"{url}classify/", {"weights": own.pk})
    work()
    own.delete()
    assert 'value="shipped"' in client.get(url).text
    client.post(f"{url}classify/", {"weights": "shipped"})
    work()
    assert "with the file" not in client.get(url).text


def test_a_classifier_that_was_trained_on_a_sets_drawings_is_flagged(weights, owner, client_of):
    for alphabet, seen in ("Tilted", True), ("Turned", False):
        corpus = part_of_sample({"A": alphabet}, drawings=slice(2))
        dealt = make_matching_set(corpus, MatchingRecipe(seed=0, questions=2))
        stored = store_set(dealt, alphabet, owner)
        turing("classify_set", alphabet, "--method=siamese", "--weights=mine")
        said = turing("classify_set", alphabet, "--method=pixel")
        for text in said, client_of(owner).get(stored.get_absolute_url()).text:
            assert ("siamese: Its weights were trained on drawings" in text) == seen
            assert "pixel: Its weights" not in text
        study = create_study(alphabet, [stored], protocol="matching", owner=owner)
        run = Run(study, f"?simulated={study.test_key}")
        for trial in run.state()["trials"]:
            run.answer(trial["position"], "match", 1)
        results = client_of(owner).get(f"{study.get_absolute_url()}analytics/").text
        assert ("siamese: Its weights were trained on drawings" in results) == seen
        described = methods._describe(study, study.sets.get())
        assert weights.digest in described and ("siamese trained on" in described) == seen


def test_the_form_that_renames_and_shares_fits_a_phone(weights, owner, page):
    owner.set_password("secret")
    owner.save()
    page.set_viewport_size({"width": 360, "height": 640})
    log_in(page, owner.username, "secret")
    page.goto(f"{PAGES}{weights.pk}/change/")
    field, frame = (page.locator(each).bounding_box() for each in ("#id_name", "fieldset.module"))
    assert field["x"] + field["width"] < frame["x"] + frame["width"]


def test_upgrading_warns_of_a_set_that_two_generators_would_draw(make_set, owner, client_of):
    whole, half = make_set("whole"), make_set("half")
    Source.objects.filter(is_human=False).update(origin={"generator": "agp-vae"})
    QuestionSet.objects.filter(name="half").update(status="cancelled")
    migration = import_module("experiments.migrations.0018_mixed_generators")
    migration.warn(apps, connection.schema_editor())
    pages = [client_of(owner).get(each.get_absolute_url()).text for each in (whole, half)]
    assert ["hand-tuned" in page for page in pages] == [False, True]
