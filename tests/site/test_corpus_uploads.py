import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from agp_core.drawings import categories
from agp_core.questions.archive import read_set
from experiments.intake import new_corpora
from experiments.models import Corpus, Intake
from experiments.sets.corpora import load_corpus
from tests.core.saving import unzipped
from tests.core.sketches import ndjson, npz, ragged, sketch, stroke3
from tests.site.helpers import work

ADD = "/admin/experiments/corpus/add/"
CATS = [sketch(seed) for seed in range(7)]


def test_one_quickdraw_file_is_imported_in_the_admin_with_its_strokes(
    client_of, owner, monkeypatch
):
    monkeypatch.setattr(categories, "MOST_KEPT", 5)
    file = SimpleUploadedFile("cats.ndjson", ndjson(CATS))
    page = client_of(owner).post(ADD, {"file": file}, follow=True).text
    assert "Imported “cats”: 5 drawings. Only the first 5" in page
    corpus = load_corpus(Corpus.objects.get().pk)
    assert [len(corpus.strokes(key)) for key in corpus] == [2] * 5


def test_a_damaged_file_is_refused_by_line_and_nothing_is_stored(client_of, owner):
    file = SimpleUploadedFile("cats.ndjson", ndjson(CATS)[:-9])
    assert "cats.ndjson, line 7" in client_of(owner).post(ADD, {"file": file}).text
    assert not Corpus.objects.exists()


@pytest.fixture
def send_large(client_of, owner, monkeypatch, transactional_db):
    monkeypatch.setattr(new_corpora, "BYTES_WITHOUT_WORKER", 10)
    client = client_of(owner)
    return lambda data: (
        client,
        client.post(ADD, {"file": SimpleUploadedFile("cats.ndjson", data)}).url,
    )


def test_a_large_corpus_is_left_to_a_worker_and_only_its_owner_sees_it_coming(
    send_large, client_of, owner, outsider
):
    client, url = send_large(ndjson(CATS))
    assert not Corpus.objects.exists()
    assert "Not stored yet" in client.get("/admin/experiments/corpus/").text
    assert "Not stored yet" not in client.get("/admin/experiments/questionset/").text
    assert client_of(outsider).get(url).status_code == 404
    work()
    assert "Imported “cats”: 7 drawings." in client.get(url, follow=True).text
    assert Corpus.objects.get().owner == owner


def test_a_large_corpus_that_is_damaged_says_why_and_stores_nothing(send_large):
    client, url = send_large(ndjson(CATS)[:-9])
    work()
    assert "cats.ndjson, line 7" in client.get(url).text
    assert not Corpus.objects.exists()


def test_a_corpus_that_is_discarded_at_the_last_moment_is_not_stored(send_large, monkeypatch):
    def discard(done, total):
        Intake.objects.update(status=Intake.Status.DISCARDED)

    monkeypatch.setattr(new_corpora, "reporting", lambda intake: discard)
    send_large(ndjson(CATS))
    work()
    assert Intake.objects.get().status == Intake.Status.DISCARDED
    assert not Corpus.objects.exists()


def test_sketch_rnn_files_give_the_same_set_stored_or_not(db, tmp_path):
    folder = unzipped({"cat.npz": npz(train=ragged([*map(stroke3, CATS)]))}, tmp_path / "pets")
    call_command("import_corpus", str(folder))
    flags = ["--generator=affine", "--task=exemplars", "--questions=1", "--seed=1", "--workers=1"]
    call_command("generate", "--corpus=pets", f"--out={tmp_path / 'stored.zip'}", *flags)
    call_command("generate", f"--corpus={folder}", f"--out={tmp_path / 'direct.zip'}", *flags)
    assert read_set(tmp_path / "stored.zip") == read_set(tmp_path / "direct.zip")
