"""A sample that falls through gusting wind as a Gaussian plume."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FUNNEL_RADIUS_M = 0.06
DRIFT_S = 0.04


@dataclass(frozen=True)
class Weather:
    speed_mps: float
    gust_mps: float  # Standard deviation on each axis.
    observation_period_s: float


WEATHER = {1: Weather(2.0, 0.3, 0.5), 2: Weather(3.0, 0.6, 1.5), 3: Weather(4.0, 0.9, 3.0)}


@dataclass(frozen=True)
class Plume:
    x: float
    y: float
    sigma_m: float


class Wind:
    """A steady wind plus gusts, as a smooth function of the time since the scene was laid out."""

    def __init__(self, difficulty: int, rng: np.random.Generator) -> None:
        self._weather = WEATHER[difficulty]
        bearing = rng.uniform(-math.pi, math.pi)
        self._steady = self._weather.speed_mps * np.array([math.cos(bearing), math.sin(bearing)])
        self._rates = 2 * math.pi / rng.uniform(8.0, 30.0, (2, 4))
        self._phases = rng.uniform(0, 2 * math.pi, (2, 4))

    def at(self, time_s: float) -> NDArray[np.float64]:
        gusts = np.sin(self._rates * time_s + self._phases).sum(axis=1) / math.sqrt(2)
        wind: NDArray[np.float64] = self._steady + self._weather.gust_mps * gusts
        return wind

    def observed(self, time_s: float) -> tuple[tuple[float, ...], float]:
        """The last observation and its age."""
        count, age_s = divmod(time_s, self._weather.observation_period_s)
        return tuple(self.at(count * self._weather.observation_period_s).tolist()), age_s


def release(x: float, y: float, wind_mps: NDArray[np.float64]) -> Plume:
    """Where a sample dropped from (x, y) lands. A stronger wind spreads it more."""
    east, north = wind_mps.tolist()
    return Plume(x + east * DRIFT_S, y + north * DRIFT_S, 0.018 + 0.002 * math.hypot(east, north))


def captured(plume: Plume) -> float:
    """The plume's share inside the funnel: a noncentral chi-square with two degrees of freedom."""
    from scipy.special import chndtr  # See `load_libraries`.

    miss = math.hypot(plume.x, plume.y) / plume.sigma_m
    return float(chndtr((FUNNEL_RADIUS_M / plume.sigma_m) ** 2, 2, miss**2))
