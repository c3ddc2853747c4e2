"""A camera's frame, and its pixels as RGB. The encodings are those of sensor_msgs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_RAW_MODES = {"rgb": "RGB", "bgr": "BGR", "rgba": "RGBX", "bgra": "BGRX", "mono": "L"}
_LAYOUTS = {  # The order of the samples, and the bytes in each.
    **{f"{name}{8 * size}": (mode, size) for name, mode in _RAW_MODES.items() for size in (1, 2)},
    **{
        f"bayer_{tile}{8 * size}": (tile, size)
        for tile in ("rggb", "bggr", "gbrg", "grbg")
        for size in (1, 2)
    },
    **dict.fromkeys(("yuv422", "uyvy"), ("uyvy", 1)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("yuyv", 1)),
}
# ITU-R BT.601, with luma from 16 to 235 and chroma from 16 to 240, as cv_bridge takes it.
_FROM_YUV = tuple(
    value
    for u, v in ((0.0, 1.596), (-0.392, -0.813), (2.017, 0.0))
    for value in (1.164, u, v, -16 * 1.164 - 128 * (u + v))
)


@dataclass(frozen=True, eq=False)
class Frame:
    """A sensor_msgs/Image."""

    stamp_s: float
    width: int
    height: int
    step: int
    encoding: str
    data: bytes
    big_endian: bool = False

    @property
    def fault(self) -> str:
        if self.encoding not in _LAYOUTS:
            return f"Cannot show {self.encoding[:20]} pictures: use rgb8, mono8 or yuv422_yuy2"
        fits = self._row_bytes <= self.step and self.step * self.height <= len(self.data)
        return (
            "" if fits and min(self.width, self.height) > 1 else "The camera's picture is damaged"
        )

    @cached_property
    def picture(self) -> Image.Image:
        """In RGB, for a frame with no fault. A Bayer frame gives one pixel for each 2 x 2 tile."""
        order, size = _LAYOUTS[self.encoding]
        rows = np.frombuffer(self.data, np.uint8, self.step * self.height).reshape(-1, self.step)
        samples = rows[:, : self._row_bytes]
        if size == 2:
            samples = to_8_bits(samples.copy().view(">u2" if self.big_endian else "<u2"))
        if order == "L":
            return Image.fromarray(samples).convert("RGB")
        if order in _RAW_MODES.values():
            data, step = (self.data, self.step) if size == 1 else (samples.tobytes(), 0)
            return Image.frombytes("RGB", (self.width, self.height), data, "raw", order, step)
        return _from_yuv(samples, order) if "y" in order else _from_bayer(samples, order)

    @property
    def _row_bytes(self) -> int:
        order, size = _LAYOUTS[self.encoding]
        samples = len(order) if order in _RAW_MODES.values() else 2 if "y" in order else 1
        return self.width * samples * size


def to_8_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Many cameras fill only the low 10, 12 or 14 bits of 16, and no message says which."""
    bits = next(bits for bits in (8, 10, 12, 14, 16) if samples.max() < 2**bits)
    return np.asarray(samples >> (bits - 8), np.uint8)


def _from_yuv(samples: NDArray[np.uint8], order: str) -> Image.Image:
    """Each two pixels share a U and a V."""
    pairs = samples[:, : samples.shape[1] // 4 * 4]
    u, v = (pairs[:, order.index(name) :: 4].repeat(2, axis=1) for name in "uv")
    return _merged(pairs[:, order.index("y") :: 2], u, v).convert("RGB", _FROM_YUV)


def _from_bayer(samples: NDArray[np.uint8], tile: str) -> Image.Image:
    whole = samples[: len(samples) // 2 * 2, : samples.shape[1] // 2 * 2]
    places = (divmod(tile.index(colour), 2) for colour in "rgb")
    return _merged(*(whole[row::2, column::2] for row, column in places))


def _merged(*planes: NDArray[np.uint8]) -> Image.Image:
    return Image.merge("RGB", [Image.fromarray(plane) for plane in planes])
