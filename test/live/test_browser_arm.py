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
BOX = "selector => document.querySelector(selector)?.getBoundingClientRect().toJSON()"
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

    def press(selector, effect):
        """Again if need be, since a press that a busy machine holds up is rightly ignored."""
        for _ in range(15):
            desk.wait(0.8)
            if box := page.evaluate(BOX, selector):
                page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                page.mouse.down()
                desk.wait(0.15)
                page.mouse.up()
                desk.wait(0.25)
            if found := effect():
                return found
        pytest.fail(f"{selector} does nothing")

    jogs = press("[data-key=lower]", lambda: [jog for jog in sent("jog") if any(jog)])
    assert jogs[0] == (0, 0, 1, 0, 0, 0)
    press(".wrist .picking", lambda: desk.console.mode.target)
    targets = press("[data-action=step]", lambda: sent("target"))
    assert targets[0] == pytest.approx((0.6, 0, 0.3), abs=0.01)
    rig.arm = replace(rig.arm, token="second")
    press("[data-action=open]", lambda: desk.console.asking)
    assert not sent("grip")
    # The banner's button comes first, for as long as the query is open.
    assert press("[data-action=edit_now], [data-action=open]", lambda: sent("grip"))[0] == "open"
    rig.arm = replace(rig.arm, token="third", grip="open")
    desk.until(page.get_by_text("YOU have the arm").count)
    desk.wait(1)
    page.evaluate(FREEZE)
    look(page, f"arm_{name}")
    context.close()
    assert not desk.errors
