"""The arm's screen in Chromium: on a laptop, and on a phone held either way."""

from dataclasses import replace

import pytest

from support.arm_console import HOVERING
from support.arm_rig import ARM
from support.browser import LAPTOP, PHONE, chromium, look
from support.page_rig import PageRig

DEVICES = {
    "laptop": LAPTOP,
    "phone": {**PHONE, "viewport": {"width": 360, "height": 640}},
    "phone_sideways": {**PHONE, "viewport": {"width": 760, "height": 360}},
}
BOXES = """() => [...document.querySelectorAll(".keys button, .stop")]
  .map(each => each.getBoundingClientRect().toJSON())"""
# The rig stands still while axe runs, which the page must not take for a stalled link.
FREEZE = "() => { const now = performance.now(); performance.now = () => now; }"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize("name", DEVICES)
def test_all_is_in_view_and_a_pointer_alone_jogs_steps_and_opens(browser, tmp_path, name):
    context = browser.new_context(**DEVICES[name])
    desk = PageRig(tmp_path, context, "operator", rovers=[{"id": "r1", "arm": ARM}])
    page, rig, size = desk.page, desk.rig, DEVICES[name]["viewport"]
    rig.arm = replace(HOVERING, holding=True, warnings=("elbow is near its limit",))
    desk.ask(modes=("arm",))
    desk.click("Accept")
    desk.until(page.locator("[data-key=lower]:enabled:not([aria-disabled])").count)
    wrist, first = (page.locator(f".pane.{each}").bounding_box() for each in ("wrist", "camera"))
    buttons = page.evaluate(BOXES)
    assert min(wrist["width"], wrist["height"] * 4 / 3) >= 280
    assert min(first["width"], first["height"] * 4 / 3) >= 120
    assert len(buttons) == 16
    assert all(b["bottom"] <= size["height"] and b["right"] <= size["width"] for b in buttons)

    def sent(field):
        return [getattr(command, field) for _, command in rig.commands if getattr(command, field)]

    desk.wait(1)
    page.locator("[data-key=lower]").hover()
    page.mouse.down()
    assert desk.until(lambda: [jog for jog in sent("jog") if any(jog)])[0] == (0, 0, 1, 0, 0, 0)
    page.mouse.up()
    page.locator(".wrist .picking").click()
    desk.click("Send the step")
    assert desk.until(lambda: sent("target"))[0] == pytest.approx((0.6, 0, 0.3), abs=0.01)
    rig.arm = replace(rig.arm, token="second")
    desk.click("Open…")
    desk.until(page.get_by_text("Open the gripper?").count)
    assert not sent("grip")
    desk.click("Open the gripper")
    assert desk.until(lambda: sent("grip"))[0] == "open"
    rig.arm = replace(rig.arm, token="third", grip="open")
    desk.until(page.get_by_text("YOU have the arm").count)
    desk.wait(1)
    page.evaluate(FREEZE)
    look(page, f"arm_{name}")
    context.close()
    assert not desk.errors
