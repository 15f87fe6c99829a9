"""A judge at a browser."""

from playwright.sync_api import expect

from experiments.models import Trial

expect.set_options(timeout=30_000)


def begin(page, link="/s/pilot/", wait=True):
    page.goto(link)
    page.click("#agree")
    page.click("#begin")
    if wait:
        expect(page.locator("#trial")).to_be_visible()


def answer(page, choices):
    for choice in choices:
        page.click(f"#side-{choice.lower()}")


def code_of(page):
    expect(page.locator("#code")).to_be_visible()
    return page.inner_text("#code")


def stored_choices():
    trials = Trial.objects.order_by("position")
    return "".join(trial.identification + trial.preference for trial in trials)


def log_in(page, username, password):
    page.goto("/admin/")
    page.fill("#id_username", username)
    page.fill("#id_password", password)
    page.click("[type=submit]")
