"""The verdict of /healthz."""

from collections.abc import Callable, Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from teleop_ui.supervisor.overview import Overview


class Health:
    """A collector too. Each of `checks` gives what is wrong now, or nothing."""

    def __init__(self, overview: Overview, *checks: Callable[[], str]) -> None:
        self._overview = overview
        self._checks = checks

    @property
    def ok(self) -> bool:
        """The selector has just said that its journal is sound, and every check passes."""
        board = self._overview.board
        stores = self._overview.connected and not (board.frozen or board.damage)
        return stores and not any(check() for check in self._checks)

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("assist_healthy", "1 if /healthz says 200.", self.ok)
