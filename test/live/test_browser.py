"""Chromium against `assist serve --web` and a scripted robot. The tests share both."""

import os
import signal
import sys
import time
import uuid
from pathlib import Path

import pytest

from assist_bringup.processes.domain import domain_environment, private_domain
from assist_bringup.runtime.environment import locate_runtime
from assist_common import robot_topics, topics
from assist_common.records import HelpRequest, Score
from assist_server.accounts.users import User, editing_users, hash_password
from support import scripted_robot
from support.browser import (
    LAPTOP,
    PHONE,
    chromium,
    is_healthy,
    look,
    new_page,
    open_tab,
    sign_in,
    spare_port,
)
from support.live_rig import Rig
from support.selector_bench import asking, make_mission
from support.slow_link import SlowLink

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
PASSWORD = "correct horse"
ROLES = {"pat": "operator", "lee": "operator", "sam": "supervisor", "vic": "viewer"}
MISSION = make_mission(
    name="Warehouse",
    operators=("pat",),
    rovers=[scripted_robot.ENTRY, "tug"],
    help={"offer_timeout_s": 300, "recovery_limit_s": 300},
    record={"video_fps": 2},
)
REASON = "<img src=x onerror=alert(1)> A pallet blocks the aisle."
IN_CONTROL = "YOU have control of cart"


class Warehouse:
    def __init__(self, ros, browser):
        self.ros, self.browser, self.errors, self.contexts = ros, browser, [], []
        with editing_users(ros.out) as users:
            password = hash_password(PASSWORD)
            users |= {name: User(role=role, password=password) for name, role in ROLES.items()}
        port = spare_port()
        given = "--state", ros.out, "--web", port, "--domain", ros.domain
        self.service = ros.assist("serve", ros.mission_file(MISSION), *given)
        ros.start([sys.executable, scripted_robot.__file__])
        self.url, self.link = f"http://127.0.0.1:{port}", SlowLink(port)
        self.boards, self.responses = ros.listen(topics.BOARD), ros.listen(topics.RESPONSES)
        self.twists = ros.listen(robot_topics.cmd_vel(MISSION.rover("cart")))
        self.commands = ros.listen(topics.OPERATOR_COMMAND.of("cart"))
        self._ask, self.score = ros.publisher(topics.REQUESTS), ros.publisher(topics.SCORES)
        self._asked = ""
        ros.wait_until(lambda: self.boards and is_healthy(port), "the service")

    def open(self, name, url="", device=LAPTOP):
        self.contexts.append(self.browser.new_context(**device))
        page = new_page(self.contexts[-1], self.errors)
        sign_in(page, url or self.url, name, PASSWORD)
        expect(page.locator(".signal")).to_contain_text("Connected")
        return page

    def repeat(self, act, done, what):
        """A message can come before discovery, and a key before the page's news."""
        due_s = [0.0]

        def check():
            if not (result := done()) and time.monotonic() > due_s[0]:
                act()
                due_s[0] = time.monotonic() + 1.0
            return result

        self.ros.wait_until(check, what)

    @property
    def ticket(self):
        return next((t for t in self.boards[-1].tickets if t.request.id == self._asked), None)

    def ask(self, page, kind="drive", **fields):
        self._asked = uuid.uuid4().hex
        request = HelpRequest(id=self._asked, rover="cart", task_type="docking", reason=REASON)
        ask = asking(request, kind=kind, **fields)
        self.repeat(lambda: self._ask(ask), lambda: self.ticket, "the request")
        expect(page.get_by_role("button", name="Accept")).to_be_visible()

    def press_until(self, page, key, title):
        shown = page.get_by_role("heading", name=title).is_visible
        self.repeat(lambda: page.keyboard.press(key), shown, title)

    def accept(self, page):
        self.press_until(page, "Enter", IN_CONTROL)

    def end(self, **score):
        def send():
            self.score(
                Score(request_id=self._asked, rover="cart", lease_id=self.ticket.lease_id, **score)
            )

        self.repeat(send, lambda: not self.ticket, "the request's end")

    def moving(self):
        return bool(
            self.twists and self.commands and self.twists[-1].linear.x and self.commands[-1].drive
        )

    def drive(self, page):
        """Backwards, where the aisle is free."""
        keys = page.keyboard
        self.settle()
        self.repeat(lambda: (keys.up("s"), keys.down("s")), self.moving, "motion")

    def rests(self):
        """By the server's own word, and not for want of commands."""
        self.ros.wait_until(
            lambda: not (self.twists[-1].linear.x or self.commands[-1].drive), "rest"
        )

    def settle(self, seconds=0.2):
        end_s = time.monotonic() + seconds
        self.ros.wait_until(lambda: time.monotonic() > end_s)

    def stays_at_rest(self, page):
        """Until the page is live again, and a while longer."""
        self.commands[:] = self.commands[-1:]
        expect(page.locator(".signal")).to_contain_text("Connected")
        self.settle(0.7)
        assert not any(command.drive for command in self.commands)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    if Path(sys.prefix).resolve() != locate_runtime().prefix.resolve():
        pytest.skip("needs the private runtime; run ./assist test")
    with chromium() as browser, private_domain() as domain, pytest.MonkeyPatch.context() as patch:
        ros_log = str(tmp_path_factory.mktemp("ros"))
        for name, value in {**domain_environment(domain), "ROS_LOG_DIR": ros_log}.items():
            patch.setenv(name, value)
        ros = Rig(tmp_path_factory.mktemp("browser"), domain)
        try:
            yield (warehouse := Warehouse(ros, browser))
            warehouse.link.close()
        finally:
            ros.close()


@pytest.fixture
def site(shared):
    yield shared
    shared.link.flowing.set()
    shared.settle()
    if shared.ticket:
        untaken = shared.ticket.state in ("queued", "offered")
        shared.end(score=1.0, complete=True, withdrawn=untaken)
    while shared.contexts:
        shared.contexts.pop().close()
    errors, shared.errors[:] = [*shared.errors], []
    assert not errors and "Traceback" not in shared.ros.logs()


def test_an_operator_signs_in_drives_hands_back_and_the_supervisor_replays_it(site):
    site.contexts.append(site.browser.new_context(**LAPTOP))
    page = new_page(site.contexts[-1], site.errors)
    sign_in(page, site.url, "pat", "wrong password")
    expect(page.get_by_role("alert")).to_have_text("Wrong name or password.")
    look(page, "login")
    sign_in(page, site.url, "pat", PASSWORD)
    expect(page.get_by_role("img", name="cart front, under")).to_be_visible()
    look(page, "guide")
    page.get_by_role("button", name="Got it").click()
    site.ask(page, score_within_s=300.0)
    expect(page.locator(".banner")).to_contain_text(REASON)
    assert page.title().startswith("(!) cart needs your help")
    site.accept(page)
    site.drive(page)
    page.keyboard.up("s")
    site.rests()
    look(page, "driving")

    chief = site.open("sam")
    expect(chief.get_by_role("region", name="Open requests")).to_contain_text(REASON)
    chief.get_by_role("button", name="cart", exact=True).click()
    expect(chief.get_by_role("img", name="cart camera, under")).to_be_visible()
    look(chief, "fleet")
    page.get_by_role("button", name="Finish and hand back").click()
    page.get_by_role("button", name="Hand back", exact=True).click()
    site.ros.wait_until(lambda: not site.ticket or site.ticket.state == "scoring", "the hand-back")
    site.ros.wait_until(lambda: site.responses, "the response")
    done = site.responses[-1]
    score = Score(
        request_id=done.request_id, rover="cart", lease_id=done.lease_id, score=0.8, complete=True
    )
    scored = chief.get_by_text("80% in")
    site.repeat(lambda: site.score(score), scored.is_visible, "the score")

    open_tab(chief, "History")
    chief.get_by_role("link", name="cart: docking").first.click()
    expect(chief.get_by_role("region", name="Request", exact=True)).to_contain_text(REASON)
    chief.get_by_role("button", name="Play").click()
    expect(chief.locator(".player img")).to_have_js_property("naturalWidth", 400)
    expect(chief.get_by_role("slider")).not_to_have_value("0")
    look(chief, "history")

    open_tab(chief, "Failures")
    causes = chief.get_by_role("region", name="Causes that cost most")
    expect(causes).to_contain_text("A pallet blocks the aisle.")
    look(chief, "failures")
    causes.get_by_role("link").first.click()
    expect(chief.get_by_role("button", name="Play")).to_be_visible()


def test_an_offer_chimes_and_notifies_an_operator_who_works_in_another_window(site):
    page = site.open("pat")
    page.context.grant_permissions(["notifications"])
    page.get_by_role("button", name="Got it").click()
    expect(page.get_by_role("button", name="Turn on sound")).to_have_count(0)
    page.evaluate(
        """() => {
          Object.assign(window, {tones: [], told: []});
          const start = OscillatorNode.prototype.start;
          OscillatorNode.prototype.start = function (at) { tones.push(at); start.call(this, at); };
          Notification = class extends Notification {
            constructor(...given) { told.push(super(...given)); }
          };
          document.hasFocus = () => false; // Playwright gives every page the focus.
        }"""
    )
    site.ask(page)
    ((title, body),) = page.evaluate("told.map(each => [each.title, each.body])")
    assert title == "cart needs your help: docking" and body.endswith(REASON)
    assert page.evaluate("tones.length") == 3
    site.accept(page)


def test_each_way_of_stopping(site):
    page = site.open("pat", site.link.url)
    site.ask(page)
    site.accept(page)

    def blur():
        page.evaluate("document.body.appendChild(document.createElement('iframe')).focus()")
        site.rests()
        page.evaluate("document.querySelector('iframe').remove(); focus()")

    def hide():
        """Playwright shows every page as visible, so the browser's own event is imitated."""
        for hidden in (True, False):
            page.evaluate(
                """hidden => {
                  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
                  document.dispatchEvent(new Event("visibilitychange"));
                }""",
                hidden,
            )
            site.rests()

    def freeze():
        """A key that goes down meanwhile is handled only after the thaw."""
        page.evaluate("setTimeout(() => { for (const t = Date.now(); Date.now() < t + 2500; ); })")
        site.rests()
        page.keyboard.down("w")

    def stall():
        site.link.flowing.clear()
        site.rests()
        page.keyboard.down("w")
        expect(page.locator("h1")).to_have_text("The connection has stalled")
        site.link.flowing.set()

    def cut():
        site.link.cut()
        site.rests()

    for way in (blur, hide, freeze, stall, cut):
        site.drive(page)
        way()
        site.stays_at_rest(page)
        page.keyboard.up("w")

    site.drive(page)
    site.link.flowing.clear()
    page.keyboard.press("Escape")
    expect(page.locator("h1")).to_have_text("STOP NOT DELIVERED")
    look(page, "undelivered")
    site.link.cut()
    site.link.flowing.set()
    expect(page.locator("h1")).to_have_text("STOPPED: cart")
    site.press_until(page, "r", IN_CONTROL)


def test_the_seat_outlasts_a_reload_a_second_tab_and_a_restart_of_the_server(site):
    page = site.open("pat")
    site.ask(page)
    site.accept(page)
    lease_id = site.ticket.lease_id
    page.reload()
    site.drive(page)
    second = new_page(page.context, site.errors)
    second.goto(site.url)
    expect(second.locator("h1")).to_have_text("Another tab has your seat")
    second.get_by_role("button", name="Take over the seat").click()
    site.rests()
    site.drive(second)
    assert site.ticket.lease_id == lease_id

    os.kill(site.service.pids()["web"], signal.SIGKILL)
    site.ros.wait_until(lambda: not site.twists[-1].linear.x, "the router's stop")
    expect(second.locator("h1")).to_have_text("Disconnected")
    look(second, "disconnected")
    site.accept(second)  # The same lease, or a new offer if the restart was slow.
    site.drive(second)
    expect(page.locator("h1")).to_have_text("Another tab has your seat")


def test_a_phone_drives_by_touch_and_a_gamepad_by_its_stick(site):
    page = site.open("pat", device=PHONE)
    site.ask(page)
    look(page, "phone_offer")
    page.get_by_role("button", name="Accept").tap()
    expect(page.locator("h1")).to_have_text(IN_CONTROL)
    look(page, "phone_driving")
    screen = page.context.new_cdp_session(page)

    def finger(kind, *points):
        places = [{"x": x, "y": y} for x, y in points]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": places})

    def touch(start, end):
        down = []

        def press():
            if down:
                finger("touchEnd")
            down.append(finger("touchStart", start))
            finger("touchMove", end)

        site.repeat(press, site.moving, "motion")
        finger("touchEnd")
        site.rests()

    key, picture = (page.locator(each).bounding_box() for each in ("[data-key=down]", ".camera"))
    touch((key["x"] + 20, key["y"] + 20), (key["x"] + 22, key["y"] + 20))
    touch((picture["x"] + 60, picture["y"] + 150), (picture["x"] + 60, picture["y"] + 70))

    def pad(pull, pressed=-1):
        """Chromium cannot be given a device, so this stands for what its Gamepad API reports."""
        buttons = [{"pressed": number == pressed} for number in range(17)]
        pads = [{"mapping": "standard", "axes": [0, pull], "buttons": buttons}]
        page.evaluate("pads => { navigator.getGamepads = () => pads; }", pads)
        site.settle()

    site.repeat(lambda: (pad(0), pad(-1)), site.moving, "the gamepad")
    assert site.commands[-1].drive > 0
    pad(-1, pressed=1)
    expect(page.locator("h1")).to_have_text("STOPPED: cart")
    page.get_by_role("button", name="Release my stop").tap()
    expect(page.locator("h1")).to_have_text(IN_CONTROL)
    site.rests()


def test_questions_are_answered_and_a_request_is_passed_on_with_a_note(site):
    page = site.open("pat")

    def sent():
        site.ros.wait_until(lambda: site.responses, "the response")
        return site.responses.pop()

    site.settle()
    site.responses.clear()
    picture = scripted_robot.jpeg(scripted_robot.view(scripted_robot.START, 0.1))
    site.ask(page, "choice", choices=("Go round", "<b>Wait</b>"), picture=picture)
    site.settle(1.0)
    page.get_by_role("button", name="<b>Wait</b>").click()
    expect(page.locator(".photo img")).to_have_js_property("naturalWidth", 400)
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    look(page, "question")
    page.keyboard.press("Enter")
    assert sent().choice == "<b>Wait</b>"

    site.ask(page, "point")
    site.settle(1.0)
    page.locator(".picking").click()
    page.get_by_role("button", name="Send").click()
    assert len(sent().point) == 2

    site.ask(page)
    site.settle(1.0)  # Input in an offer's first moments is not taken for it.
    page.get_by_role("button", name="Pass on").click()
    page.get_by_role("textbox").press_sequentially("wrong floor")
    look(page, "note")
    page.keyboard.press("Enter")
    assert (sent().note, site.moving()) == ("wrong floor", False)

    chief = site.open("sam")
    open_tab(chief, "History")
    row, photo = chief.get_by_role("link", name="Answered: <b>"), chief.get_by_alt_text("came with")
    site.repeat(
        lambda: (chief.goto(f"{site.url}#history"), row.click()), photo.count, "the picture"
    )
    expect(photo).to_have_js_property("naturalWidth", 400)
    look(chief, "past_question")


def test_each_role_gets_its_own_page_and_a_removed_user_is_put_out(site):
    viewer, chief, stranger = site.open("vic", device=PHONE), site.open("sam"), site.open("lee")
    expect(stranger.locator("h1")).to_have_text("No seat")
    assert stranger.get_by_role("link").count() == 0
    assert stranger.request.get(f"{site.url}/api/history").status == 403
    chief.get_by_role("button", name="STOP ALL").click()
    expect(viewer.locator(".banner")).to_contain_text("sam stopped all robots")
    assert viewer.locator(".top button").count() == 0
    look(viewer, "phone_fleet")
    chief.get_by_role("button", name="Lift STOP ALL").click()
    expect(viewer.locator("h1")).not_to_contain_text("STOP")
    assert (
        site.ros.wait_for_exit(site.ros.assist("user", "remove", "lee", "--state", site.ros.out))
        == 0
    )
    expect(stranger.get_by_role("alert")).to_contain_text("Your login has ended")
    chief.get_by_role("button", name="Sign out").click()
    expect(chief.get_by_role("button", name="Sign in")).to_be_visible()
