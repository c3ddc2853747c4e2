"""Pictures to H.264 or JPEG, and back. H.264 needs PyAV, which ROS's apt packages lack."""

import io
import secrets
from fractions import Fraction
from importlib.metadata import distributions
from typing import Any

import numpy as np
from PIL import Image

from assist_common.errors import AssistError
from assist_common.frame import Frame
from assist_common.optional import install_command, require
from assist_common.packed import Packed
from assist_common.records import Footage
from assist_common.video.levels import LEVELS, Level

OLDEST_AV = 17  # Ubuntu's python3-av is far older, and lacks calls that are made here.
HAS_H264 = any(int(av.version.split(".")[0]) >= OLDEST_AV for av in distributions(name="av"))
KEY_EVERY_S = 10  # A link loses nothing, so these serve only to seek in a recording.
MAX_GROUP = 600  # Pictures from one key frame to the next.
BURST_S = 0.1  # The largest picture takes up so much of the level's band.
MAX_PX = max(level.size_px for level in LEVELS)
_BT_601 = 6  # FFmpeg's AVCOL_SPC_SMPTE170M, which is what its scaler makes of RGB.


def fitted(size: tuple[int, int], level: Level) -> tuple[int, int]:
    """In even numbers, as H.264 needs."""
    shrink = min(level.size_px / max(size), 1.0)
    width, height = (max(round(side * shrink) // 2 * 2, 2) for side in size)
    return width, height


def to_jpeg(picture: Image.Image, level: Level) -> bytes:
    if (size := fitted(picture.size, level)) != picture.size:
        picture = picture.resize(size, 2, reducing_gap=1.0)  # 2 is bilinear, in every Pillow.
    picture.save(packed := io.BytesIO(), "JPEG", quality=level.jpeg_quality)
    return packed.getvalue()


class Encoder:
    """Each picture comes out at once. A change of level, size or codec begins a new stream."""

    def __init__(self) -> None:
        self._settings: object = None
        self._x264: Any = None
        self._stream = self._number = 0
        self._key_s = 0.0

    def encode(
        self, frame: Frame | Packed, stamp_s: float, level: Level, *, h264: bool, key: bool = False
    ) -> Footage | None:
        """None for a frame with a fault."""
        if frame.fault:
            return None
        width, height = size = fitted(frame.picture.size, level)
        self._number += 1
        if self._settings != (level, size, h264):
            self._settings, self._stream, self._number = (
                (level, size, h264),
                secrets.randbits(32),
                0,
            )
            self._x264 = _x264(size, level) if h264 else None
        if h264:
            data, key = self._packet(frame.picture, key or abs(stamp_s - self._key_s) > KEY_EVERY_S)
            self._key_s = stamp_s if key else self._key_s
        else:
            data, key = to_jpeg(frame.picture, level), True
        return Footage(
            stamp_s=stamp_s,
            stream=self._stream,
            number=self._number,
            h264=h264,
            key=key,
            width=width,
            height=height,
            data=data,
        )

    def _packet(self, picture: Image.Image, key: bool) -> tuple[bytes, bool]:
        av, x264 = _av(), self._x264
        rgb = av.VideoFrame.from_numpy_buffer(np.asarray(picture), format="rgb24")
        frame = rgb.reformat(x264.width, x264.height, "yuv420p", interpolation="AREA", threads=1)
        frame.pts = self._number
        if key:
            frame.pict_type = av.video.frame.PictureType.I
        (packet,) = x264.encode(frame)
        return bytes(packet), packet.is_keyframe


class DamagedVideoError(AssistError):
    def __init__(self) -> None:
        super().__init__("The camera's video is damaged")


class Decoder:
    """Give it H.264 pictures in order, from a key frame on."""

    def __init__(self) -> None:
        self._av = _av()
        self._codec = self._av.CodecContext.create("h264", "r")
        self._codec.thread_count = 1
        self._codec.options = {"max_pixels": str(2 * MAX_PX**2), "err_detect": "explode"}
        self._frame: Any = None

    def decode(self, data: bytes) -> None:
        try:
            frames = self._codec.decode(self._av.Packet(data)) if data else []
        except self._av.FFmpegError:
            frames = []
        if len(frames) != 1:
            raise DamagedVideoError
        self._frame = frames[0]

    @property
    def picture(self) -> Image.Image:
        """The last that was decoded, in RGB."""
        return Image.fromarray(self._frame.to_ndarray(format="rgb24", threads=1))


def _av() -> Any:
    if not HAS_H264:
        cure = install_command(f"av>={OLDEST_AV}")
        raise AssistError(f"H.264 video needs av {OLDEST_AV} or later; install it with: {cure}")
    return require("av", "H.264 video")


def _x264(size: tuple[int, int], level: Level) -> Any:
    """Constant quality under a cap, so that a still scene costs little."""
    x264 = _av().CodecContext.create("libx264", "w")
    x264.width, x264.height = size
    x264.pix_fmt, x264.colorspace, x264.thread_count = "yuv420p", _BT_601, 1
    x264.time_base, x264.framerate = Fraction(1, level.fps), Fraction(level.fps)
    x264.gop_size = MAX_GROUP
    x264.options = {
        "preset": "superfast",
        "tune": "zerolatency",
        "crf": "21",
        "maxrate": str(level.bits_per_s),
        "bufsize": str(round(level.bits_per_s * BURST_S)),
        "forced-idr": "1",
        "sc_threshold": "0",
    }
    return x264
