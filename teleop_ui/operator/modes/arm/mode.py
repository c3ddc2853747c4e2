"""The keys jog the tool, or place a target that is sent as one step. The router has the say."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from assist_common.arm.kinematics import Array
from assist_common.records import ArmState, Command, HelpRequest, Ticket
from assist_common.states import Grip, JogFrame, Way
from assist_tasks.base import Task, Work
from teleop_ui import words
from teleop_ui.operator.controls import Stick
from teleop_ui.operator.modes.arm import target, view
from teleop_ui.operator.modes.arm.order import Order
from teleop_ui.operator.modes.arm.posture import Posture, posture_of, shut, sound
from teleop_ui.operator.modes.arm.simulated import SimulatedOrders
from teleop_ui.operator.modes.base import Hand, Job
from teleop_ui.operator.modes.moving import Moving
from teleop_ui.operator.modes.stepper import Stepper
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.parts import Button, Part
from teleop_ui.words import Remark, Status

LONG_TRIP_S = 1.0  # Past it, the keys place a target unless the operator says otherwise.
NUDGE_M, REPEAT_S = 0.01, 0.05
ORDER_S = 2.0  # Beyond the round trip, for which an order is repeated.
CANCEL_S = 0.3  # For which the end of a step is, as commands travel best effort.
TOLD_S = 4.0
THERE_M = 0.06
LET_GO_S = 60.0  # Input so old stops the arm, and ends a step too.
_TILTS = {"up": "Tilt up", "down": "Tilt down", "left": "Tilt left", "right": "Tilt right"}
_IN_PICTURE = {"up": "Slide up", "down": "Slide down", "raise": "Back off", "lower": "Reach in"}
_FROM_ABOVE = {"up": "Forward", "down": "Back", "raise": "Raise", "lower": "Lower"}


class Arm(Moving):
    six_axes = True
    edits = ("open", "frame", "by_steps", "step", "remove")
    bindings: Mapping[str, str] = {
        **dict.fromkeys(("i", "pageup"), "raise"),
        **dict.fromkeys(("k", "pagedown"), "lower"),
        **{"j": "twist_latch", "b": "frame", "z": "by_steps", "g": "open"},
    }
    pad: Mapping[str, str] = {"up": "open", "left": "frame", "right": "by_steps"}

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.target: tuple[float, ...] = ()
        self._chosen_frame = ""
        self._by_steps: bool | None = None  # None until the operator or the link has chosen.
        self._may_jog = False  # Not with a key that was held for the target.
        self._stepper = Stepper(REPEAT_S)
        self._order: Order | None = None
        self._cancel_until_s = -math.inf
        self._told, self._told_s = "", -math.inf

    @staticmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        return way == Way.ARM

    @staticmethod
    def simulated(job: Job) -> Work | None:
        hands = Moving.simulated(job)
        return SimulatedOrders(job.seat, hands) if hands else None

    @property
    def cameras(self) -> tuple[int, ...]:
        return view.cameras(self.situation)

    @property
    def frame(self) -> str:
        frames = self._posture.frames if self._posture else (JogFrame.TOOL,)
        return self._chosen_frame if self._chosen_frame in frames else frames[0]

    @property
    def runs_on(self) -> bool:
        sent = self._order and self._order.target
        return bool(sent or (self._posture and self._posture.state.target))

    @property
    def ready_edit(self) -> str:
        return "step" if self.target else ""

    def keys(self, hand: Hand) -> Mapping[str, str]:
        moves = {"left": "Left", "right": "Right"}
        moves |= _FROM_ABOVE if self.frame == JogFrame.BASE else _IN_PICTURE
        moves |= _TILTS if hand.twisted else {}
        return {**moves, "spin_left": "Turn left", "spin_right": "Turn right", "creep": "Creep"}

    def buttons(self, hand: Hand) -> list[Button]:
        buttons = (
            Button("fine_latch", "Slow", "Shift", lit=hand.slow),
            Button("twist_latch", "Tilt", "J", lit=hand.twisted),
            Button("frame", f"{self.frame.capitalize()} axes", "B"),
            Button("by_steps", "Steps", "Z", lit=self._placing),
            Button("trigger", "Grip", "Space"),
            Button("open", "Open…", "G"),
        )
        return [replace(each, enabled=hand.driving, aim=hand.subject) for each in buttons]

    def view(self, hand: Hand) -> list[Part]:
        return [*view.panes(self.situation, self.target, picking=hand.driving)]

    def steer(self, hand: Hand) -> None:
        if self._by_steps is None and self.situation.round_trip_s > LONG_TRIP_S:
            self._by_steps = True
        move = _move(hand.stick)
        self._may_jog = not self._placing and (self._may_jog or not move.any())
        nudged = self._stepper.steps(replace(hand.stick, spin=0.0), self.situation.steady_s())
        if nudged and self._placing and (posture := self._posture):
            way = posture.turn(self.frame) @ posture.axes(self.frame) @ move
            self._place(posture, self._start(posture) + NUDGE_M * way)

    def command(self, hand: Hand) -> Command:
        self._review_order()
        if (posture := self._posture) is None or self.situation.steady_s() < self._cancel_until_s:
            return self.rest(math.inf)
        if (order := self._order) and order.repeats:
            if order.target:
                return Command(target=order.target, token=order.token, frame=self.frame)
            return replace(self._jog(posture, hand.stick), grip=order.grip, token=order.token)
        return self._jog(posture, hand.stick)

    def rest(self, behind_s: float) -> Command:
        """The router lets a step outlast a short stall of the link, but not a jog."""
        return Command(input_age_s=min(behind_s, LET_GO_S))

    def note_sent(self, command: Command) -> None:
        """Nothing that was ordered or aimed before an interruption goes out after it.

        Only a command from the operator's hand names a frame.
        """
        if not command.frame:
            self._order = self._order and replace(self._order, repeats=False)
            self.edited_s = self.situation.steady_s() if self.target else -math.inf

    def pick(self, x: float, y: float, pane: str) -> None:
        seen, posture = view.sight(self.situation, pane), self._posture
        if not (seen and posture and abs(x) <= 1 and abs(y) <= 1 and self.situation.seat.driving):
            return
        if (wanted := target.clicked(*seen, (x, y), self._start(posture))) is None:
            self._tell("There is no floor at that point. Click lower in the picture.")
        else:
            self._place(posture, wanted)

    def query(self, action: str) -> Status | None:
        if action != "open" or (posture := self._posture) is None:
            return None
        height_cm = round(100 * posture.height_m(posture.place))
        what = "It lets go of what it holds" if posture.state.holding else "Anything in it falls"
        detail = f"{what}, at a height of {height_cm} cm."
        return Status("warn", "?", "Open the gripper?", detail, ("edit_now", "cancel"))

    def edit(self, action: str) -> None:
        if (posture := self._posture) is None:
            return
        if action == "frame":
            frames: tuple[str, ...] = posture.frames
            self._chosen_frame = frames[(frames.index(self.frame) + 1) % len(frames)]
            self._may_jog = False
        elif action == "by_steps":
            self._by_steps, self.target = not self._placing, ()
        elif action == "remove":
            if self.runs_on and not self.target:
                self._cancel_until_s = self.situation.steady_s() + CANCEL_S
            self.target = ()
        elif action != "step":
            self._give(posture.state, grip=Grip.OPEN if action == "open" else Grip.CLOSE)
        elif self.target:
            self._give(posture.state, place=self.target)

    def progress(self, ticket: Ticket, hand: Hand) -> Status:
        status = super().progress(ticket, hand)
        status = replace(status, title=f"YOU have the arm of {ticket.request.rover}")
        if hand.free and self.target:
            return replace(status, actions=("step", "remove"))
        return replace(status, actions=("remove",)) if hand.free and self.runs_on else status

    def hindrance(self, hand: Hand) -> Remark | None:
        situation, state = self.situation, self.situation.seat.view.arm
        if not situation.senses.info.has_arm:
            return Remark("bad", "This robot's entry has no arm. Pass the request on.")
        if state is None or situation.silent(ArmState):
            return Remark("bad", "No word from the arm: it is HELD STILL.")
        if blind := self.picture_hindrance(hand):
            return blind
        if state.held or self._posture is None:
            return Remark("bad", f"The arm is HELD STILL: {state.held or 'its pose is unknown'}.")
        if situation.steady_s() - self._told_s < TOLD_S:
            return Remark("warn", self._told)
        return None

    def guidance(self, ticket: Ticket) -> Remark:
        if (posture := self._posture) is None:
            return super().guidance(ticket)
        state = posture.state
        if self.target:
            where = target.in_words(posture, np.array(self.target))
            if target.grazes(posture, np.array(self.target)):
                return Remark("warn", f"Target: {where}. So low, it may hit things on the way.")
            return Remark("good", f"Target: {where}. Adjust it with the arrows, then send it.")
        if self._order or self.runs_on:
            doing = f"Sending the {self._order.name}." if self._order else "The step is under way."
            return Remark("good", doing)
        if told := [*filter(None, (state.note, *state.warnings))]:
            return Remark("warn", " · ".join(map(words.sentence, told)))
        tone, text = super().guidance(ticket)
        if state.holding and (goal := self.situation.task.let_go_m):
            way = target.in_words(posture, np.array(goal), digits=0)
            text = f"Back off until it is high enough, then follow the white line: {way}."
            if math.dist(goal, posture.place) < THERE_M:
                text = "This is the place. Open the gripper."
        elif shut(state):
            text = f"Back off, and open the gripper. {text}"
        if self._placing:
            text = f"Click a picture or use the arrows to place a target. {text}"
        return Remark(tone, text)

    @property
    def _posture(self) -> Posture | None:
        state = self.situation.seat.view.arm
        return posture_of(state) if state and not self.situation.silent(ArmState) else None

    @property
    def _placing(self) -> bool:
        """The keys move the target, and not the arm."""
        return bool(self._by_steps or self.target)

    def _start(self, posture: Posture) -> Array:
        """A new target sets out from where the tool is going."""
        known = self.target, self._order.target if self._order else (), posture.state.target
        return np.array(next((each for each in known if sound(each, 3)), posture.place))

    def _place(self, posture: Posture, wanted: Array) -> None:
        allowed = target.allowed(posture, wanted)
        self.target, self.edited_s = tuple(allowed.tolist()), self.situation.steady_s()
        far = np.linalg.norm(allowed - wanted) > 2 * target.MARGIN_M
        most_cm = 100 * posture.state.step_max_m
        self._tell(f"The target stays in the box, and within {most_cm:g} cm." if far else "")

    def _jog(self, posture: Posture, stick: Stick) -> Command:
        axes = posture.axes(self.frame)
        turn = axes @ (stick.tilt_up, -stick.tilt_right, stick.spin)
        jog = np.concatenate([axes @ _move(stick) * self._may_jog, turn]) + 0.0
        return Command(jog=tuple(jog.tolist()), frame=self.frame)

    def _give(self, state: ArmState, *, grip: str = "", place: tuple[float, ...] = ()) -> None:
        if self._order or (grip and self.runs_on):
            self._tell("The arm is still at your last order, so that press was ignored.")
            return
        until_s = self.situation.steady_s() + self.situation.round_trip_s + ORDER_S
        self._order, self.target = Order(state.token, until_s, grip, place), ()
        self._tell("")

    def _review_order(self) -> None:
        order, state = self._order, self.situation.seat.view.arm
        if order and state and order.settled(state, self.situation.steady_s()):
            self._order = None
            if not (order.shows(state) or state.note):
                self._tell(f"The robot did not take the {order.name}. Give it again.")

    def _tell(self, text: str) -> None:
        self._told, self._told_s = text, self.situation.steady_s() if text else -math.inf


def _move(stick: Stick) -> Array:
    return np.array([stick.right, stick.up, stick.lift])
