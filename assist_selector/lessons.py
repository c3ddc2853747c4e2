"""What a policy sees of decisions and outcomes, live and in replay alike."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from assist_common.records import Decision, Outcome, RunInfo
from assist_selector.policies.base import Lesson, Situation
from assist_selector.policies.registry import with_revision


def situation_of(decision: Decision) -> Situation:
    return Situation(
        decision.task_type,
        decision.difficulty,
        {
            c.operator: dict(zip(c.indicator_names, c.indicator_values, strict=True))
            for c in decision.candidates
        },
    )


def lesson_of(decision: Decision, outcome: Outcome) -> Lesson:
    return Lesson(situation_of(decision), outcome.operator, outcome.score, outcome.charged_s)


def encode_lessons(lessons: Iterable[Lesson]) -> str:
    """The text of `RunInfo.prior_lessons`."""
    return json.dumps([asdict(lesson) for lesson in lessons], separators=(",", ":"))


def stored_settings(info: RunInfo) -> dict[str, Any]:
    """A run that names no revision of its policy had the first."""
    return with_revision(info.policy, dict(json.loads(info.policy_settings or "{}")), 1)


def prior_lessons(info: RunInfo) -> list[Lesson]:
    return [
        Lesson(Situation(**item["situation"]), item["operator"], item["score"], item["duration_s"])
        for item in json.loads(info.prior_lessons or "[]")
    ]


def lessons_of_run(entries: Iterable[object]) -> Iterator[Lesson]:
    """Everything that the policy of a journal had learned by its end."""
    offers: dict[int, Decision] = {}
    for entry in entries:
        if isinstance(entry, RunInfo):
            yield from prior_lessons(entry)
        elif isinstance(entry, Decision):
            offers[entry.id] = entry
        elif isinstance(entry, Outcome):
            decision = offers.pop(entry.decision_id, None)
            if decision and entry.lesson:
                yield lesson_of(decision, entry)
