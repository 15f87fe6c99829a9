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
    page.wait_for_url("**/admin/")


def draw(page, strokes, touch=False):
    """Trace strokes, given in canvas pixels, on the pad."""
    expect(page.locator(".pad svg")).to_be_visible()
    box, screen = page.locator(".pad svg").bounding_box(), page.context.new_cdp_session(page)
    scale = box["width"] / 105
    for stroke in strokes:
        first, *rest = (
            {"x": box["x"] + x * scale, "y": box["y"] + y * scale} for x, y, _ in stroke
        )
        if touch:
            steps = [("Start", [first]), *(("Move", [point]) for point in rest), ("End", [])]
            for step, points in steps:
                screen.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{step}", "touchPoints": points}
                )
        else:
            page.mouse.move(**first)
            page.mouse.down()
            for point in rest:
                page.mouse.move(**point, steps=5)
            page.mouse.up()
