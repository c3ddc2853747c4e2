"""The mode of help in hand, and how what the operator holds reaches it and the robot."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

from assist_common.records import Claim, Command
from assist_common.states import TicketState
from teleop_ui.operator.aims import Aims
from teleop_ui.operator.attendance import Attendance
from teleop_ui.operator.controls import Controls
from teleop_ui.operator.keys import BINDINGS
from teleop_ui.operator.modes.base import Hand, HelpMode
from teleop_ui.operator.modes.registry import mode_for
from teleop_ui.operator.notes import Notes
from teleop_ui.operator.seat import Seat


class Steering(Attendance):
    def __init__(
        self,
        seat: Seat,
        send_claim: Callable[[Claim], None],
        mission_s: Callable[[], float],
        steady_s: Callable[[], float],
    ) -> None:
        super().__init__(seat, send_claim, mission_s, steady_s)
        self.controls = Controls()
        self.notes = Notes(self)
        self.asking = ""  # What waits to be confirmed: finish, retry, lift or an edit.
        self.attended = True
        self.behind_s = math.inf  # How late a page is, if only that keeps it from being attended.
        self.aims = Aims(self)
        self._mode = mode_for(None, self.task, "")(self)
        self._mode_of: object = None
        self._reserved: int | None = None  # An offer that was taken only so that a note can end.
        self._closed = False

    @property
    def offered(self) -> bool:
        """Whether the operator has yet to accept or decline."""
        seat, ticket = self.seat, self.seat.ticket
        if ticket is None or not seat.can_respond:
            return False
        unanswered = ticket.state == TicketState.OFFERED and seat.answer is None
        return unanswered or ticket.lease_id == self._reserved

    @property
    def driving(self) -> bool:
        return self.seat.driving and not (self.offered or self.notes.open)

    @property
    def mode(self) -> HelpMode:
        """It begins anew with each offer, and with each path that comes back."""
        seat, ticket = self.seat, self.seat.ticket
        kind = mode_for(seat.question, self.task, ticket.mode if ticket else "")
        of = (
            kind,
            seat.question,
            ticket and (ticket.lease_id, ticket.number, ticket.suggestion.source),
        )
        if self._mode_of != of:
            self._mode, self._mode_of = kind(self), of
            self.controls.six_axes, self.controls.slow = kind.six_axes, False
        return self._mode

    @property
    def cameras(self) -> tuple[int, ...]:
        """Those to read. Without a request it is only the first."""
        wanted = {*self.senses.on_body, *self.mode.cameras} if self.seat.ticket else {0}
        return tuple(sorted(wanted)) if self.senses.info.camera_topics else ()

    @property
    def bindings(self) -> Mapping[str, str]:
        return {**BINDINGS, **self.mode.bindings}

    @property
    def hand(self) -> Hand:
        now_s = self.steady_s()
        return Hand(
            stick=self.controls.stick(now_s),
            creeping=self.controls.creeping(now_s),
            attended=self.attended,
            free=self.seat.can_respond and not self.notes.open,
            driving=self.driving,
            subject=self.aims.subject,
            slow=self.controls.slow or "fine" in self.controls.held,
            twisted="twist" in self.controls.held,
        )

    def release(self, source: Hashable) -> None:
        self.controls.release(source)
        self._follow()

    def drag(self, right: float, up: float) -> None:
        """It counts while the action "pull" is held."""
        self.controls.drag(right, up)
        self._follow()

    def _look(self) -> None:
        """Whatever is held ends with its subject."""
        mode = self.mode
        work = type(mode), mode.aim, self.seat.driving and not self.offered
        changed = self.aims.look(work=work, numbered=mode.numbered, seat_taken=self.claim.taken)
        if self.disabled and mode.moves:
            self.controls.clear()
        if changed & {"request", "stops"}:
            self.asking = ""
            self.controls.clear()

    def _follow(self) -> None:
        """Act on what is held now."""
        if self._closed:
            return
        if self.seat.answer and self.seat.ticket:
            self._answered = self.seat.ticket.lease_id
        self._look()
        if not self.mode.moves:
            self._steer_answer()
        else:
            in_hand = self.driving and self.attended and not self.disabled
            behind_s = self.behind_s if self.driving and not self.disabled else math.inf
            self.seat.command(command := self._command() if in_hand else self.mode.rest(behind_s))
            self.mode.note_sent(command)

    def _command(self) -> Command:
        """At full scale. The router slows the robot for the picture's age."""
        hand, age_s = self.hand, max(self.mode.oldest_video.excess_s, 0.0)
        self.mode.steer(hand)
        command = replace(self.mode.command(hand), picture_age_s=age_s, creep=hand.creeping)
        return replace(command, input_age_s=max(command.input_age_s, hand.stick.age_s))

    def _steer_answer(self) -> None:
        """Whoever has begun to answer has taken the request, so its offer does not run out."""
        if not self.hand.free:
            return
        if not (self.attended and self.aims.shown["request"].settled(self.steady_s())):
            self.controls.clear()
        self.mode.steer(self.hand)
        if self.mode.begun:
            self._accept()

    def _accept(self) -> None:
        self._reserved = None
        self.seat.accept()
        if self.seat.answer:
            self.seat.available = True
