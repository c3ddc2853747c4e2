"""Runs a node's callbacks from Qt's event loop, so that no other thread ever touches a widget."""

import time

from PyQt5.QtCore import QTimer
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node

from assist_common.ros.pulse import NodePulse

PERIOD_MS = 20
SLICE_S = 0.003  # The longest that a flood of messages may keep a key press waiting.


class QtExecutor:
    """Owns the node: `close` destroys it, and no callback runs afterwards."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._pulse = NodePulse(node)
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
        until_s = time.monotonic() + SLICE_S
        was_empty = False
        while self.node.context.ok() and time.monotonic() < until_s:
            try:  # Each round gives one message of every ready topic, and ends in a timeout.
                callback, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                if was_empty:
                    break
                was_empty = True
                continue
            was_empty = False
            callback()
            callback.result()
        self._timer.setInterval(PERIOD_MS if was_empty else 1)
