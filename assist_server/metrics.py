"""The overview and the ledger's totals as Prometheus metrics."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from assist_common.records import Roster
from assist_common.states import Availability, Ending, TicketState
from assist_data.activity import Activity
from assist_server.ledger.store import Total
from teleop_ui.supervisor.overview import Overview

MAX_TASKS = 10  # Of one site. A robot names its tasks, and must not add series without end.
OTHER = "other"
_WAITING = (TicketState.QUEUED, TicketState.OFFERED)
_COUNTERS = {  # By the field of a total.
    "requests": ("assist_closed_requests", "Requests that have ended."),
    "wait_s": ("assist_wait_seconds", "Their time until somebody took them."),
    "downtime_s": ("assist_downtime_seconds", "Their time until the robot could go on."),
    "human_s": ("assist_human_seconds", "The time for which they tied people up."),
}


class Metrics:
    """A collector. A fleet with no sites has no label for them."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._endings: Counter[tuple[str, str]] = Counter()
        self._counted = 0

    def follow(self, since_s: float) -> None:
        """Count the outcomes since that mission time, before the overview forgets them."""
        outcomes = self._overview.outcomes
        new = [outcome for number, outcome in outcomes.items() if number > self._counted]
        self._endings.update((each.site, each.ending) for each in new if each.stamp_s >= since_s)
        self._counted = max(outcomes, default=self._counted)

    def collect(self) -> Iterator[Metric]:
        overview = self._overview
        sites = [site.id for site in overview.roster.sites] or [""]
        levels = Counter(("", "error" if p.is_error else "warning") for p in overview.problems)
        problems = GaugeMetricFamily("assist_problems", "Statuses on /diagnostics.")
        yield _fill(problems, levels, [""], "level", ("warning", "error"))
        outcomes = CounterMetricFamily("assist_outcomes", "How offers ended.")
        yield _fill(outcomes, self._endings, sites, "ending", Ending)
        if overview.connected:  # Otherwise these would be old, and would look current.
            yield from self._selector_metrics(sites)

    def _selector_metrics(self, sites: list[str]) -> Iterator[Metric]:
        overview = self._overview
        board, roster, robots = overview.board, overview.roster, overview.robots
        yield CounterMetricFamily("assist_recoveries", "Scored recoveries.", board.recoveries)
        yield GaugeMetricFamily("assist_paused", "1 while offers are paused.", board.paused)
        waits_s: dict[str, float] = defaultdict(float)
        for ticket in board.tickets:
            if ticket.state in _WAITING:
                site = robots[ticket.request.rover].site
                waits_s[site] = max(waits_s[site], board.stamp_s - ticket.request.stamp_s)
        longest = GaugeMetricFamily(
            "assist_longest_wait_seconds", "Age of the oldest request that no operator holds."
        )
        for site in sites:
            _add(longest, waits_s[site], site)
        yield longest
        states = Counter((robots[each.request.rover].site, each.state) for each in board.tickets)
        requests = GaugeMetricFamily("assist_requests", "Open requests.")
        yield _fill(requests, states, sites, "state", TicketState)
        states = Counter(("", operator.state) for operator in roster.operators)
        operators = GaugeMetricFamily("assist_operators", "The mission's operators.")
        yield _fill(operators, states, [""], "state", Availability)
        states = Counter((robots[r].site, overview.safety.activity(r)) for r in roster.rovers)
        rovers = GaugeMetricFamily("assist_rovers", "Robots, by what they are doing.")
        yield _fill(rovers, states, sites, "mode", Activity)


def counters_text(totals: Sequence[Total] | None, roster: Roster) -> bytes:
    """Nothing while the totals are not known, since a part of them would look like a reset."""
    registry = CollectorRegistry()
    if totals is not None:
        registry.register(_Counters(totals, roster))
    return generate_latest(registry)


@dataclass(frozen=True, eq=False)
class _Counters:
    totals: Sequence[Total]
    roster: Roster

    def collect(self) -> Iterator[Metric]:
        named: dict[str, set[str]] = defaultdict(set)
        series: dict[tuple[str, str, str], list[Total]] = defaultdict(list)
        for total in self.totals:
            if len(named[total.site]) < MAX_TASKS:
                named[total.site].add(total.task)
            task = total.task if total.task in named[total.site] else OTHER
            series[total.site, total.robot, task].append(total)
        for info in self.roster.robots:  # Prometheus sees no rise in a series' first value.
            for task in sorted(named[info.site]):
                series.setdefault((info.site, info.id, task), [])
        for field, (name, meaning) in _COUNTERS.items():
            family = CounterMetricFamily(name, meaning)
            for (site, robot, task), own in series.items():
                value = round(sum(getattr(total, field) for total in own), 3)
                _add(family, value, site, robot=robot, task=task)
            yield family


def _fill(
    family: Metric,
    counts: Mapping[tuple[str, str], int],
    sites: Iterable[str],
    label: str,
    values: Iterable[str],
) -> Metric:
    for site in sites:
        for value in values:
            _add(family, counts[site, value], site, **{label: str(value)})
    return family


def _add(family: Metric, value: float, site: str, /, **labels: str) -> None:
    name = f"{family.name}_total" if family.type == "counter" else family.name
    family.add_sample(name, labels | ({"site": site} if site else {}), value)
