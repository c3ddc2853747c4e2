"""A runner's alarms. It speaks no ROS, so a living node puts them on /diagnostics."""

import json
import math
from dataclasses import dataclass

OK, WARN, ERROR = 0, 1, 2  # DiagnosticStatus's levels.
REMEMBERED_S = 30.0
_REPEAT_S = 1.0
_MOST = 20  # With texts of 300 characters, they fit one datagram.


@dataclass(frozen=True)
class _Alarm:
    level: int
    text: str
    until_s: float = math.inf


class Alarms:
    def __init__(self) -> None:
        self._alarms: dict[str, _Alarm] = {}
        self._sent_s = -math.inf
        self._unsent: set[str] = set()

    def sound(self, name: str, level: int, text: str) -> None:
        self._alarms[name] = _Alarm(level, text)
        self._unsent.add(name)

    def recovered(self, name: str, now_s: float) -> None:
        """An error that has been published becomes a warning for a while."""
        alarm = self._alarms.get(name)
        if alarm and alarm.level == ERROR and name not in self._unsent:
            self._alarms[name] = _Alarm(WARN, f"running again: {alarm.text}", now_s + REMEMBERED_S)

    def clear(self, name: str, now_s: float) -> None:
        if name in self._alarms:
            self._alarms[name] = _Alarm(OK, "no recent problem", now_s + 3 * _REPEAT_S)

    def due(self, now_s: float) -> bytes:
        """What a node should publish now; empty for nothing."""
        for name, alarm in list(self._alarms.items()):
            if alarm.until_s < now_s and alarm.level == OK:
                del self._alarms[name]
            elif alarm.until_s < now_s:
                self.clear(name, now_s)
        if not self._alarms or (not self._unsent and now_s < self._sent_s + _REPEAT_S):
            return b""
        self._sent_s = now_s
        self._unsent.clear()
        worst = sorted(self._alarms.items(), key=lambda item: -item[1].level)[:_MOST]
        rows = [(name, alarm.level, alarm.text[:300]) for name, alarm in worst]
        return json.dumps(rows, ensure_ascii=False).encode(errors="replace")
