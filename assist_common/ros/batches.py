"""Run a node's callbacks from another event loop."""

import time

from rclpy.executors import Executor, TimeoutException


def run_ready(executor: Executor, slice_s: float) -> bool:
    """Never waits. False if the time was up before every ready callback had run."""
    until_s = time.monotonic() + slice_s
    was_empty = False
    while executor.context.ok() and time.monotonic() < until_s:
        try:  # Each round gives one message of every ready topic, and ends in a timeout.
            callback, _, _ = executor.wait_for_ready_callbacks(timeout_sec=0)
        except TimeoutException:
            if was_empty:
                break
            was_empty = True
            continue
        was_empty = False
        callback()
        callback.result()
    return was_empty
