"""Where the apprentice can be trusted, from how its paths have ended.

Its chance of success is the share of its latest paths that succeeded: on the task type, then with
that robot, then at that place. Each is the prior of the next.
"""

import math
from collections import defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass, replace

from assist_common.records import HelpRequest, Trust

FIRST_CHANCE = 0.7
PLACE_M = 3.0  # The side of a cell of the map.
AGAIN_S, GAIN_M = 600.0, 1.0  # It failed if the robot asks again so soon, and is no nearer by this.
_SPANS = (50, 20, 5)  # Results that count, for a task type, a robot and a place.
_PRIOR_WEIGHTS = (3, 3, 1)  # In results.
_MAX_KEYS = 20_000


@dataclass
class _Try:
    score: float


@dataclass(frozen=True)
class _Unconfirmed:
    """A path that was followed to its end, after which autonomy has tried again."""

    request: HelpRequest
    ended_s: float
    result: _Try


class TrustBook:
    def __init__(self) -> None:
        self.records: dict[tuple[str, str], Trust] = {}
        self._tries: dict[Hashable, deque[_Try]] = {}
        self._unconfirmed: dict[str, dict[str, _Unconfirmed]] = defaultdict(dict)

    def record(self, rover: str, task_type: str) -> Trust:
        return self.records.get((rover, task_type)) or Trust(rover=rover, task_type=task_type)

    def allow(self, rover: str, task_type: str, allowed: bool) -> None:
        self._put(replace(self.record(rover, task_type), allowed=allowed))

    def chance(self, request: HelpRequest) -> float:
        chance = FIRST_CHANCE
        for key, weight in zip(_keys(request), _PRIOR_WEIGHTS, strict=False):
            scores = [each.score for each in self._tries.get(key, ())]
            chance = (sum(scores) + weight * chance) / (len(scores) + weight)
        return chance

    def note_path(self, request: HelpRequest, *, alone: bool) -> None:
        was = self.record(request.rover, request.task_type)
        self._put(
            replace(was, alone=was.alone + 1) if alone else replace(was, approved=was.approved + 1)
        )

    def note_score(self, request: HelpRequest, score: float) -> None:
        self._add(request, score)

    def note_hand_back(self, request: HelpRequest, now_s: float) -> None:
        """A robot that gives no score shows one by not asking again."""
        latest = _Unconfirmed(request, now_s, self._add(request, 1.0))
        self._unconfirmed[request.rover][request.task_type] = latest

    def is_setback(self, request: HelpRequest) -> bool:
        """Whether this new request shows that the last path was no help. If so, that is noted."""
        last = self._unconfirmed[request.rover].pop(request.task_type, None)
        if last is None or request.stamp_s - last.ended_s > AGAIN_S:
            return False
        before, goal = last.request, last.request.goal[:2]
        if before.subtask_id != request.subtask_id or _apart_m(goal, request.goal) > GAIN_M:
            return False
        if _apart_m(before.position, goal) - _apart_m(request.position, goal) >= GAIN_M:
            return False
        last.result.score = 0.0
        self._count_successes(before, -1)
        return True

    def _add(self, request: HelpRequest, score: float) -> _Try:
        result = _Try(score)
        for key, span in zip(_keys(request), _SPANS, strict=False):
            self._tries[key] = self._tries.pop(key, deque(maxlen=span))
            self._tries[key].append(result)
        while len(self._tries) > _MAX_KEYS:
            del self._tries[next(iter(self._tries))]
        if score > 0.5:
            self._count_successes(request, 1)
        return result

    def _count_successes(self, request: HelpRequest, more: int) -> None:
        was = self.record(request.rover, request.task_type)
        self._put(replace(was, successes=was.successes + more))

    def _put(self, record: Trust) -> None:
        self.records[record.rover, record.task_type] = record


def _keys(request: HelpRequest) -> list[Hashable]:
    task_type, cell = request.task_type, tuple(x // PLACE_M for x in request.position[:2])
    place = [(task_type, request.site, cell)] if len(cell) == 2 else []
    return [task_type, (task_type, request.rover), *place]


def _apart_m(one: tuple[float, ...], other: tuple[float, ...]) -> float:
    """0 if either is not known."""
    return math.dist(one[:2], other[:2]) if min(len(one), len(other)) >= 2 else 0.0
