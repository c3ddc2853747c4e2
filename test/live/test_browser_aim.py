"""In the browser, input goes only where the person aimed it, while events come at random."""

from random import Random

import pytest

from assist_common import records as r
from support.browser import LAPTOP, PHONE, chromium
from support.page_rig import PageRig
from support.selector_bench import release, stop

BUTTONS = """() => [...document.querySelectorAll("main [data-action]:enabled:not([aria-disabled])")]
  .map(each => ({action: each.dataset.action, ...each.getBoundingClientRect().toJSON()}))"""
STOPS = (
    """() => [...document.querySelectorAll(".stop")].map(e => e.getBoundingClientRect().toJSON())"""
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def sit(browser, tmp_path):
    desks = []

    def sit(device=LAPTOP, role="operator", **options):
        desks.append(PageRig(tmp_path, browser.new_context(**device), role, **options))
        return desks[0]

    yield sit
    desks[0].page.context.close()
    assert not desks[0].errors


def happen(desk, random):
    bench = desk.rig.bench
    if random.random() < 0.25:
        (release if desk.rig.stops else stop)(bench.selector, "r1")
        return
    desk.withdraw()
    if random.random() < 0.8:
        release(bench.selector)
        desk.ask(random.choice(["drive", "choice"]), "It is stuck. " * random.choice([1, 30]))


def finger(desk):
    session = desk.page.context.new_cdp_session(desk.page)

    def touch(*place):
        points = [{"x": place[0], "y": place[1]}] if place else []
        kind = "touchStart" if place else "touchEnd"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    return touch


def mouse(desk):
    pointer = desk.page.mouse
    return lambda *place: (pointer.move(*place), pointer.down()) if place else pointer.up()


def take_control(desk):
    desk.ask()
    desk.click("Accept")
    desk.until(lambda: desk.console.driving)
    desk.until(lambda: desk.settled)
    desk.wait(0.3)


@pytest.mark.parametrize(("device", "hand"), [(LAPTOP, mouse), (PHONE, finger)])
def test_a_press_reaches_only_the_button_and_the_request_that_it_was_aimed_at(sit, device, hand):
    desk, random, hits = sit(device), Random(3), 0
    press, stops = hand(desk), desk.page.evaluate(STOPS)
    for _ in range(12):
        if not desk.console.seat.ticket:
            release(desk.rig.bench.selector)
            desk.console.seat.available = True
            desk.ask()
        desk.wait(0.1)
        buttons = desk.until(lambda: desk.page.evaluate(BUTTONS))
        target, seen = random.choice(buttons), desk.console.seat.ticket
        place = target["x"] + random.uniform(0.1, 0.9) * target["width"], target["y"] + 15
        desk.said.clear()
        earlier = len(desk.rig.bench.heard)
        for step in (place, ()):
            if random.random() < 0.4:
                happen(desk, random)
            desk.wait(random.uniform(0.15, 0.25))
            press(*step)
        desk.wait(0.15)
        pressed = {each["action"] for each in desk.said if each["do"] == "press"}
        assert pressed <= {target["action"].replace("send", "confirm")}
        for entry in desk.rig.bench.heard[earlier:]:
            assert not isinstance(entry, r.Reply) or entry.lease_id == seen.lease_id
        assert desk.page.evaluate(STOPS) == stops
        hits += len(pressed)
    assert hits >= 2


def test_an_offer_leaves_a_supervisor_typing_and_the_stops_are_the_same_on_every_tab(sit):
    desk, random = sit(role="supervisor"), Random(1)
    page, stops = desk.page, desk.page.evaluate(STOPS)
    desk.click("Fleet")
    desk.until(page.get_by_role("searchbox").count)
    page.get_by_role("searchbox").click()
    for letter in "r1 nf":
        happen(desk, random)
        desk.wait(random.uniform(0.0, 0.5))
        page.keyboard.type(f"{letter}\n")
        assert (page.evaluate(STOPS), len(stops)) == (stops, 2)
    assert not [each for each in desk.said if each["do"] == "press"]
    for tab, rover in (("Fleet", ""), ("History", ""), ("Drive", "r1"), ("Fleet", "")):
        release(desk.rig.bench.selector)
        desk.click(tab)
        desk.until(page.locator(f"main.{tab.lower()}").count)
        page.keyboard.press("Escape")
        desk.until(lambda: desk.rig.stops)
        page.mouse.wheel(0, 300)
        assert ([each.rover for each in desk.rig.stops], page.evaluate(STOPS)) == ([rover], stops)
    desk.until(page.get_by_role("searchbox").count)
    assert page.get_by_role("searchbox").input_value() == "r1 nf"
    assert page.locator("nav [aria-current]").all_inner_texts() == ["Fleet"]


def test_a_page_that_opens_before_its_seat_exists_goes_to_the_seat(sit):
    desk = sit(role="supervisor", mission_late=True)
    desk.until(desk.page.locator("main.drive").count)
    assert desk.page.locator("nav [aria-current]").all_inner_texts() == ["Drive"]


def test_a_supervisor_reassigns_stops_and_releases_one_robot(sit):
    desk = sit(role="supervisor")
    page = desk.page
    take_control(desk)
    desk.click("Fleet")
    desk.until(page.get_by_role("combobox", name="Request").count)
    assert page.get_by_role("button", name="Reassign").is_disabled()
    for menu in ("Request", "Operator"):
        page.get_by_role("combobox", name=menu).select_option(index=1)
    desk.wait(0.2)
    desk.click("Reassign")
    desk.wait(0.2)
    orders = [(each["action"], each["texts"]) for each in desk.said if each["do"] == "order"]
    assert orders == [("reassign", ["r1 q1", "pat"])]
    page.get_by_role("searchbox").fill("r1")
    desk.until((button := page.locator(".robots [data-key=stop]:not([aria-disabled])")).count)
    button.click()
    desk.until(lambda: desk.rig.stops)
    assert [each.rover for each in desk.rig.stops] == ["r1"]
    desk.click("Release")
    desk.until(lambda: not desk.rig.stops)


def test_no_letter_of_a_note_is_lost_or_taken_for_a_key(sit):
    desk, random, text = sit(), Random(5), "very soft, no grip"
    take_control(desk)
    desk.page.keyboard.type(f"o{text[:2]}")  # Before the field has come.
    for letter in text[2:]:
        if random.random() < 0.4:
            happen(desk, random)
        desk.wait(random.uniform(0.02, 0.2))
        desk.page.keyboard.type(letter)
    desk.withdraw()
    desk.wait(0.5)
    desk.until(lambda: desk.settled)
    assert desk.page.get_by_role("textbox").input_value() == text
    desk.page.keyboard.press("Enter")
    desk.until(lambda: text in [each.reason for each in desk.rig.stops])
    assert desk.console.seat.available


def test_a_pull_ends_with_a_stop_and_w_drives_on_a_russian_layout(sit):
    desk = sit()
    page, keys = desk.page, desk.page.context.new_cdp_session(desk.page)

    def moves_by(press):
        """A busy machine can make the page lag, which drops a press that is held."""
        for _ in range(15):
            press()
            for _ in range(20):
                desk.wait(0.05)
                if desk.rig.moving:
                    return True
        return False

    def pull():
        page.mouse.up()
        mouse(desk)(300, 400)
        page.mouse.move(300, 300)

    def russian_w():
        for kind in ("keyUp", "keyDown"):
            keys.send("Input.dispatchKeyEvent", {"type": kind, "key": "ц", "code": "KeyW"})

    take_control(desk)
    assert moves_by(pull)
    page.keyboard.press("Escape")
    desk.until(page.locator("[data-action=release]:not([aria-disabled])").count)
    desk.wait(0.3)
    desk.until(lambda: desk.settled)
    page.keyboard.press("r")
    desk.until(lambda: not desk.console.stopped)
    page.mouse.move(300, 299)
    desk.wait(0.3)
    assert not desk.rig.moving
    assert moves_by(russian_w)
