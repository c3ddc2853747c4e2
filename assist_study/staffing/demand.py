"""How often a service's robots ask, by hour of the week, and how long that takes people."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np

from assist_common.errors import InputError
from assist_selector.policies.arrays import Array
from assist_server.ledger.request import Request
from assist_server.period import is_date, local_time
from assist_study.staffing.recoveries import MIN_ROWS

HOUR_S, WEEK_HOURS = 3600.0, 168
OFF_S = WEEK_HOURS * HOUR_S  # With no request for so long, the service was not in use.
_STEP_S = 900.0  # Every time zone begins its hours on a multiple of this.


@dataclass(frozen=True, kw_only=True)
class Demand:
    """`asked` and `recorded_h` have a value for each hour from Monday at 0:00."""

    zone: str
    asked: Array
    recorded_h: Array
    human_s: Array  # Of each request that somebody took, and that has ended.
    downtime_s: float  # The mean of those, with their waits.
    modes: dict[str, int]
    robots: int
    simulated: bool

    @property
    def per_hour(self) -> Array:
        """NaN for an hour that the record does not cover."""
        return self.asked / np.where(self.recorded_h > 0, self.recorded_h, np.nan)


def demand_of(requests: Iterable[Request], zone: str, source: object) -> Demand:
    """Every request counts as an arrival, even one that nobody took."""
    times_s, helped, robots = [], [], set()
    for each in requests:
        times_s.append(each.asked_s)
        robots.add(each.robot)
        if each.helpers and each.ended_s is not None:
            helped.append((each.human_s, each.downtime_s, each.mode, each.simulated))
    if len(helped) < MIN_ROWS:
        raise InputError(
            f"{source}: people have taken {len(helped)} requests in this record; "
            f"give one with at least {MIN_ROWS}"
        )
    times_s.sort()
    if not is_date(times_s[0]):
        raise InputError(
            f"{source}: is a simulated run, whose clock has no days; state the fleet instead, "
            "as with --robots 20 --operators 1 2 3 --autonomy-s 3600"
        )
    steps, counts = np.unique(np.floor_divide(times_s, _STEP_S), return_counts=True)
    hours = [_hour_of_week(step * _STEP_S, zone) for step in steps]
    human_s, downtime_s, modes, simulated = zip(*helped, strict=True)
    return Demand(
        zone=zone or str(local_time(times_s[-1]).tzname()),
        asked=np.bincount(hours, counts, WEEK_HOURS),
        recorded_h=_recorded_h(times_s, zone),
        human_s=np.array(human_s),
        downtime_s=fmean(downtime_s),
        modes=dict(Counter(modes).most_common()),
        robots=len(robots),
        simulated=any(simulated),
    )


def _hour_of_week(time_s: float, zone: str) -> int:
    moment = local_time(time_s, zone)
    return 24 * moment.weekday() + moment.hour


def _recorded_h(times_s: list[float], zone: str) -> Array:
    """The whole hours from the first request to the last, or the minutes of a shorter record."""
    gaps = [end_s for pair in pairwise(times_s) if pair[1] - pair[0] > OFF_S for end_s in pair]
    ends_s, recorded_h = [times_s[0], *gaps, times_s[-1]], np.zeros(WEEK_HOURS)
    for first_s, last_s in zip(ends_s[::2], ends_s[1::2], strict=True):
        start_s = first_s // 60 * 60 - 60 * local_time(first_s, zone).minute
        for hour_s in np.arange(start_s, last_s + 1e-3, HOUR_S):
            recorded_h[_hour_of_week(hour_s, zone)] += 1
    if (span_s := times_s[-1] - times_s[0]) < HOUR_S:
        recorded_h *= max(span_s, 1.0) / HOUR_S / recorded_h.sum()
    return recorded_h
