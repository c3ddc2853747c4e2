"""The two cameras, and what is drawn on them to give a flat picture depth."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from assist_common.arm.kinematics import Array
from assist_common.records import ArmState, RobotShape
from assist_common.states import JogFrame
from teleop_ui.operator import views
from teleop_ui.operator.lens import Lens
from teleop_ui.operator.modes.arm.posture import Posture, posture_of, shut, sound
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.pane import Chip, Mark, Pane

TOOL, TARGET, STEP, WHITE = "#35c2ff", "#ffd60a", "#c792ff", "#ffffff"
RING_M, RING_CORNERS = 0.05, 24
TICK_M, MAX_TICKS = 0.1, 20
MAX_WARNINGS = 3
_BOTTOM = 0, 2, 6, 4  # Of the box's corners, in order round it.
Place = tuple[float, ...]  # Empty if there is none.


def cameras(situation: Situation) -> tuple[int, ...]:
    """The wrist's, then the robot's first if that is another."""
    wrist = min(situation.senses.info.wrist_camera, len(situation.senses.videos) - 1)
    return (wrist, 0) if wrist else (0,)


def sight(situation: Situation, pane: str) -> tuple[Posture, Lens] | None:
    """The arm as it was when that pane's picture was taken, and the lens that took it."""
    shown = cameras(situation)
    video = situation.senses.videos[shown[0] if pane == "wrist" else 0]
    if situation.picture_fault(video) or situation.silent(ArmState):
        return None
    state = situation.senses.arm_at(video.taken_s)
    posture = posture_of(state, situation.task.grip_height_m) if state else None
    return _sight(posture, situation.seat.view.shape, pane) if posture else None


def panes(situation: Situation, target: Place, *, picking: bool) -> list[Pane]:
    state, shown = situation.seat.view.arm, []
    for name, number in zip(("wrist", "camera"), cameras(situation), strict=False):
        pane = replace(views.one_camera(situation, number), name=name, share=1)
        if seen := sight(situation, name):
            goal = situation.task.let_go_m if state and state.holding else ()
            marks = _marks(*seen, target, state.target if state else (), goal)
            pane = replace(pane, aspect=seen[1].aspect, marks=marks, picking=picking)
        shown.append(pane)
    if state and not situation.silent(ArmState):
        warnings = (Chip(text, "warn") for text in state.warnings[:MAX_WARNINGS])
        shown[0] = replace(shown[0], low=(*warnings, *_readings(state)))
    return shown


def _readings(state: ArmState) -> Iterator[Chip]:
    if posture := posture_of(state):
        yield Chip(f"height {round(100 * posture.height_m(posture.place))} cm")
        lean_deg = math.degrees(math.acos(np.clip(-posture.pointing @ posture.upwards, -1, 1)))
        if lean_deg >= 3:
            yield Chip(f"{lean_deg:.0f}° from straight down")
    if state.holding:
        yield Chip("gripper holds something", "good")
    elif 0 <= state.opening <= 1:
        percent = round(state.opening * 20) * 5
        yield Chip("gripper shut" if shut(state) else f"gripper {percent}% open")


@lru_cache(maxsize=64)
def _sight(posture: Posture, shape: RobotShape | None, pane: str) -> tuple[Posture, Lens] | None:
    lens = posture.wrist_lens if pane == "wrist" else posture.body_lens(shape)
    return (posture, lens) if lens else None


@lru_cache(maxsize=64)
def _marks(
    posture: Posture, lens: Lens, target: Place, step: Place, goal: Place
) -> tuple[Mark, ...]:
    marks = [*_box(posture, lens), *_approach(posture, lens, posture.place, TOOL)]
    marks += _way_to(posture, lens, np.array(goal)) if goal else ()
    for place, colour, text in ((step, STEP, "going here"), (target, TARGET, "target")):
        if sound(place, 3):
            marks += _approach(posture, lens, np.array(place), colour)
            way = lens.seen([posture.place, np.array(place)])
            marks.append(Mark("line", way, colour, width_px=2, halo=True))
            landing = posture.landing(np.array(place))
            at = (landing is not None and lens.seen([landing])) or lens.seen([np.array(place)])
            marks.append(Mark("tag", at, pixels=((0, 24),), text=text, size_px=11))
    return tuple(mark for mark in marks if mark.points)


def _approach(posture: Posture, lens: Lens, place: Array, colour: str) -> Iterator[Mark]:
    """A small circle at the tool, and the way from it to a ring where the fingers would land."""
    yield Mark("circle", lens.seen([place]), colour, width_px=2, radius_px=6, halo=True)
    landing = posture.landing(place)
    end = place + 3 * TICK_M * posture.pointing if landing is None else landing
    yield Mark("line", lens.seen([place, end]), colour, dashes=(3, 4), halo=True)
    count = min(int(float(np.linalg.norm(end - place)) / TICK_M), MAX_TICKS)
    ticks = (lens.seen([place + n * TICK_M * posture.pointing]) for n in range(1, count + 1))
    yield Mark("dots", tuple(spot for tick in ticks for spot in tick), colour, width_px=5)
    if landing is None:
        return
    right, up, _ = (posture.turn(JogFrame.TOOL) @ posture.axes(JogFrame.TOOL)).T
    turns = np.linspace(0, math.tau, RING_CORNERS, endpoint=False)
    ring = (landing + RING_M * (math.cos(turn) * right + math.sin(turn) * up) for turn in turns)
    level_m = posture.height_m(landing)
    ring = (_dropped(posture, point, posture.pointing, level_m) for point in ring)
    yield Mark("polygon", lens.seen([*ring]), colour, width_px=2, halo=True)


def _way_to(posture: Posture, lens: Lens, goal: Array) -> Iterator[Mark]:
    """It is drawn level with the tool, so that it shows in a camera that rides with that."""
    level = goal - posture.upwards * float((goal - posture.place) @ posture.upwards)
    yield Mark("line", lens.seen([posture.place, level]), WHITE, width_px=3, halo=True)
    yield Mark("circle", lens.seen([level]), WHITE, width_px=3, radius_px=14, halo=True)


def _box(posture: Posture, lens: Lens) -> Iterator[Mark]:
    """Its outline on the floor."""
    corners = [_dropped(posture, posture.corners[n], posture.upwards) for n in _BOTTOM]
    for edge in zip(corners, [*corners[1:], corners[0]], strict=True):
        yield Mark("line", lens.seen(edge), WHITE, width_px=1.5, dashes=(6, 5))


def _dropped(posture: Posture, point: Array, way: Array, level_m: float = 0.0) -> Array:
    """Slid along `way` until it is at that height."""
    drop_m = posture.height_m(point) - level_m
    return np.array(point - way * drop_m / float(way @ posture.upwards))
