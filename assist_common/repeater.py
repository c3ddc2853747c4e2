"""Keep a held command alive with few messages."""

import math
from collections.abc import Callable
from itertools import zip_longest

from assist_common.records import Command

TICK_S = 0.045
_REPEAT_S = 0.05  # With a call at each tick, no gap reaches 0.1 s.
_NOTICEABLE = 0.05


class Repeater:
    """Sends a change at once, repeats what holds, and ends with one explicit stop."""

    def __init__(self, send: Callable[[Command], None]) -> None:
        self._send = send
        self._last: Command | None = None
        self._sent_s = -math.inf

    def hold(self, command: Command | None, steady_s: float) -> None:
        """Call whenever the command may have changed, and every `TICK_S`. None lets go."""
        last = self._last
        if command is None:
            if last is not None:
                self._last = None
                self._send(Command())
        elif last is None or steady_s - self._sent_s >= _REPEAT_S or _differ(command, last):
            self._last, self._sent_s = command, steady_s
            self._send(command)


def _differ(a: Command, b: Command) -> bool:
    axes = ("drive", "turn", "tool_x", "tool_y", "tool_turn", "trigger")
    orders = ("frame", "grip", "target", "token")
    pairs = [(getattr(a, axis), getattr(b, axis)) for axis in axes]
    pairs += zip_longest(a.jog, b.jog, fillvalue=0.0)
    moved = any(abs(one - other) > _NOTICEABLE for one, other in pairs)
    return moved or any(getattr(a, name) != getattr(b, name) for name in orders)
