"""An operator's console as a browser works it: from one page at a time, over a link."""

import math
from collections.abc import Callable
from functools import partial

from assist_common.records import Presence
from assist_server.audit.log import Audit
from assist_server.pages.page import ORDER_LIFE_S, Page
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.controls import HELD_ACTIONS, Stick
from teleop_ui.web.intent import Intent
from teleop_ui.web.ticks import JITTER, MAX_ROUND_TRIP_S

MOTION_LIFE_S = 0.4  # With a tick of the server's, the robot is told to stop within 0.5 s.
MOTION_SLACK_S = 0.3  # On a slower link, beyond its usual round trip.
GRACE_S = 8.0  # For a reload. The selector then waits for a heartbeat as long as it always does.
TOLD_S = 3.0
UNTOLD_S = 0.2  # Between a page's messages, in which it goes on showing the last.
MAX_SOURCES = 256


class RemoteConsole:
    """Only the holder's intents reach the console, and only while they are fresh."""

    def __init__(
        self, console: OperatorConsole, audit: Audit, mission_s: Callable[[], float]
    ) -> None:
        self.console = console
        self.holder: Page | None = None
        self._late_s = -math.inf  # When the link last kept the holder from moving.
        self._steady_s, self._mission_s = console.steady_s, mission_s
        self._note = partial(audit.note, user=console.seat.operator)
        self._left_s = self._steady_s()
        self._excused = False  # Marked away by us, for want of a page.
        self.due_s = -math.inf
        self._on_show = False
        console.attend(False)

    @property
    def abandoned(self) -> bool:
        return self.holder is None and self._steady_s() - self._left_s > GRACE_S

    @property
    def interrupted(self) -> bool:
        """By the link. A short stall is told of for a while, as it has let go of every key."""
        console, mode = self.console, self.console.mode
        went_on = console.asking or mode.ready_edit or mode.runs_on
        return self._steady_s() - self._late_s < TOLD_S and not went_on

    @property
    def away(self) -> bool:
        """By the person's own doing."""
        return not (self.console.seat.available or self._excused)

    def give_to(self, page: Page) -> None:
        self.holder, self._on_show = page, False
        self.console.attend(False)
        if self._excused:
            self.console.seat.available, self._excused = True, False
        self._note("seat")

    def part(self, page: Page) -> None:
        if page is self.holder:
            self.holder, self._left_s = None, self._steady_s()
            self.console.behind_s = math.inf
            self.console.attend(False)
            self.due_s = -math.inf

    def tick(self, period_s: float) -> bool:
        """Call as often as you can. Returns whether the console had its turn."""
        now_s, seat = self._steady_s(), self.console.seat
        self.follow_holder()
        if now_s < self.due_s:
            return False
        self.due_s = now_s + period_s
        if self.holder is None and seat.available and not seat.ticket:
            seat.available, self._excused = False, True
        self.console.tick()
        return True

    def measure_link(self) -> None:
        """For the selector, which offers no drive that the link cannot carry."""
        if page := self.holder:
            self.console.seat.link = Presence(
                round_trip_s=page.ticks.round_trip_s, bits_per_s=page.stream.bits_per_s
            )

    def follow_holder(self) -> None:
        page, console = self.holder, self.console
        on_show = page is not None and page.looking == "drive"
        if on_show and not self._on_show:
            console.reveal()
        self._on_show = on_show
        now_s, looking = self._steady_s(), bool(page and page.focused and on_show)
        age_s = page.ticks.age_s(now_s) if page else math.inf  # Or until a page's first answer.
        late = age_s > self._life_s
        if late and looking and console.seat.driving and age_s < math.inf:
            self._late_s = now_s
        elif self.interrupted and console.attended and console.controls.stick(now_s) != Stick():
            self._late_s = -math.inf
        attended = looking and not late
        console.behind_s = (
            age_s - page.ticks.round_trip_s if page and looking and late else math.inf
        )
        if attended != console.attended:
            console.attend(attended)

    def stop(self, rover: str) -> bool:
        """From any tab, and however late. The page may name a rover that has left the view."""
        console = self.console
        if rover == console.seat.rover != "":
            console.press("stop", "stop")
        elif rover in console.seat.roster.rovers:
            console.safety.sender.stop(rover, self._mission_s())
        else:
            return False
        return True

    def obey(self, page: Page, intent: Intent) -> None:
        console, values = self.console, intent.values
        if page is not self.holder:
            if intent.action == "take_over" and page.shown_for(intent):
                self.give_to(page)
            return
        self.follow_holder()
        if intent.do == "release":
            console.release(intent.number % MAX_SOURCES)
        elif intent.do == "press":
            self._press(page, intent)
        elif intent.do == "drag" and len(values) == 2:
            console.drag(*(values if self._may_move(page, intent) else (0.0, 0.0)))
        elif intent.do == "pad":  # Unless it is attended, the console only notes what is held.
            console.on_pad(values, [int(bool(button)) for button in intent.buttons])
        elif intent.do == "pick" and len(values) == 2 and (shown := page.shown_for(intent)):
            console.pick(values[0], values[1], intent.action, shown.sent_s + UNTOLD_S)
        elif intent.do == "write":
            console.notes.write(intent.text)

    @property
    def _life_s(self) -> float:
        trip_s = self.holder.ticks.round_trip_s if self.holder else 0.0
        if not self.console.seat.driving:
            return ORDER_LIFE_S + (1 + JITTER) * trip_s
        return max(MOTION_LIFE_S, MOTION_SLACK_S + min(trip_s, MAX_ROUND_TRIP_S))

    def _press(self, page: Page, intent: Intent) -> None:
        action, moves = intent.action, intent.action in (*HELD_ACTIONS, "trigger")
        if action not in self.console.actions or (moves and not self._may_move(page, intent)):
            return
        if shown := page.shown_for(intent):
            self.console.press(intent.number % MAX_SOURCES, action, shown.sent_s + UNTOLD_S)

    def _may_move(self, page: Page, intent: Intent) -> bool:
        shown = page.ticks.shown(intent.tick, self._steady_s(), self._life_s)
        if shown is None or not self.console.attended:
            return False
        before, now = shown.turn, self.console.seat.turn
        if before and now and not self.console.mode.moves:  # Its own first key accepts an offer.
            return before.offer == now.offer
        return before == now
