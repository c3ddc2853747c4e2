"""A JPEG or PNG from a robot: a compressed camera's frame, or the picture of a question."""

import io
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

MAX_BYTES = 16 * 2**20
MAX_PIXELS = 16 * 2**20  # Above 4K video, and a 12-megapixel photograph.
SHOWN_PX = 1920


@dataclass(frozen=True, eq=False)
class Packed:
    """With no `fault`, `data` has been decoded whole, and may be sent on as it is."""

    stamp_s: float
    data: bytes

    @property
    def fault(self) -> str:
        return self._decoded if isinstance(self._decoded, str) else ""

    @property
    def picture(self) -> Image.Image:
        """In RGB, and no larger than a screen needs."""
        if isinstance(self._decoded, str):
            raise ValueError(self._decoded)
        return self._decoded

    @property
    def mime(self) -> str:
        return "image/png" if self.data.startswith(b"\x89PNG") else "image/jpeg"

    @cached_property
    def _decoded(self) -> Image.Image | str:
        too_large = f"The picture is over {MAX_PIXELS >> 20} megapixels or {MAX_BYTES >> 20} MB"
        if len(self.data) > MAX_BYTES:
            return too_large
        try:
            image: Image.Image = Image.open(io.BytesIO(self.data), formats=("JPEG", "PNG"))
            if image.width * image.height > MAX_PIXELS:
                return too_large
            if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip.
                image = image.convert("I").point(lambda value: value * (1 / 256))
            image.thumbnail((SHOWN_PX, SHOWN_PX), reducing_gap=1.0)
            return image.convert("RGB")
        except Image.DecompressionBombError:
            return too_large
        except (OSError, SyntaxError, ValueError):
            return "The picture is damaged, or is neither a JPEG nor a PNG"
