"""The protocol of one picture, from creation to export."""

import base64
import io
import json
import zipfile
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pandas as pd
import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from agp_core.errors import InputError
from agp_core.names import TASKS
from experiments.analytics.exports import export
from experiments.models import Picture, Response, Showing, Trial
from experiments.sets.store import store_set
from experiments.studies import lifecycle, roster, tally
from experiments.studies.payments.owed import draft_bonuses
from tests.site.browsing import PHONE, code_of, resize
from tests.site.helpers import Run, generated, study_report, with_models
from tests.site.installation import wait_for

OTHER = {"machine": "human", "human": "machine"}
KEY = "k" * 32


@pytest.fixture
def make_single(make_study):
    return lambda **settings: make_study(protocol="single", questionnaire_after="", **settings)


def expected(run):
    rows = Response.objects.filter(trial__judge=run.judge, ask="identification")
    return dict(rows.order_by("trial__position").values_list("trial__position", "expected"))


def finish(run, choose=lambda right: right):
    rights = expected(run)
    for trial in run.state()["trials"]:
        choice = trial.get("choose") or choose(rights[trial["position"]])
        assert run.answer(trial["position"], choice=choice).status_code == 200
    return run


def exported(study, name="csv"):
    return b"".join(export(study, name).chunks)


def test_half_of_each_models_trials_show_a_person_and_no_prompt_comes_twice(make_single, owner):
    stored = store_set(with_models(generated(questions=5, seed=0), "one", "two"), "both", owner)
    run = Run(make_single(sets=[stored], trials_per_judge=8, attention_checks=2))
    tests = Response.objects.filter(trial__judge=run.judge, trial__role="test")
    assert list(Counter(tests.values_list("trial__condition", "expected")).values()) == [2] * 4
    assert len(set(Trial.objects.values_list("question"))) == 10
    for trial in run.state()["trials"]:
        (address,) = trial["picture"]
        png = base64.b64decode(address.partition(",")[2])
        assert run.get(f"pictures/{trial['position']}/picture/0").content == png
        assert run.get(f"pictures/{trial['position']}/picture/1").status_code == 404
        if "choose" not in trial:
            by_person = Picture.objects.filter(png=png, source__is_human=True).exists()
            assert by_person == (expected(run)[trial["position"]] == "human")
            assert set(trial) == {
                "position",
                "type",
                "asks",
                "task",
                "text",
                "reference",
                "picture",
            }


def test_a_small_set_whose_questions_share_a_drawing_shows_it_once(make_single, owner):
    made = generated(questions=2, seed=0)
    twin = replace(made.questions[0], name="twin")
    stored = store_set(replace(made, questions=(*made.questions, twin)), "twins", owner)
    assert len(Run(make_single(sets=[stored], attention_checks=0)).state()["trials"]) == 6


def test_always_saying_machine_fails_the_checks(make_single):
    run = Run(make_single())
    for position in expected(run):
        run.answer(position, choice="machine")
    assert run.judge.broken_rule == "failed attention checks"


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"ask_preference": True}, "no preference"),
        ({"control_trials": 2}, "no controls"),
        ({"trial_feedback": True, "feedback_every": 5}, "not both"),
        ({"trials_per_judge": 1}, "at least 2 trials"),
        ({"protocol": "standard", "exposure_ms": 100}, "exposure_ms does not apply"),
    ],
)
def test_settings_that_do_not_apply_are_refused(make_study, settings, reason):
    with pytest.raises(InputError, match=reason):
        make_study(**{"protocol": "single"} | settings)


def test_the_right_answer_is_told_only_after_all_of_the_judges_own(make_single):
    study = make_single(trial_feedback=True, ask_confidence=True, attention_checks=0)
    run = Run(study)
    right = expected(run)[1]
    run.answer(1, choice=OTHER[right])
    assert run.get("feedback?position=1").json() == {}
    run.answer(1, "confidence", 3)
    run.answer(1, choice=right)
    assert run.get("feedback?position=1").json() == {"answer": right, "right": False}
    assert run.get("feedback?position=2").json() == run.get("feedback").json() == {}
    assert run.get("feedback?position=x").status_code == 400
    with pytest.raises(InputError, match="despite the feedback"):
        draft_bonuses(study, each=Decimal(0), per_correct=Decimal(1))
    run.post("trouble")
    assert "saw_scores" in roster.groups(study)


def test_the_bundle_has_no_r_script_even_while_no_judge_counts(make_single):
    study = make_single()
    Run(study).answer(choice="human")
    assert "mixed_model.R" not in zipfile.ZipFile(io.BytesIO(exported(study, "bundle"))).namelist()


def test_a_study_without_feedback_tells_no_answer(make_single):
    assert finish(Run(make_single())).get("feedback?position=1").json() == {}


def test_every_showing_is_recorded_once_and_goes_with_its_run(make_single):
    study = make_single(exposure_ms=100, attention_checks=0)
    run = Run(study, key=KEY)
    whole = {"position": 1, "key": KEY, "ms": 100, "frames": 6, "cut": False}
    for body in whole, whole, {"position": 1, "key": KEY}, whole | {"key": "b" * 32}:
        assert run.post("showings", **body).status_code == 200
    run.post("showings", position=2, key=KEY)
    for bad in {"ms": -1}, {"frames": None}, {"position": 99}, {"key": ""}:
        assert run.post("showings", **whole | bad).status_code == 400
    assert [trial["shown"] for trial in run.state()["trials"][:3]] == [True, True, False]
    finish(run)
    rows = pd.read_csv(io.BytesIO(exported(study)))[["showings", "exposure_ms", "exposure_cut"]]
    assert rows[:3].fillna(-1).to_numpy().tolist() == [[2, 200, 0], [1, -1, 1], [0, -1, -1]]
    found = study_report(study).exposure
    assert (found.repeated, found.interrupted, found.unrecorded) == (1, 1, 4)
    tally.delete_runs(study, study.judges.all())
    assert not Showing.objects.exists()


def test_a_look_settles_it_and_the_bundle_reads_back(make_single, make_set, tmp_path, client_of):
    study = make_single(sets=[make_set("pool", 5)], trials_per_judge=12, attention_checks=0)
    finish(Run(study))
    assert study_report(study).overall.identification.verdict == "pending"
    while study.status == "open":
        finish(Run(study))
        study.refresh_from_db()
    report = study_report(study)
    assert report.overall.identification.verdict == "distinguishable"
    assert report.detection.level == report.overall.identification.level > 0.95
    page = client_of(study.owner).get(f"{study.get_absolute_url()}analytics/")
    assert "Hits and false alarms" in page.text
    bundle = zipfile.ZipFile(io.BytesIO(exported(study, "bundle")))
    assert "The hit rate was 100.0%" in bundle.read("methods.md").decode()
    assert {"figures/detection.svg", "results/detection.csv"} <= set(bundle.namelist())
    out = io.StringIO()
    call_command(
        "analyze", bundle.extract("data/study-pilot_data.csv", tmp_path), json=True, stdout=out
    )
    assert json.loads(out.getvalue()) == json.loads(bundle.read("results/report.json"))


def test_a_rehearsal_recovers_its_judges_skill(make_single, live_server):
    study = make_single(draft=True, attention_checks=0)
    call_command("rehearse", "pilot", url=live_server.url, judges=3, accuracy=0)
    found = study_report(study, simulated=True).detection
    assert (found.hit_rate, found.false_alarm_rate) == (0, 1)


def test_the_picture_and_its_mask_are_large_on_a_phone_in_every_task(make_single, page):
    run = Run(make_single(exposure_ms=200, attention_checks=0))
    state = run.state() | {"started": True}
    by_task = {trial["task"]: trial for trial in state["trials"]}
    assert set(by_task) == set(TASKS)
    page.route("**/state", lambda route: route.fulfill(json=state))
    for task, trial in by_task.items():
        state["trials"] = [trial | {"shown": True}]
        page.goto(run.url)
        expect(page.locator("#ask")).to_contain_text("has been shown")
        for width in range(320, 361, 5):
            resize(page, width, 520)
            assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
            assert page.locator(".mask").bounding_box()["width"] > 100, (task, width)


def test_a_phone_takes_it_from_creation_to_export(question_set, live_server, new_page, tmp_path):
    design = tmp_path / "design.toml"
    design.write_text(
        "exposure_ms = 200\ntrial_feedback = true\ntrials_per_judge = 3\nattention_checks = 0"
    )
    call_command(
        "create_study", "pilot", "--set=digits", "--protocol=single", "--open", design=design
    )
    page = new_page(base_url=live_server.url, **PHONE)
    page.goto("/s/pilot/")
    page.tap("#agree")
    page.click("#begin")

    def show():
        expect(page.locator("#picture img")).to_be_hidden()
        page.click("#expose")
        expect(page.locator(".mask")).to_be_visible()

    show()
    page.reload()
    expect(page.locator("#ask")).to_contain_text("has been shown")
    expect(page.locator("#picture img")).to_be_hidden()
    resize(page, 330, 520)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert page.locator(".mask").bounding_box()["width"] > 100
    right = Response.objects.get(trial__position=1).expected
    page.tap(f"#say-{right}")
    expect(page.locator("#feedback-title")).to_have_text("Right")
    page.reload()
    expect(page.locator("#feedback-title")).to_have_text("Right")
    page.click("#carry-on")

    page.context.set_offline(True)
    show()
    expect(page.locator("#say-machine")).to_be_enabled()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#score")).to_contain_text("Without a connection")
    page.click("#carry-on")
    page.context.set_offline(False)
    wait_for(lambda: Response.objects.filter(trial__position=2, value="machine").exists())

    show()
    page.tap("#say-human")
    page.click("#carry-on")
    assert code_of(page)
    study = Trial.objects.first().judge.study
    lifecycle.close_study(study)
    rows = pd.read_csv(io.BytesIO(exported(study)))
    assert rows["identification"].tolist() == [right, "machine", "human"]
    assert rows["showings"].tolist() == [1, 1, 1]
    assert (rows["exposure_ms"] > 130).all() and (rows["exposure_frames"] >= 1).all()
