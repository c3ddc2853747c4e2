"""A simulated laser that looks all round. It sees rocks and the habitat, and no slope or sand."""

import math
from collections.abc import Sequence

import numpy as np

from assist_common.pose import Pose
from assist_common.sensors import Scan
from assist_tasks.ground import Obstacle

BEAMS = np.arange(360) * math.tau / 360
RANGE_M, NOISE_M = 12.0, 0.02


class Scanner:
    def __init__(self, obstacles: Sequence[Obstacle], frame: str, rng: np.random.Generator) -> None:
        self._centres = np.array([complex(each.x, each.y) for each in obstacles])
        self._radii_m = np.array([each.radius_m for each in obstacles])
        self._frame, self._rng = frame, rng

    def scan(self, truth: Pose) -> Scan:
        offsets = self._centres - complex(truth.x_m, truth.y_m)
        near = np.abs(offsets) < RANGE_M + self._radii_m
        seen = offsets[near, None] * np.exp(-1j * (truth.yaw_rad + BEAMS))  # Each beam along +x.
        inside = self._radii_m[near, None] ** 2 - seen.imag**2
        hit = (inside > 0) & (seen.real > 0)
        ranges = np.where(hit, seen.real - np.sqrt(np.abs(inside)), np.inf).min(0, initial=np.inf)
        ranges += self._rng.normal(0, NOISE_M, len(BEAMS))
        return Scan(0.0, float(BEAMS[1]), 0.05, RANGE_M, ranges.astype(np.float32), self._frame)
