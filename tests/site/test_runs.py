"""A run is one state machine, and only its owner moves it."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from experiments.analytics.methods import methods
from experiments.models import Judge, Study
from tests.site.helpers import Run, let_time_pass, study_report, try_join

KEY, OTHER_KEY = "0123456789abcdef", "f" * 16
LINK = "?PROLIFIC_PID=abc&STUDY_ID=s1&SESSION_ID=mine"


def fail_quiz(run, **body):
    return [run.post("quiz", choices=[0, 0], attempt=attempt, **body) for attempt in range(3)]


def test_polling_the_state_while_withdrawing_never_gives_the_completion_code(
    make_study, live_server
):
    make_study(completed_code="SECRET42")
    client = httpx.Client(base_url=live_server.url, timeout=60)
    with client, ThreadPoolExecutor(4) as pool:
        for number in range(15):
            key = f"{number:016}"
            url = client.post("/s/pilot/join", json={"consent": True, "key": key}).json()["url"]
            polls = [pool.submit(client.get, f"{url}state") for _ in range(6)]
            replies = [client.post(f"{url}withdraw", json={"key": key})]
            replies += [poll.result() for poll in polls]
            assert all(reply.is_success and "SECRET42" not in reply.text for reply in replies)
    assert not Judge.objects.exclude(finished_at=None).exists()


def test_another_device_resumes_only_with_the_platforms_second_value(make_study, client):
    study = make_study(recruiter="prolific")
    run = Run(study, LINK, key=KEY).finish(upto=2)
    for guess in ("?PROLIFIC_PID=abc", "?PROLIFIC_PID=abc&SESSION_ID=guess"):
        assert try_join(study, guess, key=OTHER_KEY).json()["phrase"] == "id_in_use"
        assert "already joined" in client.get(f"/s/pilot/{guess}").text
    elsewhere = Run(study, LINK, key=OTHER_KEY)
    assert elsewhere.state() == run.state()
    assert elsewhere.finish().state()["code"] == study.completed_code


@pytest.mark.parametrize("own_key", [KEY, ""])
def test_a_second_browser_cannot_end_a_run_or_give_up_its_place(make_study, own_key):
    study = make_study(protocol="lake")
    run = Run(study, "?survey_code=123", key=own_key)
    guesser = Run(study, "?survey_code=123", key=OTHER_KEY)
    fail_quiz(guesser, key=OTHER_KEY)
    assert guesser.post("quiz", choices=[0, 1], attempt=3).json()["phrase"] == "quiz_elsewhere"
    guesser.post("trouble")
    guesser.post("withdraw", key=OTHER_KEY)
    assert (run.judge.status, run.state()["quiz"]["failures"]) == ("active", 0)


def test_the_owner_can_still_be_screened_out_after_a_second_browser_came(make_study):
    study = make_study(protocol="lake")
    run = Run(study, LINK, key=KEY)
    Run(study, LINK, key=OTHER_KEY)
    assert fail_quiz(run, key=KEY)[-1].json()["out"]


def test_a_study_without_a_quiz_screens_nobody_out(study):
    run = Run(study)
    fail_quiz(run)
    assert not run.state()["done"]


@pytest.mark.parametrize(
    ("squatter", "owner_link", "answers"),
    [("?survey_code=1", "?survey_code=1", 0), ("?PROLIFIC_PID=abc&SESSION_ID=made-up", LINK, 2)],
)
def test_an_unused_id_cannot_be_withdrawn_before_its_owner_arrives(
    study, squatter, owner_link, answers
):
    Run(study, squatter, key=OTHER_KEY).finish(upto=answers).post("withdraw", key=OTHER_KEY)
    assert Run(study, owner_link, key=KEY).finish().state()["ending"] == "completed"


def test_right_quiz_answers_pass_from_a_stale_tab_but_wrong_ones_all_count(make_study):
    study = make_study(protocol="lake")
    run, guesser = Run(study), Run(study)
    run.post("quiz", choices=[0, 0], attempt=0)
    assert run.post("quiz", choices=[1, 2], attempt=0).json()["passed"]
    for choices in ([0, 0], [0, 1], [0, 2]):
        guesser.post("quiz", choices=choices, attempt=0)
    assert guesser.state()["ending"] == "screened_out"


def test_a_judge_who_skipped_the_quiz_is_left_out_even_if_they_pass_it_later(make_study):
    study = make_study(protocol="lake", quota=2)
    Run(study).finish()
    skipper = Run(study).finish(upto=1, quiz=False).finish()
    report = study_report(study)
    assert report.excluded == {skipper.judge.name: "skipped the quiz"}
    assert "skipped the quiz: 1" in methods(study, report)
    assert try_join(study).status_code == 200


def test_a_study_whose_rules_froze_earlier_says_that_judges_skipped_the_quiz(make_study):
    make_study(protocol="lake")
    Study.objects.update(exclude_bypassing=False, software_version="0.0.9")
    study = Study.objects.get()
    Run(study).finish(quiz=False)
    text = methods(study, study_report(study))
    assert "1 judge skipped it" in text and "had to pass" not in text
    assert "ran on Visual Turing Test 0.0.9, and was analysed with" in text


def test_leaving_the_times_out_does_not_evade_the_time_rule(make_study):
    study = make_study(min_median_ms=500)
    run = Run(study).finish(upto=1).finish(ms=None)
    assert study_report(study).excluded == {run.judge.name: "untimed answers"}
    assert run.judge.broken_rule == "untimed answers"


def test_withdrawing_after_an_ending_keeps_that_endings_code(make_study):
    study = make_study(protocol="lake", recruiter="prolific")
    finisher, failed = (Run(study, f"?PROLIFIC_PID={name}", key=KEY) for name in "ab")
    finisher.finish()
    fail_quiz(failed)
    assert finisher.post("withdraw", key=KEY).json()["code"] == study.completed_code
    assert failed.post("withdraw", key=KEY).json()["code"] == study.screened_out_code
    assert Run(study, "?PROLIFIC_PID=b").state()["code"] == study.screened_out_code
    assert study_report(study).by_judge.empty


def test_the_address_of_a_run_with_a_key_is_not_enough_to_erase_it(study):
    run = Run(study, key=KEY).finish()
    assert run.post("withdraw").status_code == 403


def test_the_reply_tells_a_stale_page_to_look_again(study):
    run = Run(study)
    replies = [run.answer(choice=choice).json() for choice in "AAB"]
    assert [reply.get("stale", False) for reply in replies] == [False, False, True]


def test_giving_up_and_then_answering_cannot_multiply_the_finishers(make_study):
    study = make_study(quota=5, ask_preference=False, completed_code="DONE")
    runs = []
    for _ in range(20):
        runs.append(Run(study))
        runs[-1].post("trouble")
    endings = [run.finish().state() for run in runs]
    assert [state["ending"] for state in endings] == ["completed"] * 7 + ["place_lost"] * 13
    assert endings[-1]["code"] == study.trouble_code
    Study.objects.update(quota=8)
    assert runs[-1].state()["code"] == "DONE"


def test_a_judge_who_stalled_hears_at_once_that_the_place_is_gone(make_study):
    study, runs = make_study(quota=1), []
    for _ in range(3):
        runs.append(Run(study))
        let_time_pass(minutes=6)
    Run(study)
    assert [run.answer().json().get("stale", False) for run in runs] == [False, True, True]
    assert runs[1].state()["ending"] == "place_lost"


def test_finishers_who_are_left_out_cannot_run_up_the_bill(make_study, client_of, owner):
    study = make_study(quota=2, min_median_ms=500, ask_preference=False)
    for _ in range(6):
        Run(study).finish(ms=1)
    assert try_join(study).status_code == 409
    assert "Raise the quota" in client_of(owner).get(study.get_absolute_url()).text


def test_a_recruiters_replacements_are_never_turned_away_for_a_held_place(make_study):
    study = make_study(recruiter="prolific", quota=1)
    runs = [Run(study, f"?PROLIFIC_PID=p{number}") for number in range(6)]
    let_time_pass(minutes=30)
    for number in range(6, 9):
        Run(study, f"?PROLIFIC_PID=p{number}")
    assert runs[0].finish().state()["ending"] == "completed"


def test_a_quiz_attempt_keeps_the_place(make_study):
    study = make_study(protocol="lake", quota=1)
    run = Run(study)
    let_time_pass(minutes=4)
    run.post("quiz", choices=[0, 0], attempt=0)
    let_time_pass(minutes=4)
    assert try_join(study).status_code == 409


@pytest.mark.parametrize("withdraws", [True, False])
def test_runs_that_came_and_went_do_not_lock_a_drawing_study(make_study, monkeypatch, withdraws):
    monkeypatch.setattr("experiments.trials.drawing.TYPE.max_answers", 18)
    study = make_study(protocol="drawing")
    for _ in range(8):
        run = Run(study)
        run.answer(ask="drawing", choice=[[[5, 5, 0], [50, 50, 9]]])
        run.post("withdraw" if withdraws else "trouble")
    assert try_join(study).status_code == 200


def test_researchers_see_the_runs_that_saw_a_score_and_left(make_study, client_of, owner):
    study = make_study(protocol="lake", feedback_every=5)
    withdrew, stalled, _early = (Run(study).finish(upto=upto) for upto in (5, 5, 4))
    Run(study).finish()
    withdrew.post("withdraw")
    let_time_pass(minutes=30)
    client, home = client_of(owner), study.get_absolute_url()
    assert "2 runs saw a score, then left" in client.get(home).text
    listed = client.get(f"{home}judges/?show=saw_scores").context["rows"]
    assert {judge.name for judge in listed} == {withdrew.judge.name, stalled.judge.name}
