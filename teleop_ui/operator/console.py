"""An operator's seat with all that goes on around it: input, video, stops and distractors."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import (
    Board,
    Claim,
    Mobility,
    Outcome,
    Response,
    Safety,
    Samples,
    SiteMap,
    Stops,
    Subtask,
    ToolState,
)
from assist_common.states import Ending, ResponseKind
from assist_common.stops.sender import SILENCE_S
from assist_common.subtasks import current_subtask
from assist_tasks.base import Task
from assist_tasks.registry import task_for
from teleop_ui import words
from teleop_ui.operator.claim import SeatClaim
from teleop_ui.operator.controls import HELD_ACTIONS, Controls
from teleop_ui.operator.distractors import PUMP_FLOWS, Distractors
from teleop_ui.operator.pace import UNTOLD, Pace, pace_for
from teleop_ui.operator.question import Question
from teleop_ui.operator.seat import News, Seat
from teleop_ui.operator.senses import Senses
from teleop_ui.operator.video import Video
from teleop_ui.safety import SafetyView
from teleop_ui.sensors import Point
from teleop_ui.trail import Trail, point_of

SAMPLE_PERIOD_S = 1.0
RESULT_S = 8.0
PAD_BOUNCE_S = 0.5  # The pad's A accepts and triggers: a double press must not do both.
MAX_NOTE = 500
MAX_CHOICES, MAX_CAMERAS, MAX_OPTIONS = 9, 8, 21
_NEXT_OPTION = {"left": -1, "up": -1, "right": 1, "down": 1}
PICK_STEPS = 56  # Of an arrow key, across the map.


class OperatorConsole:
    """Turns intents into the seat's commands. Call `tick` about twenty times a second."""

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
        self.seat = seat
        self.steady_s = steady_s
        self.safety = SafetyView(seat.operator, seat.send_stop, steady_s)
        self.claim = SeatClaim(seat.operator, send_claim, mission_s, steady_s)
        self.controls = Controls()
        self.distractors = Distractors(rng)
        self.senses = Senses(seat.info)
        self.question: Question | None = None
        self.note: Response | None = None  # Being written, to pass on or to call someone on site.
        self.site: SiteMap | None = None
        self.away_because = ""  # Empty if the operator chose it.
        self.allowed_s = 0.0  # What was left of the offer or the lease when it was first seen.
        self._mission_s = mission_s
        self._send_samples = send_samples
        self._cameras: set[str] = set()  # The rovers from which a frame has come.
        self._response: Response | None = None
        self._turn = seat.turn
        self._lease_id = 0
        self._answered = False
        self._finished_tool: ToolState | None = None
        self._ticked_s = steady_s()
        self._sampled_s = self._result_s = self._response_s = self._pad_a_s = -math.inf
        self._attended = True
        self._closed = False
        self._actions: dict[str, Callable[[], None]] = {
            "confirm": self._confirm,
            "decline": seat.decline,
            "finish": seat.finish,
            "stop": self._stop,
            "release": self._release,
            "away": self._toggle_away,
            "take_over": self._take_over,
            "trigger": lambda: self.controls.pull_trigger(self.steady_s()),
            "high": partial(self._classify, high=True),
            "low": partial(self._classify, high=False),
            **{f"pump_{n + 1}": partial(self._pump, n) for n in range(len(PUMP_FLOWS))},
            **{f"number_{n + 1}": partial(self._number, n) for n in range(MAX_CHOICES)},
            **{f"camera_{n + 1}": partial(self._enlarge, n) for n in range(MAX_CAMERAS)},
            **{f"option_{n + 1}": partial(seat.choose, n) for n in range(MAX_OPTIONS)},
            "next_camera": lambda: self._enlarge(self.senses.enlarged + 1),
            "zoom_in": lambda: self.senses.viewport.zoom(-1),
            "zoom_out": lambda: self.senses.viewport.zoom(1),
            "creep_latch": partial(self.controls.latch, "creep"),
            "pass_on": partial(self._open_note, ResponseKind.PASSED),
            "on_site": partial(self._open_note, ResponseKind.ON_SITE),
            "cancel": self._close_note,
        }
        self.actions = HELD_ACTIONS | self._actions.keys()
        seat.held = False
        seat.listeners.append(self._on_news)

    def press(self, source: Hashable, action: str) -> None:
        """A key or button went down. Its effect is sent at once."""
        if self.note and action not in ("stop", "confirm", "cancel"):
            return
        if self.seat.options and action in _NEXT_OPTION:
            self.seat.choose_beside(_NEXT_OPTION[action])
        elif action in HELD_ACTIONS:
            self.controls.press(source, action)
        else:
            self._actions[action]()
        self._command()

    def release(self, source: Hashable) -> None:
        self.controls.release(source)
        self._command()

    def drag(self, right: float, up: float) -> None:
        self.controls.drag(right, up)
        self._command()

    def pick(self, x_m: float, y_m: float) -> None:
        """A click on the map."""
        if self.question and self.seat.can_respond:
            self.question.pick(x_m, y_m)
            self._command()

    def write(self, text: str) -> None:
        """The whole text of the open note, which "confirm" sends."""
        if self.note:
            legible = "".join(each if each.isprintable() else " " for each in text[:MAX_NOTE])
            self.note = replace(self.note, note=legible.strip())

    def attend(self, attended: bool) -> None:
        """Whether the panel has the keyboard. Releases go unseen without it, so all is let go."""
        self._attended = attended
        self.controls.clear()
        self._command()

    def on_pad(self, axes: Sequence[float], buttons: Sequence[int]) -> None:
        now_s = self.steady_s()
        pressed = self.controls.on_pad(axes, buttons, now_s)
        if "b" in pressed:
            self._stop()
        elif self._attended and "y" in pressed:
            hand_back = "finish" if self.seat.in_control else "decline"
            self._actions["cancel" if self.note else hand_back]()
        elif self._attended and "a" in pressed and now_s - self._pad_a_s > PAD_BOUNCE_S:
            self._pad_a_s = now_s
            self._actions["trigger" if self.seat.driving and not self.note else "confirm"]()
        self._command()

    def on_frame(self, frame: Frame | Packed, camera: int = 0) -> None:
        self._cameras.add(self.senses.info.id)
        self.senses.videos[camera].put(frame, self.seat.delay_s, self._mission_s())

    def on_claim(self, claim: Claim) -> None:
        self.claim.hear(claim)
        if self.seat.held and not self.claim.held:
            self._go_away("Another console had your seat.")
        self._follow_claim()

    def tick(self) -> None:
        now_s = self.steady_s()
        for video in self.senses.videos:
            video.advance(self._mission_s(), now_s)
        self.claim.tick()
        self._follow_claim()
        self.safety.sender.tick()
        self._distract(now_s)
        self._ticked_s = now_s
        if self._disabled:
            self.controls.clear()
        self._command()

    def close(self) -> None:
        """Send a last stop. Afterwards no command goes out, as the link may be gone."""
        self.attend(False)
        self.seat.close()
        self._closed = True

    def silent(self, kind: type) -> bool:
        """Whether news that should keep coming has stopped, or never came."""
        return self.safety.silence_s(kind, "" if kind is Board else self.seat.rover) > SILENCE_S

    @property
    def attended(self) -> bool:
        return self._attended

    @property
    def ever_connected(self) -> bool:
        return self.safety.silence_s(Board) < math.inf

    @property
    def video(self) -> Video:
        """Of the first camera, which is the one to drive by."""
        return self.senses.videos[0]

    @property
    def trail(self) -> Trail:
        return self.senses.trail

    @property
    def has_camera(self) -> bool:
        info = self.senses.info
        return bool(info.camera_topics) and (info.id in self._cameras or self._limits.has_camera)

    @property
    def can_hand_on(self) -> bool:
        """Whether the request can be passed on, or closed as needing someone on site."""
        return self.seat.can_respond and not self.seat.briefing and not self.silent(Board)

    def picture_fault(self, video: Video) -> str:
        """Why a camera cannot be driven by at all; empty if it can."""
        if video.frame is None:
            return video.fault or "No picture from the camera"
        if video.excess_s >= self._limits.picture_stop_s:
            return video.fault or f"The picture is {video.age_s:.0f} s old"
        return video.fault

    @property
    def pace(self) -> Pace:
        """The older picture counts, of the first camera and the enlarged one.

        The arm is worked from its own view, so only that view's silence holds it.
        """
        if self.task.uses_arm:
            tool = self.seat.view.tool
            if tool and not tool.done and self.silent(ToolState):
                return Pace(0.0, "No word from the arm: it is HELD STILL until its view is live.")
            return Pace()
        senses = self.senses
        video = max(self.video, senses.videos[senses.enlarged], key=lambda each: each.excess_s)
        excess_s = video.excess_s if self.has_camera else 0.0
        seen = self.picture_fault(video) or f"The picture is {video.age_s:.1f} s old"
        creeping = self.controls.creeping(self.steady_s())
        return pace_for(excess_s, seen, self._limits, creeping=creeping)

    @property
    def remaining_s(self) -> float:
        """How long the operator has, for an answer that must still cross the link."""
        seat = self.seat
        now_s = max(self._mission_s(), seat.board.stamp_s)
        left_s = seat.ticket.deadline_s - now_s - seat.delay_s if seat.ticket else 0.0
        return left_s if 0 < left_s < math.inf else 0.0

    @property
    def result(self) -> Outcome | None:
        """The operator's last outcome, while it is still news."""
        return self.seat.outcome if self.steady_s() - self._result_s < RESULT_S else None

    @property
    def response(self) -> Response | None:
        """The operator's last response that the selector has stored, while it is still news."""
        return self._response if self.steady_s() - self._response_s < RESULT_S else None

    @property
    def place(self) -> Point | None:
        """Where the robot is, by its own word if there is no better."""
        if pose := self.trail.pose:
            return pose.x_m, pose.y_m
        return point_of(self.seat.ticket.request.position) if self.seat.ticket else None

    @property
    def subtask(self) -> Subtask | None:
        plan = self.seat.view.plan
        return current_subtask(plan) if plan else None

    @property
    def goal(self) -> Point | None:
        task = self.seat.ticket.request if self.seat.ticket else self.subtask
        return point_of(task.goal) if task else None

    @property
    def mobility(self) -> Mobility | None:
        return None if self.silent(Mobility) else self.seat.view.mobility

    @property
    def tool(self) -> ToolState | None:
        """The work area to show, if any. The operator's own stays up beside their score."""
        seat, finished = self.seat, self._finished_tool
        if finished and not seat.ticket and self.result:
            return finished
        tool = seat.view.tool
        if tool is None or not task_for(tool.task_type).uses_arm:
            return None
        return tool if not seat.ticket or seat.ticket.request.task_type == tool.task_type else None

    @property
    def task(self) -> Task:
        """That of the operator's request, or else of what is in view."""
        work = self.seat.ticket.request if self.seat.ticket else self.tool
        return task_for(work.task_type if work and not self.question else "")

    @property
    def _limits(self) -> Safety:
        return self.safety.reports.get(self.senses.info.id, UNTOLD)

    @property
    def _disabled(self) -> bool:
        return self.silent(Board) or self.safety.held(self.seat.rover)

    def _on_news(self, news: News, rover: str) -> None:
        seat = self.seat
        self.safety.hear(news, rover)
        if isinstance(news, Board | Stops):
            self._turn_to_own_stop()
        if seat.info != self.senses.info:
            self.senses = Senses(seat.info)
            self.controls.clear()
        if rover not in ("", seat.rover):
            return
        self.senses.hear(news)
        if isinstance(news, Response):
            self._response, self._response_s = news, self.steady_s()
            if seat.outcome and seat.outcome.decision_id != news.lease_id:
                self._result_s = -math.inf
        elif isinstance(news, ToolState):
            if news.done and news.lease_id == self._lease_id > 0:
                self._finished_tool = news
        elif isinstance(news, Outcome):
            self._result_s = self.steady_s()
            if news.ending == Ending.TIMEOUT and not self._answered and seat.held:
                self._go_away(f"You did not answer {news.rover} in time.")
        elif isinstance(news, Board) and seat.turn != self._turn:
            self._on_turn()
        if seat.question != (self.question.ask if self.question else None):
            self.question = Question(seat.question) if seat.question else None

    def _on_turn(self) -> None:
        before, turn = self._turn, self.seat.turn
        if turn and (before is None or turn[:2] != before[:2]):
            self._finished_tool, self._lease_id, self._answered = None, turn[1], False
            self.question = None
        if not (turn and before and turn[:2] == before[:2]):
            self.note, self.senses.enlarged = None, 0
        self._turn, self.allowed_s = turn, self.remaining_s
        self.controls.clear()

    def _turn_to_own_stop(self) -> None:
        """A stop on a rover out of view could be neither seen nor released."""
        seat = self.seat
        if seat.ticket or self.result or self.response or self.safety.held(seat.rover):
            return
        for stop in self.safety.stops(seat.roster.rovers):
            if stop.owner == seat.operator and stop.rover:
                seat.rover = stop.rover

    def _command(self) -> None:
        self._answered |= self.seat.answer is not None
        if self.question and not self._closed:
            self._steer_answer(self.question)
        if self._closed or not self.seat.driving:
            return
        stick, share = self.controls.stick(self.steady_s()), self.pace.share
        if not (self._attended and share) or self._disabled or self.note:
            self.seat.command()
        elif self.task.uses_arm:
            self.seat.command(
                tool_x=stick.right,
                tool_y=stick.up,
                tool_turn=stick.spin,
                trigger=stick.trigger,
                input_age_s=stick.age_s,
            )
        else:
            side = stick.spin if self.senses.info.side_mps else 0.0
            turn = (stick.spin - side) or 0.0 - stick.right
            self.seat.command(
                drive=stick.up * share,
                turn=turn * share,
                side=side * share,
                input_age_s=stick.age_s,
            )

    def _steer_answer(self, question: Question) -> None:
        """Whoever has begun to answer has taken the request, so its offer does not run out."""
        if self.seat.can_respond and self._attended and not self.note:
            now_s, step_m = self.steady_s(), 2 * self.senses.viewport.window.half_m / PICK_STEPS
            question.steer(self.controls.stick(now_s), self.place or (0.0, 0.0), step_m, now_s)
        if question.answer:
            self._accept()

    def _confirm(self) -> None:
        if response := self.note or (self.question.answer if self.question else None):
            self.seat.respond(response)
            self._close_note()
        elif self.seat.ticket:
            self._accept()
        else:
            self.seat.carry_on()

    def _accept(self) -> None:
        self.seat.accept()
        self.seat.available |= self.seat.answer is not None

    def _open_note(self, kind: ResponseKind) -> None:
        """It takes an offer, which would otherwise run out as the operator writes."""
        if self.can_hand_on:
            self.controls.clear()
            self.note = Response(kind=kind)
            self._accept()

    def _close_note(self) -> None:
        self.note = None
        self.controls.clear()

    def _number(self, index: int) -> None:
        if options := self.seat.options:  # On a scale, the key stands for its own number.
            label, is_scale = str(index + 1), options[-1].removeprefix("-").isdecimal()
            self.seat.choose(
                options.index(label) if label in options else -1 if is_scale else index
            )
        elif self.question and self.question.ask.choices:
            if self.seat.can_respond:
                self.question.choose(index)
        elif index < len(PUMP_FLOWS):
            self._pump(index)

    def _enlarge(self, camera: int) -> None:
        if self.seat.ticket:
            self.senses.enlarge(camera)

    def _stop(self) -> None:
        self._close_note()
        self.seat.command()
        if self.seat.rover:
            self.safety.sender.stop(self.seat.rover, self._mission_s())

    def _release(self) -> None:
        if stops := self.safety.stops([self.seat.rover]):
            self.controls.clear()
            self.safety.sender.release(stops, self._mission_s())

    def _take_over(self) -> None:
        if self.claim.taken:
            self.claim.take_over()
            self.seat.available = True
            self._follow_claim()

    def _follow_claim(self) -> None:
        held = self.claim.held and not words.seat_refusal(self.seat.roster, self.seat.operator)
        if held != self.seat.held:
            self.seat.held = held
            self._close_note()

    def _go_away(self, because: str) -> None:
        self.seat.available, self.away_because = False, because

    def _toggle_away(self) -> None:
        """Going away declines an open offer. Whoever has control must hand it back first."""
        if self.seat.held and not self.seat.in_control:
            self.seat.available, self.away_because = not self.seat.available, ""
            if not self.seat.available:
                self.seat.decline()

    def _classify(self, *, high: bool) -> None:
        if self.distractors.inbox:
            self.distractors.inbox.classify(high=high)

    def _pump(self, pump: int) -> None:
        if self.distractors.tank:
            self.distractors.tank.toggle(pump)

    def _distract(self, now_s: float) -> None:
        """Outside a study a rate of zero reports nothing, so another source may feed the name."""
        seat, tasks = self.seat, self.distractors
        rates = seat.briefing or seat.member
        if rates is None or not (seat.available and seat.held) or self.silent(Board):
            return
        for event in tasks.step(rates.lambda_a, rates.lambda_w, now_s - self._ticked_s):
            seat.report(event)
        if now_s - self._sampled_s < SAMPLE_PERIOD_S:
            return
        self._sampled_s = now_s
        for signal, task, value in (
            ("attention", tasks.inbox, tasks.attention),
            ("workload", tasks.tank, tasks.workload),
        ):
            if task or seat.briefing:
                self._send_samples(
                    Samples(stamp_s=self._mission_s(), signal=signal, values=(value,))
                )
