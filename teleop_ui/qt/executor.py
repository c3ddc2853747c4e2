"""Runs a node's callbacks from Qt's event loop, so that no other thread ever touches a widget."""

from PyQt5.QtCore import QTimer
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from assist_common.bus.pulse import NodePulse
from assist_common.ros.batches import run_ready
from assist_common.ros.bus import RosBus

PERIOD_MS = 20
SLICE_S = 0.003  # The longest that a flood of messages may keep a key press waiting.


class QtExecutor:
    """Owns the node: `close` destroys it, and no callback runs afterwards."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._pulse = NodePulse(RosBus(node))
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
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
        self._timer.setInterval(PERIOD_MS if run_ready(self._executor, SLICE_S) else 1)
