"""The clock of safety timeouts: the machine's, except in a run in lockstep."""

import time
from collections.abc import Callable

_read: Callable[[], float] = time.monotonic


def now_s() -> float:
    return _read()


def follow(read: Callable[[], float]) -> None:
    """For the whole process, whose nodes must then drive nothing real."""
    global _read
    _read = read
