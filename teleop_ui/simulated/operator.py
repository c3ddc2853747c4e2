"""One simulated operator in a seat."""

import math
from collections.abc import Callable

from assist_common.mission.model import Mission
from assist_common.mission.simulated import SimulatedSettings
from assist_common.records import Command, Samples, Ticket
from assist_common.repeater import Repeater
from assist_common.seeds import generator
from assist_common.subtasks import NAVIGATION
from assist_rover.tools.scene import SCENES
from assist_sim.site import Site
from teleop_ui.operator.seat import Seat
from teleop_ui.simulated.body import Body
from teleop_ui.simulated.condition import Condition
from teleop_ui.simulated.driving import Driving
from teleop_ui.simulated.tool_work import ToolWork

BATCH_S = 1.0
DEMAND_PERIOD_S = 3.0
READING_S = 2.0


class SimulatedOperator:
    """Call `step` every few tens of milliseconds, and whenever a pose reaches the seat."""

    def __init__(
        self,
        seat: Seat,
        person: SimulatedSettings,
        mission: Mission,
        site: Site,
        emit: Callable[[Samples], None],
    ) -> None:
        self._seat, self._mission, self._site, self._emit = seat, mission, site, emit
        self._condition = Condition(person, generator(mission.seed, seat.operator, "condition"))
        self._body = Body(generator(mission.seed, seat.operator, "body"))
        self._repeater = Repeater(self._send)
        self._cue: tuple[int, str] | None = None  # The offer, lease or briefing in hand.
        self._act_s = math.inf
        self._answer = ""
        self._work: Driving | ToolWork | None = None
        self._now_s = self._batch_s = self._demands_s = 0.0

    def step(self, now_s: float, steady_s: float) -> None:
        if now_s < self._now_s:
            self._cue = None
            self._batch_s = self._demands_s = now_s
        self._now_s = now_s
        if now_s - self._batch_s >= BATCH_S:
            self._live(now_s)
        self._notice(now_s)
        self._repeater.hold(self._act(now_s) if now_s >= self._act_s else None, steady_s)

    def _live(self, now_s: float) -> None:
        condition, working = self._condition, self._seat.in_control
        duration_s, self._batch_s = now_s - self._batch_s, now_s
        condition.advance(now_s, duration_s, working=working, briefing=self._seat.briefing)
        arousal = 0.6 * condition.workload + 0.25 * condition.attention + 0.25 * working
        for samples in self._body.sense(now_s, arousal):
            self._emit(samples)
        if now_s - self._demands_s >= DEMAND_PERIOD_S:
            self._demands_s = now_s
            self._emit(Samples(stamp_s=now_s, signal="attention", values=(condition.attention,)))
            self._emit(Samples(stamp_s=now_s, signal="workload", values=(condition.workload,)))

    def _notice(self, now_s: float) -> None:
        """Decide what to do about something new on the screen, and when."""
        ticket, briefing = self._seat.ticket, self._seat.briefing
        cue = (ticket.lease_id, ticket.state) if ticket else None
        if ticket is None and briefing is not None and briefing.can_continue:
            cue = (briefing.step, "briefing")
        if cue == self._cue:
            return
        self._cue, self._work, self._answer, self._act_s = cue, None, "", math.inf
        if ticket is None:
            self._answer, self._act_s = "continue", now_s + READING_S
            return
        rng = generator(self._mission.seed, self._seat.operator, ticket.lease_id, ticket.state)
        if ticket.state == "offered":
            willing = "accept" if briefing else self._condition.answer(rng)  # Subjects comply.
            self._answer = willing if self._can_do(ticket) else "decline"
            self._act_s = now_s + self._condition.pickup_s(rng)
        elif ticket.state == "leased":
            self._act_s = now_s + self._condition.form(ticket.request.task_type).reaction_s
            if not self._can_do(ticket):
                self._answer = "finish"
            elif ticket.request.task_type == NAVIGATION:
                rover = self._mission.rover(ticket.request.rover)
                self._work = Driving(ticket, self._seat.delay_s, self._site, rover, rng)
            else:
                self._work = ToolWork(ticket, self._seat.delay_s, rng)

    def _can_do(self, ticket: Ticket) -> bool:
        request = ticket.request
        if all(rover.id != request.rover for rover in self._mission.simulated_rovers):
            return False
        drives = request.task_type == NAVIGATION and len(request.goal) == 2
        return drives or request.task_type in SCENES

    def _act(self, now_s: float) -> Command | None:
        seat, work = self._seat, self._work
        if work is not None and seat.ticket is not None and seat.in_control:
            if not work.given_up:
                return work.step(
                    seat.view, self._condition.form(seat.ticket.request.task_type), now_s
                )
            self._answer = "finish"
        answers = {
            "accept": seat.accept,
            "decline": seat.decline,
            "finish": seat.finish,
            "continue": seat.carry_on,
        }
        if self._answer in answers:
            answers[self._answer]()
        self._act_s = math.inf
        return None

    def _send(self, command: Command) -> None:
        self._seat.command(
            drive=command.drive,
            turn=command.turn,
            tool_x=command.tool_x,
            tool_y=command.tool_y,
            tool_turn=command.tool_turn,
            trigger=command.trigger,
        )
