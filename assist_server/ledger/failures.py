"""Where and why robots fail: requests grouped by place and by cause, the costliest first."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from statistics import fmean
from typing import Literal

from assist_server.ledger.request import Request
from assist_server.period import Period
from teleop_ui import words

SAME_PLACE_M = 3
MOST = 20
STEPS = 10  # Of a trend. Even, as its halves are compared.
EXAMPLES = 3
_SEEDS = 500  # The costliest square metres, about which places are sought.
_AROUND = [*product(range(-SAME_PLACE_M, SAME_PLACE_M + 1), repeat=2)]


@dataclass(frozen=True)
class Group:
    """Its cost is its downtime and its human time together. `share` is of the whole cost."""

    requests: int
    downtime_s: float
    human_s: float
    share: float
    causes: Sequence[tuple[str, int]]  # With their counts, the commonest first.
    robots: Sequence[str]
    counts: Sequence[int]  # In each of the period's equal steps.
    trend: Literal["rising", "falling", "steady"]
    latest: Sequence[Request]
    site: str = ""  # These three are of a place.
    x_m: float = math.nan
    y_m: float = math.nan


@dataclass(frozen=True)
class Failures:
    whole: Group
    places: Sequence[Group]
    causes: Sequence[Group]
    unplaced: int  # Requests that gave no position.


def rank_failures(requests: Iterable[Request], span: Period) -> Failures | None:
    """`requests` are oldest first, and `span` is the finite time in which they could have come."""
    if not (rows := [*requests]):
        return None
    whole_s = _cost_s(rows) or 1.0
    by_cause = defaultdict(list)
    for row in rows:
        by_cause[cause_of(row)].append(row)
    places = [sorted(each) for each in heapq.nlargest(MOST, _places(rows), key=_cost_s)]
    causes = heapq.nlargest(MOST, by_cause.values(), key=_cost_s)
    return Failures(
        _group(rows, span, whole_s),
        [_group(each, span, whole_s, placed=True) for each in places],
        [_group(each, span, whole_s) for each in causes],
        sum(row.x_m is None for row in rows),
    )


def cause_of(row: Request) -> str:
    return (
        "Control taken by a person" if row.opened_by else _cause(row.task, row.failure, row.reason)
    )


@lru_cache(10_000)
def _cause(task: str, failure: str, reason: str) -> str:
    """Reasons that differ only in their numbers are one cause."""
    why = words.spoken(failure) or re.sub(r"-?\d+(\.\d+)?", "N", " ".join(reason.split()))[:80]
    return f"{words.sentence(words.spoken(task))}: {why}".removesuffix(": ")


def _cost_s(rows: Iterable[Request]) -> float:
    return sum(row.downtime_s + row.human_s for row in rows)


def _places(rows: Sequence[Request]) -> Iterable[list[Request]]:
    """The costliest square metre takes all those near it, and so on with those that are left."""
    cells: dict[tuple[str, int, int], list[Request]] = defaultdict(list)
    for row in rows:
        if row.x_m is not None and row.y_m is not None and abs(row.x_m) + abs(row.y_m) < 1e9:
            cells[row.site, round(row.x_m), round(row.y_m)].append(row)
    steps = [step for step in _AROUND if math.hypot(*step) <= SAME_PLACE_M]
    for site, x, y in heapq.nlargest(_SEEDS, cells, key=lambda cell: _cost_s(cells[cell])):
        if (site, x, y) in cells:
            yield [row for dx, dy in steps for row in cells.pop((site, x + dx, y + dy), ())]


def _group(rows: Sequence[Request], span: Period, whole_s: float, *, placed: bool = False) -> Group:
    step_s = max(span.until_s - span.since_s, 1.0) / STEPS
    steps = Counter(int((row.asked_s - span.since_s) // step_s) for row in rows)
    counts = [0] * STEPS
    for step, count in steps.items():
        counts[min(max(step, 0), STEPS - 1)] += count
    rise = sum(counts[STEPS // 2 :]) - sum(counts[: STEPS // 2])
    by_chance = abs(rise) <= 2 * math.sqrt(len(rows))  # Two standard deviations of an even split.
    downtime_s, human_s = sum(row.downtime_s for row in rows), sum(row.human_s for row in rows)
    return Group(
        len(rows),
        downtime_s,
        human_s,
        (downtime_s + human_s) / whole_s,
        Counter(map(cause_of, rows)).most_common(),
        [robot for robot, _ in Counter(row.robot for row in rows).most_common()],
        counts,
        "steady" if by_chance else "rising" if rise > 0 else "falling",
        [*islice((row for row in reversed(rows) if row.closed), EXAMPLES)],
        rows[0].site if placed else "",
        fmean(row.x_m or 0.0 for row in rows) if placed else math.nan,
        fmean(row.y_m or 0.0 for row in rows) if placed else math.nan,
    )
