"""Records docs/images/recovery.webp from a real `assist run --web`, with a script at the keys.

cd test && ../assist setup --exec python -m support.film
"""

import base64
import io
import os
import re
import tempfile
import time
from pathlib import Path

from PIL import Image

from assist_bringup.processes.domain import domain_environment, private_domain
from support.browser import Keys, chromium, is_healthy, new_page, spare_port
from support.live_rig import Rig
from support.pilot import Pilot

FILM = Path(__file__).parents[2] / "docs" / "images" / "recovery.webp"
WINDOW = {"width": 1100, "height": 640}
SIZE, SPEED, FRAME_MS = (880, 512), 3, 140


def record(ros, page):
    """The screen's frames by time, from just before the offer until just after the score."""
    port, frames = spare_port(), {}
    run = ros.start_run("--web", port)
    link = ros.wait_until(lambda: re.search(r"http://\S+", run.output))[0]
    ros.wait_until(lambda: is_healthy(port), "the server")
    page.goto(link)
    page.get_by_role("button", name="Got it").click()
    screen = page.context.new_cdp_session(page)

    def keep(frame):
        frames[frame["metadata"]["timestamp"]] = base64.b64decode(frame["data"])
        screen.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def wait_until(condition, what):
        """Playwright delivers frames only while it is called."""
        ros.wait_until(lambda: page.evaluate("0") or condition(), what)

    def linger(seconds):
        end_s = time.monotonic() + seconds
        wait_until(lambda: time.monotonic() > end_s, "a moment")

    screen.on("Page.screencastFrame", keep)
    screen.send("Page.startScreencast", {"format": "jpeg", "quality": 92})
    pilot = Pilot(ros.node, wait_until, Keys(page), "you")
    wait_until(lambda: pilot.ticket, "the offer")
    start_s = time.time() - 6
    linger(4)
    outcome = pilot.recover()
    linger(2.5)
    screen.remove_listener("Page.screencastFrame", keep)
    assert outcome.ending == "recovered", outcome
    return frames, start_s


def save(frames, start_s):
    pictures = []
    while start_s < max(frames):
        latest = max((at for at in frames if at <= start_s), default=min(frames))
        pictures.append(Image.open(io.BytesIO(frames[latest])).resize(SIZE, Image.LANCZOS))
        start_s += SPEED * FRAME_MS / 1000
    durations = [FRAME_MS] * (len(pictures) - 1) + [2000]
    pictures[0].save(
        FILM, save_all=True, append_images=pictures[1:], duration=durations, quality=65, kmax=8
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, private_domain() as domain, chromium() as browser:
        os.environ.update(domain_environment(domain))
        ros = Rig(Path(folder), domain)
        try:
            recording = record(ros, new_page(browser.new_context(viewport=WINDOW), []))
        finally:
            ros.close()
    save(*recording)
