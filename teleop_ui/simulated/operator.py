"""One simulated operator in a seat."""

import math
from collections.abc import Callable

import numpy as np

from assist_common.mission.model import Mission
from assist_common.mission.simulated import SimulatedSettings
from assist_common.records import Command, Samples, Ticket
from assist_common.repeater import Repeater
from assist_common.seeds import generator
from assist_common.states import Answer, Phase, TicketState
from assist_tasks.base import Work
from assist_tasks.ground import Ground
from assist_tasks.registry import task_for
from teleop_ui.operator.modes.base import HelpMode, Job
from teleop_ui.operator.modes.registry import mode_for
from teleop_ui.operator.seat import Seat
from teleop_ui.simulated.body import Body
from teleop_ui.simulated.condition import Condition, DemandMeter

BATCH_S = 1.0
DEMAND_PERIOD_S = 3.0
READING_S = 2.0
AWAY_S = 1.5  # On the steady clock, after a missed offer: long enough for the selector to hear.


class SimulatedOperator:
    """Call `step` every few tens of milliseconds, and whenever a pose reaches the seat."""

    def __init__(
        self,
        seat: Seat,
        settings: SimulatedSettings,
        mission: Mission,
        ground: Ground,
        emit: Callable[[Samples], None],
    ) -> None:
        self._seat, self._mission, self._ground, self._emit = seat, mission, ground, emit
        self._condition = Condition(settings, generator(mission.seed, seat.operator, "condition"))
        self._body = Body(generator(mission.seed, seat.operator, "body"))
        self._meter = DemandMeter(settings, generator(mission.seed, seat.operator, "meter"))
        self._repeater = Repeater(seat.command)
        self._cue: object = None  # The offer, lease, path or briefing in hand.
        self._act_s = math.inf
        self._answer: Answer | None = None
        self._back_s = math.inf
        self._work: Work | None = None
        self._kept: dict[int, Work] = {}  # By lease: work that goes on when a path comes back.
        self._now_s = self._batch_s = self._demands_s = 0.0

    def step(self, now_s: float, steady_s: float) -> None:
        if now_s < self._now_s:
            self._cue = None
            self._batch_s = self._demands_s = now_s
        self._now_s = now_s
        if now_s - self._batch_s >= BATCH_S:
            self._live(now_s)
        self._back_s = math.inf if self._seat.available else min(self._back_s, steady_s + AWAY_S)
        if steady_s >= self._back_s:
            self._seat.available, self._back_s = True, math.inf
        self._notice(now_s)
        self._repeater.hold(self._act(now_s) if now_s >= self._act_s else None, steady_s)

    def _live(self, now_s: float) -> None:
        condition, working = self._condition, self._seat.in_control
        duration_s, self._batch_s = now_s - self._batch_s, now_s
        condition.advance(now_s, duration_s, working=working, briefing=self._seat.briefing)
        arousal = 0.6 * condition.workload + 0.25 * condition.attention
        arousal += 0.25 if working else 0.0
        for samples in self._body.sense(now_s, arousal):
            self._emit(samples)
        if now_s - self._demands_s >= DEMAND_PERIOD_S:
            since_s, self._demands_s = now_s - self._demands_s, now_s
            for signal, value in self._meter.read(condition, since_s).items():
                self._emit(Samples(stamp_s=now_s, signal=signal, values=(value,)))

    def _notice(self, now_s: float) -> None:
        """Decide what to do about something new on the screen, and when."""
        ticket, briefing = self._seat.ticket, self._seat.briefing
        early = ticket is not None and self._mode(ticket).works_on_offer
        cue: object = ticket and (ticket.lease_id, ticket.number, ticket.state)
        if ticket and early and ticket.state != TicketState.SCORING:
            cue = ticket.lease_id, ticket.number
        if (
            ticket is None
            and briefing is not None
            and (briefing.can_continue or self._seat.options)
        ):
            cue = (briefing.step, "briefing")
        if cue == self._cue:
            return
        self._cue, self._work, self._answer, self._act_s = cue, None, None, math.inf
        if ticket is None:
            self._answer, self._act_s = Answer.CONTINUE, now_s + READING_S
            if briefing and self._seat.options:  # It consents, and its ratings mean nothing.
                rng = generator(self._mission.seed, self._seat.operator, briefing.step)
                mark = int(rng.integers(len(self._seat.options)))
                self._seat.choose(0 if briefing.phase == Phase.CONSENT else mark)
            return
        if ticket.state == TicketState.OFFERED:
            rng = self._rng(ticket)
            willing = Answer.ACCEPT if briefing else self._condition.answer(rng)  # Subjects comply.
            self._answer = willing if self._work_on(ticket) else Answer.DECLINE
            self._act_s = now_s + self._condition.pickup_s(rng)
            self._work = self._keep(ticket) if early and self._answer == Answer.ACCEPT else None
        elif ticket.state == TicketState.LEASED and early:
            self._act_s = now_s + self._condition.pickup_s(self._rng(ticket))
            self._work = self._keep(ticket)
            self._answer = None if self._work else Answer.FINISH
        elif ticket.state == TicketState.LEASED:
            self._act_s = now_s + self._condition.form(ticket.request.task_type).reaction_s
            self._work = self._work_on(ticket)
            self._answer = None if self._work else Answer.FINISH

    def _keep(self, ticket: Ticket) -> Work | None:
        leases = {each.lease_id for each in (ticket, *self._seat.paths.tickets)}
        self._kept = {lease: work for lease, work in self._kept.items() if lease in leases}
        if ticket.lease_id not in self._kept and (work := self._work_on(ticket)):
            self._kept[ticket.lease_id] = work
        return self._kept.get(ticket.lease_id)

    def _mode(self, ticket: Ticket) -> type[HelpMode]:
        return mode_for(self._seat.question, task_for(ticket.request.task_type), ticket.mode)

    def _work_on(self, ticket: Ticket) -> Work | None:
        """None for a user's robot, and for a mode or a task that a simulated operator cannot do."""
        seat, request = self._seat, ticket.request
        rover = next((r for r in self._mission.simulated_rovers if r.id == request.rover), None)
        if rover is None:
            return None
        task, rng = task_for(request.task_type), self._rng(ticket)
        return self._mode(ticket).simulated(Job(seat, ticket, task, self._ground, rover, rng))

    def _rng(self, ticket: Ticket) -> np.random.Generator:
        return generator(self._mission.seed, self._seat.operator, ticket.lease_id, ticket.state)

    def _act(self, now_s: float) -> Command | None:
        seat, work = self._seat, self._work
        if work is not None and seat.ticket is not None:
            seat.accept()
            if not seat.can_respond:
                return None
            if not work.given_up:
                return work.step(
                    seat.view, self._condition.form(seat.ticket.request.task_type), now_s
                )
            self._answer = Answer.FINISH
        answers = {
            Answer.ACCEPT: seat.accept,
            Answer.DECLINE: seat.decline,
            Answer.FINISH: seat.finish,
            Answer.CONTINUE: seat.carry_on,
        }
        if self._answer in answers:
            answers[self._answer]()
        self._act_s = math.inf
        return None
