"""The figures of one team. Intervals are Student's, over the means of equal slices of time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy.special import stdtrit

from assist_study.staffing.shift import Spans

SLICES = 20
WARM_UP = 0.05  # The share of the time that is left out, since every robot starts well.
CONFIDENCE = 0.95
PERCENTILES = (50, 90, 99)
Interval = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Staffing:
    robots: int
    operators: int
    policy: str
    requests: int
    availability: float
    availability_interval: Interval
    wait_s: float  # The mean, from a request to its offer.
    wait_interval_s: Interval
    wait_p50_s: float
    wait_p90_s: float
    wait_p99_s: float
    load: float
    load_interval: Interval
    robot_hours_per_operator_hour: float
    robot_hours_interval: Interval


@dataclass(frozen=True)
class Slices:
    """Of one shift. All but `waits_s` have a value for each slice."""

    robots_down: Any
    operators_working: Any
    offers: Any
    waited_s: Any
    waits_s: Any


def slices_of(spans: Spans, duration_s: float) -> Slices:
    edges_s = np.linspace(WARM_UP * duration_s, duration_s, SLICES + 1)
    asked_s, offered_s = np.reshape(spans.waiting, (-1, 2)).T
    waits_s = offered_s - asked_s
    return Slices(
        _occupancy(spans.down, edges_s),
        _occupancy(spans.working, edges_s),
        np.histogram(offered_s, edges_s)[0],
        np.histogram(offered_s, edges_s, weights=waits_s)[0],
        waits_s[offered_s >= edges_s[0]],
    )


def result_of(shifts: Sequence[Slices], robots: int, operators: int, policy: str) -> Staffing:
    down, working, offers, waited_s, waits_s = (
        np.concatenate([getattr(shift, field.name) for shift in shifts]) for field in fields(Slices)
    )
    availability, (low, high) = _mean(1 - down / robots, most=1.0)
    load, load_interval = _mean(working / operators, most=1.0)
    if len(waits_s):  # A slice with more offers counts for more.
        excess_s = (waited_s - waits_s.mean() * offers) / offers.mean()
        wait_s, wait_interval_s = _mean(waits_s.mean() + excess_s)
        p50_s, p90_s, p99_s = np.percentile(waits_s, PERCENTILES).tolist()
    else:
        wait_s = p50_s = p90_s = p99_s = math.nan
        wait_interval_s = math.nan, math.nan
    each = robots / operators
    return Staffing(
        robots=robots,
        operators=operators,
        policy=policy,
        requests=len(waits_s),
        availability=availability,
        availability_interval=(low, high),
        wait_s=wait_s,
        wait_interval_s=wait_interval_s,
        wait_p50_s=p50_s,
        wait_p90_s=p90_s,
        wait_p99_s=p99_s,
        load=load,
        load_interval=load_interval,
        robot_hours_per_operator_hour=each * availability,
        robot_hours_interval=(each * low, each * high),
    )


def _occupancy(spans: list[tuple[float, float]], edges_s: Any) -> Any:
    """How many of the spans are under way in each slice, on average."""
    starts_s, ends_s = np.reshape(spans, (-1, 2)).T
    until_s = [np.sum(np.minimum(ends_s, e) - np.minimum(starts_s, e)) for e in edges_s]
    return np.diff(until_s) / np.diff(edges_s)


def _mean(values: Any, most: float = math.inf) -> tuple[float, Interval]:
    reach = stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2) * values.std(ddof=1) / len(values) ** 0.5
    mean, low, high = np.clip(values.mean() + np.array([0, -reach, reach]), 0, most).tolist()
    return mean, (low, high)
