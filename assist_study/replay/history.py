"""A run as its policy lived it: lessons and decisions in the order in which they reached it."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Any

from assist_common import topics
from assist_common.errors import InputError
from assist_common.progress import shown
from assist_common.records import Decision, Outcome, RunInfo
from assist_common.states import Method
from assist_selector.choice import Bid, Choice, choose
from assist_selector.entries import Relearned
from assist_selector.journal import read_kind
from assist_selector.lessons import (
    lesson_of,
    lessons_of_run,
    prior_lessons,
    readings_withheld,
    situation_of,
    stored_revision,
    stored_settings,
)
from assist_selector.policies.base import Lesson, Policy
from assist_selector.policies.registry import revision_of
from assist_selector.salvage import read_whole
from assist_server.runs.log import RunLog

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


@dataclass(frozen=True)
class PastRecomputing:
    """Decisions up to this id were made by a policy that can no longer be built."""

    last_id: float = 0
    reason: str = ""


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


def past_recomputing(log: RunLog) -> PastRecomputing:
    info, relearned = run_info(log), _last_relearned(log)
    was, now = relearned.revision if relearned else stored_revision(info), revision_of(info.policy)
    if was != now:
        return PastRecomputing(math.inf, f"the policy had revision {was} then, and has {now} now")
    if relearned:
        last = relearned.decisions if relearned.finished else math.inf
        return PastRecomputing(last, relearned.reason)
    if readings_withheld(info):
        reason = "a service's bags lack the indicator values of the lessons that it started from"
        return PastRecomputing(math.inf, reason)
    return PastRecomputing()


def _last_relearned(log: RunLog) -> Relearned | None:
    with suppress(InputError):  # The log's notes tell of a damaged journal.
        if log.source.suffix == ".sqlite":
            return next(reversed(read_kind(log.source, Relearned)), None)
    return None


def _expired(log: RunLog) -> list[tuple[Decision, Outcome]]:
    return [(e.decision, e.outcome) for e in log.expired if e.outcome.lesson > log.earlier_lessons]


def of_people(log: RunLog) -> list[Decision]:
    """The period's choices among people. The apprentice is no policy's to choose."""
    made = (decision for decision, _ in log.offers() if decision.id not in log.carried_over)
    return [decision for decision in made if decision.method != Method.APPRENTICE]


def history(log: RunLog) -> Iterable[Step]:
    return shown(_steps(log), "replaying", "steps")


def _steps(log: RunLog) -> Iterator[Step]:
    try:
        before = prior_lessons(run_info(log))
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{log.source}: the prior lessons are damaged; use a copy") from None
    learned, relearned = log.earlier_lessons, _last_relearned(log)
    if learned:  # These are read again, not held, however long the service has run.
        earlier = takewhile(
            lambda entry: not isinstance(entry, Outcome) or entry.lesson <= log.earlier_lessons,
            read_whole(log.source).entries,
        )
        yield from map(Learned, lessons_of_run(earlier))
    else:
        yield from map(Learned, before)
    if relearned:  # Whatever lessons are lacking up to there, the policy lacked them too.
        learned = max(learned, relearned.lessons)
    taught = [
        (decision, outcome) for decision, outcome in log.offers() if outcome and outcome.lesson
    ]
    taught += _expired(log)
    waiting = deque(sorted(taught, key=lambda offer: offer[1].lesson))
    for _, group in groupby(of_people(log), key=_batch_of):
        batch = tuple(group)
        while waiting and waiting[0][1].lesson <= batch[0].lessons:
            decision, outcome = waiting.popleft()
            if relearned is None or outcome.lesson > relearned.lessons:
                learned += 1
            yield Learned(lesson_of(decision, outcome), decision.id)
        yield Batch(batch, informed=learned == batch[0].lessons)


def _batch_of(decision: Decision) -> int:
    return decision.batch or decision.id
