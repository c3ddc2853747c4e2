"""Robots fail, and the selector hands them to operators, in simulated time."""

import heapq
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

from assist_common.errors import InputError, RefusedError
from assist_common.mission.model import Mission
from assist_common.records import Decision, HelpRequest, Presence, Reply, Score
from assist_common.request_key import RequestKey
from assist_common.seeds import generator
from assist_common.states import Answer
from assist_selector.entries import Entry
from assist_selector.journal import Journal
from assist_selector.ledger import Announcement
from assist_selector.policies.base import Policy, Situation
from assist_selector.selector import Selector
from assist_selector.state import SelectorState
from assist_study.staffing.recoveries import Recoveries, Task

_START_S = 1.0  # To the selector, 0 is a time that is not yet known.
_HOUR_S = 3600.0
_JUST_AFTER_S = 1e-3
_LOOK_AGAIN_S = 5.0


@dataclass
class Spans:
    """Each from and to, in seconds since the start. One that never ended ends with the shift."""

    down: list[tuple[float, float]] = field(default_factory=list)
    waiting: list[tuple[float, float]] = field(default_factory=list)
    working: list[tuple[float, float]] = field(default_factory=list)


class _NoJournal(Journal):
    def __init__(self) -> None:
        self.path = Path(os.devnull)

    def append(self, *entries: Entry, undated_s: float = 0.0, for_later: bool = False) -> None:
        pass

    def closing_outcome(self, key: RequestKey) -> None:
        pass


class _Terse:
    """Nobody reads the reasons."""

    def __init__(self, policy: Policy) -> None:
        self.appraise, self.learn = policy.appraise, policy.learn

    def explain(self, situation: Situation, operator: str) -> str:
        return ""


class Shift:
    """`people` gives, for each operator of the mission, whose rows they draw from.

    Each robot has its own random stream, so it meets the same failures whoever is on duty.
    """

    def __init__(
        self,
        mission: Mission,
        policy: Policy,
        recoveries: Recoveries,
        people: Mapping[str, str],
        autonomy_s: float,
    ) -> None:
        self._mission, self._recoveries, self._people = mission, recoveries, people
        self._autonomy_s = autonomy_s
        self._operators = {operator.id: operator for operator in mission.operators}
        self._rngs = {r.id: generator(mission.seed, "robot", r.id) for r in mission.rovers}
        self._offers: list[Decision] = []
        state = SelectorState(mission, _Terse(policy))
        self._selector = Selector(mission, state, _NoJournal(), self._hear)
        self._events: list[tuple[float, int, Callable[[], None] | None]] = []
        self._numbers = count()
        self._now_s = self._looks_s = 0.0
        self._down_s: dict[str, float] = {}
        self._asked_s: dict[str, float] = {}
        self._spans = Spans()

    def run(self, duration_s: float) -> Spans:
        selector = self._selector
        selector.set_time(_START_S, 0.0)  # The steady clock stands, so everybody stays present.
        for name in self._operators:
            selector.hear_presence(Presence(operator=name, available=True))
        for robot in self._rngs:
            self._resume(robot)
        while self._events and self._events[0][0] < duration_s:
            self._now_s, _, happening = heapq.heappop(self._events)
            selector.set_time(_START_S + self._now_s, 0.0)
            if happening:
                happening()
            selector.dispatch()
            while self._offers:
                self._take(self._offers.pop())
            held = self._mission.help.look_ahead and self._asked_s
            if held and self._now_s >= self._looks_s:
                self._looks_s = self._now_s + _LOOK_AGAIN_S
                self._after(_LOOK_AGAIN_S, None)
        if fault := selector.state.policy.fault:
            raise InputError(fault.removesuffix(", and start the selector again"))
        self._spans.down += [(since_s, duration_s) for since_s in self._down_s.values()]
        self._spans.waiting += [(since_s, duration_s) for since_s in self._asked_s.values()]
        return self._spans

    def _hear(self, announcement: Announcement) -> None:
        if isinstance(announcement, Decision):
            self._offers.append(announcement)

    def _after(self, delay_s: float, happening: Callable[[], None] | None) -> None:
        heapq.heappush(self._events, (self._now_s + delay_s, next(self._numbers), happening))

    def _resume(self, robot: str) -> None:
        rng, tasks = self._rngs[robot], self._recoveries.tasks
        task = tasks[int(rng.random() * len(tasks))]
        self._after(rng.exponential(self._autonomy_s), partial(self._ask, robot, task))

    def _ask(self, robot: str, task: Task) -> None:
        self._down_s.setdefault(robot, self._now_s)
        self._asked_s[robot] = self._now_s
        name, (task_type, difficulty) = str(next(self._numbers)), task
        try:
            self._selector.hear_request(
                HelpRequest(id=name, rover=robot, task_type=task_type, difficulty=difficulty)
            )
        except RefusedError as error:
            raise InputError(f"the selector refused a simulated {error}; check the table") from None

    def _take(self, offer: Decision) -> None:
        operator, limit_s = self._operators[offer.operator], self._mission.help.recovery_limit_s
        self._selector.hear_reply(
            Reply(operator=operator.id, lease_id=offer.id, answer=Answer.ACCEPT)
        )
        task = offer.task_type, offer.difficulty
        attempts = self._recoveries.attempts(self._people[operator.id], task)
        attempt = attempts[int(self._rngs[offer.rover].random() * len(attempts))]
        score = Score(
            request_id=offer.request_id,
            rover=offer.rover,
            lease_id=offer.id,
            score=attempt.score / max(self._recoveries.best_score, 1.0),
            complete=attempt.complete and attempt.duration_s <= limit_s,
        )
        duration_s, human_s = (
            min(each_s, limit_s) + 2 * operator.link_delay_s
            for each_s in (attempt.duration_s, attempt.human_s)
        )
        self._spans.waiting.append((self._asked_s.pop(offer.rover), self._now_s))
        self._spans.working.append((self._now_s, self._now_s + human_s))
        self._after(human_s, partial(self._finish, score, task, duration_s - human_s))
        if operator.min_gap_s:
            self._after(human_s + operator.min_gap_s + _JUST_AFTER_S, None)
        if operator.max_per_hour:
            self._after(_HOUR_S + _JUST_AFTER_S, None)

    def _finish(self, score: Score, task: Task, alone_s: float) -> None:
        """The score frees the operator, and the robot stays down while it follows their path."""
        self._selector.hear_score(score)
        if alone_s:
            self._after(alone_s, partial(self._go_on, score, task))
        else:
            self._go_on(score, task)

    def _go_on(self, score: Score, task: Task) -> None:
        if score.complete:
            self._spans.down.append((self._down_s.pop(score.rover), self._now_s))
            self._resume(score.rover)
        else:
            self._ask(score.rover, task)
