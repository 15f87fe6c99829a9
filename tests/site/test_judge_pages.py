"""The judge's pages, in Chromium."""

import base64
import csv
import io
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings as django_settings
from django.core.management import call_command
from playwright.sync_api import expect

from experiments.judging import state
from experiments.models import Judge, Trial
from tests.site.browsing import answer, begin, code_of, stored_choices
from tests.site.installation import wait_for


def test_the_export_matches_the_clicks_on_a_study_made_by_agp_vae(page, tmp_path):
    call_command("generate", corpus="sample", name="vae", questions=1, seed=3, workers=1)
    call_command("create_study", "pilot", "--set", "vae", "--open")
    call_command("export_set", "vae", out=tmp_path / "set.zip")
    with zipfile.ZipFile(tmp_path / "set.zip") as archive:
        places = {archive.read(name): name.split("/") for name in archive.namelist()}

    begin(page)
    clicked = []
    for position, (identification, preference) in enumerate(["AB", "BB", "BA"], start=1):
        expect(page.locator("#trial")).to_have_attribute("data-position", str(position))
        source = page.locator("#side-a img").first.get_attribute("src")
        question, role, _ = places[base64.b64decode(source.partition(",")[2])]
        clicked.append([question, "A" if role == "machine" else "B", identification, preference])
        answer(page, identification + preference)
    assert code_of(page) == Judge.objects.get().code

    call_command("export_responses", "pilot", out=tmp_path / "responses.csv")
    rows = csv.DictReader(io.StringIO((tmp_path / "responses.csv").read_text("utf-8-sig")))
    columns = ("question", "machine_side", "identification", "preference")
    assert [[row[column] for column in columns] for row in rows] == clicked


def test_a_reload_returns_to_the_same_question(study, page):
    begin(page)
    answer(page, "ABA")
    shown = page.locator("#stage").inner_html()
    page.reload()
    expect(page.locator("#ask")).to_contain_text("better job")
    expect(page.locator("#side-a")).to_be_enabled()
    assert page.locator("#side-a img").first.get_attribute("src") in shown.partition("side-b")[0]
    expect(page.locator("#count")).to_have_text("2 of 6")


def test_a_double_click_or_a_held_key_gives_one_answer(study, page):
    begin(page)
    page.dblclick("#side-a", delay=200)
    expect(page.locator("#side-a")).to_be_enabled()
    for _ in range(10):
        page.keyboard.down("b")
        page.wait_for_timeout(80)
    page.keyboard.up("b")
    expect(page.locator("#count")).to_have_text("2 of 6")
    expect(page.locator("#trial")).to_have_attribute("data-ask", "identification")
    assert stored_choices() == "AB"


def test_a_second_tab_cannot_change_an_answer(study, page):
    begin(page)
    second = page.context.new_page()
    second.goto(page.url)
    answer(page, "AA")
    wait_for(lambda: stored_choices() == "AA")
    answer(second, "BBB")
    wait_for(lambda: stored_choices() == "AAB")


def test_a_judge_who_goes_offline_loses_nothing_and_waits_for_the_code(study, page):
    begin(page)
    answer(page, "AB")
    wait_for(lambda: stored_choices() == "AB")
    page.context.set_offline(True)
    answer(page, "BBAABBAABA")
    expect(page.locator("#status")).to_contain_text("No connection")
    expect(page.locator("#waiting")).to_contain_text("Saving")
    assert stored_choices() == "AB"
    page.context.set_offline(False)
    assert code_of(page)
    assert stored_choices() == "ABBBAABBAABA"


def test_unsent_answers_outlive_the_tab_and_a_login_page_is_no_acknowledgement(study, page):
    begin(page)
    page.route("**/answers", lambda route: route.fulfill(body="<h1>Hotel wifi</h1>"))
    answer(page, "BAB")
    url, context = page.url, page.context
    page.close()
    again = context.new_page()
    again.goto(url)
    expect(again.locator("#count")).to_have_text("2 of 6")
    assert stored_choices() == "BAB"


def test_no_answer_is_taken_until_the_drawings_load_and_the_failure_is_reported(
    study, page, monkeypatch, client_of, owner
):
    monkeypatch.setattr(state, "INLINE_BYTES", 0)
    page.route("**/pictures/1/b/2", lambda route: route.abort())
    begin(page, wait=False)
    expect(page.locator("#status")).to_contain_text("did not load")
    expect(page.locator("#waiting")).to_be_visible()
    page.keyboard.press("a")
    page.wait_for_timeout(1500)
    page.unroute("**/pictures/1/b/2")
    answer(page, "B")
    wait_for(lambda: stored_choices() == "B")
    details = f"{study.get_absolute_url()}judges/{Judge.objects.get().name}/"
    assert "A drawing did not load" in client_of(owner).get(details).text


def test_there_is_a_way_out_with_a_code_even_offline(study, page):
    begin(page)
    page.context.set_offline(True)
    page.click("#open-help")
    page.click("#trouble")
    assert code_of(page) == study.trouble_code


def test_declining_has_its_own_ending_and_stores_nothing(make_study, page):
    study = make_study(recruiter="prolific")
    page.goto("/s/pilot/?PROLIFIC_PID=abc")
    page.click("#decline")
    assert code_of(page) == study.declined_code
    assert page.get_attribute("#return", "href").endswith(f"?cc={study.declined_code}")
    assert not Judge.objects.exists()


@pytest.mark.parametrize("storage", ["allowed", "forbidden"])
def test_a_judge_can_withdraw_with_or_without_browser_storage(study, page, storage):
    if storage == "forbidden":
        page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw 1; }})")
    begin(page, "/s/pilot/?PROLIFIC_PID=abc")
    answer(page, "AB")
    wait_for(lambda: stored_choices() == "AB")
    for button in ("#open-help", "#withdraw", "#erase"):
        page.click(button)
    expect(page.locator("#ending")).to_contain_text("have been erased")
    assert not Trial.objects.exists()


def test_the_link_offers_a_browser_its_earlier_run(study, page):
    begin(page)
    answer(page, "AB")
    page.goto("/s/pilot/")
    page.click("#resume a")
    expect(page.locator("#count")).to_have_text("2 of 6")


def test_the_lake_protocol_works_by_keyboard_and_passes_axe(make_study, make_set, page):
    def screen(selector):
        expect(page.locator(selector)).to_be_visible()
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    weak = make_set("weak", seed=1)
    make_study(protocol="lake", feedback_every=5, practice_set=weak, practice_trials=1)
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.goto("/s/pilot/")
    screen("#agree:enabled")
    press("Tab", "Enter")
    screen("#instructions")
    press("Tab", "Enter")
    screen("#quiz")
    press("Tab", "Space", "Tab", "Space", "Tab", "Enter")
    screen("#quiz-wrong")
    press("Tab", "Enter", "Tab", "ArrowDown", "Tab", "ArrowDown", "ArrowDown", "Tab", "Enter")
    screen("#trial")
    expect(page.locator("#count")).to_have_text("Practice")
    for keys in (["a"], ["ArrowRight"], ["B"], ["ArrowLeft"], ["Tab", "Enter"], ["Tab", "Space"]):
        expect(page.locator("#side-a")).to_be_enabled()
        press(*keys)
    screen("#feedback")
    trials = Trial.objects.filter(position__range=(2, 6))
    correct = sum(trial.identification == trial.machine_side for trial in trials)
    expect(page.locator("#score")).to_contain_text(f"{correct} of the last 5")
    press("Tab", "Enter")
    expect(page.locator("#side-a")).to_be_enabled()
    press("a")
    screen("#ending")
    page.click("#open-help")
    screen("#help")
    assert stored_choices() == "ABBAABA"
    assert hosts == {page.url.split("/")[2]}


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (375, 600), (320, 520), (740, 340)])
@pytest.mark.parametrize("set_size", [4, 9])
def test_a_trial_fits_the_screen_and_takes_taps(
    make_study, make_set, live_server, new_page, width, height, set_size
):
    make_study(sets=[make_set("fit", 1, set_size=set_size)], ask_preference=False)
    viewport = {"width": width, "height": height}
    page = new_page(base_url=live_server.url, viewport=viewport, has_touch=True)
    begin(page)
    for _ in range(3):
        expect(page.locator("#side-a")).to_be_enabled()
        assert page.evaluate("document.documentElement.scrollHeight") <= height
        for box in (part.bounding_box() for part in page.locator("#trial img, .side").all()):
            assert 0 <= box["x"] <= width - box["width"]
            assert 0 <= box["y"] <= height - box["height"]
            assert box["width"] >= 30
        page.wait_for_timeout(600)  # Any sooner is a double tap, which answers only once.
        page.tap("#side-b")
    assert code_of(page)


def test_a_translated_study_has_its_language_and_its_text_stays_text(make_study, page):
    make_study(
        title="<b>שלום</b>",
        language="he",
        consent="**חשוב** <script>alert(1)</script> [x](javascript:alert(1)) ![](//example.org/a)",
        wording={"agree": "</script>מסכים", "identification": "<i>איזו</i>?"},
    )
    page.goto("/s/pilot/")
    assert [page.get_attribute("html", name) for name in ("lang", "dir")] == ["he", "rtl"]
    expect(page.locator("#consent h1")).to_have_text("<b>שלום</b>")
    expect(page.locator("#consent strong")).to_have_text("חשוב")
    assert not page.locator("#consent :is(script, img, [href^=javascript])").count()
    expect(page.locator("#agree")).to_have_text("</script>מסכים")
    begin(page)
    expect(page.locator("#ask")).to_have_text("<i>איזו</i>?")


def test_script_and_style_stay_under_50_kb():
    files = (django_settings.STATICFILES_DIRS[0] / "judging").iterdir()
    assert 0 < sum(file.stat().st_size for file in files) < 50_000


def test_a_judge_who_gave_up_offline_after_the_last_answer_still_gets_the_completion_code(
    study, page
):
    begin(page)
    page.context.set_offline(True)
    answer(page, "AB" * 6)
    page.click("#open-help")
    page.click("#trouble")
    page.context.set_offline(False)
    expect(page.locator("#code")).to_have_text(Judge.objects.get().code)


def test_a_judge_who_gave_up_and_comes_back_holds_a_place_again(study, page):
    begin(page)
    page.click("#open-help")
    page.click("#trouble")
    wait_for(lambda: Judge.objects.get().status == "trouble")
    page.click("#back")
    expect(page.locator("#trial")).to_be_visible()
    assert Judge.objects.get().status == "active"
