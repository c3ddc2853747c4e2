"""Learn an apprentice from people's recoveries, and judge it on recoveries that it has not seen.

The weights are fitted by maximum margin planning (Ratliff, Bagnell and Zinkevich, 2006): they move
until each person's way, continued to the goal, is cheaper than every way that is unlike it.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from assist_common.errors import RefusedError
from assist_common.progress import shown
from assist_learning.apprentice.policy import MAX_PRECEDENTS, Apprentice, Precedent
from assist_learning.apprentice.scene import (
    CELL,
    CELLS,
    EDGE,
    FEATURES,
    Numbers,
    Places,
    Scene,
    along,
    length_of,
)
from assist_learning.apprentice.search import Ways, total_along

STEPS, RATE = 800, 0.5  # Of AdaGrad, each on one recovery.
MARGIN = 0.4  # While it learns, a step far from the person's way costs this much less.
UNUSUAL = 1.2  # Times the distance within which 99% of its scenes have a neighbour.
HELD_OUT = 5  # One in so many.
JUDGED = 8.0  # The length over which two ways are compared.


@dataclass(frozen=True, eq=False)
class Recovery:
    """`way` is where the person took the robot, from where it stood, in the scene's terms."""

    id: str
    scene: Scene
    way: Places

    @property
    def held_out(self) -> bool:
        """By its id, so that no later version learns from what an earlier one was judged on."""
        return zlib.crc32(self.id.encode()) % HELD_OUT == 0

    @cached_property
    def back(self) -> float:
        """How far it first went straight backwards."""
        places = self._places
        straight = np.append(np.diff(places).real < -0.9 * CELL, False)
        return float(-places[straight.argmin()].real)

    @cached_property
    def onward(self) -> Places:
        """The rest, while it is on the grid."""
        rest = self._places[round(self.back / CELL) :]
        return rest[np.logical_and.accumulate(np.abs(rest) < EDGE)]

    @cached_property
    def _places(self) -> Places:
        return along(self.way, np.arange(0, min(length_of(self.way), 4 * EDGE) + CELL, CELL))


@dataclass(frozen=True)
class Judgement:
    """`error` is the mean distance from the person's way, in the robot's radii.

    A recovery that is declined counts as if the robot had stayed where it was.
    """

    recoveries: int
    declined: int
    error: float


def train(recoveries: Sequence[Recovery], seed: int = 0) -> Apprentice:
    """Of at least two. Only the latest `MAX_PRECEDENTS` count."""
    recoveries = recoveries[-MAX_PRECEDENTS:]
    outlines = np.array([each.scene.outline for each in recoveries])
    to_neighbour = cKDTree(outlines).query(outlines, 2)[0][:, 1]
    precedents = (
        Precedent(
            outline=tuple(outline.round(3).tolist()),
            back=round(each.back, 2),
            onward=round(length_of(each.onward), 2),
        )
        for each, outline in zip(recoveries, outlines, strict=True)
    )
    return Apprentice(
        weights=tuple(_weights(recoveries, np.random.default_rng(seed)).tolist()),
        precedents=tuple(precedents),
        familiar=UNUSUAL * float(np.quantile(to_neighbour, 0.99)) + 0.01,  # Above the rounding.
    )


def judge(apprentice: Apprentice, recoveries: Sequence[Recovery]) -> Judgement:
    errors, declined = [], 0
    for each in recoveries:
        try:
            way = next(apprentice.proposals(each.scene)).way
        except (RefusedError, StopIteration):
            way, declined = np.zeros(1, complex), declined + 1
        distances = np.linspace(0, min(length_of(each.way), JUDGED), 25)
        errors.append(np.abs(along(way, distances) - along(each.way, distances)).mean())
    return Judgement(len(recoveries), declined, float(np.mean(errors)))


def _weights(recoveries: Sequence[Recovery], rng: np.random.Generator) -> Numbers:
    """The mean over the second half of the steps."""
    weights, squares, seen = np.zeros(len(FEATURES)), np.full(len(FEATURES), 1e-3), []
    order = rng.integers(len(recoveries), size=min(STEPS, 20 * len(recoveries)))
    for number in shown(order, "training", "steps"):
        slope = _slope(recoveries[number], weights)
        squares += slope**2
        seen.append(weights := np.maximum(weights - RATE * slope / np.sqrt(squares), 0))
    return np.asarray(np.mean(seen[len(seen) // 2 :], axis=0))


def _slope(recovery: Recovery, weights: Numbers) -> Numbers:
    """Of how much more the person's way costs than the cheapest."""
    scene, theirs = recovery.scene, recovery.onward
    if len(theirs) < 2:
        return np.zeros(len(FEATURES))
    astray = np.abs(CELLS[:, None] - theirs[::3]).min(axis=1)
    reach = np.abs(CELLS) <= np.abs(theirs).max()
    ways = Ways(scene, 1 + scene.features @ weights - MARGIN * reach * np.minimum(astray / 2, 1))
    continued = np.append(theirs, ways.way_from(theirs[-1]))
    return total_along(continued, scene.features) - total_along(
        ways.way_from(theirs[0]), scene.features
    )
