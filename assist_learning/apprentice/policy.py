"""What an apprentice has learned, and the path that it makes of that in a new scene.

A step in a cell costs `1 + weights . features`. The apprentice backs off, and then takes the
cheapest way towards the goal, each for as far as people did in the scenes that were most alike.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray

from assist_common.durable import replace_file
from assist_common.errors import InputError, RefusedError
from assist_common.settings import Range, Share, parse, unparse
from assist_learning.apprentice.scene import (
    CELL,
    EDGE,
    FEATURES,
    Numbers,
    Places,
    Scene,
    cells_at,
    length_of,
)
from assist_learning.apprentice.search import ROOM, Ways

FILE_NAME = "apprentice.json"
MAX_BYTES = 2_000_000
MAX_PRECEDENTS = 1000
NEIGHBOURS = 5
TURNING_ROOM, MOST_BACK = 1.4, 2.0
LEAST_GAIN = 1.0  # A shorter path changes nothing.
_Size = Annotated[float, Range(0, 1e4)]


@dataclass(frozen=True, kw_only=True)
class Precedent:
    """A scene that a person got a robot out of, and how far they went backwards and then on."""

    outline: Annotated[tuple[Share, ...], Range(14, 14)]
    back: _Size
    onward: _Size


@dataclass(frozen=True)
class Proposal:
    back: float  # Straight backwards, first.
    corners: Places  # Then forwards, from where that ends.

    @property
    def way(self) -> Places:
        return np.append(0j, self.corners)


@dataclass(frozen=True, kw_only=True)
class Apprentice:
    version: Literal[1] = 1
    weights: Annotated[tuple[_Size, ...], Range(len(FEATURES), len(FEATURES))]
    precedents: Annotated[tuple[Precedent, ...], Range(1, MAX_PRECEDENTS)]
    familiar: _Size  # A scene whose outline is further than this from all of theirs is declined.

    def propose(self, scene: Scene, longest: float = EDGE) -> Proposal:
        """It goes only where the scan shows room. Raises `RefusedError` to decline."""
        distances = np.linalg.norm(self._outlines - scene.outline, axis=1)
        if distances.min() > self.familiar:
            raise RefusedError("this is unlike anything that it has learned from")
        alike = [self.precedents[n] for n in np.argsort(distances)[:NEIGHBOURS]]
        back = _backing_off(scene, float(np.median([each.back for each in alike])), longest)
        onward = min(float(np.median([each.onward for each in alike])), longest - back)
        ways = Ways(scene, 1 + scene.features @ np.array(self.weights))
        way = _as_far_as_seen(ways.way_from(complex(-back)), scene, onward)
        if length_of(way) < LEAST_GAIN:
            raise RefusedError("its scan shows no way on")
        return Proposal(back, ways.straightened(way))

    @cached_property
    def _outlines(self) -> Numbers:
        return np.array([each.outline for each in self.precedents])


def read_apprentice(path: Path) -> Apprentice:
    """`path` is the file, or the folder that `assist learn` wrote."""
    path = path / FILE_NAME if path.is_dir() else path
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is over {MAX_BYTES // 10**6} MB")
        return parse(Apprentice, json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError, InputError) as error:
        raise InputError(f"{path}: {error}; give a folder that assist learn wrote") from None


def write_apprentice(apprentice: Apprentice, folder: Path) -> None:
    replace_file(folder / FILE_NAME, json.dumps(unparse(apprentice)).encode())


def _backing_off(scene: Scene, usual: float, longest: float) -> float:
    """As far as is usual, or further until there is room to turn, while there is room behind."""
    steps = np.arange(0, min(max(usual, MOST_BACK), longest) + CELL / 2, CELL)
    steps = steps[: _fitting(scene, -steps + 0j)]
    room = np.minimum(scene.clearance[cells_at(-steps + 0j)], TURNING_ROOM)
    far_enough = steps >= min(usual, steps[-1]) - CELL / 2
    return float(steps[np.where(far_enough, room, 0).argmax()])


def _as_far_as_seen(way: Places, scene: Scene, longest: float) -> Places:
    travelled = np.append(0, np.cumsum(np.abs(np.diff(way))))
    allowed = (travelled <= longest) & ~scene.hidden[cells_at(way)]
    return way[: min(_leading(allowed), _fitting(scene, way))]


def _fitting(scene: Scene, way: Places) -> int:
    """How many of its first places have room, or at least no less than the first has."""
    clearance = scene.clearance[cells_at(way)]
    return _leading(clearance >= min(ROOM, clearance[0]) - CELL / 4)


def _leading(truths: NDArray[np.bool_]) -> int:
    return int(np.logical_and.accumulate(truths).sum())
