"""A remote robot's camera in Chromium: as H.264, as JPEG, after a fault, and in History."""

import re
import threading
import time

import numpy as np
import pytest

from assist_server.accounts.users import User, editing_users, hash_password
from support.browser import LAPTOP, chromium, look, new_page, open_tab, sign_in
from support.video_rig import numbered

pytest.importorskip("av")
expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
PASSWORD = "correct horse"
# Counts what is drawn, by its kind. While `stuck`, the decoder keeps all that it is given.
PROBE = """
window.drawn = {VideoFrame: 0, ImageBitmap: 0};
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (picture, ...rest) {
  drawn[picture.constructor.name]++;
  draw.call(this, picture, ...rest);
};
const decode = VideoDecoder.prototype.decode;
VideoDecoder.prototype.decode = function (chunk) {
  if (!(this.stuck ||= window.stuck)) decode.call(this, chunk);
};
"""


def film(robot, done):
    number = 0
    while not done.wait(1 / 15):
        robot.picture(np.asarray(numbered(number := number + 1).picture))
        robot.odometry(0.0, 0.0, 0.0)


def draws(page, kind):
    page.evaluate(f"drawn.{kind} = 0")
    for _ in range(600):
        if page.evaluate(f"drawn.{kind}") > 15:
            return
        time.sleep(0.1)
    pytest.fail(f"the page drew no {kind}")


def press(page, name):
    """A click is ignored just after the screen has changed."""
    button = page.get_by_role("button", name=name)
    button.click()
    for _ in range(10):
        time.sleep(1)
        if not button.is_visible():
            return
        button.click(timeout=5000)


def test_a_remote_robot_is_seen_live_and_in_history(tmp_path):
    from support.agent_rig import AgentRig, wait_until

    errors, done = [], threading.Event()
    limits = {"offer_timeout_s": 300, "recovery_limit_s": 300}
    with chromium() as browser, AgentRig(tmp_path, parts=("recorder",), help=limits) as rig:
        with editing_users(rig.out) as users:
            for name, role in ("ann", "operator"), ("sam", "supervisor"):
                users[name] = User(role=role, password=hash_password(PASSWORD))
        robot = rig.robot("cart", cameras=["front"])
        (camera := threading.Thread(target=film, args=(robot, done))).start()
        rig.callback(lambda: (done.set(), camera.join()))
        operator, plain = (new_page(browser.new_context(**LAPTOP), errors) for _ in range(2))
        operator.add_init_script(PROBE)
        plain.add_init_script(f"{PROBE} delete window.VideoDecoder;")  # As on plain http.
        for page, name in (operator, "ann"), (plain, "sam"):
            sign_in(page, rig.url, name, PASSWORD)
            expect(page.locator(".signal")).to_contain_text("Connected")
        draws(plain, "ImageBitmap")
        asked = robot.ask("docking", "cannot see the dock", score_within_s=60)
        expect(operator.get_by_role("button", name="Accept")).to_be_visible()
        draws(operator, "VideoFrame")
        draws(plain, "ImageBitmap")
        look(plain, "remote_fleet")
        press(operator, "Accept")

        operator.evaluate("window.stuck = true; setTimeout(() => (window.stuck = false), 300)")
        time.sleep(0.3)
        draws(operator, "VideoFrame")
        operator.evaluate("window.stuck = true")
        draws(operator, "ImageBitmap")

        press(operator, "Finish")
        press(operator, re.compile("^Hand back"))
        robot.score(asked.result(20), 1.0, complete=True)
        wait_until(lambda: not rig.boards[-1].tickets, "the request's end")
        open_tab(plain, "History")
        plain.get_by_role("link", name="cart: docking").first.click()
        plain.get_by_role("button", name="Play").click()
        slider = plain.get_by_role("slider")
        expect(plain.locator(".player img")).to_have_js_property("complete", True)
        for _ in range(600):
            if int(slider.input_value()) > 30:
                break
            time.sleep(0.1)
        assert int(slider.input_value()) > 30
        look(plain, "remote_history")
    assert not errors
