"""Pictures for the scenery. Shadows and haze are painted in, so they cost nothing to render."""

import math

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from assist_sim.site import relief
from assist_sim.site.model import Grid, Site, coordinates
from assist_sim.site.picture import (
    SOIL,
    SUN,
    enlarge,
    ground_colours,
    sand_cover,
    to_image,
    to_pixel,
)

_GROUND_PIXELS = 3072
_HAZE = np.array([214.0, 170.0, 126.0])
_ZENITH = np.array([150.0, 108.0, 78.0])


def ground(site: Site, rng: np.random.Generator) -> Image.Image:
    pixels = _GROUND_PIXELS // 3
    colours = to_image(ground_colours(site, pixels))
    colours = ImageChops.multiply(colours, _shadows(site, pixels).convert("RGB"))
    size = (_GROUND_PIXELS, _GROUND_PIXELS)
    gravel = Image.fromarray(np.tile(np.asarray(_gravel(rng, 512)), (_GROUND_PIXELS // 512,) * 2))
    fine = to_image(sand_cover(site, pixels) * 220).resize(size)
    gravel = Image.composite(Image.new("L", size, 128), gravel, fine)
    return ImageChops.overlay(colours.resize(size, 2), gravel.convert("RGB"))  # 2 is bilinear.


def _gravel(rng: np.random.Generator, pixels: int) -> Image.Image:
    """A tile of grit and flat stones about mid-grey."""
    grit = 128 + 5 * relief.noise(rng, pixels, 2, 12) + rng.normal(0, 4, (pixels, pixels))
    image = to_image(grit)
    draw = ImageDraw.Draw(image)
    for u, v, size, tone in rng.uniform((4, 4, 0, 95), (pixels - 4, pixels - 4, 1, 160), (1500, 4)):
        r = 0.4 + 1.8 * size**4
        draw.ellipse((u - r + 0.7, v - r - 1, u + r + 0.7, v + r - 1), fill=88)
        draw.ellipse((u - r, v - r, u + r, v + r), fill=int(tone))
    return image


def _shadows(site: Site, pixels: int) -> Image.Image:
    image = Image.new("L", (pixels, pixels), 255)
    draw = ImageDraw.Draw(image)
    for thing in site.obstacles:
        for share in (0.0, 0.3, 0.6, 0.9):
            dx, dy = -SUN[:2] / SUN[2] * thing.height_m * share
            u, v = to_pixel(site, pixels, thing.x + dx, thing.y + dy)
            r = thing.radius_m * math.sqrt(1.1 - share**2) * pixels / site.size_m
            draw.ellipse((u - r, v - r, u + r, v + r), fill=150)
    return image.filter(ImageFilter.BoxBlur(1))


def outskirts(rng: np.random.Generator) -> Image.Image:
    """Seen from above: soil in the middle half, fading into haze at the edge."""
    x, y = coordinates(2, 512)
    soil = SOIL * (1 + 0.06 * relief.noise(rng, 512, 2, 20))[..., None]
    haze = 0.6 * relief.smoothstep(np.maximum(abs(x), abs(y)), 0.45, 1)
    return to_image(_mix(soil, _HAZE, haze))


def sky(rng: np.random.Generator) -> Image.Image:
    """A panorama from 45 degrees below the horizon to the zenith, with three ranges of hills."""
    width, height = 2048, 768
    elevation_deg = np.linspace(-45, 90, height)[:, None]
    glow = np.exp(-np.maximum(elevation_deg, 0) / 28)
    colours = np.repeat(_mix(_ZENITH, _HAZE * 1.04, glow), width, axis=1)
    band = slice(0, height // 2)
    gullies = enlarge(relief.noise(rng, 512, 2, 8), width)[band, :, None]
    for mean_deg, spread_deg, haze in ((3.5, 2.2, 0.8), (1.6, 1.2, 0.66), (0.3, 0.5, 0.55)):
        outline = np.interp(
            np.arange(width) / 4, range(513), _closed(relief.noise(rng, 512, 3, 90))
        )
        cover = np.clip((mean_deg + spread_deg * outline - elevation_deg[band]) * 5, 0, 1)
        rock = SOIL * 0.8 * (1 + 0.06 * gullies)
        colours[band] = _mix(colours[band], rock + haze * (_HAZE - rock), cover)
    return to_image(colours)


def stone(rng: np.random.Generator) -> Image.Image:
    """Basalt, dustier toward the top of the picture."""
    dust = np.clip(np.linspace(0, 0.7, 256)[:, None] + 0.2 * relief.noise(rng, 256, 3, 40), 0, 1)
    grain = 1 + 0.1 * relief.noise(rng, 256, 1, 6)
    return to_image(_mix(np.array([104.0, 82.0, 72.0]), SOIL, dust) * grain[..., None])


def bedrock(rng: np.random.Generator) -> Image.Image:
    """Pale mudstone with grit on it, at about a millimetre to a pixel."""
    pixels = 1024
    layers = enlarge(relief.noise(rng, 256, 2, 30), pixels)
    stone = to_image(_mix(np.array([184.0, 146.0, 112.0]), SOIL, 0.4 + 0.2 * layers))
    grit = Image.fromarray(np.tile(np.asarray(_gravel(rng, 512)), (pixels // 512,) * 2))
    return ImageChops.overlay(stone, grit.convert("RGB"))


def fittings() -> Image.Image:
    """The habitat's wall in the left half; in the right, a marker's pole under its flag."""
    image = Image.new("RGB", (512, 256), (236, 230, 220))
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 236, 255, 255), fill=(170, 130, 100))
    draw.rectangle((0, 128, 255, 136), fill=(214, 96, 40))
    for left in range(0, 256, 16):
        draw.line((left, 0, left, 236), fill=(196, 190, 184))
        if left % 32 and abs(left + 8 - 128) > 16:
            draw.rectangle((left + 4, 152, left + 12, 184), fill=(40, 56, 78))
    draw.rectangle((121, 150, 135, 246), fill=(96, 100, 108), outline=(214, 96, 40))
    draw.rectangle((256, 0, 511, 127), fill=(30, 170, 235))
    return image


def _closed(field: Grid) -> Grid:
    return np.append(field[0], field[0, 0])


def _mix(start: Grid, end: Grid, share: Grid) -> Grid:
    return np.asarray(start + share[..., None] * (end - start))
