"""The control router: whose commands reach the rover, and when it must stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from assist_common.mission.model import Mission
from assist_common.pace import speed_share
from assist_common.records import AUTONOMY, Board, Command, ControlState, Safety, Ticket
from assist_common.states import Mode, TicketState
from assist_robot.camera_watch import CameraWatch
from assist_robot.life_signs import LifeSigns
from assist_robot.selector_link import SelectorLink

STALE_S = 0.24  # With the node's tick, the stop goes out within 0.3 s.
LATE_S = 2.0  # On the mission clock, beyond the sender's link delay.
SEQUENCE_RESTART_S = 1.0
CLOCK_RESET_S = 1.0
_FIRST_STEP_S = 0.05  # The time that a command from rest may accelerate for.


@dataclass(frozen=True)
class Drive:
    speed_mps: float = 0.0
    turn_rps: float = 0.0
    side_mps: float = 0.0


@dataclass(frozen=True)
class ToolMotion:
    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0
    trigger: bool = False


class Router:
    """Passes the lease holder's commands, else autonomy's. Never repeats a command.

    Every change of control, and stale input, sends an explicit zero to both outputs. Call `tick`
    often, and after each change of `link`.
    """

    def __init__(
        self,
        mission: Mission,
        rover: str,
        link: SelectorLink,
        send: Callable[[Drive | ToolMotion], None],
    ) -> None:
        self.rover = settings = mission.rover(rover)
        self.life = LifeSigns()
        self.camera = CameraWatch()
        self.looped = False  # Its own output comes back as autonomy's, so none of that may pass.
        self.follow(mission)
        self._limits = Safety(
            rover=rover,
            has_camera=settings.cameras != (),
            picture_slow_s=settings.picture_slow_s,
            picture_stop_s=settings.picture_stop_s,
            creep_share=min(settings.creep_speed_mps / settings.operator_limits[0], 1.0),
        )
        self._link = link
        self._send = send
        self._board: Board | None = None
        self._tickets: list[Ticket] = []
        self._void_lease = 0
        self._now_s = 0.0
        self._authority = (Mode.WAITING, "", 0)
        self._sequence, self._sequence_s = 0, -math.inf
        self._passed_s = -math.inf
        self._expires_s = math.inf
        self._stale = False
        self._drive, self._tool = Drive(), ToolMotion()

    def follow(self, mission: Mission) -> None:
        """Take up the mission's operators."""
        self._delays_s = {operator.id: operator.link_delay_s for operator in mission.operators}
        simulated = {operator.id for operator in mission.operators if operator.simulated}
        self._sightless = set() if self.rover.external else simulated

    @property
    def needs_picture(self) -> bool:
        """Whether somebody who drives by the camera has been asked to help.

        Simulated operators work a simulated rover without one.
        """
        asked = {ticket.operator for ticket in self._tickets if ticket.operator}
        return self._limits.has_camera and bool(asked - self._sightless)

    @property
    def held_still(self) -> bool:
        """At rest, with autonomy kept out."""
        return not self.moving and self._authority[0] != Mode.AUTONOMY

    def robot_time_s(self, now_s: float) -> float:
        return now_s + self.life.clock_lead_s if self.rover.external else now_s

    @property
    def moving(self) -> bool:
        return self._drive != Drive()

    @property
    def active(self) -> bool:
        """Whether a command is in force, which must be ended on time."""
        return self._expires_s < math.inf

    def state(self) -> ControlState:
        mode, operator, lease_id = self._authority
        return ControlState(
            rover=self.rover.id, mode=mode, operator=operator, lease_id=lease_id, stale=self._stale
        )

    def safety(self, steady_s: float) -> Safety:
        name, link = self.rover.id, self._link
        moves = self.life.moves_under_stop(steady_s)
        return replace(
            self._limits,
            nonce=link.nonce,
            selector_id=link.selector_id,
            knows_stops=link.knows_stops,
            stops=tuple(link.book.holding(name)),
            alarms=(f"{name} is MOVING under a stop, by its odometry",) if moves else (),
            silent_s=self.life.silent_s(steady_s),
            has_odometry=self.life.has_odometry,
            cut_off=link.cut_off,
            picture_age_s=self.camera.age_s(steady_s) if self.needs_picture else 0.0,
            picture_fault=self.camera.fault if self.needs_picture else "",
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
        mode, operator, lease_id = self._authority
        if from_autonomy:
            self.life.note_life(steady_s)
            if mode != Mode.AUTONOMY:
                return ""
        elif command.sender not in self._delays_s:
            return f"command from {command.sender!r:.70}, who is not in the mission"
        elif (mode, operator, lease_id) != (Mode.OPERATOR, command.sender, command.lease_id):
            return ""
        if problem := self._fault(command, now_s):
            return f"command from {operator or AUTONOMY} {problem}"
        restarted = command.sequence < self._sequence and (
            steady_s - self._sequence_s >= SEQUENCE_RESTART_S
        )
        if 0 < command.sequence <= self._sequence and not restarted:
            return ""
        self._sequence, self._sequence_s = command.sequence, steady_s
        self._pass(command, steady_s)
        return ""

    def hear_twist(self, wanted: Drive, stamp_s: float, *, now_s: float, steady_s: float) -> str:
        """Autonomy's plain velocity. One past the limits is scaled whole, to keep its curve."""
        rover = self.rover
        if wanted.side_mps and not rover.max_side_mps:
            self.life.note_life(steady_s)
            return f"autonomy moves {rover.id} sideways; give it a max_side_mps"
        drive, turn = wanted.speed_mps / rover.max_speed_mps, wanted.turn_rps / rover.max_turn_rps
        side = wanted.side_mps / (rover.max_side_mps or 1.0)
        scale = max(1.0, abs(drive), abs(turn), abs(side))
        stamp_s = stamp_s and stamp_s - (self.robot_time_s(now_s) - now_s)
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
        if now_s < self._now_s - CLOCK_RESET_S:
            self._void_lease = self._authority[2] or self._void_lease
            self.stop()
        self._now_s = now_s
        self._review()
        if steady_s >= self._expires_s:
            self._stale = True
            self.stop()

    def stop(self) -> None:
        self._expires_s = math.inf
        self._drive, self._tool = Drive(), ToolMotion()
        self._send(self._drive)
        self._send(self._tool)

    def _fault(self, command: Command, now_s: float) -> str:
        axes = (command.drive, command.turn, command.tool_x, command.tool_y, command.tool_turn)
        if not all(map(math.isfinite, (*axes, command.side, command.input_age_s))) or math.isnan(
            command.picture_age_s
        ):
            return "holds a number that is not finite"
        late_s = now_s - command.stamp_s - self._delays_s.get(command.sender, 0.0)
        if command.stamp_s and late_s > LATE_S:
            return f"came {late_s:.1f} s late; check the network and the clocks"
        return ""

    def _pass(self, command: Command, steady_s: float) -> None:
        self._stale = command.input_age_s >= STALE_S
        if self._stale:
            self.stop()
            return
        share, tool_share = self._shares(command, steady_s)
        axes = command.drive, command.turn, command.side
        ahead, turn, side = (_clamp(axis) * share for axis in axes)
        drive = self._limited(ahead, turn, side, steady_s)
        tool = ToolMotion(
            _clamp(command.tool_x) * tool_share,
            _clamp(command.tool_y) * tool_share,
            _clamp(command.tool_turn) * tool_share,
            command.trigger and tool_share > 0,
        )
        if drive != Drive() or self._drive != Drive():
            self._send(drive)
        if tool != ToolMotion() or self._tool != ToolMotion():
            self._send(tool)
        self._drive, self._tool, self._passed_s = drive, tool, steady_s
        moving = (drive, tool) != (Drive(), ToolMotion())
        self._expires_s = steady_s + STALE_S - max(command.input_age_s, 0) if moving else math.inf

    def _shares(self, command: Command, steady_s: float) -> tuple[float, float]:
        """Of full speed, for the base and the tool. A Mars rover's tool has a view of its own."""
        if self._authority[0] == Mode.AUTONOMY or not self.needs_picture:
            return 1.0, 1.0
        age_s = max(self.camera.age_s(steady_s), command.picture_age_s)
        share = speed_share(age_s, self._limits, creep=command.creep)
        return share, share if self.rover.external else 1.0

    def _limited(self, drive: float, turn: float, side: float, steady_s: float) -> Drive:
        rover, last = self.rover, self._drive
        if self._authority[0] == Mode.AUTONOMY:
            return Drive(
                drive * rover.max_speed_mps, turn * rover.max_turn_rps, side * rover.max_side_mps
            )
        speed_mps, side_mps, turn_rps = rover.operator_limits
        step_s = min(steady_s - self._passed_s, STALE_S if self.moving else _FIRST_STEP_S)
        linear, angular = rover.operator_acceleration_mps2, rover.operator_turn_acceleration_rps2
        return Drive(
            _ramp(last.speed_mps, drive * speed_mps, linear, step_s),
            _ramp(last.turn_rps, turn * turn_rps, angular, step_s),
            _ramp(last.side_mps, side * side_mps, linear, step_s),
        )

    def _review(self) -> None:
        if (board := self._link.board) is not self._board:
            tickets = board.tickets if board else ()
            self._board = board
            self._tickets = [each for each in tickets if each.request.rover == self.rover.id]
        authority = self._rightful()
        self.life.note_halt(authority[0] == Mode.HALTED, self._now_s)
        if authority != self._authority:
            self._authority = authority
            self._sequence, self._stale = 0, False
            self.stop()

    def _rightful(self) -> tuple[Mode, str, int]:
        """The mode, and the holder and id of the lease."""
        board, link = self._board, self._link
        lease = None if link.cut_off else next(filter(self._holds, self._tickets), None)
        holder = (lease.operator, lease.lease_id) if lease else ("", 0)
        if link.book.holding(self.rover.id) or (board and self.rover.id in board.halted):
            return (Mode.HALTED, *holder)
        in_doubt = not link.knows_stops or (link.cut_off and self.rover.on_lost_link == "rest")
        if board is None or in_doubt or ((self._tickets or self.looped) and not lease):
            return (Mode.WAITING, *holder)
        if lease:
            return (Mode.OPERATOR, *holder)
        return (Mode.PAUSED if board.paused else Mode.AUTONOMY, *holder)

    def _holds(self, ticket: Ticket) -> bool:
        return ticket.state == TicketState.LEASED and ticket.lease_id != self._void_lease


def _clamp(value: float) -> float:
    return max(-1.0, min(1.0, value))


def _ramp(last: float, wanted: float, acceleration: float | None, step_s: float) -> float:
    """Only gaining speed is limited: letting go always stops at once."""
    if acceleration is None:
        return wanted
    reached = abs(last) if last * wanted > 0 else 0.0
    return math.copysign(min(abs(wanted), reached + acceleration * step_s), wanted)
