"""A node's pulse, which also carries its runner's alarms to /diagnostics."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from assist_common import topics
from assist_common.pulse import RUNNER, Pulse, Sign
from assist_common.ros import wire


class NodePulse(Pulse):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        self._send_diagnostics = wire.publisher(node, topics.DIAGNOSTICS)

    def beat(self) -> None:
        """Call this often, from the thread that runs the node's callbacks."""
        if self.send(Sign.ALIVE) and (alarms := self.listen()):
            runner = f"{self._node.get_namespace().rstrip('/')}/{RUNNER}"
            statuses = [
                DiagnosticStatus(level=bytes([a.level]), name=f"{runner}: {a.name}", message=a.text)
                for a in alarms
            ]
            self.publish(statuses, wire.mission_time_s(self._node))

    def publish(self, statuses: list[DiagnosticStatus], now_s: float) -> None:
        message = DiagnosticArray(status=statuses)
        message.header.stamp = wire.to_stamp(now_s)
        self._send_diagnostics(message)
