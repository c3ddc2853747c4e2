"""One rover's router on its topics."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from assist_common import convert, robot_topics, topics
from assist_common.bus.base import Timer
from assist_common.bus.part import Part
from assist_common.bus.reader import Reader, Source, camera_source
from assist_common.frame import Frame
from assist_common.mission.model import Mission
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.records import Command, ControlState, PathReport, ToolCommand
from assist_common.standard import ERROR, OK, Velocity
from assist_robot.arm.controllers import Controllers
from assist_robot.arm_port import ArmPort
from assist_robot.bus_graph import TWISTS, BusGraph
from assist_robot.camera_watch import PICTURE_S
from assist_robot.drive import Drive, ToolMotion
from assist_robot.path.port import PathPort
from assist_robot.path.shape import ShapeReader
from assist_robot.router import Router
from assist_robot.selector_link import SelectorLink
from assist_robot.wiring import arm_wiring_of, wiring_of

ODOMETRY_S = 0.5  # It is sampled, as it would otherwise be a flood.
CLOCK_S = 0.02
_CLOCK = replace(topics.CLOCK, read=lambda message: convert.stamp_s(message.clock))


class RouterPort:
    """`timer` is started whenever a command is passed on or a path runs, to end it on time."""

    def __init__(
        self,
        node: Part,
        mission: Mission,
        name: str,
        link: SelectorLink,
        timer: Timer,
        report: Callable[[PathReport], None],
    ) -> None:
        self._bus = bus = node.bus.branch()
        self._rover = rover = mission.rover(name)
        controllers = None
        if rover.arm:
            controllers = Controllers(
                bus, node.host.services, rover.arm, self._arm_time_s, simulated=not rover.external
            )
        self.router = Router(mission, name, link, self._send, controllers)
        self._node, self._timer = node, timer
        self._state = ControlState()
        self._camera: Reader | None = None
        self._follows_clock = False
        self._parts: set[str] = set()
        self._miswired: list[str] = []
        self._cmd_vel = robot_topics.cmd_vel(rover)
        autonomy = Source(rover.autonomy_topic or "", TWISTS, topics.CMD_VEL.read)
        self._autonomy = Reader(bus, autonomy, self._twist)
        publisher, subscribe = self._bus.publisher, self._bus.subscribe
        self._send_drive = publisher(self._cmd_vel)
        self._send_wish = publisher(topics.AUTONOMY_VELOCITY.of(name)) if rover.remote else None
        self._send_tool = publisher(topics.TOOL_COMMAND.of(name))
        self._send_state = publisher(topics.CONTROL.of(name))
        self._send_safety = publisher(topics.SAFETY.of(name))
        self._paths = PathPort(bus, rover, self.router.paths, report)
        self._shape = ShapeReader(bus, rover, publisher(topics.SHAPE.of(name)))
        subscribe(topics.OPERATOR_COMMAND.of(name), partial(self._command, False))
        subscribe(topics.AUTONOMY_COMMAND.of(name), partial(self._command, True))
        subscribe(robot_topics.odom(rover), self._odometry, ODOMETRY_S)
        self._arm: ArmPort | None = None
        if controllers and self.router.arm:
            self._arm = ArmPort(bus, self.router, self.router.arm, controllers, self._passed)
        self.router.stop()

    def close(self) -> None:
        self._paths.close()
        if self._arm:
            self._arm.close()
        self._bus.close()
        self._autonomy.close()
        self._leave_camera()
        for part in self._parts:
            self._node.forget(part)

    def publish_change(self) -> None:
        if self.router.state() != self._state:
            self._publish_state()
        self._paths.publish_change()
        if self._arm:
            self._arm.publish_change()
        self._keep_time()

    def watch(self) -> None:
        """Only what is needed: a camera is costly to hear."""
        if self._arm:
            self._arm.tick()
        if not self.router.needs_picture:
            self._leave_camera()
        elif self._camera is None:
            source = camera_source(robot_topics.cameras(self._rover)[0])
            self._camera = Reader(self._bus, source, self._picture, PICTURE_S)
            self._shape.open()

    def hold_still(self) -> None:
        """A twist_mux lets a lower input through as soon as ours has been silent for a while."""
        if self._rover.external and self.router.held_still:
            self._send(Drive())

    def publish_safety(self, unsaved: str) -> None:
        safety = self.router.safety(self._bus.steady_s())
        alarms = tuple(filter(None, (*safety.alarms, *self._miswired, unsaved)))
        self._send_safety(replace(safety, stamp_s=self._bus.now_s(), alarms=alarms))
        self._diagnose("stop", "; ".join(alarms))

    def repeat(self) -> None:
        """A rover at rest keeps hearing zero, in case it joined late or missed the stop."""
        self._publish_state()
        self._paths.repeat()
        if not self.router.moving:
            self._send(Drive())

    def survey(self) -> None:
        """Learn from the graph what no message tells."""
        bus, rover = self._bus, self._rover
        wiring = wiring_of(rover, BusGraph(bus), bus.resolve)
        faults = wiring.faults()
        if self._arm and rover.arm:
            of_arm = arm_wiring_of(rover.arm, BusGraph(bus), bus.resolve)
            faults, self._arm.looped = faults + of_arm.faults(), bool(of_arm.loop)
        self._miswired = [f"{rover.id}: {fault}" for fault in faults]
        self._paths.survey(looped=bool(wiring.loop))
        self.router.looped = bool(wiring.loop)
        self._diagnose(
            "cmd_vel", self._deaf_listener(wiring.cmd_vel) or self._mixed(wiring.autonomy)
        )
        if rover.external and not self._follows_clock and bus.publishers(_CLOCK.name):
            self._follows_clock = True
            bus.subscribe(_CLOCK, partial(setattr, self.router.life, "simulator_s"), CLOCK_S)
        has_odometry = self.router.life.has_odometry or bus.publishers(wiring.odom)
        if not has_odometry and any(bus.publishers(c.name) for c in robot_topics.cameras(rover)):
            self.router.life.note_life(bus.steady_s())  # It has no better sign of life.

    def _deaf_listener(self, topic: str) -> str:
        """A listener of the other twist type would hear nothing, and nothing would say so."""
        for listener in self._bus.listeners(topic):
            if listener.type_name != self._cmd_vel.type_name:
                return (
                    f"{topic} is {self._cmd_vel.type_name}, but {listener.node} listens for "
                    f"{listener.type_name}; change cmd_vel_stamped for {self._rover.id}"
                )
        return ""

    def _mixed(self, topic: str) -> str:
        kinds = {end.type_name for end in self._bus.publishers(topic)} if topic else set()
        if len(kinds) > 1 or kinds - set(TWISTS):
            return f"{topic} carries {', '.join(sorted(kinds))}; use one of {', '.join(TWISTS)}"
        return ""

    def _diagnose(self, part: str, problem: str) -> None:
        """A part that never had a problem has no status, which keeps a fleet's message short."""
        part = f"{self._rover.id} {part}"
        if problem:
            self._parts.add(part)
        if part in self._parts:
            self._node.diagnose(part, ERROR if problem else OK, problem or "no problem")

    def _command(self, from_autonomy: bool, command: Command) -> None:
        problem = self.router.hear_command(
            command,
            from_autonomy=from_autonomy,
            now_s=self._bus.now_s(),
            steady_s=self._bus.steady_s(),
        )
        self._passed(problem)

    def _twist(self, velocity: Velocity) -> None:
        problem = self.router.hear_twist(
            Drive(velocity.speed_mps, velocity.turn_rps, velocity.side_mps),
            velocity.stamp_s,
            now_s=self._bus.now_s(),
            steady_s=self._bus.steady_s(),
        )
        self._passed(problem)
        if self._send_wish:  # For the recording: a second listener would look like a second router.
            self._send_wish(velocity)

    def _passed(self, problem: str) -> None:
        if problem:
            self._node.complain("commands", f"refused for {self._rover.id}: {problem}")
        self._keep_time()

    def _keep_time(self) -> None:
        if self.router.active and self._timer.is_canceled():
            self._timer.reset()

    def _picture(self, picture: Frame | Packed) -> None:
        robot_time_s = self.router.robot_time_s(self._bus.now_s())
        self.router.camera.hear(picture, robot_time_s, self._bus.steady_s())
        if pixels := self.router.camera.pixels:
            self._shape.hear_size(pixels)

    def _leave_camera(self) -> None:
        if self._camera:
            self._camera.close()
            self._shape.close()
            self._camera = None

    def _odometry(self, pose: Pose) -> None:
        self.router.life.hear_pose(pose, self._bus.now_s(), self._bus.steady_s())

    def _arm_time_s(self) -> float:
        return self.router.arm_time_s(self._bus.now_s(), self._bus.steady_s())

    def _publish_state(self) -> None:
        self._state = self.router.state()
        self._send_state(replace(self._state, stamp_s=self._bus.now_s()))

    def _send(self, output: Drive | ToolMotion) -> None:
        if isinstance(output, ToolMotion):
            self._send_tool(ToolCommand(stamp_s=self._bus.now_s(), **asdict(output)))
        else:
            stamp_s, frame = (
                self.router.robot_time_s(self._bus.now_s()),
                f"{self._rover.id}/base_link",
            )
            self._send_drive(Velocity(stamp_s=stamp_s, frame=frame, **vars(output)))
