import html
import json
import re
from io import StringIO

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from experiments.studies.lifecycle import close_study
from tests.site.helpers import OTHER, Run

TABLE = (
    "judge;question;machine_side;identification\nann;1;A;A\nann;2;B;A\n<b>bo;1;B;B\n<b>bo;2;A;A\n"
)


def results(study, query=""):
    return reverse("admin:study_analytics", args=[study.pk]) + query


def add_perfect_judge(study, mode):
    Run(study, f"?{mode}={study.test_key}" if mode != "real" else "").finish()


def test_the_page_shows_what_judges_answered(study, owner, client_of):
    Run(study).finish()
    Run(study).finish(lambda trial: OTHER[trial.machine_side])
    Run(study).finish()
    close_study(study)
    response = client_of(owner).get(results(study))
    report = response.context["report"]
    assert report.overall.identification.mean == pytest.approx(2 / 3)
    assert set(report.tasks) == {"exemplars", "alphabet", "unconstrained"}
    assert "over 3 judges, accuracy at identifying the machine was 66.7%" in response.text
    assert "No control trials or attention checks were answered" in response.text
    assert response.text.count('alt="Machine drawing 1"') == 6


@pytest.mark.parametrize("judges", [0, 1, 2])
def test_few_judges_give_a_page_that_claims_nothing(study, owner, client_of, judges):
    for _ in range(judges):
        Run(study).finish()
    close_study(study)
    text = re.sub(r'src="data:[^"]*"|value="[^"]*"', "", client_of(owner).get(results(study)).text)
    assert not re.search(r"\b(nan|NaN|None|inf)\b", text)
    assert ("These data do not settle it" if judges else "No identification answers") in text


def test_previews_never_appear_and_simulated_judges_only_apart(study, owner, client_of):
    client = client_of(owner)
    for mode in ("preview", "simulated", "simulated"):
        add_perfect_judge(study, mode)

    def seen(query):
        response = client.get(results(study, query))
        return response.context["report"].judges, "A program gave these answers" in response.text

    assert (seen(""), seen("?judges=real")) == ((2, True), (0, False))
    Run(study).finish()
    assert (seen(""), seen("?judges=simulated")) == ((1, False), (2, True))


@pytest.mark.parametrize(
    ("name", "more"), [("study_analytics", []), ("study_scores", []), ("study_export", ["csv"])]
)
def test_results_are_for_the_owner_and_teammates(
    study, teammate, outsider, client, client_of, name, more
):
    url = reverse(f"admin:{name}", args=[study.pk, *more])
    assert client_of(teammate).get(url).status_code == 200
    assert client_of(outsider).get(url).status_code == 404
    assert client.get(url).url.startswith(reverse("admin:login"))


@pytest.mark.parametrize(
    ("name", "more", "queries"),
    [("study_analytics", [], 31), ("study_scores", [], 14), ("study_export", ["csv"], 10)],
)
def test_queries_do_not_grow_with_judges(
    study, owner, client_of, django_assert_num_queries, name, more, queries
):
    client = client_of(owner)
    for _ in range(2):
        add_perfect_judge(study, "real")
        add_perfect_judge(study, "real")
        with django_assert_num_queries(queries):
            client.get(reverse(f"admin:{name}", args=[study.pk, *more])).getvalue()


def upload(client, text, **fields):
    file = SimpleUploadedFile("mine.csv", text.encode())
    return client.post(reverse("admin:analyze_upload"), {"file": file, **fields})


def test_an_uploaded_table_gets_the_same_report_with_its_text_as_text(owner, client_of):
    response = upload(client_of(owner), TABLE, margin=10)
    assert "over 2 judges, accuracy at identifying the machine was 75.0%" in response.text
    assert "40% to 60%" in response.text
    assert "&lt;b&gt;bo" in response.text and "<b>bo" not in response.text


def test_the_headline_says_that_it_averages_judges_and_not_trials(owner, client_of):
    rows = [f"ann;{n};A;{'AB'[n % 2]}" for n in range(40)] + ["bo;1;A;A", "bo;2;B;B"]
    page = upload(client_of(owner), "\n".join([TABLE.splitlines()[0], *rows]))
    finding = page.context["summary"][0]
    assert finding.startswith("Averaged over 2 judges") and "75.0%" in finding
    assert "of trials" not in finding


def planner_behind(client, page):
    link = re.search(r'href="([^"]*planner/\?[^"]*)"', page.text)[1]
    return client.get(html.unescape(link))


def design_in(planner):
    plan = planner.context["form"].cleaned_data
    return [plan[name] for name in ("judges", "questions", "trials", "margin")]


def test_the_link_to_the_planner_carries_the_studys_design(make_study, owner, client_of):
    study, client = make_study(trials_per_judge=1, margin=7.5), client_of(owner)
    for _ in range(3):
        Run(study).finish()
    close_study(study)
    planner = planner_behind(client, client.get(results(study)))
    assert design_in(planner) == [3, 6, 1, 7.5]
    assert "No number of judges is enough" in planner.text


def test_the_link_to_the_planner_carries_an_uploaded_tables_design(owner, client_of):
    client = client_of(owner)
    page = upload(client, TABLE + "cy;3;A;B\n", margin=10)
    assert design_in(planner_behind(client, page)) == [3, 3, 2, 10]


def test_a_refused_upload_lists_every_problem(owner, client_of):
    text = upload(client_of(owner), TABLE + ";3;A;A\ncy;1;left;A\n").text
    assert "mine.csv: Row 6: judge is empty" in text and "Row 7: machine_side" in text


def test_analyze_reads_a_file_without_a_database(tmp_path):
    (tmp_path / "mine.csv").write_text(TABLE)
    out = StringIO()
    call_command("analyze", tmp_path / "mine.csv", "--json", "--margin", "8", stdout=out)
    report = json.loads(out.getvalue())
    assert (report["judges"], report["margin"]) == (2, 0.08)
    assert report["overall"]["identification"]["mean"] == 0.75


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lost.csv"], "lost.csv"),
        (["nope"], "no file or study"),
        (["pilot", "--margin", ".05"], "points"),
    ],
)
def test_analyze_refuses_plainly(study, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("analyze", *arguments)


def test_the_pages_fit_a_phone_and_are_accessible(study, owner, client_of, page, live_server):
    for _ in range(3):
        Run(study).finish()
    session = client_of(owner).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.set_viewport_size({"width": 360, "height": 700})
    for url in (results(study), results(study, "judges/"), reverse("admin:planner")):
        page.goto(url)
        assert page.locator(".analytics").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert Axe().run(page).response["violations"] == []
