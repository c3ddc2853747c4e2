"""One camera of one episode as an MP4, with a frame for each row."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from assist_common.optional import require
from assist_common.video.codec import DamagedVideoError
from assist_data.bag.reel import Reel

SEEN_S = 2.0  # For which a picture holds.
SAMPLED, SAMPLE_PX = 20, 24  # Frames of each episode, and their size, for the statistics.


class Filmed(NamedTuple):
    known: NDArray[np.bool_]  # Of each row. Where there was no picture, the frame is black.
    pixels: NDArray[np.float64]  # A sample, as rows of red, green and blue from 0 to 1.


def write_video(
    path: Path, reel: Reel | None, times_s: NDArray[np.float64], size: tuple[int, int], fps: int
) -> Filmed:
    """A learner reads frames in any order, so every fourth is a key frame."""
    av = require("av", "A LeRobot data set")
    path.parent.mkdir(parents=True, exist_ok=True)
    known, samples = [], []
    black = Image.new("RGB", size)
    shown, picture = -1, black
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", fps, {"preset": "veryfast", "crf": "20", "g": "4"})
        stream.width, stream.height = size
        stream.pix_fmt, stream.codec_context.max_b_frames = "yuv420p", 0
        for row, time_s in enumerate(times_s):
            if (index := _index_at(reel, time_s)) != shown:
                shown, picture = index, (_picture(reel, index, size) if reel else None) or black
            known.append(picture is not black)
            if row % (len(times_s) // SAMPLED + 1) == 0:
                samples.append(np.asarray(picture.resize((SAMPLE_PX, SAMPLE_PX), 0)))
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = row, Fraction(1, fps)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return Filmed(np.array(known), np.reshape(samples, (-1, 3)) / 255)


def _index_at(reel: Reel | None, time_s: float) -> int:
    index = reel.index_at(time_s) if reel else -1
    fresh = reel and index >= 0 and time_s - reel.takes[index].footage.stamp_s <= SEEN_S
    return index if fresh else -1


def _picture(reel: Reel, index: int, size: tuple[int, int]) -> Image.Image | None:
    try:
        return ImageOps.pad(reel.picture(index), size) if index >= 0 else None
    except DamagedVideoError:
        return None
