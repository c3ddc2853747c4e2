"""What befell a study's trials that could have changed their results."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from assist_common.states import Ending, Method
from assist_study.protocol.events import Kind, Logged
from assist_study.protocol.folder import Attempt, Progress
from assist_study.protocol.model import subtask_id

MEANINGS = {
    "stop": "the rover was stopped",
    "pause": "the study was paused",
    "absent": "a subject's page was closed",
    "away": "a subject was away",
    "leave": "a subject pressed Leave the study",
    "restart": "the sitting was resumed, or its conductor began again",
    "redo": "the experimenter had it done again",
    "override": "it was assigned by hand",
    "missed": "an offer was declined or not answered",
    "discarded": "an earlier attempt was set aside",
}
_OF_EVENTS: dict[str, str] = {
    **{kind: str(kind) for kind in (Kind.STOP, Kind.ABSENT, Kind.AWAY, Kind.LEAVE)},
    **dict.fromkeys((Kind.PAUSE, Kind.RESUME, Kind.OFFERS_PAUSED), "pause"),
    Kind.START: "restart",
}


def incidents(progress: Progress, firsts: Collection[str]) -> dict[str, str]:
    """By subtask id. An event marks the trial that was in hand, or else the next to be finished.

    `firsts` are those with which a sitting is meant to begin.
    """
    ends = sorted(
        (progress.sittings[name], outcome.stamp_s, name)
        for name, (_, outcome) in progress.finished.items()
    )
    found: dict[str, set[str]] = defaultdict(set)
    begun = None  # Before a sitting's first offer, its pages are still opening.
    for logged, when in zip(progress.events, times_of(progress.events), strict=True):
        event, at = logged.event, bisect_left(ends, when)
        name = ends[at][2] if at < len(ends) else ""
        begun = logged.sitting if event.kind in (Kind.OFFER, Kind.TRIAL) else begun
        planned = event.kind == Kind.ABSENT or (event.kind == Kind.START and name in firsts)
        if event.kind == Kind.REDO:
            found[subtask_id(int(event.value) - 1)].add("redo")
        elif event.kind in _OF_EVENTS and not (planned and begun != logged.sitting):
            found[name].add(_OF_EVENTS[event.kind])
    for attempt in progress.offers:
        found[attempt.name].update(marks(attempt))
    return {name: " ".join(filter(seen.__contains__, MEANINGS)) for name, seen in found.items()}


def times_of(events: list[Logged]) -> list[tuple[Path, float]]:
    """A conductor that has just started does not know the time, so it takes the next event's."""
    times: list[tuple[Path, float]] = []
    for each in reversed(events):
        later = times[-1] if times else (each.sitting, math.inf)
        times.append((each.sitting, each.event.stamp_s) if each.event.stamp_s else later)
    return times[::-1]


def marks(attempt: Attempt) -> list[str]:
    by_hand = ["override"] if attempt.decision.method == Method.OVERRIDE else []
    if attempt.counts:
        return by_hand
    missed = attempt.outcome and attempt.outcome.ending in (Ending.DECLINED, Ending.TIMEOUT)
    return [*by_hand, "missed" if missed else "discarded"]


def described(attempt: Attempt) -> str:
    if (outcome := attempt.outcome) is None:
        return f"{attempt.name}: the sitting ended first"
    return (
        f"{attempt.name}: {outcome.ending}, score {outcome.score:.2f} in {outcome.duration_s:.1f} s"
    )
