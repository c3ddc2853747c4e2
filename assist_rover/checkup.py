"""What a robot's topics lack, from what was seen of them. `assist doctor --robot` prints it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from assist_common import robot_topics, topics
from assist_common.findings import Finding
from assist_common.mission.team import Rover

LATCHED = "transient local durability"
_OURS = ("control_router", "recorder", "rosbag2_recorder", "checkup")
_TWISTS = (topics.CMD_VEL.type_name, topics.CMD_VEL_STAMPED.type_name)
_IMAGES = (topics.CAMERA.type_name, topics.COMPRESSED_CAMERA.type_name)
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


def needs_of(rover: Rover) -> list[Need]:
    """What the robot publishes."""
    odom, command = robot_topics.odom(rover), topics.AUTONOMY_COMMAND.of(rover.id)
    unwatched = "" if rover.odom_topic else "nobody is warned if it moves under a stop"
    blind = "" if rover.cameras else "operators drive without a picture"
    autonomy = rover.autonomy_topic or command.name
    kinds = _TWISTS if rover.autonomy_topic else (command.type_name,)
    needs = [
        Need("autonomy_topic", autonomy, kinds, "only operators can move it", flows=False),
        Need("odom_topic", odom.name, (odom.type_name,), unwatched),
        *(Need("cameras", c.name, (c.type_name,), blind) for c in robot_topics.cameras(rover)),
    ]
    for key, types, flows in (
        ("scan_topic", ("sensor_msgs/msg/LaserScan",), True),
        ("map_topic", ("nav_msgs/msg/OccupancyGrid",), False),
        ("pose_topic", _POSES, False),
        ("battery_topic", ("sensor_msgs/msg/BatteryState",), False),
    ):
        if topic := getattr(rover, key):
            needs.append(Need(key, topic, types, flows=flows))
    return needs


def examine(rover: Rover, graph: Mapping[str, Seen], listened_s: float) -> Iterator[Finding]:
    """`graph` has every topic that was found, by its name with a leading slash."""
    yield from _drive(rover, graph)
    for need in needs_of(rover):
        yield _published(need, rover, graph, listened_s)


def absolute(topic: str) -> str:
    return f"/{topic.lstrip('/')}"


def _drive(rover: Rover, graph: Mapping[str, Seen]) -> Iterator[Finding]:
    name, ours = "cmd_vel", robot_topics.cmd_vel(rover)
    topic = absolute(ours.name)
    ends = _theirs(graph.get(topic, Seen()).ends)
    listeners = [end for end in ends if not end.publishes]
    if not listeners:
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
    if others := sorted({end.node for end in ends if end.publishes}):
        cure = "remap that to another topic, and name it as autonomy_topic"
        harm = f"{', '.join(others)} publishes {topic}, so a stop would not hold"
        yield Finding(name, "wrong", f"{harm}; {cure}")


def _published(need: Need, rover: Rover, graph: Mapping[str, Seen], listened_s: float) -> Finding:
    name, topic = need.key.removesuffix("_topic").removesuffix("s"), absolute(need.topic)
    seen = graph.get(topic, Seen())
    ends = [end for end in seen.ends if end.publishes]
    kinds = {"camera": _IMAGES, "autonomy": _TWISTS}.get(name, need.types)
    if not ends:
        found = _elsewhere(graph, absolute(rover.cmd_vel), kinds, need.key, publishes=True)
        lack = f"nothing publishes {topic}" + f", so {need.without}" * bool(need.without)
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
    ages_s = [age_s for age_s in seen.ages_s if age_s is not None]
    if need.flows and ages_s and abs(age_s := median(ages_s)) > rover.picture_slow_s:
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
