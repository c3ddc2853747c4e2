"""Pictures that can be told apart after compression, and encoding with no threads."""

from concurrent.futures import Future
from functools import cache

import numpy as np
from PIL import Image

from assist_common.frame import Frame
from assist_common.video import filming


class _AtOnce:
    def submit(self, work, *arguments, **options):
        (job := Future()).set_result(work(*arguments, **options))
        return job


def encode_at_once(monkeypatch):
    """So that the result does not depend on how fast the test's clock runs."""
    for pool in ("_LIVE", "_STILLS", "_BACKLOGS"):
        monkeypatch.setattr(filming, pool, _AtOnce())


@cache
def _scenery(width, height):
    noise = np.random.default_rng(1).integers(0, 255, (height // 2, width // 2, 3), np.uint8)
    return np.asarray(Image.fromarray(noise).resize((3 * width, 3 * height), 3))


def numbered(number, stamp_s=0.0, width=320, height=240):
    """A busy scene that jumps about, under a strip that spells `number`."""
    top, left = number * 37 % (2 * height), number * 101 % (2 * width)
    pixels = _scenery(width, height)[top : top + height, left : left + width].copy()
    pixels[: height // 5] = 255 * np.repeat((number >> np.arange(10)) & 1, width // 10)[:, None]
    return Frame(stamp_s, width, height, 3 * width, "rgb8", pixels.tobytes())


def number_of(picture):
    strip = picture.convert("L").crop((0, 0, picture.width, picture.height // 8)).resize((10, 1), 4)
    return sum(1 << bit for bit in range(10) if strip.getpixel((bit, 0)) > 128)
