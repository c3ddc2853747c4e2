"""What a policy sees of decisions and outcomes, live and in replay alike."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from assist_common.convert import from_mapping
from assist_common.records import Candidate, Decision, Outcome, RunInfo
from assist_common.states import Way
from assist_selector.entries import Expired
from assist_selector.policies.base import Lesson, Means, Situation
from assist_selector.policies.registry import without_revision

WALL_CLOCK_FROM_S = 1e9  # An earlier stamp is on a simulator's clock.
PERFECT_S = 0.05  # A round trip that nobody notices.
_WITHHELD = "withheld"  # Marks a prior lesson that was published without its indicator values.


def situation_of(decision: Decision) -> Situation:
    return Situation(
        decision.task_type,
        decision.difficulty,
        {
            c.operator: dict(zip(c.indicator_names, c.indicator_values, strict=True))
            for c in decision.candidates
        },
        telling({c.operator: means_of(c) for c in decision.candidates}),
    )


def means_of(candidate: Candidate) -> Means:
    return Means(candidate.mode, candidate.modes, candidate.round_trip_s, candidate.bits_per_s)


def telling(means: Mapping[str, Means]) -> dict[str, Means]:
    """Those that a `Situation` holds."""
    return {
        name: each
        for name, each in means.items()
        if each.round_trip_s > PERFECT_S
        or each.bits_per_s
        or len(each.modes) > 1
        or each.mode == Way.PATH
    }


def lesson_of(decision: Decision, outcome: Outcome) -> Lesson:
    situation, operator = situation_of(decision), outcome.operator
    switched_to = outcome.mode if outcome.mode != decision.mode else ""
    if switched_to:
        own = {c.operator: means_of(c) for c in decision.candidates if c.operator == operator}
        situation = replace(situation, means={**situation.means, **own})
    results = operator, outcome.score, outcome.charged_s
    return Lesson(situation, *results, sensed_s(decision) or 0.0, switched_to)


def read_means(stored: Mapping[str, Any]) -> dict[str, Means]:
    return {name: from_mapping(Means, fields) for name, fields in stored.items()}


def sensed_s(entry: object) -> float | None:
    """The Unix time of its oldest indicator value; 0 if that is not known, None if it has none."""
    if isinstance(entry, Decision) and any(c.indicator_names for c in entry.candidates):
        return entry.stamp_s if entry.stamp_s > WALL_CLOCK_FROM_S else 0.0
    if isinstance(entry, RunInfo):
        return min((x.sensed_s for x in prior_lessons(entry) if has_readings(x)), default=None)
    return None


def has_readings(lesson: Lesson) -> bool:
    return any(lesson.situation.candidates.values())


def without_readings_before(lessons: Iterable[Lesson], time_s: float) -> Iterator[Lesson]:
    return (_without_readings(x) if x.sensed_s < time_s else x for x in lessons)


def _without_readings(lesson: Lesson) -> Lesson:
    nothing: dict[str, dict[str, float]] = {name: {} for name in lesson.situation.candidates}
    return replace(lesson, situation=replace(lesson.situation, candidates=nothing), sensed_s=0.0)


def encode_lessons(lessons: Iterable[Lesson]) -> str:
    """The text of `RunInfo.prior_lessons`."""
    return json.dumps([_item(lesson) for lesson in lessons], separators=(",", ":"))


def _item(lesson: Lesson) -> dict[str, Any]:
    item = asdict(lesson)
    for part, key in (item, "sensed_s"), (item, "switched_to"), (item["situation"], "means"):
        if not part[key]:
            del part[key]
    return item


def withholding_readings(info: RunInfo) -> RunInfo:
    """As a service publishes it. Each new bag records it, so values would outlive their period."""
    items = [
        _item(_without_readings(lesson)) | {_WITHHELD: has_readings(lesson)}
        for lesson in prior_lessons(info)
    ]
    return replace(info, prior_lessons=json.dumps(items, separators=(",", ":")))


def readings_withheld(info: RunInfo) -> bool:
    return any(item.get(_WITHHELD) for item in json.loads(info.prior_lessons or "[]"))


def stored_settings(info: RunInfo) -> dict[str, Any]:
    return without_revision(info.policy, dict(json.loads(info.policy_settings or "{}")))


def stored_revision(info: RunInfo) -> int:
    """Of the policy that began the run. A run that names none had the first."""
    settings = dict(json.loads(info.policy_settings or "{}"))
    return 1 if settings == stored_settings(info) else int(settings["revision"])


def prior_lessons(info: RunInfo) -> list[Lesson]:
    return [
        Lesson(
            Situation(
                **item["situation"] | {"means": read_means(item["situation"].get("means", {}))}
            ),
            item["operator"],
            item["score"],
            item["duration_s"],
            item.get("sensed_s", 0.0),
            item.get("switched_to", ""),
        )
        for item in json.loads(info.prior_lessons or "[]")
    ]


def lessons_of_run(
    entries: Iterable[object], offers: dict[int, Decision] | None = None
) -> Iterator[Lesson]:
    """Everything that a journal's policy had learned by its end. `offers` carries over a call."""
    offers = {} if offers is None else offers
    for entry in entries:
        if isinstance(entry, RunInfo):
            yield from prior_lessons(entry)
        elif isinstance(entry, Decision):
            offers[entry.id] = entry
        elif isinstance(entry, Outcome):
            decision = offers.pop(entry.decision_id, None)
            if decision and entry.lesson:
                yield lesson_of(decision, entry)
        elif isinstance(entry, Expired) and entry.outcome.lesson:
            yield lesson_of(entry.decision, entry.outcome)
