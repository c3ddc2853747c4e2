"""A node's pulse, which also carries its runner's alarms to /diagnostics."""

from collections.abc import Iterable, Sequence

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.pulse import RUNNER, Alarm, Pulse, Sign
from assist_common.standard import Diagnostics, Status


class NodePulse(Pulse):
    def __init__(self, bus: Bus) -> None:
        super().__init__()
        self._bus = bus
        self._send_diagnostics = bus.publisher(topics.DIAGNOSTICS)

    def beat(self) -> None:
        """Call this often, from the thread that runs the node's callbacks."""
        if self.send(Sign.ALIVE):
            self.sound(self.listen())

    def sound(self, alarms: Sequence[Alarm]) -> None:
        if alarms:
            runner = self._bus.resolve(RUNNER)
            self.publish(
                Status(name=f"{runner}: {a.name}", level=a.level, message=a.text) for a in alarms
            )

    def publish(self, statuses: Iterable[Status]) -> None:
        self._send_diagnostics(Diagnostics(stamp_s=self._bus.now_s(), statuses=tuple(statuses)))
