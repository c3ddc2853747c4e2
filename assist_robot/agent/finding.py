"""A robot's entry: from its file, or from the usual topics on its ROS graph."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from assist_common import robot_topics, topics
from assist_common.bus.base import Bus
from assist_common.errors import InputError
from assist_common.link.crossings import SENSES
from assist_common.mission.camera import Camera
from assist_common.mission.sources import TopicName
from assist_common.mission.team import Rover
from assist_common.records import RoverInfo
from assist_common.settings import parse, unparse
from assist_common.yaml_file import read_settings
from assist_robot.bus_graph import TWISTS

FOUND_FILE = "found.yaml"
CMD_VEL, BASE_CMD_VEL = "/cmd_vel", "/cmd_vel_base"
MAX_CAMERAS = 4
_USUAL = {
    "odom_topic": ("/odom", "/odometry/filtered"),
    "scan_topic": ("/scan",),
    "map_topic": ("/map",),
    "pose_topic": ("/amcl_pose", "/pose"),
    "battery_topic": ("/battery_state",),
    "fix_topic": ("/fix", "/gps/fix"),
}
_ONLY_USUAL = ("map_topic", "pose_topic")  # Costmaps and goals have their types too.
_NO_VIEW = ("depth", "disparity", "infra", "mask", "debug")
_SERVICES_OWN = {"priority": "the mission file", "site": "assist robot add --site"}
_ANYTHING: Any = Any


def plain_entry(robot: str) -> Rover:
    return Rover(id=robot, remote=True, cmd_vel_topic=CMD_VEL, odom_topic="/odom", cameras=())


def entry_of(given: Any, robot: str) -> Rover:
    """From one entry of `rovers`. An empty `robot` takes any id."""
    if isinstance(given, dict) and [*given] == ["rovers"]:
        given = given["rovers"]
    if isinstance(given, list) and len(given) == 1:
        given = given[0]
    if not isinstance(given, dict):
        raise InputError("expected one entry of `rovers`, such as {odom_topic: /odom}")
    keys = {str(key).lower(): value for key, value in given.items()}
    rover = parse(Rover, {"id": robot or "robot", **keys, "remote": True})
    if robot and rover.id != robot:
        raise InputError(f"id: the credential is that of {robot}, not {rover.id}; change the id")
    for key in _SERVICES_OWN.keys() & keys.keys():
        raise InputError(f"{key}: the service decides that; set it with {_SERVICES_OWN[key]}")
    if rover.cameras is None:
        return replace(rover, cameras=(Camera(topic=robot_topics.cameras(rover)[0].name),))
    return rover


def read_entry(path: Path, robot: str) -> Rover:
    given = read_settings(_ANYTHING, path)
    try:
        return entry_of(given, robot)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def entry_text(rover: Rover) -> str:
    """As a file that `read_entry` reads."""
    entry = _given(rover)
    del entry["id"], entry["remote"], entry["external"]
    entry["cameras"] = [_given(camera) for camera in rover.cameras or ()]
    return yaml.safe_dump(entry, sort_keys=False)


def found(before: Rover, published: Mapping[str, Iterable[str]], bus: Bus) -> Rover:
    """What was found `before` is kept, so that a camera that has died is missed."""
    changes: dict[str, Any] = {}
    published = {name: kinds for name, kinds in published.items() if _is_name(name)}
    for sense in SENSES:
        kinds = set(sense.source(RoverInfo()).type_names)
        offered = sorted(name for name in published if kinds & set(published[name]))
        usual = [name for name in _USUAL.get(sense.key, ()) if name in offered]
        choices = usual if usual or sense.key in _ONLY_USUAL else offered
        if choices and getattr(before, sense.key) not in offered:
            changes[sense.key] = choices[0]
    if any(end.type_name in TWISTS for end in bus.listeners(BASE_CMD_VEL)):
        changes |= {"cmd_vel_topic": BASE_CMD_VEL, "autonomy_topic": CMD_VEL}
    heard = {end.type_name for end in bus.listeners(changes.get("cmd_vel_topic", before.cmd_vel))}
    if len(heard := heard & set(TWISTS)) == 1:
        changes["cmd_vel_stamped"] = topics.CMD_VEL_STAMPED.type_name in heard
    cameras = {_device(camera.topic): camera for camera in before.cameras or ()}
    for camera in _cameras(published):
        cameras.setdefault(_device(camera.topic), camera)
    return replace(before, **changes, cameras=tuple(cameras.values())[:MAX_CAMERAS])


def account_of(rover: Rover, bus: Bus) -> Iterator[str]:
    """What the agent uses, for its user to read."""

    def state(name: str) -> str:
        return name if bus.publishers(name) else f"{name}, which nothing publishes yet"

    kind = "TwistStamped" if rover.cmd_vel_stamped else "Twist"
    heard = "" if bus.listeners(rover.cmd_vel) else ", to which nothing listens yet"
    yield f"velocity: {rover.cmd_vel} ({kind}, at most {rover.max_speed_mps:g} m/s){heard}"
    if rover.autonomy_topic:
        yield f"autonomy: {state(rover.autonomy_topic)}"
    yield f"odometry: {state(robot_topics.odom(rover).name)}"
    for camera in rover.cameras or ():
        yield f"camera: {state(camera.topic)}"
    if not rover.cameras:
        yield "camera: none, so it is driven by its map and odometry"
    if arm := rover.arm:
        heard = "" if bus.listeners(arm.twist_topic) else ", to which nothing listens yet"
        yield f"arm: {arm.twist_topic} (at most {arm.speed_mps:g} m/s){heard}"
        yield f"joints: {state(arm.joint_states_topic)}"
        yield f"wrist camera: {state(arm.camera.topic)}"
    for sense in SENSES:
        if sense.key != "odom_topic" and (name := getattr(rover, sense.key)):
            yield f"{sense.key.removesuffix('_topic')}: {state(name)}"


def _cameras(published: Mapping[str, Iterable[str]]) -> Iterator[Camera]:
    """One that looks ahead comes first. Of a device's topics, the plain one in colour does."""
    kinds = {topics.CAMERA.type_name: False, topics.COMPRESSED_CAMERA.type_name: True}
    names = [name for name in published if not any(word in name.lower() for word in _NO_VIEW)]
    for name in sorted(names, key=lambda n: ("front" not in n, "mono" in n, len(n), n)):
        for kind in kinds.keys() & set(published[name]):
            usual = Camera(topic=name)
            yield (
                usual
                if usual.is_compressed == kinds[kind]
                else replace(usual, compressed=kinds[kind])
            )


def _device(topic: str) -> PurePosixPath:
    return PurePosixPath(topic.removesuffix("/compressed")).parent


def _is_name(name: str) -> bool:
    try:
        return bool(parse(TopicName, name))
    except InputError:
        return False


def _given(record: Any) -> dict[str, Any]:
    chosen = [each.name for each in fields(record) if getattr(record, each.name) != each.default]
    return {name: unparse(getattr(record, name)) for name in chosen}
