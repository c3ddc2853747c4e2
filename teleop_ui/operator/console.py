"""What an operator's keys, clicks and gamepad do. Qt and the page only paint, and call this."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from random import Random
from typing import Literal

from assist_common.records import Claim, Event, Reply, Samples
from assist_common.states import Answer
from teleop_ui.aim import SETTLE_S
from teleop_ui.operator.aims import Subject
from teleop_ui.operator.controls import HELD_ACTIONS, MOVES
from teleop_ui.operator.distractors import PUMP_FLOWS, Distractors
from teleop_ui.operator.modes.path.tiles import MAX_TILES, shown_tickets
from teleop_ui.operator.modes.registry import EDITS
from teleop_ui.operator.sampling import SideTaskSampler
from teleop_ui.operator.seat import Seat
from teleop_ui.operator.steering import Steering

MAX_CHOICES, MAX_CAMERAS, MAX_OPTIONS = 9, 8, 21
LAST_S = 5.0  # With so little time left, an open note keeps its request from running out.
QUERY_S = 8.0  # A query about an edit lapses, so that a later Enter cannot answer it.
_NEXT_OPTION = {"left": -1, "up": -1, "right": 1, "down": 1}
_NOTES = {"pass_on": Answer.PASSED, "on_site": Answer.ON_SITE}
_SENDING = ("confirm", "send", "step", "edit_now")
_BESIDE_A_NOTE = ("stop", "confirm", "cancel", "accept", "decline", "take_over")


class OperatorConsole(Steering):
    """Call `tick` about twenty times a second.

    Input counts only if its subject was on show for a moment before it began. `seen_s` is when
    that was, on the steady clock, if not now. A stop always counts. What input means is the mode's.
    """

    def __init__(
        self,
        seat: Seat,
        *,
        send_samples: Callable[[Samples], None],
        send_claim: Callable[[Claim], None],
        mission_s: Callable[[], float],
        steady_s: Callable[[], float],
        rng: Random,
    ) -> None:
        super().__init__(seat, send_claim, mission_s, steady_s)
        self.distractors = Distractors(rng)
        self._asked_s = -math.inf
        self._sampler = SideTaskSampler(self, self.distractors, send_samples)
        self._actions: dict[str, tuple[Subject | None, Callable[[], None]]] = {
            "stop": (None, self._stop),
            "release": ("stops", self._release),
            "lift": ("stops", self._ask_to_lift),
            "lift_now": ("stops", self._lift),
            "confirm": ("request", self._confirm),
            "accept": ("request", self._accept),
            "decline": ("request", self._decline),
            "send": ("request", self._send),
            "finish": ("request", partial(self._ask_to_end, "finish")),
            "retry": ("request", partial(self._ask_to_end, "retry")),
            "retry_now": ("request", self._finish),
            "edit_now": ("request", self._edit_now),
            "switch": ("request", self._switch),
            "cancel_path": ("paths", partial(self._cancel_path, -1)),
            "finish_now": ("request", self._finish),
            "trigger": ("request", self._trigger),
            "cancel": (None, self._cancel),
            "away": (None, self._toggle_away),
            "leave": (None, partial(seat.report, Event(kind="leave"))),  # A study.
            "take_over": ("seat", self._take_over),
            "high": (None, partial(self._classify, high=True)),
            "low": (None, partial(self._classify, high=False)),
            "next_camera": (None, lambda: self._enlarge(self.senses.enlarged + 1)),
            "zoom_in": (None, lambda: self.senses.viewport.zoom(-1)),
            "zoom_out": (None, lambda: self.senses.viewport.zoom(1)),
            "creep_latch": (None, partial(self.controls.latch, "creep")),
            "twist_latch": (None, partial(self.controls.latch, "twist")),
            "fine_latch": (None, self._toggle_slow),
            **{edit: ("request", partial(self._edit, edit)) for edit in EDITS},
        }
        numbered: tuple[tuple[str, int, Subject | None, Callable[[int], None]], ...] = (
            ("pump", len(PUMP_FLOWS), None, self._pump),
            ("number", MAX_CHOICES, "numbers", self._number),
            ("camera", MAX_CAMERAS, None, self._enlarge),
            ("cancel_path", MAX_TILES, "paths", self._cancel_path),
            ("option", MAX_OPTIONS, "request", seat.choose),
        )
        for name, count, subject, act in numbered:
            self._actions |= {f"{name}_{n + 1}": (subject, partial(act, n)) for n in range(count)}
        self.actions = HELD_ACTIONS | _NOTES.keys() | self._actions.keys()

    def press(self, source: Hashable, action: str, seen_s: float = math.inf) -> None:
        """A key or button went down. Its effect is sent at once."""
        self._look()
        if self.notes.open and action not in _BESIDE_A_NOTE:
            return
        if action in HELD_ACTIONS:
            self._hold(source, action, seen_s)
        elif action in _NOTES:
            self._open_note(_NOTES[action], seen_s)
        else:
            subject, act = self._actions[action]
            if action == "confirm" and self.asking == "lift":
                subject, act = self._actions["lift_now"]
            if action in _SENDING and self._unseen(seen_s):
                self.aims.ignore()  # The person has not yet seen what it would send.
            elif subject is None or self.aims.admits(subject, seen_s):
                act()
        self._follow()

    def pick(self, x: float, y: float, pane: str = "map", seen_s: float = math.inf) -> None:
        """A click on the pane of that name, in the units of its window."""
        self._look()
        if self.seat.can_respond and self.aims.admits("request", seen_s):
            self.asking = ""
            self.mode.pick(x, y, pane)
            self._follow()

    def on_pad(self, axes: Sequence[float], buttons: Sequence[int]) -> None:
        pressed = self.controls.on_pad(axes, buttons, self.steady_s())
        dialogue = self.notes.open or self.asking
        if "b" in pressed:
            self.press("pad", "stop")
        elif self.attended and "y" in pressed:
            self.press("pad", "cancel" if dialogue else "decline" if self.offered else "finish")
        elif self.attended and "a" in pressed:
            working = self.driving and not (dialogue or self.mode.ready_edit)
            self.press("pad", "trigger" if working else "confirm")
        elif self.attended and (own := pressed & self.mode.pad.keys()):
            self.press("pad", self.mode.pad[min(own)])
        else:
            self._follow()

    def attend(self, attended: bool) -> None:
        """Whether the panel has the keyboard. Releases go unseen without it, so all is let go."""
        self.attended = attended
        self.controls.clear()
        self._drop_query()
        self._follow()

    def reveal(self) -> None:
        """The panel has come into view, so all that it shows is new to the person."""
        self.aims.scene += 1
        self._look()

    def tick(self) -> None:
        for video in self.senses.videos:
            video.expected_s = self.seat.delay_s + self.seat.link.round_trip_s / 2
            video.advance(self.mission_s(), self.steady_s())
        if self.steady_s() - self._asked_s > QUERY_S + self.seat.link.round_trip_s:
            self._drop_query()
        self.claim.tick()
        self._follow_claim()
        self._keep_time_for_note()
        self.safety.sender.tick()
        self._sampler.tick()
        self._follow()

    def close(self) -> None:
        """Send a last stop. Afterwards no command goes out, as the link may be gone."""
        self.attend(False)
        self.seat.close()
        self._closed = True

    def _unseen(self, seen_s: float) -> bool:
        if self.asking in EDITS:
            return min(seen_s, self.steady_s()) < self._asked_s + SETTLE_S
        return seen_s < self.mode.edited_s and not self.asking

    def _hold(self, source: Hashable, action: str, seen_s: float) -> None:
        """Driving needs no wait, since a lease begins only once the person has accepted it."""
        answering = action in _NEXT_OPTION and (self.seat.options or not self.mode.moves)
        if answering and not self.aims.admits("request", seen_s):
            return
        if self.seat.options and action in _NEXT_OPTION:
            self.seat.choose_beside(_NEXT_OPTION[action])
            return
        if action in MOVES:
            self.asking = ""
        self.controls.press(source, action)

    def _confirm(self) -> None:
        if self.notes.open:
            self.notes.send()
            if self.notes.open is None:
                self.reveal()
        elif self.asking in EDITS:
            self._edit_now()
        elif self.asking:
            self._finish()
        elif self.mode.ready_edit:
            self._edit(self.mode.ready_edit)
        elif self.mode.answer:
            self._send()
        elif self.seat.ticket:
            self._accept()
        else:
            self.seat.carry_on()

    def _send(self) -> None:
        if answer := self.mode.answer:
            self.seat.respond(answer)

    def _trigger(self) -> None:
        if self.mode.moves:
            self.controls.pull_trigger(self.steady_s())
        self._edit("trigger")

    def _edit(self, action: str) -> None:
        mode = self.mode
        if not self.seat.can_respond or self.asking or action not in (*mode.edits, "trigger"):
            return
        if mode.moves and (self.disabled or not self.driving):
            return
        if mode.query(action):
            self.asking, self._asked_s = action, self.steady_s()
        else:
            mode.edit(action)

    def _edit_now(self) -> None:
        if self.asking in EDITS:
            self.mode.edit(self.asking)
            self.asking = ""

    def _drop_query(self) -> None:
        if self.asking in EDITS:
            self.asking = ""

    def _toggle_slow(self) -> None:
        self.controls.slow = self.mode.six_axes and not self.controls.slow

    def _switch(self) -> None:
        if other := self.other_way:
            self.seat.respond(Reply(answer=Answer.SWITCH, mode=other))

    def _cancel_path(self, tile: int) -> None:
        tickets = shown_tickets(self.seat)
        if -len(tickets) <= tile < len(tickets):
            self.seat.cancel_path(tickets[tile])

    def _cancel(self) -> None:
        if self.notes.open or self.asking:
            self.notes.put_aside()
            self.reveal()

    def _decline(self) -> None:
        """An offer that the selector takes for accepted can only be passed on."""
        if self.asking:
            self._cancel()
        elif self.seat.ticket and self.seat.ticket.lease_id == self._reserved:
            self.seat.respond(Reply(answer=Answer.PASSED))
        else:
            self.seat.decline()

    def _ask_to_end(self, how: Literal["finish", "retry"]) -> None:
        in_hand = self.seat.in_control and self.seat.question is None and not self.offered
        if self.can_retry if how == "retry" else in_hand:
            self.controls.clear()
            self.asking = how

    def _finish(self) -> None:
        if self.asking == "finish":
            self.seat.finish()
        elif self.asking == "retry":
            self.seat.respond(Reply(answer=Answer.RETRY))
            self.asking = ""

    def _open_note(self, kind: Answer, seen_s: float) -> None:
        if request := self.aims.request_to_hand_on(seen_s):
            self.asking = ""
            self.controls.clear()
            self.notes.begin(kind, request)

    def _keep_time_for_note(self) -> None:
        """A stop holds the request's clock, and so does taking an offer."""
        note, ticket = self.notes.open, self.seat.ticket
        if note is None or not self.seat.held:
            return
        late, short = self.notes.too_late, 0 < self.remaining_s < LAST_S
        if note.kind == Answer.ON_SITE and (late or short):
            self.notes.hold_robot()
        elif short and ticket and self.offered and not late:
            self._accept()
            self._reserved = ticket.lease_id

    def _number(self, index: int) -> None:
        if self.seat.options:
            self.seat.choose_by_key(index)
        elif self.mode.numbered:
            if self.seat.can_respond:
                self.mode.choose(index)
        elif index < len(PUMP_FLOWS):
            self._pump(index)

    def _enlarge(self, camera: int) -> None:
        if self.seat.ticket:
            self.senses.enlarge(camera)

    def _stop(self) -> None:
        self.asking = ""
        self.seat.command()
        for rover in self.aims.robots_to_stop():
            self.safety.sender.stop(rover, self.mission_s())

    def _release(self) -> None:
        if stops := self.pressed_stops:
            self.safety.sender.release(stops, self.mission_s())

    def _ask_to_lift(self) -> None:
        if self.site_call:
            self.asking = "lift"

    def _lift(self) -> None:
        if self.asking == "lift" and self.site_call:
            self.safety.sender.release([self.site_call], self.mission_s())
            self.reveal()

    def _classify(self, *, high: bool) -> None:
        if self.distractors.inbox:
            self.distractors.inbox.classify(high=high)

    def _pump(self, pump: int) -> None:
        if self.distractors.tank:
            self.distractors.tank.toggle(pump)
