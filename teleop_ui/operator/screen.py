"""What an operator's panel shows below its banner, for any toolkit to draw."""

import cmath
import math
from dataclasses import dataclass, replace

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.records import Briefing, Mobility, RoverInfo
from assist_common.states import Answer, Phase
from assist_common.subtasks import current_subtask
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.sensors import Backdrop, Battery, Fix, NoMap, Point, Scan, terrain_of
from teleop_ui.trail import Ground, extent, marker, point_of
from teleop_ui.words import Label

PHASES: dict[str, str] = {Phase.BASELINE: "Resting baseline", Phase.DONE: "Finished"}
HAND_ON = {"pass_on": Label("Pass on", "P"), "on_site": Label("On site", "O")}
LOW_BATTERY = 0.15
BATTERY_SILENCE_S = 60.0


@dataclass(frozen=True)
class Sight:
    """A camera's view. A fault dims the picture."""

    frame: Frame | Packed | None = None
    fault: str = ""
    caption: str = ""
    readings: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    limits: str = ""
    action: str = ""  # What a click on an inset does.


@dataclass(frozen=True)
class Prompt:
    """A robot's question. The action `number_1` selects the first choice, and `confirm` sends."""

    text: str = ""
    note: str = ""
    picture: Packed | None = None
    fault: str = ""  # Why its picture cannot be shown.
    choices: tuple[str, ...] = ()
    chosen: int | None = None
    hint: str = ""
    can_send: bool = False
    open: bool = False  # The answer can still be changed.


@dataclass(frozen=True)
class Draft:
    """The note that the operator is writing."""

    about: str  # Differs between notes.
    title: str
    hint: str
    button: str  # Empty if the note can no longer be sent.
    text: str


@dataclass(frozen=True)
class Form:
    """A briefing's options. The action `option_1` selects the first, and `confirm` sends."""

    options: tuple[str, ...] = ()
    chosen: int | None = None
    is_scale: bool = False
    low: str = ""
    high: str = ""


def form(console: OperatorConsole) -> Form:
    seat = console.seat
    is_scale = all(label.removeprefix("-").isdecimal() for label in seat.options)
    ends = (seat.briefing.low, seat.briefing.high) if seat.briefing else ("", "")
    return Form(seat.options, seat.chosen, is_scale, *ends)


def views(console: OperatorConsole) -> frozenset[str]:
    """Which of the briefing, question, tool, camera and map are on show."""
    seat, info, question = console.seat, console.senses.info, console.question
    if seat.briefing and seat.briefing.phase != Phase.TRIAL and seat.ticket is None:
        return frozenset({"briefing"})
    if console.task.uses_arm:
        return frozenset({"tool", "camera"})
    mapped = console.site or console.senses.trail.pose or info.map_topic or info.scan_topic
    if question and question.wants_point:
        return frozenset({"question", "map"})
    if question:
        return frozenset({"question", "camera"} if console.has_camera else {"question"})
    return frozenset({"camera", "map"} if mapped else {"camera"})


def legend(console: OperatorConsole) -> dict[str, str]:
    """What each action that can be held does now."""
    if console.question:
        return {}
    if console.task.uses_arm:
        return {**console.task.keys, "fine": "Slow"}
    sides = {"spin_left": "Left", "spin_right": "Right"} if console.senses.info.side_mps else {}
    creep = {"creep": "Creep"} if console.has_camera else {}
    return {**console.task.keys, **sides, "fine": "Slow", **creep}


def hand_on(console: OperatorConsole) -> tuple[str, ...]:
    return tuple(HAND_ON) if console.can_hand_on and not console.notes.open else ()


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


def prompt(console: OperatorConsole) -> Prompt | None:
    question, seat = console.question, console.seat
    if question is None or seat.ticket is None:
        return None
    if question.point:
        hint = f"Your point: {words.point(question.point)}"
    elif question.wants_point:
        hint = "Click the map, or move the point with the arrows."
    elif question.chosen is not None:
        hint = f"Your answer: {question.request.choices[question.chosen]}"
    else:
        hint = "Choose by number, arrows or mouse, then send."
    fault = question.picture.fault if question.picture else ""
    return Prompt(
        text=question.request.reason or words.spoken(question.request.task_type),
        note=words.sentence(seat.ticket.note),
        picture=None if fault else question.picture,
        fault=fault,
        choices=question.request.choices,
        chosen=question.chosen,
        hint=hint,
        can_send=seat.can_respond and question.answer is not None and not console.notes.open,
        open=seat.can_respond and not console.notes.open,
    )


def draft(console: OperatorConsole) -> Draft | None:
    note, late = console.notes.open, console.notes.too_late
    if note is None:
        return None
    if note.kind == Answer.PASSED:
        title, button = "Pass on", "" if late else "Pass it on"
        hint = "What should the next operator know?"
        ended = f"The request of {note.rover} has ended, so this note was not sent."
    else:
        title, button = "Needs someone on site", "Call for someone"
        hint = f"What must be done there? {note.rover} will stay stopped."
        ended = f"The request has ended, and {note.rover} was stopped. What must be done there?"
    return Draft(
        f"{note.kind} {note.request_id}", title, ended if late else hint, button, note.text
    )


def cameras(console: OperatorConsole) -> tuple[Sight, ...]:
    """The large view, then the insets, which only an operator with a request is sent."""
    senses = console.senses
    others = range(len(senses.videos)) if console.seat.ticket else ()
    return sight(console), *(_camera(console, n) for n in others if n != senses.enlarged)


def sight(console: OperatorConsole) -> Sight:
    senses, scan = console.senses, _scan(console)
    mobility = None if console.silent(Mobility) else console.seat.view.mobility
    readings, warnings = [], []
    if (pose := senses.odometry) and not console.silent(Pose) and abs(pose.speed_mps) < 1e3:
        readings += [f"{round(pose.speed_mps, 1) + 0.0:.1f} m/s"]
        if senses.info.side_mps:
            readings += [f"{abs(pose.side_mps):.1f} m/s sideways"]
    if mobility:
        readings += [f"tilt {math.degrees(mobility.tilt_rad):.0f}°", f"slip {mobility.slip:.0%}"]
        warnings += ["STEEP: the rover may tip"] if mobility.tilt_warning else []
        warnings += ["WHEELS SLIPPING"] if mobility.slip_warning else []
    if scan and scan.points:
        readings += [f"nearest {min(math.hypot(*point) for point in scan.points):.1f} m"]
    if senses.info.battery_topic:
        heard = console.safety.silence_s(Battery, senses.info.id) < BATTERY_SILENCE_S
        battery = senses.battery if heard else None
        readings += [f"battery {_charge(battery)}"]
        if battery and battery.share < LOW_BATTERY and not battery.charging:
            warnings += ["BATTERY LOW"]
    return replace(
        _camera(console, senses.enlarged),
        readings=tuple(readings),
        warnings=tuple(warnings),
        limits="" if senses.info.simulated or console.question else _limits(senses.info),
        action="",
    )


def _camera(console: OperatorConsole, number: int) -> Sight:
    info, video = console.senses.info, console.senses.videos[number]
    if not info.camera_topics:
        return Sight(None, "This robot has no camera", info.id)
    name = "".join(info.camera_names[number : number + 1])
    title = f"{info.id} {name}" if number == console.senses.enlarged else name
    if video.frame:  # Rounded up to a half, so that the figure of a live camera holds still.
        age = f"{max(math.ceil(2 * video.age_s), 1) / 2:g} s"
        title += f", under {age} old" if video.stamped else f", no usable stamp, came within {age}"
    return Sight(video.frame, console.picture_fault(video), title, action=f"camera_{number + 1}")


def _charge(battery: Battery | None) -> str:
    if battery is None:
        return "not heard"
    level = f"{battery.volts:.1f} V" if math.isfinite(battery.volts) else "level unknown"
    level = f"{battery.share:.0%}" if math.isfinite(battery.share) else level
    return f"{level}, charging" if battery.charging else level


def _limits(info: RoverInfo) -> str:
    limits = (
        (info.speed_mps, "m/s"),
        (info.side_mps, "m/s sideways"),
        (info.turn_rps, "rad/s"),
        (info.acceleration_mps2, "m/s²"),
        (info.turn_acceleration_rps2, "rad/s²"),
    )
    return "Your limits: " + " · ".join(f"{value:g} {unit}" for value, unit in limits if value)


def ground(console: OperatorConsole) -> Ground:
    seat, senses, question = console.seat, console.senses, console.question
    subtask = current_subtask(seat.view.plan) if seat.view.plan else None
    work = seat.ticket.request if seat.ticket else subtask
    goal = point_of(work.goal) if work else None
    markers = marker("", senses.trail, goal, subtask.tolerance_m if subtask else 0.0)
    title = f"Goal {math.dist(markers[0].place, goal):.1f} m away" if markers and goal else "Map"
    if senses.info.map_topic and not senses.info.pose_topic:
        title += ", position by odometry"
    pick = question.point if question else None
    points = [point for point in (pick, console.place, *extent(markers)) if point]
    backdrop = senses.map if isinstance(senses.map, Backdrop) else None
    return Ground(
        terrain_of(console.site) if senses.info.simulated else backdrop,
        markers,
        title,
        _map_fault(console),
        senses.viewport.follow(points),
        _hits(console),
        pick,
        bool(question and question.wants_point and console.seat.can_respond),
    )


def _scan(console: OperatorConsole) -> Scan | None:
    return None if console.silent(Scan) else console.senses.scan


def _hits(console: OperatorConsole) -> tuple[Point, ...]:
    """A scan is drawn from the robot's pose, so it is left out while that is unknown."""
    scan, pose = _scan(console), console.senses.trail.pose
    if scan is None or pose is None:
        return ()
    place, heading = complex(pose.x_m, pose.y_m), cmath.rect(1, pose.yaw_rad)
    hits = (place + heading * complex(*point) for point in scan.points)
    return tuple((round(hit.real, 2), round(hit.imag, 2)) for hit in hits)


def _map_fault(console: OperatorConsole) -> str:
    senses, faults = console.senses, []
    if senses.trail.pose is None or (console.silent(Pose) and console.silent(Fix)):
        faults.append("No position" if senses.trail.pose is None else "The position is old")
    if senses.info.map_topic and not isinstance(senses.map, Backdrop):
        faults.append(senses.map.why if isinstance(senses.map, NoMap) else "No map")
    if senses.info.scan_topic and not _scan(console):
        faults.append("No scan")
    elif (scan := _scan(console)) and scan.fault:
        faults.append(scan.fault)
    return " · ".join(faults)
