"""A remote robot's 720p camera in a browser, as H.264 and as JPEG: age, rate and quality.

The robot, `assist serve` and Chromium run on this machine, while an operator holds the robot.
Name `quality` or `age` to run only that part, and a video file to use it for the quality.
`brief` takes few samples.
"""

import io
import itertools
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from assist_common.frame import Frame
from assist_common.video import codec
from assist_common.video.levels import BEST_REMOTE, LEVELS
from assist_robot.agent import Robot
from assist_server.accounts.users import User, editing_users, hash_password
from assist_server.gateway.credentials import add_robot
from live_bench import cpu_s
from support import moving_scene
from support.browser import LAPTOP, chromium, is_healthy, new_page, sign_in, spare_port
from support.slow_link import SlowLink

WIDTH, HEIGHT, FPS, BITS, FRAMES = 1280, 720, 15, 20, 90
SETTLE_S, WATCH_S, PASSWORD = 5, 5 if "brief" in sys.argv else 20, "correct horse"
ARMS = (("H.264", np.inf), ("H.264", 1e6), ("JPEG", 1e6))
MISSION = """{rovers: [], operators: [{id: pat}], help: {offer_timeout_s: 99}}"""
# The top of each picture spells the millisecond at which it was taken.
PROBE = f"""
window.pictures = [];
const strip = new OffscreenCanvas({BITS}, 1).getContext("2d", {{willReadFrequently: true}});
strip.imageSmoothingEnabled = false;
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (picture, ...rest) {{
  draw.call(this, picture, ...rest);
  if (!this.canvas.parentNode?.matches(".screen")) return;
  strip.drawImage(this.canvas, 0, 0, this.canvas.width, this.canvas.height / 40, 0, 0, {BITS}, 1);
  const pixels = strip.getImageData(0, 0, {BITS}, 1).data;
  let taken = 0;
  for (let bit = 0; bit < {BITS}; bit++) taken += (pixels[4 * bit] > 128) << bit;
  pictures.push([(Date.now() - taken) % 2 ** {BITS}, this.canvas.width]);
}};
"""


def ssim(one, other):
    """Of the luma, with the Gaussian window and the constants of Wang and others (2004)."""
    x, y = (np.asarray(each.convert("L").resize(one.size, 3), np.float32) for each in (one, other))
    mx, my, xx, yy, xy = (
        gaussian_filter(v, 1.5, truncate=3.5) for v in (x, y, x * x, y * y, x * y)
    )
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    above = (2 * mx * my + c1) * (2 * (xy - mx * my) + c2)
    return float(np.mean(above / ((mx**2 + my**2 + c1) * (xx - mx**2 + yy - my**2 + c2))))


def jpeg_within(picture, width, most_bytes):
    """The best that fits, with optimised tables; None if none does."""
    small, best = picture.resize((width, width * picture.height // picture.width), 3), None
    for quality in range(5, 96, 2):
        small.save(packed := io.BytesIO(), "JPEG", quality=quality, optimize=True)
        if packed.tell() > most_bytes:
            break
        best = packed
    return best and Image.open(best)


def quality(clip):
    if clip:
        frames = itertools.islice(av.open(clip).decode(video=0), FRAMES)
        pictures = [frame.to_image() for frame in frames]
    else:
        pictures = [*map(Image.fromarray, moving_scene.drive(FRAMES))]
    encoder, decoder, scores, size, spent_s = codec.Encoder(), codec.Decoder(), [], 0, 0.0
    for number, picture in enumerate(pictures):
        frame = Frame(0.0, *picture.size, 3 * picture.width, "rgb8", picture.tobytes())
        start_s = time.thread_time()
        footage = encoder.encode(frame, number / FPS, LEVELS[BEST_REMOTE], h264=True)
        spent_s, size = spent_s + time.thread_time() - start_s, size + len(footage.data)
        decoder.decode(footage.data)
        scores += [ssim(picture, decoder.picture)] if number % 5 == 0 else []
    count = len(pictures)
    rate, cost = f"{8 * size / count * FPS / 1e6:.2f} Mbit/s", f"{1e3 * spent_s / count:.0f} ms"
    print(f"H.264 {footage.width:4} px  SSIM {np.mean(scores):.3f}  in {rate}, {cost} to encode")
    for width in (1280, 960, 640, 480, 320):
        pairs = [(each, jpeg_within(each, width, 1e6 / 8 / FPS)) for each in pictures[::5]]
        if all(packed for _, packed in pairs):
            print(f"JPEG  {width:4} px  SSIM {np.mean([ssim(*p) for p in pairs]):.3f}  in 1 Mbit/s")
        else:
            print(f"JPEG  {width:4} px  does not fit in 1 Mbit/s")


def robot(kind, url, code, folder):
    codec.HAS_H264 = kind == "H.264"
    clip = np.load(Path(folder).with_name("clip.npy"))
    with Robot(folder, server=url, code=code, drive=lambda _: None, cameras=["front"]) as cart:
        cart.ask("docking", "cannot see the dock")
        start_s = time.monotonic()
        for number, frame in enumerate(itertools.cycle([*clip, *clip[-2:0:-1]])):
            time.sleep(max(start_s + number / FPS - time.monotonic(), 0.0))
            bits = (round(time.time() * 1000) >> np.arange(BITS)) & 1
            frame[: HEIGHT // 20] = 255 * np.repeat(bits, WIDTH // BITS)[:, None]
            cart.picture(frame)
            cart.odometry(0.0, 0.0, 0.0)


def start(stack, *command):
    process = stack.enter_context(
        subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    )
    stack.callback(process.terminate)
    return process


def age(browser, folder, kind, bits_per_s):
    out, port = Path(tempfile.mkdtemp(dir=folder)), spare_port()
    with editing_users(out) as users:
        users["pat"] = User(role="operator", password=hash_password(PASSWORD))
    with ExitStack() as stack:
        given = folder / "mission.yaml", "--state", out, "--web", port
        start(stack, "-m", "assist_bringup", "serve", *given)
        while not is_healthy(port):
            time.sleep(0.2)
        link = SlowLink(port, bits_per_s=bits_per_s)
        stack.callback(link.close)
        given = kind, link.url, add_robot(out, "cart").code, f"{out}_cart"
        agent = start(stack, __file__, "--robot", *given)
        page = new_page(stack.enter_context(browser.new_context(**LAPTOP)), [])
        page.add_init_script(PROBE + ("" if kind == "H.264" else "delete window.VideoDecoder;"))
        sign_in(page, f"http://127.0.0.1:{port}", "pat", PASSWORD)
        page.get_by_role("button", name="Accept").wait_for()
        time.sleep(1.5)  # An offer takes no input at first.
        page.get_by_role("button", name="Accept").click()
        time.sleep(SETTLE_S)
        page.evaluate("pictures.length = 0")
        before_s = cpu_s(agent.pid)
        time.sleep(WATCH_S)
        share = (cpu_s(agent.pid) - before_s) / WATCH_S
        ages_ms, widths = np.array(page.evaluate("pictures")).T
        if pictures := os.environ.get("ASSIST_PICTURES"):
            page.screenshot(path=f"{pictures}/video_{kind}_{bits_per_s:g}.png")
    p50, p99 = np.percentile(ages_ms, [50, 99])
    uplink = f"{bits_per_s / 1e6:g} Mbit/s" if bits_per_s < np.inf else "clean"
    print(
        f"{kind:5} {uplink:9} {len(ages_ms) / WATCH_S:4.1f} pictures/s, {np.median(widths):4.0f} px"
        f"  age p50 {p50:.0f} ms, p99 {p99:.0f} ms  robot {share:.0%} of a core"
        f"  (load {os.getloadavg()[0]:.1f})",
        flush=True,
    )


def main(given):
    parts = {"quality", "age"} & {*given} or {"quality", "age"}
    if "quality" in parts:
        quality(next((name for name in given if name not in {*parts, "brief"}), ""))
    if "age" in parts:
        with tempfile.TemporaryDirectory() as name, chromium() as browser:
            np.save((folder := Path(name)) / "clip.npy", np.array([*moving_scene.drive(FRAMES)]))
            (folder / "mission.yaml").write_text(MISSION)
            for arm in ARMS:
                age(browser, folder, *arm)


if __name__ == "__main__":
    robot(*sys.argv[2:]) if sys.argv[1:2] == ["--robot"] else main(sys.argv[1:])
