"""The fewest people with whom each shift of the week keeps the wait short enough."""

import heapq
import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from assist_common.progress import shown
from assist_common.seeds import generator
from assist_selector.policies.arrays import Array
from assist_study.staffing.demand import HOUR_S, WEEK_HOURS, Demand

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
REQUESTS = 50_000  # A shift is repeated until it has had about so many.


@dataclass(frozen=True, kw_only=True)
class Aim:
    wait_s: float
    share: float  # Of a shift's requests, that must be offered to somebody within the wait.
    starts: Sequence[int]  # The hours of the day at which shifts begin, in order.
    growth: float = 1.0  # Of the fleet, from that of the record.
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Duty:
    """`people` is None for a shift that the record does not cover."""

    day: str
    start_h: int
    hours: int
    recorded_h: float
    people: int | None = None
    requests_per_hour: float = math.nan
    busiest_per_hour: float = math.nan
    share_in_time: float = math.nan
    wait_s: float = math.nan  # The mean.
    load: float = math.nan


def rota(demand: Demand, aim: Aim) -> list[Duty]:
    duties = []
    for number, day in enumerate(shown(DAYS, "staffing the shifts", "days")):
        for start, end in zip(aim.starts, [*aim.starts[1:], aim.starts[0] + 24], strict=True):
            hours = (24 * number + np.arange(start, end)) % WEEK_HOURS
            recorded_h, rates = float(demand.recorded_h[hours].sum()), demand.per_hour[hours]
            duty = Duty(day=day, start_h=start, hours=end - start, recorded_h=recorded_h)
            rates = aim.growth * rates[~np.isnan(rates)]
            duties.append(_staffed(duty, rates, demand.human_s, aim) if recorded_h else duty)
    return duties


def _staffed(duty: Duty, rates: Array, human_s: Array, aim: Aim) -> Duty:
    duty = replace(duty, requests_per_hour=float(rates.mean()), busiest_per_hour=float(rates.max()))
    if not rates.any():
        return replace(duty, people=0)
    rng = generator(aim.seed, "shift")  # So that equal shifts get equal answers.
    counts = rng.poisson(np.tile(rates, min(math.ceil(REQUESTS / rates.sum()), 10**5)))
    hours = np.repeat(np.arange(len(counts)), counts)
    asked_s = np.sort(HOUR_S * (hours + rng.random(len(hours))))
    requests = list(zip(asked_s.tolist(), rng.choice(human_s, len(hours)).tolist(), strict=True))
    busy = rates * human_s.mean() / HOUR_S  # People at work in each hour, on average.
    teams = range(int(busy.mean()) + 1, int(2 * busy.max()) + 12)

    def in_time(people: int) -> float:
        return float(np.mean(waits_s(requests, people) <= aim.wait_s))

    people = teams.start + bisect_left(teams, aim.share, key=in_time)
    return replace(
        duty,
        people=people,
        share_in_time=in_time(people),
        wait_s=float(waits_s(requests, people).mean()),
        load=float(busy.mean() / people),
    )


def waits_s(requests: Sequence[tuple[float, float]], people: int) -> Array:
    """Of requests, each with its time and its human seconds, that are served in their order."""
    free_s, waits = [0.0] * people, []
    for asked_s, human_s in requests:
        offered_s = max(asked_s, free_s[0])
        heapq.heapreplace(free_s, offered_s + human_s)
        waits.append(offered_s - asked_s)
    return np.array(waits)
