"""The overseer's alarms, which fade from an error to a warning to nothing."""

import math

from assist_common.pulse import Alarm

OK, WARN, ERROR = 0, 1, 2  # DiagnosticStatus's levels.
REMEMBERED_S = 30.0
_REPEAT_S = 1.0
_MOST = 20  # With texts of 300 characters, they fit one datagram.


class Alarms:
    def __init__(self) -> None:
        self._alarms: dict[str, Alarm] = {}
        self._fades_s: dict[str, float] = {}
        self._sent_s = -math.inf
        self._unsent: set[str] = set()

    def sound(self, name: str, level: int, text: str, until_s: float = math.inf) -> None:
        self._alarms[name], self._fades_s[name] = Alarm(name, level, text[:300]), until_s
        self._unsent.add(name)

    def recovered(self, name: str, now_s: float) -> None:
        """An error that has been published becomes a warning for a while."""
        alarm = self._alarms.get(name)
        if alarm and alarm.level == ERROR and name not in self._unsent:
            self.sound(name, WARN, f"running again: {alarm.text}", now_s + REMEMBERED_S)

    def clear(self, name: str, now_s: float) -> None:
        if name in self._alarms:
            self.sound(name, OK, "no recent problem", now_s + 3 * _REPEAT_S)

    def due(self, now_s: float) -> tuple[Alarm, ...]:
        """What a node should publish now."""
        for name in [name for name in self._alarms if self._fades_s[name] < now_s]:
            if self._alarms[name].level == OK:
                del self._alarms[name]
            else:
                self.clear(name, now_s)
        if not self._unsent and now_s < self._sent_s + _REPEAT_S:
            return ()
        self._sent_s = now_s
        self._unsent.clear()
        return tuple(sorted(self._alarms.values(), key=lambda alarm: -alarm.level)[:_MOST])
