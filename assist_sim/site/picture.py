"""The site from above."""

import io

import numpy as np
from PIL import Image, ImageDraw

from assist_common.records import SiteMap
from assist_sim.site import relief
from assist_sim.site.model import SAND_EDGE_M, Grid, Site, coordinates
from assist_tasks.ground import Obstacle

SUN = np.array([-0.35, -0.62, 0.70])  # Toward the sun; nearly of unit length.
SOIL = np.array([176.0, 116.0, 76.0])
_SAND = np.array([208.0, 152.0, 102.0])


def site_map(site: Site) -> SiteMap:
    """The orbital map: relief, sand, the habitat and the mapped rocks only."""
    png = io.BytesIO()
    overhead(site, 640).save(png, "PNG")
    return SiteMap(size_m=site.size_m, png=png.getvalue())


def overhead(site: Site, pixels: int, *, unmapped: bool = False) -> Image.Image:
    image = to_image(ground_colours(site, pixels))
    draw = ImageDraw.Draw(image)

    def box(thing: Obstacle) -> tuple[float, float, float, float]:
        u, v = to_pixel(site, pixels, thing.x, thing.y)
        r = thing.radius_m * pixels / site.size_m
        return u - r, v - r, u + r, v + r

    for rock in site.rocks:
        if rock.mapped:
            draw.ellipse(box(rock), fill=(78, 54, 44), outline=(48, 32, 26))
        elif unmapped:
            draw.ellipse(box(rock), outline=(48, 32, 26), width=2)
    draw.ellipse(box(site.habitat), fill=(232, 228, 220), outline=(90, 90, 96), width=2)
    return image


def to_pixel(site: Site, pixels: int, x: float, y: float) -> tuple[float, float]:
    return (0.5 + x / site.size_m) * pixels, (0.5 - y / site.size_m) * pixels


def to_image(colours: Grid) -> Image.Image:
    """Turn rows that start at -y into a picture with +y up."""
    return Image.fromarray(colours[::-1].clip(0, 255).astype(np.uint8))


def ground_colours(site: Site, pixels: int) -> Grid:
    """Sunlit soil and rippled sand as RGB, with row 0 at -y."""
    rng = np.random.default_rng([site.seed, 1])
    mottle = enlarge(relief.noise(rng, 256, 1.5, 7), pixels)
    colours = SOIL + mottle[..., None] * (4.5, 4.0, 3.0)
    cover = sand_cover(site, pixels)
    sandy = cover > 0
    x, y = coordinates(site.size_m, pixels)
    ripples = 1 + 0.08 * np.sin(11 * x[sandy] + 6 * y[sandy] + 4 * mottle[sandy])
    colours[sandy] += cover[sandy][:, None] * (_SAND * ripples[:, None] - colours[sandy])
    return np.asarray(colours * enlarge(sunlight(site.heights, site.cell_m), pixels)[..., None])


def sand_cover(site: Site, pixels: int) -> Grid:
    """How much of each pixel looks like sand, 0 to 1. Softer patches are paler."""
    cover = np.zeros((pixels, pixels))
    x, y = coordinates(site.size_m * (1 - 1 / pixels), pixels)
    for patch in site.sand:
        r = patch.radius_m
        near = np.ix_(abs(y[:, 0] - patch.y) < r, abs(x[0] - patch.x) < r)
        distance_m = np.hypot(x[near] - patch.x, y[near] - patch.y)
        share = relief.smoothstep(distance_m, r, r - SAND_EDGE_M) * (0.5 + 0.5 * patch.softness)
        cover[near] = np.maximum(cover[near], share)
    return cover


def sunlight(heights: Grid, cell_m: float) -> Grid:
    """Brightness of each sample, 1 where level. Slopes are stressed so that they can be read."""
    north, east = np.gradient(heights, cell_m)
    return np.asarray(1 - 0.45 * np.tanh(2.8 * (east * SUN[0] + north * SUN[1])))


def enlarge(grid: Grid, pixels: int) -> Grid:
    image = Image.fromarray(grid.astype(np.float32)).resize((pixels, pixels), 3)  # Bicubic.
    return np.asarray(image, dtype=float)


def preview(site: Site, pixels: int = 960) -> Image.Image:
    """For whoever plans a mission: every rock, the places, and contours a metre apart."""
    image = overhead(site, pixels, unmapped=True)
    level = np.floor(site.heights_at(*coordinates(site.size_m, pixels)))
    contour = (level != np.roll(level, 1, axis=0)) | (level != np.roll(level, 1, axis=1))
    image.paste((70, 45, 30), mask=to_image(contour * 110.0))
    draw = ImageDraw.Draw(image)
    for name, place in site.places.items():
        u, v = to_pixel(site, pixels, *place)
        draw.ellipse((u - 5, v - 5, u + 5, v + 5), fill=(30, 170, 235), outline="white")
        draw.text((u + 9, v - 6), name, fill="white")
    draw.line((20, pixels - 20, 20 + 10 * pixels / site.size_m, pixels - 20), "white", width=3)
    draw.text((20, pixels - 38), "10 m. Contours every 1 m. North is up.", fill="white")
    return image
