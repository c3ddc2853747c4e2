"""What an apprentice has learned, and the path that it makes of that in a new scene.

A step in a cell costs `1 + weights . features`. The apprentice backs off, and then takes the
cheapest way towards the goal, each for as far as people did in the scenes that were most alike.
"""

import json
from collections.abc import Iterator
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
SHY = 0.9  # It stops this far from where its scan cannot see, as anything may stand there.
LEAST_GAIN = 1.0  # A shorter path changes nothing.
_FIRST_LEGS = 2 * np.exp(1j * np.radians(np.arange(0, 360, 20)))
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

    def proposals(
        self, scene: Scene, longest: float = EDGE, most_back: float = EDGE
    ) -> Iterator[Proposal]:
        """The best first. Each goes only where the scan shows room. Raises `RefusedError`."""
        distances = np.linalg.norm(self._outlines - scene.outline, axis=1)
        if distances.min() > self.familiar:
            raise RefusedError("this is unlike anything that it has learned from")
        alike = [self.precedents[n] for n in np.argsort(distances)[:NEIGHBOURS]]
        usual = float(np.median([each.back for each in alike]))
        backs = _backings_off(scene, usual, min(longest, most_back))
        onward = float(np.median([each.onward for each in alike]))
        ways = Ways(scene, 1 + scene.features @ np.array(self.weights))
        for back, first in _openings(backs, ways):
            start = complex(-back)
            rest = ways.way_from(start + first)
            opening = start + first * np.linspace(0, 1, round(abs(first) / CELL), endpoint=False)
            way = _as_far_as_seen(np.append(opening, rest), scene, min(onward, longest - back))
            if length_of(way) >= LEAST_GAIN + abs(first):
                corners = ways.straightened(way[len(opening) :])
                yield Proposal(back, np.append(opening[:1], corners))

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


def _backings_off(scene: Scene, usual: float, longest: float) -> list[float]:
    """First as far as is usual, or on until there is room to turn; then the furthest, and so on."""
    furthest = min(max(usual, MOST_BACK), longest)
    steps = np.linspace(0, furthest, round(furthest / CELL) + 1)
    places = -steps.astype(np.complex128)
    count = _fitting(scene, places)
    steps, room = steps[:count], np.minimum(scene.clearance[cells_at(places[:count])], TURNING_ROOM)
    far_enough = steps >= min(usual, steps[-1]) - CELL / 2
    best = int(np.where(far_enough, room, 0).argmax())
    return [*dict.fromkeys(float(steps[n]) for n in (best, -1, count // 2, 0))]


def _openings(backs: list[float], ways: Ways) -> Iterator[tuple[float, complex]]:
    """How far to back off, and a first straight leg. That is 0 for simply the cheapest way."""
    yield from ((back, 0j) for back in backs)
    turned = [(back, complex(leg)) for back in backs for leg in _FIRST_LEGS]
    yield from sorted(turned, key=lambda each: ways.cost_by(-each[0], each[1] - each[0]))


def _as_far_as_seen(way: Places, scene: Scene, longest: float) -> Places:
    travelled = np.append(0, np.cumsum(np.abs(np.diff(way))))
    seen = scene.from_hidden(way)
    allowed = (travelled <= longest) & (seen >= min(SHY, seen[0]))
    return way[: min(_leading(allowed), _fitting(scene, way))]


def _fitting(scene: Scene, way: Places) -> int:
    """How many of its first places have room, or at least no less than the first has."""
    clearance = scene.clearance[cells_at(way)]
    return _leading(clearance >= min(ROOM, clearance[0]) - CELL / 4)


def _leading(truths: NDArray[np.bool_]) -> int:
    return int(np.logical_and.accumulate(truths).sum())
