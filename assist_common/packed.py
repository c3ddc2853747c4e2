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
        if len(self.data) > MAX_BYTES:
            return f"The picture is over {MAX_BYTES >> 20} MB"
        try:
            image: Image.Image = Image.open(io.BytesIO(self.data), formats=[*MAX_MEGAPIXELS])
            if image.width * image.height > MAX_MEGAPIXELS[self.mime[6:].upper()] * 1e6:
                return TOO_LARGE
            share = 2 ** max(math.ceil(math.log2(max(image.size) / SHOWN_PX)), 0)
            image.draft("RGB", (image.width // share or 1, image.height // share or 1))
            if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip.
                image = Image.fromarray(to_8_bits(np.asarray(image)))
            return image.convert("RGB").reduce(math.ceil(max(image.size) / SHOWN_PX))
        except Image.DecompressionBombError:
            return TOO_LARGE
        except (OSError, SyntaxError, ValueError):
            return "The picture is damaged, or is neither a JPEG nor a PNG"
