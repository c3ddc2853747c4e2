"""Erase indicator values that have had their time. Scores and times stay."""

from collections.abc import Iterator
from dataclasses import replace

from assist_common.mission.model import Mission
from assist_common.records import Decision, RunInfo
from assist_selector import snapshot
from assist_selector.entries import Entry, Relearned
from assist_selector.guard import GuardedPolicy
from assist_selector.journal import read_info, read_journal
from assist_selector.lessons import (
    encode_lessons,
    lessons_of_run,
    prior_lessons,
    without_readings_before,
)
from assist_selector.policies.registry import make_policy, revision_of
from assist_selector.selector import Selector

DAY_S = 86_400.0
_BATCH = 20  # Entries that are rewritten in one step.


def due_s(mission: Mission, now_s: float) -> float:
    """Values that were sensed before this Unix time have had their period."""
    return now_s - mission.record.keep_physiology_days * DAY_S


def without_readings(decision: Decision) -> Decision:
    names = {name for candidate in decision.candidates for name in candidate.indicator_names}
    return replace(
        decision,
        why="(erased)" if any(name in decision.why for name in names) else decision.why,
        candidates=tuple(
            replace(candidate, indicator_names=(), indicator_values=())
            for candidate in decision.candidates
        ),
    )


def erase(selector: Selector, before_s: float) -> Iterator[None]:
    """Erase what was sensed before this Unix time, in short steps between which work goes on.

    A policy's state holds readings too, so a new one learns every lesson again without them. If
    the selector is killed meanwhile, its journal shows a `Relearned` that is not finished.
    """
    journal, state, mission = selector.journal, selector.state, selector.mission
    selector.commit(_relearned(selector, finished=False))
    erased = set()
    while batch := journal.sensed_before(before_s, _BATCH):
        journal.rewrite({number: _erased(entry, before_s) for number, entry in batch.items()})
        erased |= {entry.id for entry in batch.values() if isinstance(entry, Decision)}
        yield
    while not journal.empty_wal():
        yield
    fresh = GuardedPolicy(mission.policy, make_policy(mission.policy, mission.policy_settings))
    offers: dict[int, Decision] = {}
    for entry in read_journal(journal.path):  # It catches up with what is stored meanwhile.
        for lesson in lessons_of_run([entry], offers):
            fresh.learn(lesson)
            yield
        yield
    (journal.path.parent / snapshot.FILE_NAME).unlink(missing_ok=True)
    selector.commit(_relearned(selector, finished=True))
    state.policy.policy, state.info = fresh.policy, read_info(journal.path)
    for case in state.open:
        if case.decision and case.decision.id in erased:
            case.decision = without_readings(case.decision)


def _erased(entry: Entry, before_s: float) -> Entry:
    if isinstance(entry, RunInfo):
        lessons = without_readings_before(prior_lessons(entry), before_s)
        return replace(entry, prior_lessons=encode_lessons(lessons))
    return without_readings(entry) if isinstance(entry, Decision) else entry


def _relearned(selector: Selector, *, finished: bool) -> Relearned:
    state = selector.state
    return Relearned(
        stamp_s=state.latest_s,
        revision=revision_of(selector.mission.policy),
        decisions=state.decisions,
        lessons=state.lessons,
        reason="indicator values that the policy had learned from were erased after their period",
        finished=finished,
    )
