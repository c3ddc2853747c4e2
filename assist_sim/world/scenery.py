"""The site as meshes."""

import math
from pathlib import Path

import numpy as np

from assist_sim.site.model import Place, Site, coordinates
from assist_sim.world import textures
from assist_sim.world.mesh import GLOWING, LIT, Mesh, join, sheet, write_obj
from assist_tasks.ground import Obstacle

SLAB_M = (0.86, 1.0, 0.4)  # The bedrock that props lie on.
_HORIZON_M = 400.0


def write_scenery(site: Site, folder: Path, *, seen: bool) -> dict[str, bool]:
    """Write ground.obj and, if anything will look at the site, the rest.

    Returns the name of each mesh to draw, and whether it glows.
    """
    if not seen:
        write_obj(folder / "ground.obj", ground(site), None, GLOWING)
        return {}
    rng = np.random.default_rng([site.seed, 2])
    markers = [_marker(site, place) for name, place in site.places.items() if name != "habitat"]
    rocks = [_rock(site, rock, rng) for rock in site.rocks]
    parts = {
        "ground": (ground(site), textures.ground(site, rng), GLOWING),
        "outskirts": (_outskirts(site), textures.outskirts(rng), GLOWING),
        "sky": (_sky(), textures.sky(rng), GLOWING),
        "rocks": (join([*rocks, _pebbles(site, rng)]), textures.stone(rng), LIT),
        "fittings": (join([_habitat(site), *markers]), textures.fittings(), LIT),
    }
    for name, (mesh, texture, material) in parts.items():
        write_obj(folder / f"{name}.obj", mesh, texture, material)
    return {name: material == GLOWING for name, (_, _, material) in parts.items()}


def write_slab(site: Site, folder: Path) -> None:
    """slab.obj, whose flat top is at its origin and has a ragged edge outside `SLAB_M`."""
    rng = np.random.default_rng([site.seed, 3])
    angle = np.linspace(math.pi, -math.pi, 25)
    outline = np.array([np.cos(angle), np.sin(angle)])
    ragged = rng.uniform(1.0, 1.12, len(angle) - 1)
    outline *= np.append(ragged, ragged[0]) / (outline**8).sum(axis=0) ** (1 / 8)
    out, z = np.array([(0, 1, 1.05, 1.2), (0, 0, -0.02, -SLAB_M[2])])[..., None]
    x, y = out * outline[0] * SLAB_M[0] / 2, out * outline[1] * SLAB_M[1] / 2
    mesh = sheet(x, y, z, 0.5 + x / 1.4, 0.5 + y / 1.4)
    write_obj(folder / "slab.obj", mesh, textures.bedrock(rng), LIT)


def ground(site: Site) -> Mesh:
    x, y = coordinates(site.size_m, len(site.heights))
    return sheet(x, y, site.heights, x / site.size_m + 0.5, y / site.size_m + 0.5)


def _outskirts(site: Site) -> Mesh:
    """Square rings that carry the edge of the ground out to the horizon."""
    angle = np.linspace(math.pi, -math.pi, 129)
    square = np.array([np.cos(angle), np.sin(angle)])
    sx, sy = square / abs(square).max(axis=0)
    half_m = site.size_m / 2
    out = np.linspace(0, 1, 6)[:, None]
    reach_m = (half_m - 0.5) * (_HORIZON_M / half_m) ** out
    z = site.heights_at(sx * half_m, sy * half_m) * (1 - out**2) - 0.15
    u, v = 0.5 + sx * (1 + out) / 4, 0.5 + sy * (1 + out) / 4
    return sheet(sx * reach_m, sy * reach_m, z, u, v)


def _sky() -> Mesh:
    u, v = np.linspace(0, 1, 33), np.linspace(0.28, 0.998, 13)[:, None]
    azimuth, elevation = -2 * math.pi * u, np.radians(135 * v - 45)
    ring_m = _HORIZON_M * np.cos(elevation)
    z = _HORIZON_M * np.sin(elevation)
    return sheet(ring_m * np.cos(azimuth), ring_m * np.sin(azimuth), z, u, v)


def _rock(site: Site, rock: Obstacle, rng: np.random.Generator) -> Mesh:
    """A lump, chipped by planes, that fills the cylinder which stops the rover."""
    u, v = np.linspace(0, 1, 11), np.linspace(0, 1, 6)[:, None]
    azimuth, elevation = 2 * math.pi * (u + v / 4) + rng.uniform(0, 7), 1.97 * v - 0.4
    ring = np.cos(elevation).clip(0) ** 0.6
    points = np.stack(
        np.broadcast_arrays(ring * np.cos(azimuth), ring * np.sin(azimuth), np.sin(elevation)), -1
    )
    for normal in rng.normal((0, 0, 0.7), (1, 1, 0.5), (9, 3)):
        normal /= np.linalg.norm(normal)
        points -= (points @ normal - rng.uniform(0.65, 0.95)).clip(0)[..., None] * normal
    x, y = (
        rock.x + 1.08 * rock.radius_m * points[..., 0],
        rock.y + 1.08 * rock.radius_m * points[..., 1],
    )
    return sheet(x, y, site.heights_at(x, y) + rock.height_m * points[..., 2], u, v)


def _pebbles(site: Site, rng: np.random.Generator, count: int = 1200) -> Mesh:
    """Stones too small to matter to a wheel. They show a driver that the rover moves."""
    centres = rng.normal((5, 0), 15, (count, 2))
    centres = centres[[abs(c).max() < site.limit_m and not site.softness_at(*c) for c in centres]]
    shape = np.array([(1, 0, -0.1), (0, 1, -0.1), (-1, 0, -0.1), (0, -1, -0.1), (0, 0, 0.6)])
    size_m = 0.04 + 0.09 * rng.random((len(centres), 1, 1)) ** 3
    points = size_m * (shape + rng.uniform(-1, 1, (len(centres), 5, 3)) * (0.45, 0.45, 0.1))
    points[..., :2] += centres[:, None]
    points[..., 2] += site.heights_at(points[..., 0], points[..., 1])
    faces = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])
    faces = faces + 5 * np.arange(len(centres))[:, None, None]
    uv = rng.uniform(0.1, 0.9, (len(centres), 1, 2)) + 0.1 * shape[:, :2]
    return Mesh(points.reshape(-1, 3), uv.reshape(-1, 2), faces.reshape(-1, 3))


def _habitat(site: Site) -> Mesh:
    """A dome on a drum, with its door toward +x."""
    home = site.habitat
    radius = home.radius_m * np.array([1, 1, 1, 0.93, 0.75, 0.45, 0])[:, None]
    level = np.array([-0.4, 0, 0.55, 0.7, 0.85, 0.96, 1])[:, None]
    u = np.linspace(0, 1, 33)
    azimuth = 2 * math.pi * (u - 0.5)
    x, y = home.x + radius * np.cos(azimuth), home.y + radius * np.sin(azimuth)
    z = site.height_at(home.x, home.y) + home.height_m * level
    return sheet(x, y, z, u * 0.498, level.clip(0.01, 0.99))


def _marker(site: Site, place: Place) -> Mesh:
    """A pole with a blue diamond, which a rover drives through."""
    radius = np.array([0.07, 0.07, 0.07, 0.3, 0])[:, None]
    z = site.height_at(*place) + np.array([-0.1, 1.6, 1.6, 1.9, 2.2])[:, None]
    azimuth = np.linspace(0, 2 * math.pi, 7)
    x, y = place.x + radius * np.cos(azimuth), place.y + radius * np.sin(azimuth)
    return sheet(x, y, z, 0.75, np.array([0.2, 0.3, 0.7, 0.8, 0.9])[:, None])
