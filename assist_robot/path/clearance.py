"""Whether a motion would bring a robot's footprint onto something in its scan."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assist_common.mission.team import Rover
from assist_robot.drive import Drive

MARGIN_M = 0.08
HORIZON_S = 1.0  # Above the age of the oldest scan that is used.
BRAKING_MPS2 = 1.0
STEP_M = 0.04
MAX_STEPS = 200
SHARES = (1.0, 0.5, 0.25, 0.125)


def cleared(wanted: Drive, hits: Sequence[tuple[float, float]], rover: Rover) -> Drive | None:
    """The same curve, slowed until it is clear. None if not even a crawl is.

    `hits` are ahead and to the left of the base. The robot may always move away from one.
    """
    places = np.array([complex(*hit) for hit in hits], complex)
    inside = places[depth_m(places, rover.length_m, rover.width_m) > MARGIN_M]
    if (inside.real * wanted.speed_mps > 0).any():
        return None
    slowed = (wanted.scaled(share) for share in SHARES)
    return next((drive for drive in slowed if _is_clear(drive, places, rover)), None)


def _is_clear(drive: Drive, places: NDArray[np.complex128], rover: Rover) -> bool:
    radius_m = math.hypot(rover.length_m, rover.width_m) / 2
    horizon_s = HORIZON_S + abs(drive.speed_mps) / (2 * BRAKING_MPS2)
    sweep_m = horizon_s * (abs(drive.speed_mps) + abs(drive.turn_rps) * radius_m)
    places = places[np.abs(places) < sweep_m + radius_m + 2 * MARGIN_M]
    times_s = np.linspace(0, horizon_s, min(math.ceil(sweep_m / STEP_M), MAX_STEPS) + 1)[:, None]
    yaws = drive.turn_rps * times_s
    chords = drive.speed_mps * times_s * np.sinc(yaws / math.tau) * np.exp(0.5j * yaws)
    depths_m = depth_m((places - chords) * np.exp(-1j * yaws), rover.length_m, rover.width_m)
    return not (depths_m > np.maximum(depths_m[0], 0) + 1e-6).any()


def depth_m(places: NDArray[np.complex128], length_m: float, width_m: float) -> NDArray[np.float64]:
    """How far each lies inside the footprint and its margin."""
    ends_m, sides_m = length_m / 2 - np.abs(places.real), width_m / 2
    depths_m: NDArray[np.float64] = np.minimum(ends_m, sides_m - np.abs(places.imag)) + MARGIN_M
    return depths_m
