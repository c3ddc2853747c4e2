"""BARN's obstacle worlds, with a kinematic robot, a noisy scanner and a simulated person."""

import csv
import math
from collections import defaultdict
from functools import cached_property

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from assist_common.errors import InputError
from assist_common.mission.team import Rover
from assist_common.paths import Stance
from assist_common.sensors import Scan

ROBOT = Rover(
    id="barn",
    external=True,
    scan_topic="scan",
    length_m=0.42,
    width_m=0.33,
    max_speed_mps=0.5,
    max_turn_rps=1.57,
)
RADIUS_M = math.hypot(ROBOT.length_m, ROBOT.width_m) / 2
START, GOAL, GOAL_M = Stance(-2.25 + 3j, 1.57), -2.25 + 13j, 1.0
CYLINDER_M = 0.075
BEAMS = np.radians(np.linspace(-135, 135, 181))
RANGE_M, NOISE_M, DROPOUT = 10.0, 0.01, 0.01
GRID_M, DRAWN_M, HAND_M = 0.05, 3.0, 0.02


def read_worlds(path):
    worlds = defaultdict(list)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                worlds[row["world"]].append(complex(float(row["x_m"]), float(row["y_m"])))
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path}: {error!r}; give a CSV of world,x_m,y_m") from None
    if not worlds:
        raise InputError(f"{path}: holds no world; give a CSV of world,x_m,y_m")
    return [World(np.array(cylinders)) for cylinders in worlds.values()]


class World:
    def __init__(self, cylinders):
        self.cylinders = cylinders

    def scan(self, here, rng):
        """Each cylinder is tried only against the beams that its outline spans."""
        own = self._own(here)
        half = np.arcsin(np.minimum(CYLINDER_M / np.abs(own), 1))
        first, end = np.searchsorted(BEAMS, [np.angle(own) - half, np.angle(own) + half])
        counts = end - first
        beams = np.arange(counts.sum()) + np.repeat(end - np.cumsum(counts), counts)
        turned = np.repeat(own, counts) * np.exp(-1j * BEAMS[beams])
        ranges = np.full(len(BEAMS), np.inf)
        np.minimum.at(ranges, beams, turned.real - np.sqrt(np.abs(CYLINDER_M**2 - turned.imag**2)))
        ranges += rng.normal(0, NOISE_M, len(BEAMS))
        ranges[rng.random(len(BEAMS)) < DROPOUT] = np.inf
        return Scan(BEAMS[0], BEAMS[1] - BEAMS[0], 0.02, RANGE_M, ranges.astype(np.float32))

    def touches(self, here):
        own = self._own(here)
        ends = np.maximum(np.abs(own.real) - ROBOT.length_m / 2, 0)
        sides = np.maximum(np.abs(own.imag) - ROBOT.width_m / 2, 0)
        return bool((np.hypot(ends, sides) < CYLINDER_M).any())

    def persons_path(self, here, rng, failures):
        """How far to reverse, and the waypoints after that. The person sees the whole world.

        They back off until there is room to turn, further after each failure, and draw 3 m of
        the roomiest short route.
        """
        backs = np.arange(0, 0.81, 0.1)
        touch = [self.touches(Stance(here.outward(-each - 0.05), here.yaw_rad)) for each in backs]
        backs = backs[: max(np.append(touch, True).argmax(), 1)]
        backs = backs[min(2 * failures, len(backs) - 1) :]
        room = self._room(here.outward(-backs))
        roomy = (room > RADIUS_M + 0.12) | (np.diff(room, append=0) < 0)
        back_m = float(backs[roomy.argmax()])
        places, after = self._routes
        route = [here.outward(-back_m)]
        cell = np.abs(places - route[0]).argmin()
        while (cell := after[cell]) >= 0 and np.abs(np.diff(route)).sum() < DRAWN_M:
            route.append(places[cell])
        room, corners = self._room(np.array(route)), [0]
        while (start := corners[-1]) < len(route) - 1:
            clear = (
                end
                for end in range(len(route) - 1, start + 1, -1)
                for leg in [self._room(np.linspace(route[start], route[end], end - start + 1))]
                if (leg > np.minimum(room[start : end + 1], 0.5) - 0.04).all()
            )
            corners.append(next(clear, start + 1))
        slips = rng.normal(0, HAND_M, (len(corners) - 1, 2)) @ [1, 1j]
        return back_m, np.array(route)[corners[1:]] + slips

    def _own(self, here):
        return (self.cylinders - here.place) * np.exp(-1j * here.yaw_rad)

    def _room(self, places):
        return self._tree.query(np.column_stack([places.real, places.imag]))[0] - CYLINDER_M

    @cached_property
    def _tree(self):
        return cKDTree(np.column_stack([self.cylinders.real, self.cylinders.imag]))

    @cached_property
    def _routes(self):
        grid = np.arange(-5.5, 1, GRID_M)[:, None] + 1j * np.arange(0, 13.5, GRID_M)
        places, numbers = grid.ravel(), np.arange(grid.size).reshape(grid.shape)
        room = np.maximum(self._room(places), 0.01)
        cost = 1 + (0.35 / room) ** 4 + 1000 * (room < ROBOT.width_m / 2 + 0.08)
        pairs = [
            (numbers[1:], numbers[:-1]),
            (numbers[:, 1:], numbers[:, :-1]),
            (numbers[1:, 1:], numbers[:-1, :-1]),
            (numbers[1:, :-1], numbers[:-1, 1:]),
        ]
        a, b = (np.concatenate([pair[n].ravel() for pair in pairs]) for n in (0, 1))
        graph = coo_matrix(
            (np.abs(places[a] - places[b]) * (cost[a] + cost[b]), (a, b)), (grid.size,) * 2
        )
        goal = np.abs(places - GOAL).argmin()
        return places, dijkstra(graph, directed=False, indices=goal, return_predecessors=True)[1]
