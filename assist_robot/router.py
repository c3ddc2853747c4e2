"""The control router: whose commands reach the rover, and when it must stop."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.mission.model import Mission
from assist_common.pace import STALE_INPUT_S, delay_share, speed_share
from assist_common.records import AUTONOMY, Command, ControlState, Safety
from assist_common.standard import Twist
from assist_common.states import Mode, Way
from assist_robot.arm.guard import ArmGuard, Outlet, Terms, flaw_of
from assist_robot.camera_watch import CameraWatch
from assist_robot.control import Control
from assist_robot.drive import Drive, ToolMotion
from assist_robot.life_signs import LifeSigns
from assist_robot.output import Output
from assist_robot.path.keeper import PathKeeper
from assist_robot.selector_link import SelectorLink

LATE_S = 2.0  # Beyond the usual round trip of the sender's link.
STEER_S = 0.045  # Between the commands that follow a path.
ROUND_TRIPS = 20  # The longest of so many commands sets the speed limit.
SEQUENCE_RESTART_S = 1.0
CLOCK_RESET_S = 1.0


class Router:
    """Passes the lease holder's commands or follows their path, else autonomy's. Never repeats one.

    Every change of control, and stale input, sends an explicit zero to both outputs. Call `tick`
    often, and after each change of `link`. A robot with an arm needs an `outlet` for it.
    """

    def __init__(
        self,
        mission: Mission,
        rover: str,
        link: SelectorLink,
        send: Callable[[Drive | ToolMotion], None],
        outlet: Outlet | None = None,
    ) -> None:
        self.rover = settings = mission.rover(rover)
        self.life = LifeSigns()
        self.camera = CameraWatch()
        self.paths = PathKeeper(settings)
        self.looped = False  # Its own output comes back as autonomy's, so none of that may pass.
        self.control = Control(settings, link)
        self.control.follow(mission)
        self._limits = Safety(
            rover=rover,
            has_camera=settings.cameras != (),
            picture_slow_s=settings.picture_slow_s,
            picture_stop_s=settings.picture_stop_s,
            creep_share=min(settings.creep_speed_mps / settings.operator_limits[0], 1.0),
            blind_m=settings.blind_m,
            path_max_m=settings.path_max_m,
        )
        self.arm: ArmGuard | None = None
        if settings.arm and outlet:
            self.arm = ArmGuard(settings.arm, self._limits, outlet, checks_speed=settings.external)
        self._link, self._output = link, Output(settings, send)
        self._now_s = self._steady_s = 0.0
        self._sequence, self._sequence_s = 0, -math.inf
        self._stale = False
        self._round_trips_s: deque[float] = deque(maxlen=ROUND_TRIPS)

    @property
    def needs_picture(self) -> bool:
        """Whether somebody who drives by the camera has been asked to help."""
        return self._limits.has_camera and self.control.by_sight

    @property
    def needs_wrist_picture(self) -> bool:
        return self.control.wants_arm and self.control.by_sight

    @property
    def held_still(self) -> bool:
        """At rest, with autonomy kept out."""
        return not self.moving and self.control.mode != Mode.AUTONOMY

    def robot_time_s(self, now_s: float) -> float:
        return self.life.robot_time_s(now_s) if self.rover.external else now_s

    def arm_time_s(self, now_s: float, steady_s: float) -> float:
        """An arm may have a computer and a clock of its own, and its robot no odometry."""
        by_joints = self.arm and self.rover.external and self.arm.body.robot_time_s(steady_s)
        return by_joints or self.robot_time_s(now_s)

    @property
    def moving(self) -> bool:
        return self._output.moving

    @property
    def active(self) -> bool:
        """Whether a command is in force, which must be ended on time, or a path runs."""
        arm_active = self.arm is not None and self.arm.active
        return self._output.expires_s < math.inf or self.paths.run is not None or arm_active

    def state(self) -> ControlState:
        control = self.control
        return ControlState(
            rover=self.rover.id,
            mode=control.mode,
            operator=control.operator,
            lease_id=control.lease_id,
            stale=self._stale or (self.arm is not None and self.arm.stale),
        )

    def safety(self, steady_s: float) -> Safety:
        name, link = self.rover.id, self._link
        moves = self.life.moves_under_stop(steady_s)
        alarms = [f"{name} is MOVING under a stop, by its odometry"] if moves else []
        camera = self.camera if self.needs_picture else None
        if self.arm:
            alarms += [f"the arm of {name} {alarm}" for alarm in self.arm.alarms(steady_s)]
            camera = self.arm.wrist.watch if self.needs_wrist_picture else camera
        return replace(
            self._limits,
            nonce=link.nonce,
            selector_id=link.selector_id,
            knows_stops=link.knows_stops,
            stops=tuple(link.book.holding(name)),
            alarms=tuple(alarms),
            silent_s=self.life.silent_s(steady_s),
            has_odometry=self.life.has_odometry,
            cut_off=link.cut_off,
            has_camera=self._limits.has_camera or self.control.wants_arm,
            picture_age_s=camera.age_s(steady_s) if camera else 0.0,
            picture_fault=camera.fault if camera else "",
            clock_s=steady_s,
            round_trip_s=self._round_trip_s,
            path_token=self.paths.token,
        )

    def hear_command(
        self,
        command: Command,
        *,
        from_autonomy: bool,
        now_s: float,
        steady_s: float,
    ) -> str:
        """Pass the command on if it may be. Returns what is wrong with it, if anything."""
        self.tick(now_s, steady_s)
        control = self.control
        holder = control.mode, control.operator, control.lease_id
        if from_autonomy:
            self.life.note_life(steady_s)
            self.life.hear_stamp(command.stamp_s, now_s)
            if control.mode != Mode.AUTONOMY:
                return ""
            if command.stamp_s:
                lead_s = self.robot_time_s(now_s) - now_s
                command = replace(command, stamp_s=command.stamp_s - lead_s)
        elif command.sender not in control.operators and not self.rover.remote:
            return f"command from {command.sender!r:.70}, who is not in the mission"
        elif holder != (Mode.OPERATOR, command.sender, command.lease_id) or control.way == Way.PATH:
            return ""
        if problem := self._fault(command, now_s, steady_s):
            return f"command from {control.operator or AUTONOMY} {problem}"
        restarted = command.sequence < self._sequence and (
            steady_s - self._sequence_s >= SEQUENCE_RESTART_S
        )
        if 0 < command.sequence <= self._sequence and not restarted:
            return ""
        self._sequence, self._sequence_s = command.sequence, steady_s
        if command.echo_s and not from_autonomy:
            self._round_trips_s.append(steady_s - command.echo_s)
        if self.arm and self._speaks_for_arm(command):
            self.arm.terms = self._arm_terms()
            self.arm.hear(command, self._late_s(command, now_s, steady_s), steady_s)
        self._pass(command, steady_s)
        return ""

    def hear_arm_twist(self, twist: Twist, *, now_s: float, steady_s: float) -> str:
        """Autonomy's, in m/s and rad/s. Returns what is wrong with it, if anything."""
        self.tick(now_s, steady_s)
        if not self.arm or self.control.mode != Mode.AUTONOMY or self.arm.held(steady_s):
            return ""
        age_s = self.arm_time_s(now_s, steady_s) - twist.stamp_s if twist.stamp_s else 0.0
        try:
            self.arm.hear(Command(jog=self.arm.shares_of(twist), input_age_s=age_s), 0.0, steady_s)
        except RefusedError as error:
            return f"autonomy's twist for the arm {error}"
        if self.arm.driven and self.moving:
            self._output.rest()
        return ""

    def hear_twist(self, wanted: Drive, stamp_s: float, *, now_s: float, steady_s: float) -> str:
        """Autonomy's plain velocity. One past the limits is scaled whole, to keep its curve."""
        rover = self.rover
        if wanted.side_mps and not rover.max_side_mps:
            self.life.note_life(steady_s)
            return f"autonomy moves {rover.id} sideways; give it a max_side_mps"
        if self.paths.run:
            self.paths.run.hear_twist(wanted, steady_s)
        drive, turn = wanted.speed_mps / rover.max_speed_mps, wanted.turn_rps / rover.max_turn_rps
        side = wanted.side_mps / (rover.max_side_mps or 1.0)
        scale = max(1.0, abs(drive), abs(turn), abs(side))
        command = Command(
            stamp_s=stamp_s,
            sender=AUTONOMY,
            drive=drive / scale,
            turn=turn / scale,
            side=side / scale,
        )
        return self.hear_command(command, from_autonomy=True, now_s=now_s, steady_s=steady_s)

    def tick(self, now_s: float, steady_s: float) -> None:
        self._link.tick(steady_s)
        self._steady_s = steady_s
        if now_s < self._now_s - CLOCK_RESET_S:
            self.control.void_lease()
            self.stop()
        self._now_s = now_s
        self._review(steady_s)
        if steady_s >= self._output.expires_s:
            self._stale = True
            self._output.rest()
        if self.paths.run and steady_s - self._output.passed_s >= STEER_S:
            self._steer(steady_s)
        if self.arm:
            self.arm.review(self._arm_terms(), steady_s)

    def stop(self) -> None:
        if self.arm:
            self.arm.stop(self.control.arm_bar or "Control changed", self._steady_s)
        self._output.rest()

    def _arm_terms(self) -> Terms:
        return Terms(
            barred=self.control.arm_bar,
            halted=self.control.mode == Mode.HALTED,
            by_sight=self.needs_wrist_picture,
            round_trip_s=self._round_trip_s,
        )

    def _speaks_for_arm(self, command: Command) -> bool:
        """Autonomy's silence about the arm is no zero, if it has the arm and the base apart."""
        rover = self.rover
        if self.control.mode != Mode.AUTONOMY:
            return not self.control.arm_bar
        apart = rover.autonomy_topic or (rover.arm and rover.arm.autonomy_topic)
        return bool(command.jog or command.grip or command.target or not apart)

    @property
    def _round_trip_s(self) -> float:
        """As the selector has measured the links, or as this router has timed the commands."""
        lease = self.control.lease
        return max([lease.round_trip_s, *self._round_trips_s]) if lease else 0.0

    def _fault(self, command: Command, now_s: float, steady_s: float) -> str:
        axes = (command.drive, command.turn, command.tool_x, command.tool_y, command.tool_turn)
        numbers = (*axes, command.side, command.input_age_s, command.echo_s)
        if not all(map(math.isfinite, numbers)) or math.isnan(command.picture_age_s):
            return "holds a number that is not finite"
        if (late_s := self._late_s(command, now_s, steady_s)) > LATE_S:
            return f"came {late_s:.1f} s late; check the network and the clocks"
        return flaw_of(command)

    def _late_s(self, command: Command, now_s: float, steady_s: float) -> float:
        by_stamp_s = now_s - command.stamp_s if command.stamp_s else 0.0
        age_s = steady_s - command.echo_s if command.echo_s else by_stamp_s
        return age_s - (self.control.lease.round_trip_s if self.control.lease else 0.0)

    def _pass(self, command: Command, steady_s: float) -> None:
        self._stale = command.input_age_s >= STALE_INPUT_S
        if self._stale:
            self._output.rest()
            return
        share, tool_share = self._shares(command, steady_s)
        share *= delay_share(self._round_trip_s, self.rover.operator_limits[0], self.rover.blind_m)
        if self.control.way == Way.ARM or (self.arm and self.arm.driven):
            share = 0.0
        axes = command.drive, command.turn, command.side
        ahead, turn, side = (_clamp(axis) * share for axis in axes)
        drive = self._limited(ahead, turn, side, steady_s)
        tool = ToolMotion(
            _clamp(command.tool_x) * tool_share,
            _clamp(command.tool_y) * tool_share,
            _clamp(command.tool_turn) * tool_share,
            command.trigger and tool_share > 0,
        )
        self._output.send(drive, tool, steady_s, max(command.input_age_s, 0))

    def _steer(self, steady_s: float) -> None:
        wanted = self.paths.step(self._output.drive, steady_s)
        self._stale = False
        self._output.send(self._output.ramped(wanted, steady_s), ToolMotion(), steady_s, 0.0)
        self._review(steady_s)

    def _shares(self, command: Command, steady_s: float) -> tuple[float, float]:
        """Of full speed, for the base and the tool. A Mars rover's tool has a view of its own."""
        if self.control.mode == Mode.AUTONOMY or not self.needs_picture:
            return 1.0, 1.0
        age_s = max(self.camera.age_s(steady_s), command.picture_age_s)
        share = speed_share(age_s, self._limits, creep=command.creep)
        return share, share if self.rover.external else 1.0

    def _limited(self, drive: float, turn: float, side: float, steady_s: float) -> Drive:
        rover = self.rover
        if self.control.mode == Mode.AUTONOMY:
            return Drive(
                drive * rover.max_speed_mps, turn * rover.max_turn_rps, side * rover.max_side_mps
            )
        speed_mps, side_mps, turn_rps = rover.operator_limits
        return self._output.ramped(
            Drive(drive * speed_mps, turn * turn_rps, side * side_mps), steady_s
        )

    def _review(self, steady_s: float) -> None:
        control = self.control
        control.read_board()
        self._review_path(steady_s)
        changed = control.settle(on_path=self.paths.run is not None, looped=self.looped)
        self.life.note_halt(control.mode == Mode.HALTED, self._now_s)
        if changed:
            self._sequence, self._stale = 0, False
            self._round_trips_s.clear()
            self.stop()

    def _review_path(self, steady_s: float) -> None:
        ticket, share, before = self.control.following, 1.0, self.paths.run
        if ticket and self.needs_picture:
            ages_s = self.camera.age_s(steady_s), ticket.path.picture_age_s
            fresh = all(age_s < self._limits.picture_stop_s for age_s in ages_s)
            share = 1.0 if fresh else self._limits.creep_share
        self.paths.review(ticket, self.control.path_bar, share, steady_s)
        if before and self.paths.run is not before:
            self.stop()


def _clamp(value: float) -> float:
    return max(-1.0, min(1.0, value))
