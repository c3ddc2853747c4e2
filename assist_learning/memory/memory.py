"""The site memory's rules: what a request teaches, and what is recalled for the next."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from assist_common.errors import RefusedError
from assist_common.paths import (
    MAX_WAYPOINTS,
    Patch,
    Stance,
    flat,
    patches_of,
    turn_rad,
)
from assist_common.records import DrawnPath, HelpRequest, Outcome, PathReport, Spot, Suggestion
from assist_common.states import QUESTION_KINDS, Answer, Ending, PathFault, PathState, SpotKind, Way
from assist_learning.memory.entries import FORGOTTEN, Entry, Stored

SOURCE = "memory"
MAX_ENTRIES, MAX_TO_AVOID = 200, 60  # Of one map. The weakest go first.
MAX_RADIUS_M = 100.0
WIDEST = 5.0  # In robot's radii, like the next three: a stuck spot grows no further.
SOFT = 2.5  # Ground that gives way is broader than the place where a robot sank.
SAME_PLACE, SAME_GOAL, SAME_RAD = 1.5, 1.5, 0.6
WORKED = 0.5  # The least score.
_HELPED = (Ending.RECOVERED, Ending.INCOMPLETE, Ending.UNSCORED)
Map = tuple[str, str]  # A site and a frame.


@dataclass
class Case:
    """An open request, with where its robot stood and the paths that it was sent."""

    request: HelpRequest
    map: Map
    radius_m: float
    here: Stance | None = None
    paths: dict[tuple[int, int], PathReport] = field(default_factory=dict)

    @property
    def is_question(self) -> bool:
        return self.request.kind in QUESTION_KINDS

    @property
    def is_stuck(self) -> bool:
        return not (self.is_question or self.request.is_for_arm or self.request.opened_by)

    def paths_of(self, outcome: Outcome) -> list[PathReport]:
        return [each for key, each in sorted(self.paths.items()) if key[0] == outcome.decision_id]


class SiteMemory:
    """`revision` rises with every change."""

    def __init__(self, stored: Stored) -> None:
        self.revision = 0
        self._last_id, self.last_outcome = stored.last_id, stored.last_outcome
        self._maps: dict[Map, dict[int, Entry]] = {}
        for entry in stored.entries:
            self._maps.setdefault((entry.site, entry.frame), {})[entry.id] = entry

    def stored(self) -> Stored:
        entries = tuple(entry for each in self._maps.values() for entry in each.values())
        return Stored(last_id=self._last_id, last_outcome=self.last_outcome, entries=entries)

    def spots(self, now_s: float) -> tuple[Spot, ...]:
        return tuple(_spot(entry, now_s) for entry in self.stored().entries)

    def to_avoid(self, where: Map, now_s: float) -> tuple[Spot, ...]:
        found = [*self._of(where, SpotKind.KEEP_OUT), *self._of(where, SpotKind.STUCK)]
        found.sort(key=lambda entry: (not entry.lasting, -entry.strength_at(now_s)))
        return tuple(
            _spot(entry, now_s) for entry in sorted(found[:MAX_TO_AVOID], key=lambda e: e.id)
        )

    def suggest(self, case: Case) -> Suggestion | None:
        if (known := self._help_for(case)) is None or case.here is None:
            return None
        request, why = case.request, "it worked here before"
        blank = Suggestion(request_id=request.id, rover=request.rover, source=SOURCE, why=why)
        if known.kind == SpotKind.ANSWER:
            return replace(blank, choice=known.choice, point=known.points)
        at = case.here.numbers  # The console that sends it gives the odometry's own place.
        path = DrawnPath(points=known.points, backwards=known.backwards, origin=at, odometry=at)
        return replace(blank, path=path)

    def learn(self, case: Case, outcome: Outcome, now_s: float) -> None:
        """From each outcome of a request. One that was taken back says nothing of its place."""
        self.last_outcome, self.revision = outcome.id, self.revision + 1
        for patch in patches_of(outcome.reply.keep_out):
            self.keep_out(case.map, patch, now_s, lasting=False)
        if case.here is None or not (case.is_question or case.is_stuck):
            return
        if (known := self._help_for(case)) and _gave_up(known, case.paths_of(outcome)):
            self._put(known.doubted(now_s))
        elif outcome.ending in _HELPED:
            self._learn_help(case, case.here, outcome, now_s)
        if outcome.final and case.is_stuck and outcome.ending != Ending.WITHDRAWN:
            self._learn_stuck(case, case.here, now_s)

    def keep_out(self, where: Map, patch: Patch, now_s: float, *, lasting: bool) -> None:
        if patch.radius_m > MAX_RADIUS_M:
            patch = Patch(patch.centre, MAX_RADIUS_M)
        for known in self._of(where, SpotKind.KEEP_OUT):
            if (
                not lasting
                and abs(known.place - patch.centre) + patch.radius_m <= 1.2 * known.radius_m
            ):
                self._put(known.confirmed(now_s))
                return
        text = f"marked by {'a supervisor' if lasting else 'an operator'}"
        entry = Entry(kind=SpotKind.KEEP_OUT, lasting=lasting, text=text, radius_m=patch.radius_m)
        self._add(replace(entry, centre=flat([patch.centre])), where, now_s)

    def forget(self, where: Map, number: int | None) -> None:
        """One entry, or else all of the map's."""
        entries = self._maps.get(where, {})
        if number is None:
            entries.clear()
        elif entries.pop(number, None) is None:
            raise RefusedError("that is no longer remembered")
        self.revision += 1

    def crossed(self, where: Map, place: complex) -> set[int]:
        """The stuck spots whose middles a robot at this place is on."""
        stuck = self._of(where, SpotKind.STUCK)
        return {each.id for each in stuck if abs(each.place - place) < each.radius_m / 2}

    def doubt(self, where: Map, number: int, now_s: float) -> None:
        """A robot has gone through this spot with no trouble."""
        if entry := self._maps.get(where, {}).get(number):
            self._put(entry.doubted(now_s))

    def fade(self, now_s: float) -> None:
        for entry in self.stored().entries:
            if entry.strength_at(now_s) < FORGOTTEN:
                self.forget((entry.site, entry.frame), entry.id)

    def _learn_stuck(self, case: Case, here: Stance, now_s: float) -> None:
        """What stopped it lies just ahead. Failures that touch grow into one spot."""
        radius_m = case.radius_m * (SOFT if case.request.failure == "slip" else 0.8)
        new = Patch(here.outward(case.radius_m * 1.3), radius_m)
        for known in self._of(case.map, SpotKind.STUCK):
            both = _enclosing(Patch(known.place, known.radius_m), new)
            touching = abs(known.place - new.centre) < known.radius_m + new.radius_m
            if touching and both.radius_m <= WIDEST * case.radius_m:
                grown = replace(known, centre=flat([both.centre]), radius_m=both.radius_m)
                self._put(grown.confirmed(now_s))
                return
        entry = Entry(kind=SpotKind.STUCK, text=case.request.reason[:200], radius_m=radius_m)
        self._add(replace(entry, centre=flat([new.centre])), case.map, now_s)

    def _learn_help(self, case: Case, here: Stance, outcome: Outcome, now_s: float) -> None:
        """The latest help that worked takes the place of other help for the same failure."""
        known, given = self._help_for(case), _help_given(case, here, outcome)
        worked = _worked(outcome)
        same = known and given and (known.choice, known.points) == (given.choice, given.points)
        tried = same or outcome.source == SOURCE
        if known and tried:
            self._put(known.confirmed(now_s) if worked and given else known.doubted(now_s))
        elif worked and given:
            if known:
                self.forget(case.map, known.id)
            self._add(given, case.map, now_s)

    def _help_for(self, case: Case) -> Entry | None:
        request, here = case.request, case.here
        if here is None or not (case.is_question or case.is_stuck):
            return None

        def suits(entry: Entry) -> bool:
            if case.is_question:
                return (entry.text, entry.choices) == (request.reason[:200], request.choices)
            ends = len(entry.goal) == len(request.goal)
            same_goal = ends and math.dist(entry.goal, request.goal) < SAME_GOAL * case.radius_m
            return same_goal and abs(turn_rad(entry.yaw_rad, here.yaw_rad)) < SAME_RAD

        found = (
            entry
            for entry in self._of(case.map, SpotKind.ANSWER if case.is_question else SpotKind.PATH)
            if entry.task_type == request.task_type
            and abs(entry.place - here.place) < SAME_PLACE * case.radius_m
            and suits(entry)
        )
        return min(found, key=lambda entry: abs(entry.place - here.place), default=None)

    def _of(self, where: Map, kind: SpotKind) -> Iterator[Entry]:
        return (entry for entry in [*self._maps.get(where, {}).values()] if entry.kind == kind)

    def _add(self, entry: Entry, where: Map, now_s: float) -> None:
        entries = self._maps.setdefault(where, {})
        if len(entries) >= MAX_ENTRIES:
            fading = (each for each in entries.values() if not each.lasting)
            if (weakest := min(fading, key=lambda e: e.strength_at(now_s), default=None)) is None:
                raise RefusedError(f"this map has its {MAX_ENTRIES} patches; forget some")
            del entries[weakest.id]
        self._last_id += 1
        self._put(replace(entry, id=self._last_id, site=where[0], frame=where[1], at_s=now_s))

    def _put(self, entry: Entry) -> None:
        self._maps[entry.site, entry.frame][entry.id] = entry
        self.revision += 1


def _worked(outcome: Outcome) -> bool:
    """The selector gives part of a score for a robot that gave none, and soon asked again."""
    if outcome.ending != Ending.UNSCORED:
        return outcome.score >= WORKED
    return outcome.reply.answer != Answer.OUT_OF_TIME and not 0 < outcome.score < 1


def _gave_up(known: Entry, reports: list[PathReport]) -> bool:
    """Whether the robot was sent this remembered path, and failed on it. A stop is no failure."""
    failed = (r for r in reports if r.state == PathState.FAILED and r.code != PathFault.STOPPED)
    return any(report.path.points == known.points for report in failed)


def _help_given(case: Case, here: Stance, outcome: Outcome) -> Entry | None:
    """An answer, or the paths of one lease if none failed or was cancelled, and nobody drove on."""
    request, reply = case.request, outcome.reply
    entry = Entry(
        centre=flat([here.place]),
        radius_m=case.radius_m / 2,
        text=request.reason[:200],
        task_type=request.task_type,
        yaw_rad=here.yaw_rad,
    )
    if case.is_question:
        answer = replace(entry, choices=request.choices, choice=reply.choice, points=reply.point)
        return replace(answer, kind=SpotKind.ANSWER) if reply.choice or reply.point else None
    reports = case.paths_of(outcome)
    backwards = tuple(back for each in reports for back in each.path.backwards)
    if not 0 < len(backwards) <= MAX_WAYPOINTS or any(r.state == PathState.FAILED for r in reports):
        return None
    ended = reports if reply.answer else reports[:-1]  # A robot may score a path before its end.
    driven_first = abs(complex(*reports[0].path.origin[:2]) - here.place) > case.radius_m
    if driven_first or outcome.mode != Way.PATH or any(r.state != PathState.ARRIVED for r in ended):
        return None
    points = tuple(number for each in reports for number in each.path.points)
    return replace(entry, kind=SpotKind.PATH, goal=request.goal, points=points, backwards=backwards)


def _enclosing(one: Patch, other: Patch) -> Patch:
    small, large = sorted((one, other), key=lambda patch: patch.radius_m)
    apart_m = abs(small.centre - large.centre)
    if apart_m + small.radius_m <= large.radius_m:
        return large
    radius_m = (apart_m + small.radius_m + large.radius_m) / 2
    return Patch(
        large.centre + (small.centre - large.centre) * (radius_m - large.radius_m) / apart_m,
        radius_m,
    )


def _spot(entry: Entry, now_s: float) -> Spot:
    return Spot(
        id=entry.id,
        site=entry.site,
        frame=entry.frame,
        kind=entry.kind,
        centre=entry.centre,
        radius_m=entry.radius_m,
        strength=round(entry.strength_at(now_s), 1),
        text=f"{entry.text} → {entry.choice}" if entry.choice else entry.text,
    )
