"""What a recording leaves out of a large fleet, whose routine would crowd out its requests."""

import math
from collections.abc import Callable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from assist_common.pose import Pose
from assist_common.records import Board, ControlState, Roster, Safety
from assist_common.topics import Topic

ROBOTS_PER_S = 50  # So many robots' routine is kept each second. A smaller fleet loses nothing.
_PASSING = ("stamp_s", "clock_s", "silent_s")
_GISTS: dict[type, Callable[[Any], object]] = {
    kind: attrgetter(*(field.name for field in fields(kind) if field.name not in _PASSING))
    for kind in (ControlState, Safety)
}
_GISTS[Pose] = lambda _: None


class Thinning:
    """Only poses, and repeats of a router's state, are left out, and none during a request."""

    def __init__(self, steady_s: Callable[[], float]) -> None:
        self._steady_s = steady_s
        self._period_s = 0.0
        self._asking: set[str] = set()
        self._kept: dict[str, tuple[float, object]] = {}

    def keeps(self, topic: Topic[Any], record: object) -> bool:
        if isinstance(record, Board):
            self._asking = {ticket.request.rover for ticket in record.tickets}
        elif isinstance(record, Roster):
            count = len(record.rovers)
            self._period_s = count / ROBOTS_PER_S if count > ROBOTS_PER_S else 0.0
        gist_of = _GISTS.get(type(record))
        if not (gist_of and self._period_s) or topic.name.partition("/")[0] in self._asking:
            self._kept.pop(topic.name, None)
            return True
        kept_s, before = self._kept.get(topic.name, (-math.inf, None))
        now_s, gist = self._steady_s(), gist_of(record)
        if keep := gist != before or now_s - kept_s >= self._period_s:
            self._kept[topic.name] = now_s, gist
        return keep
