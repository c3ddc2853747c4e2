"""What a robot's topics lack, from what was seen of them. `assist doctor --robot` prints it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from assist_common import robot_topics, topics
from assist_common.findings import Finding
from assist_common.mission.team import Rover

SKEW_S = 0.25  # Half of the time after which ros2_control drops a stamped velocity, by default.
LATCHED = "transient local durability"
_OURS = ("control_router", "recorder", "rosbag2_recorder", "checkup")
_TWISTS = (topics.CMD_VEL.type_name, topics.CMD_VEL_STAMPED.type_name)
_IMAGES = (topics.CAMERA.type_name, topics.COMPRESSED_CAMERA.type_name)
_JOINTS = topics.JOINT_STATES.type_name
_POSES = ("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped")


@dataclass(frozen=True)
class Need:
    """`key` names the topic in the mission. One that `flows` is published all the time."""

    key: str
    topic: str
    types: tuple[str, ...]
    without: str = ""  # What is lost, if the robot can do without it.
    flows: bool = True


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """`policies` are those of its quality of service that a plain publisher does not offer."""

    node: str
    type_name: str
    publishes: bool
    policies: tuple[str, ...] = ()


@dataclass
class Seen:
    """`ages_s` has one entry for each message heard: its age by its stamp, if it has one."""

    ends: list[Endpoint] = field(default_factory=list)
    ages_s: list[float | None] = field(default_factory=list)
    fault: str = ""
    frame: str = ""


def needs_of(rover: Rover) -> list[Need]:
    """What the robot publishes."""
    odom, command = robot_topics.odom(rover), topics.AUTONOMY_COMMAND.of(rover.id)
    unwatched = "" if rover.odom_topic else "nobody is warned if it moves under a stop"
    blind = "" if rover.cameras else "operators can only creep; cameras: [] lets them drive by map"
    autonomy = rover.autonomy_topic or command.name
    kinds = _TWISTS if rover.autonomy_topic else (command.type_name,)
    needs = [
        Need("autonomy_topic", autonomy, kinds, "only operators can move it", flows=False),
        Need("odom_topic", odom.name, (odom.type_name,), unwatched),
    ]
    wrist = rover.arm.camera.topic if rover.arm else ""
    for camera in robot_topics.cameras(rover):
        without = "" if camera.name == wrist else blind
        needs.append(Need("cameras", camera.name, (camera.type_name,), without))
    if arm := rover.arm:
        needs.append(Need("joint_states_topic", arm.joint_states_topic, (_JOINTS,)))
    for key, types, flows in (
        ("scan_topic", ("sensor_msgs/msg/LaserScan",), True),
        ("map_topic", ("nav_msgs/msg/OccupancyGrid",), False),
        ("pose_topic", _POSES, False),
        ("battery_topic", ("sensor_msgs/msg/BatteryState",), False),
    ):
        if topic := getattr(rover, key):
            needs.append(Need(key, topic, types, flows=flows))
    return needs


def examine(
    rover: Rover, graph: Mapping[str, Seen], listened_s: float, miswired: Sequence[str] = ()
) -> Iterator[Finding]:
    """`graph` has every topic that was found, by its name with a leading slash."""
    yield from _drive(rover, graph)
    for fault in miswired:
        yield Finding("wiring", "wrong", f"{fault}; see docs/own_robot.md#wiring")
    for need in needs_of(rover):
        yield _published(need, rover, graph, listened_s)
    if rover.cmd_vel_stamped:
        yield _stamps(rover, graph)
    if rover.map_topic:
        yield from _frames(
            graph, rover.map_topic, rover.pose_topic or robot_topics.odom(rover).name
        )


def mission_warnings(rover: Rover) -> Iterator[str]:
    """What `assist check` can tell without the robot."""
    if (rover.autonomy_topic or "").endswith(("cmd_vel_nav", "cmd_vel_smoothed")):
        yield (
            f"{rover.id}: {rover.autonomy_topic} is inside stock Nav2, which would drive past the "
            "router; see docs/nav2.md, and run assist doctor --robot"
        )
    if rover.scan_topic and not rover.scan_pose:
        yield (
            f"{rover.id}: with no scan_pose, the scan is drawn only if it is in the base's frame "
            "or tf places it; `assist serve` in the private runtime cannot read tf"
        )


def absolute(topic: str) -> str:
    return f"/{topic.lstrip('/')}"


def _drive(rover: Rover, graph: Mapping[str, Seen]) -> Iterator[Finding]:
    name, ours = "cmd_vel", robot_topics.cmd_vel(rover)
    topic = absolute(ours.name)
    ends = _theirs(graph.get(topic, Seen()).ends)
    listeners = [end for end in ends if not end.publishes]
    if not listeners and rover.arm and not rover.cmd_vel_topic:
        yield Finding(name, "note", f"nothing listens to {topic}, so only the arm can be moved")
    elif not listeners:
        found = _elsewhere(graph, topic, _TWISTS, "cmd_vel_topic", publishes=False)
        yield Finding(name, "missing", f"nothing listens to {topic}{found}")
    for end in listeners:
        if end.type_name != ours.type_name:
            cure = f"set cmd_vel_stamped: {str(not rover.cmd_vel_stamped).lower()}"
            cure = cure if end.type_name in _TWISTS else f"it must take {' or '.join(_TWISTS)}"
            yield Finding(name, "wrong", f"{end.node} reads {topic} as {end.type_name}; {cure}")
        elif end.policies:
            why = f"its QoS asks for {' and '.join(end.policies)}, which the router does not offer"
            yield Finding(name, "wrong", f"{end.node} cannot hear {topic}: {why}")
        else:
            yield Finding(name, "ok", f"{end.node} listens to {topic}")


def _stamps(rover: Rover, graph: Mapping[str, Seen]) -> Finding:
    """A base may time a velocity out by its stamp, which the router takes from the odometry."""
    odom = absolute(robot_topics.odom(rover).name)
    if (age_s := _age_s(graph.get(odom, Seen()))) is not None:
        off = f"{abs(age_s):.2f} s {'behind' if age_s > 0 else 'ahead of'} this machine's"
        return Finding("stamps", "ok", f"cmd_vel is stamped by the clock of {odom}, {off}")
    lack = f"{odom} gives no stamps, so cmd_vel is stamped by the router's clock"
    flowing = (graph.get(absolute(n.topic), Seen()) for n in needs_of(rover) if n.flows)
    ahead_s = max(-(_age_s(seen) or 0.0) for seen in flowing)
    if ahead_s > SKEW_S:
        harm = f"the robot's is {ahead_s:.1f} s ahead, and ros2_control would not move"
        return Finding("stamps", "wrong", f"{lack}; {harm}; name a stamped odom_topic")
    return Finding("stamps", "note", f"{lack}; keep the robot's within {SKEW_S} s of it")


def _frames(graph: Mapping[str, Seen], map_topic: str, pose_topic: str) -> Iterator[Finding]:
    """The console draws the pose on the map as it is."""
    grid, pose = (graph.get(absolute(topic), Seen()).frame for topic in (map_topic, pose_topic))
    if grid and pose and grid != pose:
        harm = f"the map is in {grid}, but {pose_topic} is in {pose}, so the robot is drawn amiss"
        yield Finding("frames", "wrong", f"{harm}; name a pose_topic in {grid}")


def _age_s(seen: Seen) -> float | None:
    ages_s = [age_s for age_s in seen.ages_s if age_s is not None]
    return median(ages_s) if ages_s else None


def _published(need: Need, rover: Rover, graph: Mapping[str, Seen], listened_s: float) -> Finding:
    name, topic = need.key.removesuffix("_topic").removesuffix("s"), absolute(need.topic)
    seen = graph.get(topic, Seen())
    ends = [end for end in seen.ends if end.publishes]
    kinds = {"camera": _IMAGES, "autonomy": _TWISTS}.get(name, need.types)
    if not ends:
        found = _elsewhere(graph, absolute(rover.cmd_vel), kinds, need.key, publishes=True)
        lack = f"nothing publishes {topic}" + (f", so {need.without}" if need.without else "")
        return Finding(name, "note" if need.without else "missing", lack + found)
    for end in ends:
        if end.type_name not in need.types:
            cure = f"it must be {' or '.join(need.types)}"
            if name == "camera" and end.type_name in _IMAGES:
                cure = f"give it compressed: {str(end.type_name == _IMAGES[1]).lower()} in cameras"
            return Finding(name, "wrong", f"{topic} is {end.type_name}; {cure}")
    if seen.fault:
        return Finding(name, "wrong", f"{topic}: {seen.fault}")
    if name == "map" and not all(LATCHED in end.policies for end in ends):
        late = "a console sees it only when it is next sent; publish it as transient local"
        return Finding(name, "note", f"{topic} is not latched, so {late}")
    if not seen.ages_s and need.flows:
        silent = f"{ends[0].node} offers {topic}, but nothing came in {listened_s:g} s"
        return Finding(name, "missing", f"{silent}; check the driver and the network")
    if need.flows and abs(age_s := _age_s(seen) or 0.0) > rover.picture_slow_s:
        off = f"{abs(age_s):.1f} s {'old' if age_s > 0 else 'ahead'}"
        return Finding(name, "wrong", f"{topic} is stamped {off}; check the clocks and the network")
    rate = f", at {len(seen.ages_s) / listened_s:.1f} Hz" if need.flows else ""
    return Finding(name, "ok", f"{ends[0].node} publishes {topic}{rate}")


def _theirs(ends: Sequence[Endpoint]) -> list[Endpoint]:
    return [end for end in ends if not end.node.startswith(_OURS)]


def _elsewhere(
    graph: Mapping[str, Seen], but: str, types: Sequence[str], key: str, *, publishes: bool
) -> str:
    """A hint at topics of the right type under another name."""
    found = sorted(
        topic
        for topic, seen in graph.items()
        if topic != but
        and any(e.publishes == publishes and e.type_name in types for e in _theirs(seen.ends))
    )
    return f"; if it is {' or '.join(found[:3])}, name that as {key}" if found else ""
