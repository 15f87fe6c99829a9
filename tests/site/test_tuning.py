import json

import pytest
from django.core.management import CommandError, call_command
from django_tasks_db.models import DBTaskResult

from agp_core.generators import GENERATORS, affine
from agp_core.registry import Method
from experiments.jobs.recovery import recover
from experiments.models import Search
from experiments.sets.corpora import store_corpus
from experiments.tuning import searches
from tests.site.helpers import sample, small_corpus, work

FORM = {"generator": "chatty", "corpus": "sample", "task": "exemplars", "look": "pen"}
FORM |= {"budget": 4, "questions": 2, "set_size": 1, "seed": 3}
RANGES = ["spread=0:1", "repeats=1:5"]

pytestmark = pytest.mark.django_db(transaction=True)


def chatty(task, given, count, rng, *, spread=0.1, repeats=2):
    for _ in range(repeats):
        print("Sampling")
    return affine.generate(task, given, count, rng, spread=spread)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    corpus = sample()
    monkeypatch.setitem(GENERATORS.built_in, "chatty", Method(f"{__name__}:chatty", ""))
    monkeypatch.setattr("agp_core.drawings.sample.sample_corpus", lambda: corpus)
    monkeypatch.setattr(searches, "STEP_SECONDS", 0)


def start(client, ranges=RANGES):
    return client.post("/admin/tune/", FORM | {"ranges": "\r\n".join(ranges)})


def test_the_command_and_an_interrupted_search_on_the_site_agree(
    owner, client_of, capsys, tmp_path
):
    settings = [f"--setting={each}" for each in RANGES]
    call_command("tune", *settings, "--json", f"--plot={tmp_path}/plot.PDF", **FORM)
    printed = json.loads(capsys.readouterr().out)
    assert list(map(type, printed["best"].values())) == [float, int]
    assert (tmp_path / "plot.PDF").read_bytes().startswith(b"%PDF")

    client = client_of(owner)
    url = start(client).url
    work(max_tasks=2)
    assert "2 of 4 rounds" in client.get(url).text
    client.post(url, {"stop": ""})
    work()
    recover()
    assert "Continue from round 2" in client.get(url).text
    client.post(url)
    client.post(url)
    assert DBTaskResult.objects.ready().count() == 1
    DBTaskResult.objects.all().delete()  # As after a restore.
    recover()
    work()
    assert client.get(url).context["result"] == printed
    assert url in client.get("/admin/tune/").text


def test_a_search_that_is_stopped_in_the_middle_of_a_step_goes_no_further(
    owner, client_of, monkeypatch
):
    client = client_of(owner)
    url = start(client).url
    monkeypatch.setattr(searches, "_advance", lambda it: searches.stop(it) or {"rounds": [{}]})
    work(max_tasks=2)
    assert searches.STOPPED in client.get(url).text
    assert not Search.objects.get().rounds


def test_a_search_is_its_owners_alone_and_theirs_to_delete(owner, outsider, client_of):
    client, other = client_of(owner), client_of(outsider)
    url = start(client, ["heat=0:1"]).url
    assert other.get(url).status_code == other.post(url, {"stop": ""}).status_code == 404
    assert url not in other.get("/admin/tune/").text
    work()
    recover()
    assert "cannot run with these settings" in client.get(url).text
    client.post(url, {"delete": ""})
    assert client.get(url).status_code == 404


def test_a_search_says_that_its_corpus_was_deleted(owner, client_of):
    corpus, client = store_corpus(small_corpus(), "own", owner), client_of(owner)
    url = client.post("/admin/tune/", FORM | {"ranges": RANGES[0], "corpus": "own"}).url
    corpus.delete()
    work()
    assert "The corpus was deleted" in client.get(url).text


def test_bad_input_is_refused_before_any_round(owner, client_of):
    assert "NAME=LOW:HIGH" in start(client_of(owner), ["spread 0 1"]).text
    assert not DBTaskResult.objects.exists()
    with pytest.raises(CommandError, match="--plot must name"):
        call_command("tune", "--setting=spread=0:1", "--plot=plot.doc", **FORM)
    with pytest.raises(CommandError, match="cannot be written"):
        call_command("tune", "--setting=spread=0:1", "--plot=no/plot.svg", **FORM)
