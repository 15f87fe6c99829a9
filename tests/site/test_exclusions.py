import pytest
from django.urls import reverse

from experiments.models import Judge
from tests.site.helpers import OTHER, Run, study_report


def wrong(trial):
    return OTHER[trial.machine_side]


def right_only_on_controls(trial):
    return trial.machine_side if trial.role == "control" else wrong(trial)


def test_rules_leave_out_the_careless_and_never_the_inaccurate(make_study, make_set):
    controls = {"control_set": make_set("weak", seed=1), "control_trials": 2}
    study = make_study(
        sets=[make_set("nine", 3)], min_median_ms=500, exclude_one_side=True, **controls
    )
    Run(study).finish()
    Run(study).finish(right_only_on_controls)
    careless = {
        "unfinished": Run(study).finish(upto=10),
        "failed controls": Run(study).finish(wrong),
        "too fast": Run(study).finish(ms=499),
        "always one side": Run(study).finish(lambda t: "A" if t.role == "test" else t.machine_side),
    }
    report = study_report(study)
    assert report.excluded == {run.judge.name: reason for reason, run in careless.items()}
    assert (report.judges, report.everyone.identification.judges) == (2, 6)
    finishers = study.judges.exclude(broken_rule="").values_list("name", "broken_rule")
    assert len(finishers) == 3 and set(finishers) < set(report.excluded.items())


def test_without_the_rule_an_unfinished_judge_counts(make_study):
    study = make_study(exclude_unfinished=False)
    Run(study).finish(upto=2)
    Run(study)
    report = study_report(study)
    assert (report.judges, report.excluded, report.overall.identification.trials) == (1, {}, 2)


def test_a_study_that_nobody_joined_reports_its_own_margin(make_study):
    assert study_report(make_study(margin=10)).margin == 0.1


def test_a_judge_who_withdrew_is_in_no_result(study):
    run = Run(study).finish(upto=2)
    assert run.post("withdraw").status_code == 200
    assert study_report(study).by_judge.empty


def exclusion_url(study, judge):
    return reverse("admin:study_exclude", args=[study.pk, judge.pk])


def test_a_manual_exclusion_is_shown_and_can_be_undone(study, teammate, client_of):
    client, judge = client_of(teammate), Run(study).finish().judge
    page = client.post(exclusion_url(study, judge), {"reason": "knew <i>us"}, follow=True)
    assert "By the researcher: knew &lt;i&gt;us" in page.text
    assert study_report(study).excluded == {judge.name: "by the researcher: knew <i>us"}
    client.post(exclusion_url(study, judge), {"undo": ""})
    assert study_report(study).judges == 1


@pytest.mark.parametrize("reason", ["", "  ", "x" * 201, "5F3A wrote to us"])
def test_a_manual_exclusion_needs_a_reason_fit_to_publish(study, owner, client_of, reason):
    judge = Run(study).judge
    study.judges.update(recruiter_id="5f3a")
    page = client_of(owner).post(exclusion_url(study, judge), {"reason": reason}, follow=True)
    assert [message.level_tag for message in page.context["messages"]] == ["error"]
    assert Judge.objects.get().excluded_reason == ""


def test_nobody_leaves_out_the_judges_of_a_study_they_cannot_see(
    study, make_study, teammate, outsider, client_of
):
    judge = Run(make_study("private")).judge
    for user, through in ((outsider, judge.study), (teammate, study)):
        response = client_of(user).post(exclusion_url(through, judge), {"reason": "spite"})
        assert response.status_code == 404
    assert Judge.objects.get().excluded_reason == ""
