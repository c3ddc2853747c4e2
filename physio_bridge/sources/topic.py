"""A numeric field of any message."""

import re
from collections import deque
from typing import Any

import numpy as np

from assist_common.mission.sources import Source
from assist_common.mission.units import signal_name
from physio_bridge.signals import Track, convert, evenly
from physio_bridge.sources.base import Feed, Now

MAX_WAITING = 20_000  # Messages between two polls, and values in one message.


class TopicFeed(Feed):
    """Values are timed by their arrival, since a driver's stamps may be on any clock."""

    def __init__(self, source: Source) -> None:
        self._signal = signal_name(source.signal or "")
        super().__init__(self._signal)
        self.topic = source.topic or ""
        self._source, self._field = source, source.field or "data"
        self._steps = re.findall(r"\w+", self._field)
        self._numbers: deque[tuple[float, float]] = deque(maxlen=MAX_WAITING)

    def receive(self, message: Any, steady_s: float) -> None:
        value = message
        try:
            for step in self._steps:
                value = value[int(step)] if step.isdigit() else getattr(value, step)
            if isinstance(value, int | float | np.number):
                self._numbers.append((steady_s, float(value)))
            else:
                self._receive_many(value, steady_s)
            self.problem = ""
        except (AttributeError, LookupError, TypeError, ValueError):
            holder = value if hasattr(value, "get_fields_and_field_types") else message
            fields = ", ".join(holder.get_fields_and_field_types())
            self.problem = f"{self.topic} has no number at {self._field}; set field from: {fields}"

    def _receive_many(self, value: Any, steady_s: float) -> None:
        values = np.array(value[-MAX_WAITING:])
        if values.ndim != 1 or values.dtype.kind not in "biuf":
            raise TypeError
        values = convert(self._signal, values.astype(np.float64), self._source.unit)
        self.inbox.append(
            evenly(self._signal, steady_s, values, 1 / (self._source.rate_hz or np.inf))
        )

    def poll(self, now: Now) -> list[Track]:
        if self._numbers:
            times_s, values = np.array(self._numbers).T
            self._numbers.clear()
            values = convert(self._signal, values, self._source.unit)
            self.inbox.append(Track(self._signal, times_s, values))
        return super().poll(now)
