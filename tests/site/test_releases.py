"""What each release stored still opens, whole.

tests/releases/VERSION holds a database, a backup and files made by that release, and what it said
of them. A script gave the answers. Once released they are never edited, and a release that changes
a format adds a folder. The tests of 0.1.0 go on in test_upgrade.py.
"""

import csv
import json
import random
import shutil
import tomllib
from pathlib import Path

import pytest

from agp_core.bpl.library import read_library
from agp_core.drawings.corpus import read_corpus
from agp_core.files.weights import read_weights
from agp_core.questions.archive import read_set
from agp_core.training import check_fit
from experiments.models import Judge, Study
from experiments.operations.backup import restore
from experiments.trials import type_of
from tests.site import busy_site
from tests.site.helpers import post
from tests.site.holdings import contents, figures, holdings, turing
from tests.site.installation import Site, sqlite_only

FIRST = busy_site.RELEASES / "0.1.0"
LATER = ["0.2.0"]
"""These releases have a site.tar.xz from their own `make.py`."""
HOLDINGS = f"""
import json, sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.site.holdings import holdings
print(json.dumps(holdings()))"""


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def check_contents(site, release, scratch):
    site.run("export_responses", "pilot", "--out", scratch / "responses.csv")
    then, now = rows(release / "responses.csv"), rows(scratch / "responses.csv")
    assert len(then) == 16
    assert all(old.items() <= new.items() for old, new in zip(then, now, strict=True))
    site.run("export_set", "digits", "--out", scratch / "set.zip")
    assert read_set(scratch / "set.zip") == read_set(release / "set.zip")
    assert "6 drawings" in site.run("drawings", "draw", "--out", scratch / "drawings.zip")
    assert "No judge is owed" in site.run("study", "pilot", "bonuses", "--each=1", ok=False)
    # This needs the stored corpus and the stored BPL library.
    recipe = ["--generator=bpl", "--task=exemplars", "--questions=1", "--set-size=2"]
    site.run("generate", "--corpus=small", *recipe, "--out", scratch / "bpl.zip")
    assert read_set(scratch / "bpl.zip").origin["settings"]["library"]


@sqlite_only
def test_the_first_releases_database_opens(tmp_path):
    with Site(tmp_path, postgres=False) as site:
        shutil.copy(FIRST / "turing.sqlite3", tmp_path)
        check_contents(site, FIRST, tmp_path)


def test_the_first_releases_backup_restores(site, tmp_path):
    site.run("restore", FIRST / "site.backup")
    check_contents(site, FIRST, tmp_path)


@pytest.fixture(scope="module", params=LATER)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / request.param
    return busy_site.unpack(folder, busy_site.RELEASES / request.param / "site.tar.xz")


@pytest.fixture(scope="module")
def recorded(release):
    return json.loads((release / "recorded.json").read_text())


def check_kept(then, now, path="recorded"):
    """A later release may say more, but must say all that was recorded."""
    if isinstance(then, dict):
        for key in then:
            check_kept(then[key], now[key], f"{path}/{key}")
    elif isinstance(then, list):
        assert len(then) == len(now), path
        for index, pair in enumerate(zip(then, now, strict=True)):
            check_kept(*pair, f"{path}/{index}")
    else:
        assert then == now or now == pytest.approx(then, abs=1e-6), path


def test_a_releases_database_is_upgraded_in_place(release, recorded, site):
    busy_site.install(site, release)
    site.run("migrate")
    check_kept(recorded["site"], json.loads(site.python(HOLDINGS)))


def test_a_releases_backup_restores_and_its_judges_carry_on(
    release, recorded, transactional_db, client
):
    restore(release / "site.backup")
    check_kept(recorded["site"], holdings())
    halfway = Judge.objects.filter(mode="real", finished_at=None).exclude(status="withdrawn")
    assert len(halfway) == 7
    for judge in halfway:
        run, guess = f"/j/{judge.token}/", type_of(judge.study).guess
        for trial in client.get(f"{run}state").json()["trials"]:
            for ask in trial["asks"]:
                choice = {"questionnaire": {}, "confidence": 3}.get(ask)
                choice = guess(ask, random.Random(0)) if choice is None else choice
                answer = {"position": trial["position"], "ask": ask, "choice": choice}
                assert post(f"{run}answers", answer).json()["saved"]
        assert client.get(f"{run}state").json()["code"]

    turing("create_study", "again", "--set=rivals", "--design", release / "design.toml")
    for setting in tomllib.loads((release / "design.toml").read_text(encoding="utf-8")):
        assert (
            len({str(getattr(Study.objects.get(slug=it), setting)) for it in ("again", "standard")})
            == 1
        )


def test_a_releases_files_are_read_as_they_were(release, recorded, db):
    check_kept(recorded["sets"], {it.name: contents(it) for it in release.glob("set-*")})
    check_kept(recorded["tables"], {it.name: figures(it) for it in release.glob("table-*")})
    library = read_library((release / "library.npz").read_bytes(), "library")
    check_kept(recorded["library"], library.means.tolist())
    check_fit(weights := read_weights(release / "elastic.safetensors"), "weights")
    check_kept(recorded["weights"], weights.record)
    drawn = recorded["site"]["studies"]["drawing"]["drawings"]
    assert len(read_corpus(release / "drawings.zip")) == len(drawn) / 2 == 7
