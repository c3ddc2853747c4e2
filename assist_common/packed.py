"""A JPEG or PNG from a robot: a compressed camera's frame, or the picture of a question."""

import io
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from assist_common.frame import to_8_bits

MAX_BYTES = 16 * 2**20
MAX_MEGAPIXELS = {"JPEG": 20, "PNG": 5}  # Only a JPEG can be decoded at a smaller size.
TOO_LARGE = "The picture is over {JPEG} megapixels as a JPEG, or {PNG} as a PNG".format(
    **MAX_MEGAPIXELS
)
SHOWN_PX, _GLIMPSE_PX = 1920, 160


@dataclass(frozen=True, eq=False)
class Packed:
    """With no `fault`, `data` has been decoded whole, and may be sent on as it is."""

    stamp_s: float
    data: bytes

    @property
    def fault(self) -> str:
        return self._checked if isinstance(self._checked, str) else ""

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
    def _checked(self) -> Image.Image | str:
        """A JPEG is read to its end far sooner at its smallest size."""
        return self._decoded if self.mime == "image/png" else self._decode(_GLIMPSE_PX)

    @cached_property
    def _decoded(self) -> Image.Image | str:
        return self._decode(SHOWN_PX)

    def _decode(self, most_px: int) -> Image.Image | str:
        if len(self.data) > MAX_BYTES:
            return f"The picture is over {MAX_BYTES >> 20} MB"
        try:
            image: Image.Image = Image.open(io.BytesIO(self.data), formats=[*MAX_MEGAPIXELS])
            if image.width * image.height > MAX_MEGAPIXELS[self.mime[6:].upper()] * 1e6:
                return TOO_LARGE
            share = 2 ** max(math.ceil(math.log2(max(image.size) / most_px)), 0)
            image.draft("RGB", (image.width // share or 1, image.height // share or 1))
            if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip.
                image = Image.fromarray(to_8_bits(np.asarray(image)))
            image.load()
            image = image if image.mode == "RGB" else image.convert("RGB")
            factor = math.ceil(max(image.size) / most_px)
            return image.reduce(factor) if factor > 1 else image
        except Image.DecompressionBombError:
            return TOO_LARGE
        except (OSError, SyntaxError, ValueError):
            return "The picture is damaged, or is neither a JPEG nor a PNG"
