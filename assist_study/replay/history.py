"""A run as its policy lived it: lessons and decisions in the order in which they reached it."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from assist_common import topics
from assist_common.errors import InputError
from assist_common.records import Decision, RunInfo
from assist_common.states import Method
from assist_selector.choice import Bid, Choice, choose
from assist_selector.journal import read_journal
from assist_selector.lessons import (
    lesson_of,
    lessons_of_run,
    prior_lessons,
    situation_of,
    stored_settings,
)
from assist_selector.policies.base import Lesson, Policy
from assist_study.runs.log import RunLog

FORCED = (Method.WELCOME, Method.OVERRIDE, Method.FALLBACK)  # The policy did not choose.


@dataclass(frozen=True)
class Learned:
    lesson: Lesson
    decision_id: int = 0  # 0 for what was learned before the run or the period.


@dataclass(frozen=True)
class Batch:
    """Decisions made together. `informed` is False if the log lacks a lesson from before them."""

    decisions: tuple[Decision, ...]
    informed: bool = True

    def bids(self, policy: Policy) -> list[Bid]:
        situations = [(situation_of(decision), decision.weight) for decision in self.decisions]
        return [Bid(seen, policy.appraise(seen), weight) for seen, weight in situations]

    def choices(self, bids: Sequence[Bid], seed: int) -> list[Choice]:
        return choose(bids, seed, _batch_of(self.decisions[0]))


Step = Learned | Batch


def run_info(log: RunLog) -> RunInfo:
    if log.info is None:
        raise InputError(
            f"{log.source}: has no message on /{topics.RUN_INFO.name}, which holds the policy and "
            "the seed; record that topic too"
        )
    return log.info


def recorded_settings(log: RunLog) -> dict[str, Any]:
    try:
        return stored_settings(run_info(log))
    except (ValueError, TypeError):
        raise InputError(f"{log.source}: the policy's settings are damaged; use a copy") from None


def history(log: RunLog) -> Iterator[Step]:
    try:
        before = prior_lessons(run_info(log))
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{log.source}: the prior lessons are damaged; use a copy") from None
    learned = log.earlier_lessons
    if learned:  # These are read again, not held, however long the service has run.
        earlier = islice(lessons_of_run(read_journal(log.source)), len(before) + learned)
    yield from map(Learned, earlier if learned else before)
    offers = log.offers()
    taught = [(decision, outcome) for decision, outcome in offers if outcome and outcome.lesson]
    waiting = deque(sorted(taught, key=lambda offer: offer[1].lesson))
    made = (decision for decision, _ in offers if decision.id not in log.carried_over)
    for _, group in groupby(made, key=_batch_of):
        batch = tuple(group)
        while waiting and waiting[0][1].lesson <= batch[0].lessons:
            decision, outcome = waiting.popleft()
            learned += 1
            yield Learned(lesson_of(decision, outcome), decision.id)
        yield Batch(batch, informed=learned == batch[0].lessons)


def _batch_of(decision: Decision) -> int:
    return decision.batch or decision.id
