"""The overview as Prometheus metrics."""

from collections import Counter
from collections.abc import Iterable, Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from assist_common.states import Availability, Ending, TicketState
from assist_data.activity import Activity
from teleop_ui.supervisor.overview import Overview

_WAITING = (TicketState.QUEUED, TicketState.OFFERED)


class Metrics:
    """A collector. Labels are our own words only, so no robot can add a series."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._endings: Counter[str] = Counter()
        self._counted = 0

    def follow(self, since_s: float) -> None:
        """Count the outcomes since that mission time, before the overview forgets them."""
        outcomes = self._overview.outcomes
        new = [outcome for number, outcome in outcomes.items() if number > self._counted]
        self._endings.update(outcome.ending for outcome in new if outcome.stamp_s >= since_s)
        self._counted = max(outcomes, default=self._counted)

    def collect(self) -> Iterator[Metric]:
        overview = self._overview
        levels = Counter("error" if p.is_error else "warning" for p in overview.problems)
        yield _fill(
            GaugeMetricFamily("assist_problems", "Statuses on /diagnostics.", labels=["level"]),
            levels,
            ("warning", "error"),
        )
        yield _fill(
            CounterMetricFamily("assist_outcomes", "How offers ended.", labels=["ending"]),
            self._endings,
            Ending,
        )
        if overview.connected:  # Otherwise these would be old, and would look current.
            yield from self._selector_metrics()

    def _selector_metrics(self) -> Iterator[Metric]:
        board, roster = self._overview.board, self._overview.roster
        waits_s = [board.stamp_s - t.request.stamp_s for t in board.tickets if t.state in _WAITING]
        yield CounterMetricFamily("assist_recoveries", "Scored recoveries.", board.recoveries)
        yield GaugeMetricFamily("assist_paused", "1 while offers are paused.", board.paused)
        yield GaugeMetricFamily(
            "assist_longest_wait_seconds",
            "Age of the oldest request that no operator holds.",
            max([0.0, *waits_s]),
        )
        yield _fill(
            GaugeMetricFamily("assist_requests", "Open requests.", labels=["state"]),
            Counter(ticket.state for ticket in board.tickets),
            TicketState,
        )
        yield _fill(
            GaugeMetricFamily("assist_operators", "The mission's operators.", labels=["state"]),
            Counter(operator.state for operator in roster.operators),
            Availability,
        )
        yield _fill(
            GaugeMetricFamily("assist_rovers", "Robots, by what they are doing.", labels=["mode"]),
            Counter(map(self._overview.safety.activity, roster.rovers)),
            Activity,
        )


def _fill(
    family: CounterMetricFamily | GaugeMetricFamily, counts: Counter[str], labels: Iterable[str]
) -> Metric:
    for label in labels:
        family.add_metric([str(label)], counts[label])
    return family
