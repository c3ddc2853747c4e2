"""Whatever hears an arm's twists. If that is MoveIt Servo, it is asked its units, and started."""

import math
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from assist_common.bus.base import Bus
from assist_common.bus.services import Services
from assist_common.standard import Fields
from assist_common.topics import Delivery, Topic
from assist_robot.wiring import is_ours

RETRY_S = 2.0
DISCOVERY_S = 1.5  # A node's services may be found later than its topics.
STATUS_S = 0.1
STATUS_KEPT_S = 0.5
LEAST_TIMEOUT_S = 0.05  # Twice the time between the router's twists.
GET_PARAMETERS = "rcl_interfaces/srv/GetParameters"
PARAMETERS = tuple(
    f"moveit_servo.{name}"
    for name in (
        "command_in_type",
        "scale.linear",
        "scale.rotational",
        "incoming_command_timeout",
        "status_topic",
        "command_out_type",
        "publish_joint_positions",
    )
)
_ARRAY = "std_msgs/Float64MultiArray"  # For a forward controller, which keeps its last command.
_TWIST = 1  # Of ServoCommandType.
_SLOWS = "Servo slows near a singularity", "Servo slows near a collision"
_HALTS = "Servo halts at a singularity", "Servo halts at a collision"
_LIMIT, _INVALID = "Servo halts at a joint's limit", "Servo cannot follow the command"


@dataclass(frozen=True)
class Call:
    service: str
    type_name: str
    fields: Fields = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Release:
    """It is known by the first of its `starts`, which are made in turn."""

    starts: tuple[Call, ...]
    status_type: str
    status_field: str
    statuses: dict[int, str]
    halts_when_stale: bool = True  # Else it only falls silent when the twists cease.
    repeats_for_zero: bool = False  # It answers a zero with the last position that it commanded.


RELEASES = (
    Release(  # Humble.
        starts=(Call("start_servo", "std_srvs/srv/Trigger"),),
        status_type="std_msgs/msg/Int8",
        status_field="data",
        statuses={-1: _INVALID, 1: _SLOWS[0], 2: _HALTS[0], 3: _SLOWS[1], 4: _HALTS[1]}
        | {5: _LIMIT, 6: _SLOWS[0]},
        halts_when_stale=False,
        repeats_for_zero=True,
    ),
    Release(  # Jazzy.
        starts=(
            Call(
                "switch_command_type", "moveit_msgs/srv/ServoCommandType", {"command_type": _TWIST}
            ),
            Call("pause_servo", "std_srvs/srv/SetBool", {"data": False}),
        ),
        status_type="moveit_msgs/msg/ServoStatus",
        status_field="code",
        statuses={-1: _INVALID, 1: _SLOWS[0], 2: _HALTS[0], 3: _SLOWS[0], 4: _SLOWS[1]}
        | {5: _HALTS[1], 6: _LIMIT},
    ),
)


@dataclass(frozen=True)
class Units:
    """What a command of 1 comes to, and the largest command that is taken."""

    speed_mps: float = 1.0
    turn_rps: float = 1.0
    most: float = math.inf


class Servo:
    """A listener that is not Servo is taken to be running, and to want m/s and rad/s."""

    def __init__(self, bus: Bus, services: Services | None, topic: Topic[Any]) -> None:
        self.node, self.units = "", Units()
        self._bus, self._services, self._topic = bus.branch(), services, topic
        self._release: Release | None = None
        self._deaf = self._unknown = self._unstarted = self._status_topic = ""
        self._starts: list[Call] | None = None  # Those that are left, while it is wanted.
        self._asked_s = self._started_s = self._status_s = -math.inf
        self._status, self._plain_s = "", bus.steady_s()

    @property
    def fault(self) -> str:
        return self._deaf or self._unknown or self._unstarted

    @property
    def warnings(self) -> tuple[str, ...]:
        return (self._status,) if self._bus.steady_s() - self._status_s < STATUS_KEPT_S else ()

    @property
    def repeats_for_zero(self) -> bool:
        return bool(self._release and self._release.repeats_for_zero)

    def close(self) -> None:
        self._bus.close()

    def want(self, *, started: bool) -> None:
        """It is started for each operator's turn. The robot's own programs start it themselves."""
        if started != (self._starts is not None):
            self._starts, self._unstarted = [] if started else None, ""
            self._restart()

    def survey(self) -> None:
        topic, services = self._topic, self._services
        ends = [end for end in self._bus.listeners(topic.name) if not is_ours(end.node)]
        nodes = sorted(end.node for end in ends if end.type_name == topic.type_name)
        found = [
            (node, release)
            for node in nodes
            for offered in ([services.offered_by(node)] if services else [])
            for release in RELEASES
            if f"{node}/{release.starts[0].service}" in offered
        ]
        # One that was killed stays on the graph beside its successor, which must then be started.
        node, release = found[0] if len(found) == 1 else ("", None)
        if found or not nodes:
            self._plain_s = self._bus.steady_s()
        if not nodes:
            self._deaf = f"Nothing listens for a TwistStamped on {topic.name}"
        elif len(found) > 1 and found[0][0] == found[1][0]:
            self._deaf = f"{found[0][0]} is there twice; if it has restarted, the old one will go"
        elif len(found) > 1:
            self._deaf = f"Both {found[0][0]} and {found[1][0]} listen to {topic.name}"
        elif services and not found and self._bus.steady_s() - self._plain_s < DISCOVERY_S:
            self._deaf = f"It is not yet known whether {nodes[0]} is Servo"
        else:
            self._deaf = ""
        if (node, release) != (self.node, self._release):
            self.node, self._release, self.units = node, release, Units()
            self._unknown = f"{node} has not told its units yet" if node else ""
            self._unstarted, self._asked_s = "", -math.inf
            self._listen("")
            self._restart()
        if self._bus.steady_s() - self._asked_s >= RETRY_S:
            self._ask_units()
        if self._bus.steady_s() - self._started_s >= RETRY_S:
            self._start()

    def start_fault(self) -> str:
        """Why the calls that start it cannot be made, if they cannot."""
        calls = self._release.starts if self._release else ()
        return next(filter(None, map(self._fault, calls)), "")

    def _fault(self, call: Call) -> str:
        name = f"{self.node}/{call.service}"
        return self._services.fault(name, call.type_name) if self._services else ""

    def _call(self, call: Call, hear: Any) -> None:
        node = self.node
        if self._services:
            self._services.call(
                f"{node}/{call.service}",
                call.type_name,
                call.fields,
                lambda response: node == self.node and hear(response),
            )

    def _ask_units(self) -> None:
        """Again and again, since Jazzy's can be changed while it runs."""
        call = Call("get_parameters", GET_PARAMETERS, {"names": [*PARAMETERS]})
        if self._release and not self._fault(call):
            self._asked_s = self._bus.steady_s()
            self._call(call, self._hear_units)
            self.start_fault()  # So that those services are found before they are needed.

    def _hear_units(self, response: Any) -> None:
        if len(response.values) != len(PARAMETERS):
            self._unknown = (
                f"{self.node} has no parameter {PARAMETERS[0]}, so its units are unknown"
            )
            return
        kind, speed, turn, timeout, status, output, positions = response.values
        units = Units(speed.double_value, turn.double_value, 1.0)
        scaled = 0 < units.speed_mps < math.inf and 0 < units.turn_rps < math.inf
        by_velocity = output.string_value == _ARRAY and not positions.bool_value
        self.units, self._unknown = units if kind.string_value == "unitless" else Units(), ""
        if kind.string_value != "speed_units" and not (kind.string_value == "unitless" and scaled):
            self.units = Units()
            self._unknown = f"{self.node} needs speed_units, or unitless with scales above 0"
        elif not timeout.double_value >= LEAST_TIMEOUT_S:
            self._unknown = f"{self.node} needs a {PARAMETERS[3]} of {LEAST_TIMEOUT_S} s or more"
        elif by_velocity and self._release and not self._release.halts_when_stale:
            self._unknown = (
                f"{self.node} sends only velocities, so the arm would run on if the router died; "
                f"it needs {PARAMETERS[6]} and a controller that takes positions"
            )
        self._listen(status.string_value)

    def _restart(self) -> None:
        if self._starts is not None:
            self._starts = [*self._release.starts] if self._release else []
            self._start()

    def _start(self) -> None:
        if not self._starts:
            self._unstarted = ""
        elif fault := self.start_fault():
            self._unstarted = f"Servo cannot be started: {fault}"
        else:
            self._unstarted = self._unstarted or "Servo is being started"
            self._started_s, call = self._bus.steady_s(), self._starts[0]
            self._call(call, partial(self._hear_started, self._starts, call))

    def _hear_started(self, starts: list[Call], call: Call, response: Any) -> None:
        if starts is not self._starts or starts[:1] != [call]:
            return
        if response.success:
            del starts[0]
            self._start()
        else:
            self._unstarted = f"Servo refused {call.service}"

    def _listen(self, name: str) -> None:
        if name == self._status_topic:
            return
        self._status_topic, release = name, self._release
        self._bus.close()
        if name and release and not self.start_fault():  # Else this ROS may lack the type.
            space = self.node if name.startswith("~") else self.node.rpartition("/")[0]
            full = name if name.startswith("/") else f"{space}/{name.removeprefix('~/')}"
            read = attrgetter(release.status_field)
            topic = Topic(full, release.status_type, Delivery.STREAM, read)
            self._bus.subscribe(topic, partial(self._hear_status, release), STATUS_S)
        else:
            self._status_topic = ""

    def _hear_status(self, release: Release, code: int) -> None:
        if code in release.statuses:
            self._status, self._status_s = release.statuses[code], self._bus.steady_s()
