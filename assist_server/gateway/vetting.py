"""What a robot says, as the service takes it: about that robot, and in that robot's name."""

import math
from dataclasses import replace
from typing import Any

from assist_common.link.crossings import SENSES
from assist_common.mission.team import Rover
from assist_common.records import ArmState, HelpRequest, Release, Safety, Stop
from assist_common.robot_topics import listed_cameras
from assist_common.settings import parse, unparse
from assist_common.standard import ERROR, OK, Diagnostics, Status
from assist_common.stops.book import MAX_NAME, MAX_REASON, StopBook
from assist_common.stops.rules import holds, series

MAX_OWN_STOPS = 20
MAX_REMARKS = 10
MAX_STAMP_ERROR_S = 600.0
MAX_ARM_NUMBER = 1e6
_ARM_NUMBERS = {  # How many each field may hold.
    **dict.fromkeys(("tool_pose", "camera_pose", "mount"), (7,)),
    "pixels": (2,),
    "lens": (4,),
    "distortion": (1, 2, 3, 4, 5),
    "box_m": (6,),
    "velocity": (6,),
    "target": (3,),
}


def vetted(record: Any, robot: str, now_s: float) -> Any:
    """The stops in a `Safety` are left to `vetted_stops`."""
    changes: dict[str, Any] = {}
    if getattr(record, "rover", robot) != robot:
        changes["rover"] = robot
    if not abs(getattr(record, "stamp_s", now_s) - now_s) < MAX_STAMP_ERROR_S:
        changes["stamp_s"] = now_s
    match record:
        case HelpRequest():
            changes |= {"site": "", "opened_by": ""}
        case Safety():
            changes["alarms"] = tuple(text[:MAX_REASON] for text in record.alarms[:MAX_REMARKS])
            changes["nonce"] = record.nonce[:MAX_NAME]
        case ArmState():
            changes |= _arm_changes(record)
        case Release():
            stops = tuple(own_stop(stop, robot) for stop in record.stops[:MAX_OWN_STOPS])
            changes |= {"sender": _own_name(record.sender, robot), "name": "", "stops": stops}
        case Diagnostics():
            changes["statuses"] = (_status(record.statuses[:MAX_REMARKS], robot),)
    return replace(record, **changes) if changes else record


def own_stop(stop: Stop, robot: str) -> Stop:
    """One that was made on the robot holds that robot alone, and its owner is `ROBOT/OWNER`."""
    return replace(
        stop,
        stamp_s=stop.stamp_s if 0 <= stop.stamp_s < 2**31 else 0.0,
        owner=_own_name(stop.owner, robot),
        rover=robot,
        origin=stop.origin[:MAX_NAME],
        number=max(stop.number, 0),
        cause=stop.cause[:MAX_NAME],
        reason=stop.reason[:MAX_REASON],
    )


def as_on_robot(stop: Stop, robot: str) -> Stop:
    return replace(stop, owner=stop.owner.removeprefix(f"{robot}/")) if stop.rover else stop


def is_lifted(stop: Stop, robot: str, book: StopBook) -> bool:
    """Of a stop as the robot's router holds it."""
    return book.is_lifted(stop) or book.is_lifted(own_stop(stop, robot))


def vetted_stops(stops: tuple[Stop, ...], robot: str, book: StopBook) -> tuple[Stop, ...]:
    """A stop that the service did not make is the robot's own, whatever it says of itself.

    One that has been lifted is left out: it will go at any moment, and so confirms no later one.
    """
    found, room = {}, 0
    for stop in stops:
        if not holds(stop, robot) or is_lifted(stop, robot, book):
            continue
        known = book.held.get(series(stop))
        if known and stop.number <= known.number:
            found[series(known)] = replace(known, number=max(stop.number, 1))
            continue
        own = own_stop(stop, robot)
        if series(own) not in book.held:
            room = room or MAX_OWN_STOPS + 1 - sum(s.rover == robot for s in book.held.values())
            if (room := room - 1) <= 0:
                break
        found[series(own)] = own
    return tuple(found.values())


def entry_at_service(rover: Rover, robot: str) -> Rover:
    """An agent's entry, with the names that its topics have here. Raises `InputError`."""
    entry = {key: v for key, v in unparse(rover).items() if not key.endswith("_topic")}
    entry |= {s.key: s.topic.of(robot).name for s in SENSES if getattr(rover, s.key)}
    renamed = [
        {**unparse(camera), "topic": f"{robot}/camera_{number}", "compressed": True}
        | {"name": camera.name or camera.topic[:MAX_NAME]}
        for number, camera in enumerate(listed_cameras(replace(rover, cameras=rover.cameras or ())))
    ]
    entry["cameras"] = renamed
    if rover.arm:  # Its topics stay on the robot, and must not be taken for another robot's.
        arm = {key: f"{robot}/arm/{key}" for key in entry["arm"] if key.endswith("_topic")}
        entry["arm"] |= {**arm, "camera": renamed[-1], "gripper": None}
        if rover.arm.camera.topic not in (camera.topic for camera in rover.cameras or ()):
            entry["cameras"] = renamed[:-1]
    entry |= {"id": robot, "remote": True, "site": None, "scan_pose": None}
    return parse(Rover, {**entry, "cmd_vel_stamped": False})


def measure(value: float, most: float) -> float:
    return min(max(value, 0.0), most) if math.isfinite(value) else 0.0


def _arm_changes(state: ArmState) -> dict[str, Any]:
    """A console computes with these numbers, so what is no pose or lens becomes unknown."""
    changes: dict[str, Any] = {}
    for name, counts in _ARM_NUMBERS.items():
        numbers = getattr(state, name)
        sound = len(numbers) in counts and all(abs(number) < MAX_ARM_NUMBER for number in numbers)
        if not sound or (counts == (7,) and abs(math.hypot(*numbers[3:]) - 1) > 0.01):
            changes[name] = ()
    if min((*state.pixels, *state.lens[:2]), default=1) <= 0:
        changes |= {"pixels": (), "lens": ()}
    if len(state.joints) != len(state.joint_names) or not all(map(math.isfinite, state.joints)):
        changes |= {"joints": (), "joint_names": ()}
    for name in ("speed_mps", "turn_rps", "speed_share", "step_max_m"):
        changes[name] = measure(getattr(state, name), MAX_ARM_NUMBER)
    return changes | {
        "opening": state.opening if 0 <= state.opening <= 1 else -1.0,
        "warnings": tuple(text[:MAX_REASON] for text in state.warnings[:MAX_REMARKS]),
        "held": state.held[:MAX_REASON],
        "note": state.note[:MAX_REASON],
    }


def _own_name(name: str, robot: str) -> str:
    """No person's name holds a slash."""
    return f"{robot}/{name.removeprefix(f'{robot}/')[: MAX_NAME // 2]}"


def _status(statuses: tuple[Status, ...], robot: str) -> Status:
    level = max((min(max(each.level, OK), ERROR) for each in statuses), default=OK)
    message = "; ".join(each.message[:MAX_REASON] for each in statuses) or "no problem"
    return Status(name=f"agent: {robot}", level=level, message=message)
