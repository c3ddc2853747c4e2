"""What an operator's panel shows below its banner, for any toolkit to draw."""

import math
from dataclasses import dataclass

from assist_common.frame import Frame
from assist_common.pose import Pose
from assist_common.records import Briefing
from assist_common.states import Phase
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.trail import Ground, marker

PHASES: dict[str, str] = {Phase.BASELINE: "Resting baseline", Phase.DONE: "Finished"}


@dataclass(frozen=True)
class Sight:
    """The camera's view. A fault dims the picture."""

    frame: Frame | None = None
    fault: str = ""
    caption: str = ""
    readings: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def views(console: OperatorConsole) -> frozenset[str]:
    """Which of the briefing, tool, camera and map are on show."""
    seat = console.seat
    if seat.briefing and seat.briefing.phase != Phase.TRIAL and seat.ticket is None:
        return frozenset({"briefing"})
    if console.task.uses_arm:
        return frozenset({"tool", "camera"})
    mapped = console.site is not None or console.trail.pose is not None
    return frozenset({"camera", "map"} if mapped else {"camera"})


def legend(console: OperatorConsole) -> dict[str, str]:
    """What each action that can be held does now."""
    creep = {"creep": "Creep"} if console.has_camera and not console.task.uses_arm else {}
    return {**console.task.keys, "fine": "Slow", **creep}


def availability(console: OperatorConsole) -> str:
    if not console.seat.held:
        return "○ Watching"
    return "● Available" if console.seat.available else "○ Away"


def heading(briefing: Briefing) -> str:
    return PHASES.get(briefing.phase, briefing.phase.capitalize())


def progress(briefing: Briefing) -> str:
    return f"{briefing.trials_done} of {briefing.trials} trials done" if briefing.trials else ""


def caption(console: OperatorConsole) -> str:
    seat = console.seat
    parts = [words.named(seat.roster, seat.operator)]
    parts += [seat.member.location] if seat.member else []
    parts += [f"{seat.delay_s:g} s delay"] if seat.delay_s else []
    parts += ["gamepad"] if console.controls.pad_connected(console.steady_s()) else []
    parts += [progress(seat.briefing)] if seat.briefing else []
    return " · ".join(filter(None, parts))


def sight(console: OperatorConsole) -> Sight:
    video, pose, mobility = console.video, console.trail.pose, console.mobility
    title = f"{console.seat.rover} camera"
    if video.frame:  # Rounded up to a half, so that the figure of a live camera holds still.
        age = f"{max(math.ceil(2 * video.age_s), 1) / 2:g} s"
        title += f", under {age} old" if video.stamped else f", no usable stamp, came within {age}"
    readings, warnings = [], []
    if pose and not console.silent(Pose):
        readings += [f"{round(pose.speed_mps, 1) + 0.0:.1f} m/s"]
    if mobility:
        readings += [f"tilt {math.degrees(mobility.tilt_rad):.0f}°", f"slip {mobility.slip:.0%}"]
        warnings += ["STEEP: the rover may tip"] if mobility.tilt_warning else []
        warnings += ["WHEELS SLIPPING"] if mobility.slip_warning else []
    return Sight(video.frame, console.picture_fault, title, tuple(readings), tuple(warnings))


def ground(console: OperatorConsole) -> Ground:
    goal, subtask = console.goal, console.subtask
    markers = marker("", console.trail, goal, subtask.tolerance_m if subtask else 0.0)
    title = f"Goal {math.dist(markers[0].place, goal):.1f} m away" if markers and goal else "Map"
    return Ground(console.site, markers, title, "No position" if console.silent(Pose) else "")
