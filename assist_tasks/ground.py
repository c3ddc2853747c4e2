"""What a task may know of the ground. Positions are metres in the map frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from assist_common.paths import Patch
from assist_common.pose import Pose

Point = tuple[float, float]


@dataclass(frozen=True)
class Obstacle:
    """An upright cylinder that stops a rover. `mapped` ones are known from orbit."""

    x: float
    y: float
    radius_m: float
    height_m: float
    mapped: bool


@dataclass(frozen=True)
class Sand:
    """A round patch of drift. Softness runs from 0, firm, to 1."""

    x: float
    y: float
    radius_m: float
    softness: float


class Ground(Protocol):
    @property
    def rocks(self) -> tuple[Obstacle, ...]: ...
    @property
    def habitat(self) -> Obstacle: ...
    @property
    def sand(self) -> tuple[Sand, ...]: ...
    @property
    def places(self) -> Mapping[str, Point]: ...
    @property
    def rovers(self) -> Mapping[str, Pose]: ...  # Where each of a fleet last said it was.
    @property
    def keep_out(self) -> Sequence[Patch]: ...  # What operators have marked for this rover.
    @property
    def avoided(self) -> Sequence[Patch]: ...  # What the site memory advises against.
    @property
    def limit_m(self) -> float: ...
    def slope_at(self, x: float, y: float) -> float: ...
    def softness_at(self, x: float, y: float) -> float: ...
    def clearance_at(self, x: float, y: float) -> float: ...
