"""A camera that drives over stony ground, rendered, with a sensor's noise."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

GROUND_PX, PX_PER_M = 2048, 100


def _ground(rng):
    shade = sum(
        np.asarray(
            Image.fromarray(rng.normal(0, 1, (n, n)).astype("f")).resize((GROUND_PX,) * 2, 3)
        )
        * weight
        for n, weight in ((8, 14), (32, 9), (128, 6), (512, 5))
    )
    image = Image.fromarray((shade[..., None] + (150, 112, 84)).clip(0, 255).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    for x, y, size, tone in rng.uniform(0, (GROUND_PX, GROUND_PX, 1, 90), (5000, 4)):
        r, tone = 1.5 + 14 * size**5, round(tone)
        draw.ellipse((x - r + 2, y - r - 2, x + r + 2, y + r - 2), fill=(60, 44, 36))
        draw.ellipse((x - r, y - r, x + r, y + r), fill=(105 + tone, 85 + tone, 70 + tone))
    return image.filter(ImageFilter.GaussianBlur(0.8))


def drive(count, width=1280, height=720, fps=15, speed_mps=0.8):
    """RGB frames from 1 m up, as the robot goes ahead and weaves."""
    rng = np.random.default_rng(1)
    ground, focal, sky = _ground(rng), 0.8 * width, height // 5
    horizon = sky - 0.09 * focal  # The ground is drawn out to 11 m.
    lens = np.array([[1, 0, -width / 2], [0, 0, focal], [0, 1, -horizon]])
    for number in range(count):
        yaw, ahead_m = 0.3 * np.sin(number / fps), speed_mps * number / fps
        cos, sin = PX_PER_M * np.cos(yaw), PX_PER_M * np.sin(yaw)
        place = np.array([[cos, sin, GROUND_PX / 2], [-sin, cos, PX_PER_M * ahead_m], [0, 0, 1]])
        warp = (place @ lens).ravel()
        frame = np.array(ground.transform((width, height), 2, (warp / warp[8])[:8], 2), float)
        frame[:sky] = np.linspace((160, 118, 88), (214, 170, 126), sky)[:, None]
        yield (frame + rng.normal(0, 1.5, (height, width, 1))).clip(0, 255).astype(np.uint8)
