"""A path as it is being drawn, and the patches to keep out of. Places are in the map's frame."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Literal

from assist_common.paths import (
    MAX_PATCHES,
    MAX_WAYPOINTS,
    Leg,
    Patch,
    Stance,
    flat,
    legs_of,
)
from assist_common.records import DrawnPath

NEW_LEG_M, NEW_PATCH_M = 1.0, 2.5  # How far ahead the keyboard puts each.
PATCH_M, PATCH_RANGE_M = 1.0, (0.25, 20.0)
STEP_M, STEP_RAD = 0.25, math.radians(15)


@dataclass(frozen=True)
class Waypoint:
    place: complex
    backwards: bool = False


@dataclass(frozen=True)
class Handle:
    """Something that can be selected."""

    kind: Literal["waypoint", "heading", "patch"]
    index: int = 0


class Draft:
    """The keys act on what is `selected`. A click moves it if it is `lifted`, and else adds."""

    def __init__(self, patches: list[Patch], *, hand_back: bool) -> None:
        self.start = Stance()
        self.waypoints: list[Waypoint] = []
        self.heading_rad: float | None = None
        self.patches = patches
        self.hand_back = hand_back
        self.selected: Handle | None = None
        self.lifted = False

    @property
    def empty(self) -> bool:
        return not self.legs and self.heading_rad is None

    @property
    def path(self) -> DrawnPath:
        return DrawnPath(
            points=flat([each.place for each in self.waypoints]),
            backwards=tuple(each.backwards for each in self.waypoints),
            heading=() if self.heading_rad is None else (self.heading_rad,),
            origin=self.start.numbers,
            hand_back=self.hand_back,
        )

    @property
    def legs(self) -> list[Leg]:
        return legs_of(self.path)

    @property
    def end(self) -> Stance:
        legs = self.legs
        end = Stance(legs[-1].end, legs[-1].yaw_rad) if legs else self.start
        return end if self.heading_rad is None else replace(end, yaw_rad=self.heading_rad)

    def resume(self, path: DrawnPath, done_m: float) -> None:
        """Begin with what the robot has not done of an earlier path."""
        for leg in legs_of(path):
            if (done_m := done_m - leg.length_m) < -STEP_M:
                self._add(Waypoint(leg.end, leg.backwards))
        self.heading_rad, self.hand_back = next(iter(path.heading), None), path.hand_back

    def click(self, place: complex, reach_m: float) -> None:
        """One within `reach_m` of a waypoint, or of a patch's centre, picks that up."""
        places = self._places()
        near = min(places, key=lambda handle: abs(places[handle] - place), default=None)
        if self.lifted:
            self._put(place)
            self.lifted = False
        elif near and abs(places[near] - place) <= reach_m:
            self.selected, self.lifted = near, True
        else:
            self._add(Waypoint(place))

    def add_ahead(self) -> None:
        self._add(Waypoint(self._before_next().outward(NEW_LEG_M)))

    def reverse(self) -> None:
        """The leg to the selected waypoint. With none, the path begins by backing straight out."""
        if (handle := self.selected) and handle.kind == "waypoint":
            chosen = self.waypoints[handle.index]
            self.waypoints[handle.index] = replace(chosen, backwards=not chosen.backwards)
            self.lifted = False
        elif len(self.waypoints) < MAX_WAYPOINTS:
            self.waypoints.insert(0, Waypoint(self.start.outward(-NEW_LEG_M), backwards=True))
            self.selected, self.lifted = Handle("waypoint"), False

    def set_heading(self) -> None:
        self.heading_rad, self.selected, self.lifted = self.end.yaw_rad, Handle("heading"), True

    def add_patch(self) -> None:
        if len(self.patches) < MAX_PATCHES:
            self.patches.append(Patch(self.start.outward(NEW_PATCH_M), PATCH_M))
            self.selected, self.lifted = Handle("patch", len(self.patches) - 1), True

    def select_next(self) -> None:
        """After the last comes none."""
        heading = [] if self.heading_rad is None else [Handle("heading")]
        handles = [None, *self._places(), *heading, None]
        self.selected, self.lifted = handles[handles.index(self.selected) + 1], False

    def remove(self) -> None:
        """What is selected, or else the last waypoint."""
        handle = self.selected or Handle("waypoint", len(self.waypoints) - 1)
        self.selected, self.lifted = None, False
        if handle.kind == "heading":
            self.heading_rad = None
        elif handle.kind == "patch":
            del self.patches[handle.index]
        elif self.waypoints:
            del self.waypoints[handle.index]

    def clear(self) -> None:
        self.waypoints, self.heading_rad, self.selected, self.lifted = [], None, None, False

    def nudge(self, steps: complex, spin: float) -> None:
        """`steps` are to the right and upwards on the map. `spin` turns the heading, or sizes."""
        if self.selected is None and steps:
            self._add(Waypoint(self.end.place))
        if (handle := self.selected) is None:
            return
        self.lifted = False
        if handle.kind == "heading":
            self.heading_rad = self.end.yaw_rad + (spin - steps.real) * STEP_RAD
            return
        self._put(self._places()[handle] + steps * STEP_M)
        if handle.kind == "patch":
            self.resize(-spin)

    def resize(self, steps: float) -> None:
        if (handle := self.selected) and handle.kind == "patch":
            patch, (least_m, most_m) = self.patches[handle.index], PATCH_RANGE_M
            radius_m = min(max(patch.radius_m + steps * STEP_M, least_m), most_m)
            self.patches[handle.index] = replace(patch, radius_m=radius_m)

    def _places(self) -> dict[Handle, complex]:
        places = {Handle("waypoint", n): each.place for n, each in enumerate(self.waypoints)}
        return places | {Handle("patch", n): each.centre for n, each in enumerate(self.patches)}

    @property
    def _next_index(self) -> int:
        """A new waypoint comes after the selected one, or else at the end."""
        handle = self.selected
        return handle.index + 1 if handle and handle.kind == "waypoint" else len(self.waypoints)

    def _before_next(self) -> Stance:
        stance = self.start
        for each in self.waypoints[: self._next_index]:
            stance = Stance(each.place, Leg(stance.place, each.place, each.backwards).yaw_rad)
        return stance

    def _add(self, waypoint: Waypoint) -> None:
        if len(self.waypoints) < MAX_WAYPOINTS:
            self.waypoints.insert(index := self._next_index, waypoint)
            self.selected, self.lifted = Handle("waypoint", index), False

    def _put(self, place: complex) -> None:
        if (handle := self.selected) is None:
            return
        if handle.kind == "heading":
            self.heading_rad = cmath.phase(place - self.end.place)
        elif handle.kind == "patch":
            self.patches[handle.index] = replace(self.patches[handle.index], centre=place)
        else:
            self.waypoints[handle.index] = replace(self.waypoints[handle.index], place=place)
