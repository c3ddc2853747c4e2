"""What lies on the ground. The sample's shape, its turn and the clutter make the difficulty."""

import cmath
import math
from functools import lru_cache

import numpy as np

from assist_common.records import Subtask
from assist_common.seeds import generator
from assist_tasks import mars_arm
from assist_tasks.props import Body, Prop

_GREEN, _ROCK = (0.15, 0.75, 0.55), (0.3, 0.22, 0.18)
SAMPLES = (  # By difficulty. A short one is easily missed, and a wide one easily hit.
    Body(name="bar", size_m=(0.11, 0.05, 0.035), mass_kg=0.2, colour=_GREEN),
    Body(name="cube", size_m=(0.045, 0.045, 0.045), mass_kg=0.15, colour=_GREEN),
    Body(name="slab", size_m=(0.11, 0.065, 0.025), mass_kg=0.2, colour=_GREEN),
)
ROCKS = tuple(
    Body(name=f"rock_{number}", size_m=(0.07, 0.06, 0.05), mass_kg=2.0, colour=_ROCK)
    for number in range(3)
)
_MOST_TURN_RAD = (0.4, 1.0, math.pi / 2)
_CLUTTER = ((1, 0.06), (2, 0.02), (3, 0.005))  # How many rocks, and the least gap that they leave.
_SCATTER_M = 0.03  # How much wider the gap may be.
_ROCK_RADIUS_M = math.hypot(*ROCKS[0].size_m[:2]) / 2
_FINGERS_M = (mars_arm.FINGER_WIDTH_M, mars_arm.FINGER_GAP_M + 2 * mars_arm.FINGER_THICKNESS_M)


def sample_of(subtask: Subtask) -> Body:
    return SAMPLES[_level(subtask)]


def lay_out(subtask: Subtask) -> tuple[Prop, ...]:
    """The sample first. The open fingers always fit round it, if they are placed exactly."""
    return _lay_out(subtask.seed, _level(subtask))


def _level(subtask: Subtask) -> int:
    return min(max(round(subtask.difficulty), 1), 3) - 1


@lru_cache(maxsize=256)
def _lay_out(seed: int, level: int) -> tuple[Prop, ...]:
    rng, body = generator(seed, "props"), SAMPLES[level]
    x_m, y_m = rng.uniform(*mars_arm.PATCH_X_M), rng.uniform(*mars_arm.PATCH_Y_M)
    yaw_rad = rng.uniform(-1, 1) * _MOST_TURN_RAD[level]
    props = [Prop(body=body, x_m=x_m, y_m=y_m, yaw_rad=yaw_rad)]
    count, gap_m = _CLUTTER[level]
    for rock, offset in zip(ROCKS, _beside(body, count, gap_m, rng), strict=False):
        place = complex(x_m, y_m) + offset * cmath.rect(1, yaw_rad)
        props.append(Prop(body=rock, x_m=place.real, y_m=place.imag, yaw_rad=rng.uniform(0, 3)))
    return tuple(props)


def _beside(body: Body, count: int, gap_m: float, rng: np.random.Generator) -> list[complex]:
    """Places for rocks, in the sample's frame. They are spread round it, so none can touch."""
    first_rad = rng.uniform(0, math.tau)
    places = []
    for number in range(count):
        way = cmath.rect(1, first_rad + number * math.tau / count + rng.uniform(-0.4, 0.4))
        wanted_m = _ROCK_RADIUS_M + gap_m + rng.uniform(0, _SCATTER_M)
        place = 0j
        while min(_outside_m(place, size) for size in (body.size_m, _FINGERS_M)) < wanted_m:
            place += 0.002 * way
        places.append(place)
    return places


def _outside_m(place: complex, size_m: tuple[float, ...]) -> float:
    """Its distance from a rectangle that is centred on the origin."""
    beyond = abs(place.real) - size_m[0] / 2, abs(place.imag) - size_m[1] / 2
    return math.hypot(*(max(each, 0.0) for each in beyond))
