"""One rover's router on its topics."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from assist_common import robot_topics, steady, topics
from assist_common.convert import stamp_s
from assist_common.frame import Frame
from assist_common.mission.model import Mission
from assist_common.packed import Packed
from assist_common.pose import pose_of
from assist_common.records import Command, ControlState, ToolCommand
from assist_common.ros import wire
from assist_common.ros.connections import Connections, Sampler
from assist_common.ros.graph import LiveGraph
from assist_common.ros.node import ERROR, OK, AssistNode
from assist_common.ros.reader import Reader, camera_source
from assist_rover.checkup_wiring import wiring_of
from assist_rover.router import Drive, Router, ToolMotion
from assist_rover.selector_link import SelectorLink

_TWISTS = {kind.type_name: kind for kind in (topics.CMD_VEL, topics.CMD_VEL_STAMPED)}


class RouterPort:
    """`timer` is started whenever a command is passed on, to end it on time."""

    def __init__(
        self,
        node: AssistNode,
        mission: Mission,
        name: str,
        link: SelectorLink,
        sampler: Sampler,
        timer: Any,
    ) -> None:
        self.router = Router(mission, name, link, self._send)
        self._node, self._timer = node, timer
        self._rover = rover = self.router.rover
        self._state = ControlState()
        self._camera: Reader | None = None
        self._pictures = Sampler()
        self._parts: set[str] = set()
        self._miswired: list[str] = []
        self._autonomy_type = ""
        self._cmd_vel = robot_topics.cmd_vel(rover)
        self._connections, self._autonomy = Connections(node), Connections(node)
        publisher, subscribe = self._connections.publisher, self._connections.subscribe
        self._send_drive = publisher(self._cmd_vel)
        self._send_tool = publisher(topics.TOOL_COMMAND.of(name))
        self._send_state = publisher(topics.CONTROL.of(name))
        self._send_safety = publisher(topics.SAFETY.of(name))
        subscribe(topics.OPERATOR_COMMAND.of(name), partial(self._command, False))
        subscribe(topics.AUTONOMY_COMMAND.of(name), partial(self._command, True))
        if rover.max_side_mps:
            subscribe(
                topics.OPERATOR_MOTION.of(name), lambda m: self._command(False, m.command, m.side)
            )
        subscribe(robot_topics.odom(rover), self._odometry, sampler)
        self.router.stop()

    def close(self) -> None:
        self._connections.close()
        self._autonomy.close()
        self._leave_camera()
        for part in self._parts:
            self._node.forget(part)

    def publish_change(self) -> None:
        if self.router.state() != self._state:
            self._publish_state()

    def watch_camera(self) -> None:
        """Take one picture, but only while it is needed: a camera is costly to hear."""
        if not self.router.needs_picture:
            self._leave_camera()
            return
        if self._camera is None:
            camera = robot_topics.cameras(self._rover)[0]
            compressed = camera.type_name == topics.COMPRESSED_CAMERA.type_name
            source = camera_source(camera.name, compressed=compressed)
            self._camera = Reader(self._node, source, self._picture, self._pictures)
        self._pictures.arm()

    def hold_still(self) -> None:
        """A twist_mux lets a lower input through as soon as ours has been silent for a while."""
        if self._rover.external and self.router.held_still:
            self._send(Drive())

    def publish_safety(self, unsaved: str) -> None:
        safety = self.router.safety(steady.now_s())
        alarms = tuple(filter(None, (*safety.alarms, *self._miswired, unsaved)))
        self._send_safety(replace(safety, stamp_s=self._node.now_s(), alarms=alarms))
        self._diagnose("stop", "; ".join(alarms))

    def repeat(self) -> None:
        """A rover at rest keeps hearing zero, in case it joined late or missed the stop."""
        self._publish_state()
        if self._camera:
            self._camera.match()
        if not self.router.moving:
            self._send(Drive())

    def survey(self) -> None:
        """Learn from the graph what no message tells."""
        node, rover = self._node, self._rover
        wiring = wiring_of(rover, LiveGraph(node), node.resolve_topic_name)
        self._miswired = [f"{rover.id}: {fault}" for fault in wiring.faults()]
        self.router.looped = bool(wiring.loop)
        self._diagnose("cmd_vel", self._deaf_listener(wiring.cmd_vel) or self._follow_autonomy())
        if any(self._published(camera.name) for camera in robot_topics.cameras(rover)):
            odometry = robot_topics.odom(rover).name
            if not (self.router.life.has_odometry or self._published(odometry)):
                self.router.life.note_life(steady.now_s())  # It has no better sign of life.

    def _published(self, topic: str) -> bool:
        return bool(self._node.count_publishers(self._node.resolve_topic_name(topic)))

    def _deaf_listener(self, topic: str) -> str:
        """A listener of the other twist type would hear nothing, and nothing would say so."""
        for listener in self._node.get_subscriptions_info_by_topic(topic):
            if listener.topic_type != self._cmd_vel.type_name:
                return (
                    f"{topic} is {self._cmd_vel.type_name}, but {listener.node_name} listens for "
                    f"{listener.topic_type}; change cmd_vel_stamped for {self._rover.id}"
                )
        return ""

    def _follow_autonomy(self) -> str:
        """Subscribe to `autonomy_topic` with the type that its publisher has."""
        if not (name := self._rover.autonomy_topic):
            return ""
        topic = self._node.resolve_topic_name(name)
        kinds = {end.topic_type for end in self._node.get_publishers_info_by_topic(topic)}
        if len(kinds) > 1 or kinds - _TWISTS.keys():
            return f"{topic} carries {', '.join(sorted(kinds))}; use one of {', '.join(_TWISTS)}"
        if kinds - {self._autonomy_type}:
            self._autonomy_type = kinds.pop()
            self._autonomy.close()
            self._autonomy.subscribe(replace(_TWISTS[self._autonomy_type], name=name), self._twist)
        return ""

    def _diagnose(self, part: str, problem: str) -> None:
        """A part that never had a problem has no status, which keeps a fleet's message short."""
        part = f"{self._rover.id} {part}"
        if problem:
            self._parts.add(part)
        if part in self._parts:
            self._node.diagnose(part, ERROR if problem else OK, problem or "no problem")

    def _command(self, from_autonomy: bool, command: Command, side: float = 0.0) -> None:
        problem = self.router.hear_command(
            command,
            from_autonomy=from_autonomy,
            now_s=self._node.now_s(),
            steady_s=steady.now_s(),
            side=side,
        )
        self._passed(problem)

    def _twist(self, message: Any) -> None:
        stamped = isinstance(message, TwistStamped)
        twist = message.twist if stamped else message
        problem = self.router.hear_twist(
            Drive(twist.linear.x, twist.angular.z, twist.linear.y),
            stamp_s(message.header.stamp) if stamped else 0.0,
            now_s=self._node.now_s(),
            steady_s=steady.now_s(),
        )
        self._passed(problem)

    def _passed(self, problem: str) -> None:
        if problem:
            self._node.complain("commands", f"refused for {self._rover.id}: {problem}")
        if self.router.active and self._timer.is_canceled():
            self._timer.reset()

    def _picture(self, picture: Frame | Packed) -> None:
        robot_time_s = self.router.robot_time_s(self._node.now_s())
        self.router.camera.hear(picture, robot_time_s, steady.now_s())

    def _leave_camera(self) -> None:
        if self._camera:
            self._camera.close()
            self._camera = None

    def _odometry(self, odometry: Any) -> None:
        self.router.life.hear_pose(pose_of(odometry), self._node.now_s(), steady.now_s())

    def _publish_state(self) -> None:
        self._state = self.router.state()
        self._send_state(replace(self._state, stamp_s=self._node.now_s()))

    def _send(self, output: Drive | ToolMotion) -> None:
        if isinstance(output, ToolMotion):
            self._send_tool(ToolCommand(stamp_s=self._node.now_s(), **asdict(output)))
            return
        twist = Twist()
        twist.linear.x, twist.linear.y = output.speed_mps, output.side_mps
        twist.angular.z = output.turn_rps
        if self._rover.cmd_vel_stamped:
            twist = TwistStamped(twist=twist)
            twist.header.stamp = wire.to_stamp(self.router.robot_time_s(self._node.now_s()))
            twist.header.frame_id = f"{self._rover.id}/base_link"
        self._send_drive(twist)
