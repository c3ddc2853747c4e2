"""Runs a node's callbacks from Qt's event loop, so that no other thread ever touches a widget."""

from PyQt5.QtCore import QTimer
from rclpy.node import Node

from assist_common.bus.pulse import NodePulse
from assist_common.ros.bus import RosBus
from assist_common.ros.executor import Executor

PERIOD_MS = 20
SLICE_S = 0.003  # The longest that a flood of messages may keep a key press waiting.


class QtExecutor:
    """Owns the node: `close` destroys it, and no callback runs afterwards."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._pulse = NodePulse(RosBus(node))
        self._executor = Executor(node)
        self._timer = QTimer()
        self._timer.timeout.connect(self._spin)
        self._timer.start(PERIOD_MS)

    def close(self) -> None:
        self._timer.stop()
        self._executor.shutdown(timeout_sec=0)
        self._pulse.close()
        self.node.destroy_node()

    def _spin(self) -> None:
        self._pulse.beat()
        self._timer.setInterval(PERIOD_MS if self._executor.run_ready(SLICE_S) else 1)
