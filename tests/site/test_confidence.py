"""Confidence, from the judge's page to the exports."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from agp_core.errors import InputError
from agp_core.stats.reading import read_responses
from agp_core.stats.report import analyze
from agp_core.stats.text import as_text
from experiments.analytics.exports import export
from tests.site.browsing import PHONE, answer, begin, code_of, stored_answers
from tests.site.helpers import OTHER, Run, study_report, trials


def test_confidence_follows_the_first_answer_except_in_attention_checks(make_study):
    shown = Run(make_study(ask_confidence=True, attention_checks=1)).state()["trials"]
    assert {("choose" in trial, *trial["asks"]) for trial in shown} == {
        (False, "identification", "confidence", "preference"),
        (True, "identification", "preference"),
    }


def test_only_a_whole_number_from_1_to_5_is_a_rating(make_study):
    run = Run(make_study(ask_confidence=True))
    for choice in (0, 6, 2.5, "3", True, None, [1]):
        assert run.answer(1, "confidence", choice).status_code == 400
    assert Run(make_study("unasked")).answer(1, "confidence", 3).status_code == 400


def test_a_drawing_study_cannot_ask_for_confidence(make_study):
    with pytest.raises(InputError, match="only where something is judged"):
        make_study(protocol="drawing", ask_confidence=True)


def test_accuracy_by_confidence_is_reported_and_exported(make_study, owner, client_of):
    study = make_study(ask_confidence=True, ask_preference=False)
    for run in (Run(study), Run(study)):
        for trial in trials(judge=run.judge):
            sure = trial.position > 2
            side = trial.machine_side if sure else OTHER[trial.machine_side]
            run.answer(trial.position, "identification", side)
            assert not run.state()["done"]
            run.answer(trial.position, "confidence", 5 if sure else 1)
    report = study_report(study)
    found = [(it.confidence, it.accuracy.mean, it.accuracy.trials) for it in report.by_confidence]
    assert found == [(1, 0, 4), (5, 1, 8)]
    assert "Confidence 5 (8 trials)" in as_text(report)
    page = client_of(owner).get(f"/admin/experiments/study/{study.pk}/analytics/")
    assert "Confidence 1 (4 trials)" in page.text
    saved = io.BytesIO(b"".join(export(study, "csv").chunks))
    assert analyze(read_responses(saved)).by_confidence == report.by_confidence
    bundle = zipfile.ZipFile(io.BytesIO(b"".join(export(study, "bundle").chunks)))
    assert bundle.read("results/confidence.csv").decode().splitlines()[2].startswith("5,1,")


def test_a_slip_in_the_ratings_is_refused_but_another_scale_is_passed_over():
    def read(*ratings):
        rows = "".join(f"j,q{n},1,{rating}\n" for n, rating in enumerate(ratings))
        return read_responses(io.BytesIO(f"judge,question,correct,confidence\n{rows}".encode()))

    assert read("3.0", "NA", " 5")["confidence"].fillna(0).tolist() == [3, 0, 5]
    assert read(80, 55, 5)["confidence"].isna().all()
    with pytest.raises(InputError, match="Row 4: confidence “55” must be"):
        read(1, 2, 55)


def test_a_judge_rates_by_touch_and_by_key_and_after_a_reload(make_study, live_server, new_page):
    make_study(ask_confidence=True, trials_per_judge=2, wording={"confidence_5": "Sicher"})
    page = new_page(base_url=live_server.url, **PHONE)
    begin(page)
    answer(page, "A")
    page.get_by_role("button", name="Sicher").tap()
    answer(page, "BA")
    expect(page.locator("#confidence")).to_be_visible()
    page.reload()
    expect(page.locator("#confidence-2")).to_be_enabled()
    page.keyboard.press("b")
    page.keyboard.press("2")
    answer(page, "A")
    code_of(page)
    assert [row["choice"] for row in stored_answers()] == list("5AB2AA")
