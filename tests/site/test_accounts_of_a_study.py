"""What a study's pages and papers say of it is true, also where its set is the researcher's own."""

import io
from dataclasses import replace

import numpy as np
from django.core.management import call_command
from django.urls import reverse
from PIL import Image

from agp_core.files.images import encode_png
from agp_core.questions import values
from agp_core.stats import wording
from agp_core.stats.report import analyze
from experiments.analytics import findings
from experiments.analytics.methods import methods
from experiments.models import QuestionSet, Study
from experiments.sets.store import store_set
from experiments.studies import review
from experiments.studies.preregistration import preregistration
from tests.site.forms import Tab
from tests.site.helpers import generated, study_report
from tests.site.test_ranking import contest
from tests.site.test_standard import judge

EXAMPLE = encode_png(np.zeros((20, 20), "uint8"))


def test_a_ranking_gives_the_interval_that_puts_a_model_within_the_margin():
    report = analyze(contest({"ours": 0.5, "theirs": 0.85}), margin=0.15)
    ours = report.conditions["ours"].identification
    ends = f"{wording.percent(ours.low90)} to {wording.percent(ours.high90)}"
    text = findings.draft(report, {})
    assert f"For ours, the 90% interval for equivalence, {ends}, lies within the margin" in text
    assert "For theirs" not in text
    assert "pool the models" in wording.outliers_note(report)


def test_the_methods_claim_no_task_for_folders_of_photographs(db, tmp_path):
    rng = np.random.default_rng(0)
    for folder in (people := tmp_path / "people", model := tmp_path / "model"):
        folder.mkdir()
        for number in range(12):
            colours = Image.fromarray(rng.integers(0, 255, (6, 6, 3), dtype="uint8"))
            colours.resize((64, 64)).save(folder / f"{number}.jpg")
    call_command("import_set", f"--human={people}", f"--machine={model}", "--name=photos")
    call_command("create_study", "pilot", "--set=photos", "--open")
    judge(study := Study.objects.get())
    text = methods(study, study_report(study))
    assert "\n\n## Stimuli\n\nThe questions came from" in text
    assert "draw" not in text and "character" not in text
    assert "dealt to them at random" in text and "given up to 3 questions" in text


def test_a_study_that_no_look_can_end_does_not_promise_one(owner):
    questions = generated(questions=2, seed=0).questions
    alike = (replace(each, reference=questions[0].reference, given=()) for each in questions)
    store_set(values.QuestionSet(tuple(alike)), "alike", owner)
    call_command("create_study", "pilot", "--set=alike", "--open", stderr=(notes := io.StringIO()))
    study = Study.objects.get()
    assert "can reach no verdict" in notes.getvalue()
    assert study.stopping == Study.Stopping.MANUAL
    assert "for each judge: Up to 30" in preregistration(study)


def test_a_leak_that_is_found_after_opening_is_shown(study, owner, client_of):
    QuestionSet.objects.update(audit={"leaks": [{"text": "One side has thicker lines."}]})
    assert "One side has thicker lines." in client_of(owner).get(study.get_absolute_url()).text


def test_places_that_a_recruiter_still_offers_are_not_asked_for_twice(make_study):
    study = make_study(protocol="standard", recruiter="prolific")
    assert "has yet to fill, or fills again, count among them" in review.outlook(study)[0]


def test_the_design_tab_does_not_offer_a_planned_studys_quota(make_study, owner, client_of):
    study = make_study(protocol="standard")
    url = reverse("admin:experiments_study_change", args=[study.pk])
    assert "The pay, the codes and the sharing can still" in client_of(owner).get(url).text


def test_a_tab_from_before_the_opening_still_saves_what_is_not_frozen(make_study, owner, client_of):
    study = make_study(protocol="standard", draft=True, example=EXAMPLE)
    call_command("study", "pilot", "weak-control")
    tab = Tab(client_of(owner), reverse("admin:experiments_study_change", args=[study.pk]))
    call_command("study", "pilot", "open")
    reply = tab.save(hold_minutes=30)
    assert reply.status_code == 302, reply.context["errors"]
    assert Study.objects.get().hold_minutes == 30
