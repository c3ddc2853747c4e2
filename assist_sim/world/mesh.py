"""Textured triangle meshes, written as Wavefront OBJ, which both simulators read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from assist_sim.site.model import Grid

LIT = "Ka 1 1 1\nKd 1 1 1"
GLOWING = "Ka 0 0 0\nKd 0 0 0\nKe 1 1 1"  # For textures with the light painted in.


@dataclass(frozen=True)
class Mesh:
    """One row a vertex in `points` and `uv`. Faces run anticlockwise, seen from outside."""

    points: Grid
    uv: Grid
    faces: NDArray[np.int64]


def sheet(x: ArrayLike, y: ArrayLike, z: ArrayLike, u: ArrayLike, v: ArrayLike) -> Mesh:
    """A grid of vertices. It faces the side from which columns run right and rows run up."""
    values = np.stack(np.broadcast_arrays(x, y, z, u, v), axis=-1).astype(float)
    index = np.arange(values[..., 0].size).reshape(values.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    flat = values.reshape(-1, 5)
    return Mesh(flat[:, :3], flat[:, 3:], np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
    )


def write_obj(path: Path, mesh: Mesh, texture: Image.Image | None, material: str) -> None:
    """`material` is LIT or GLOWING."""
    shaded = material == LIT
    corners = mesh.points[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    kept = lengths[:, 0] > 1e-9
    faces = mesh.faces[kept] + 1
    normals = normals[kept] / lengths[kept] if shaded else np.array([[0.0, 0.0, 1.0]])
    normal_of = np.broadcast_to(np.arange(1, len(normals) + 1)[:, None], faces.shape)
    text = [
        _lines("v %.4f %.4f %.4f", mesh.points),
        _lines("vt %.5f %.5f", mesh.uv),
        _lines("vn %.3f %.3f %.3f", normals),
        _lines("f" + " %d/%d/%d" * 3, np.stack([faces, faces, normal_of], axis=-1)),
    ]
    if texture is not None:
        name = path.stem
        texture.save(path.with_suffix(".jpg"), quality=90)
        library = f"newmtl {name}\nKs 0 0 0\n{material}\nmap_Kd {name}.jpg\n"
        path.with_suffix(".mtl").write_text(library, encoding="ascii")
        text.insert(0, f"mtllib {name}.mtl\no {name}\nusemtl {name}\n")
    path.write_text("".join(text), encoding="ascii")


def _lines(pattern: str, rows: NDArray[np.generic]) -> str:
    return f"{pattern}\n" * len(rows) % tuple(rows.ravel().tolist())
