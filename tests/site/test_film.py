"""The film protocol, from a set of strokes or animations to its export."""

import io
import json
from base64 import b64decode
from functools import cache

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from playwright.sync_api import expect

from agp_core.errors import InputError
from agp_core.questions import build
from agp_core.questions.archive import read_set
from agp_core.questions.values import Recipe
from experiments.analytics.methods import methods
from experiments.judging import state
from experiments.models import QuestionSet, Study
from experiments.sets.store import store_set
from experiments.studies.lifecycle import close_study, copy_study
from experiments.studies.preregistration import preregistration
from tests.core.films import film_files, played, recorded_corpus, zipped
from tests.site.browsing import PHONE, begin, code_of, stop_clock, stored_choices
from tests.site.helpers import Run, study_report

LAST_PIXELS = """() => [...document.querySelectorAll("#stage canvas")].map(
    (each) => [...each.getContext("2d").getImageData(0, 0, each.width, each.height).data])"""


@cache
def recorded(generator="human"):
    recipe = Recipe(seed=0, generator=generator, tasks=("exemplars",), questions=6, set_size=2)
    return build.make_set(recorded_corpus(characters=6), recipe, workers=1)


@pytest.fixture
def pens(owner):
    return store_set(recorded(), "pens", owner)


@pytest.fixture
def gifs(owner):
    return store_set(read_set(zipped(film_files(2, machine_ms=90)), name="gifs"), "gifs", owner)


def fetched(address):
    inline = address.startswith("data:")
    return b64decode(address.partition(",")[2]) if inline else Client().get(address).content


def analysed(source, **options):
    out = io.StringIO()
    call_command("analyze", str(source), json=True, stdout=out, **options)
    return json.loads(out.getvalue())


@pytest.mark.parametrize("budget", [0, state.INLINE_BYTES])
def test_a_trial_is_a_pair_of_films_alike_in_size_and_timing(make_study, pens, budget, monkeypatch):
    monkeypatch.setattr(state, "INLINE_BYTES", budget)
    run = Run(make_study(sets=[pens], protocol="film", attention_checks=0))
    trial = run.state()["trials"][0]
    [a], [b] = (map(fetched, trial[side]) for side in "ab")
    assert trial["type"] == "pair" and trial["a"][0].startswith("data:") == bool(budget)
    assert a != b and len(a) == len(b) and played(a)[1] == played(b)[1] == [50] * 100
    assert run.get("pictures/1/a/1").status_code == 404


@pytest.mark.parametrize("protocol", ["film", "standard", "agp", "lake"])
def test_uploaded_films_play_as_they_are_under_any_pair_protocol(make_study, gifs, owner, protocol):
    study = make_study(sets=[gifs], protocol=protocol)
    trial = Run(study).state()["trials"][0]
    a, b = (fetched(trial[side][0]) for side in "ab")
    assert len(a) == len(b) and sorted(played(each)[1] for each in (a, b)) == [[80] * 4, [90] * 4]
    assert trial["variant"] == copy_study(study, "copy", owner).trial_type == "film"
    assert "group" not in study.consent + study.instructions + study.quiz
    assert "kept the frames and timing" in preregistration(study)


def test_films_are_refused_where_they_would_not_play(make_study, gifs):
    with pytest.raises(InputError, match="“gifs” holds films, which this study cannot play"):
        make_study(control_set=gifs, control_trials=1)
    with pytest.raises(InputError, match="holds films"):
        make_study(sets=[gifs], protocol="drawing")


def test_a_side_without_strokes_is_refused_with_what_to_do(question_set, owner):
    with pytest.raises(CommandError, match=r"for people, in 6 of its 6 .* pen recordings"):
        call_command("create_study", "pilot", "--set=digits", "--protocol=film")
    store_set(recorded("affine"), "half", owner)
    with pytest.raises(CommandError, match=r"for the model .* returns strokes") as refusal:
        call_command("create_study", "pilot", "--set=half", "--protocol=film")
    assert "for people" not in str(refusal.value) and not Study.objects.exists()


def test_a_set_built_from_a_drawing_study_can_be_filmed(make_study, pens):
    drawing = make_study("draw", [pens], protocol="drawing", trials_per_judge=None)
    for number in range(2):
        run = Run(drawing)
        for trial in run.state()["trials"]:
            stroke = [[20, 50, 0], [50, 10 * trial["position"], 40], [80, 20 + 30 * number, 90]]
            run.answer(trial["position"], "drawing", [stroke])
    call_command("drawings", "draw", name="drawn")
    study = make_study(sets=[QuestionSet.objects.get(name="drawn")], protocol="film")
    assert len(played(fetched(Run(study).state()["trials"][0]["a"][0]))[1]) == 100


def test_simulated_judges_skill_is_recovered_and_the_retiming_is_described(
    make_study, pens, live_server
):
    study = make_study(sets=[pens], protocol="film", attention_checks=0)
    call_command("rehearse", "pilot", url=live_server.url, judges=10, accuracy=0.9)
    report = study_report(study, simulated=True)
    assert analysed("pilot", simulated=True)["overall"]["identification"]["mean"] == pytest.approx(
        0.9, abs=0.2
    )
    for document in preregistration(study), methods(study, report):
        assert "100 frames and lasted 5 s" in document and "played once" in document


def test_a_judge_on_a_phone_watches_replays_answers_and_is_exported(
    gifs, new_page, live_server, tmp_path
):
    call_command("create_study", "pilot", "--set=gifs", "--protocol=film", "--open")
    page = new_page(base_url=live_server.url, reduced_motion="reduce", **PHONE)
    begin(page)
    stop_clock(page)
    page.keyboard.press("a")
    expect(page.locator("#side-a")).to_be_disabled()  # With reduced motion, nothing has played.
    assert not any(map(any, page.evaluate(LAST_PIXELS))) and not stored_choices()
    trial = Client().get(f"{page.url}state").json()["trials"][0]
    page.context.set_offline(True)
    page.clock.resume()
    page.tap("#play")
    expect(page.locator("#side-a")).to_be_enabled()
    for side, shown in zip("ab", page.evaluate(LAST_PIXELS), strict=True):
        assert shown[::4] == played(fetched(trial[side][0]))[0][-1, ..., 0].ravel().tolist()
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    stop_clock(page)
    page.keyboard.press("r")
    assert not any(map(any, page.evaluate(LAST_PIXELS)))
    page.clock.resume()
    page.emulate_media(reduced_motion="no-preference")
    page.context.set_offline(False)
    page.tap("#side-a")
    for position in range(2, 6):  # Clicks, since two quick taps in one place are a double tap.
        expect(page.locator("#trial")).to_have_attribute("data-position", str(position))
        page.click("#side-b" if "choose Film B" in page.inner_text("#ask") else "#side-a")
    assert code_of(page)
    close_study(Study.objects.get())
    call_command("export_responses", "pilot", out=tmp_path / "responses.csv")
    report = analysed("pilot")["overall"]
    assert analysed(tmp_path / "responses.csv")["overall"] == report
    assert report["identification"]["trials"] == 2
