"""A person's seat with all that goes on around it: input, video, distractors and warnings."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from random import Random

from assist_common.pose import Pose
from assist_common.records import (
    Board,
    ControlState,
    Mobility,
    Outcome,
    Samples,
    SiteMap,
    Subtask,
    ToolState,
)
from assist_common.subtasks import GRASPING, SAMPLE_HANDLING, current_subtask
from teleop_ui.operator.controls import HELD_ACTIONS, Controls
from teleop_ui.operator.distractors import PUMP_FLOWS, Distractors
from teleop_ui.operator.seat import News, Seat
from teleop_ui.operator.video import Frame, Video
from teleop_ui.trail import Point, Trail, point_of

TOOL_TASKS = frozenset({GRASPING, SAMPLE_HANDLING})
SILENCE_S = 3.0
SAMPLE_PERIOD_S = 1.0
STOP_REPEAT_S = 1.0
RESULT_S = 8.0
PAD_BOUNCE_S = 0.5  # The pad's A accepts and triggers: a double press must not do both.


class OperatorConsole:
    """Turns intents into the seat's commands. Call `tick` about twenty times a second."""

    def __init__(
        self,
        seat: Seat,
        *,
        send_samples: Callable[[Samples], None],
        mission_s: Callable[[], float],
        steady_s: Callable[[], float],
        rng: Random,
    ) -> None:
        self.seat = seat
        self.steady_s = steady_s
        self.controls = Controls()
        self.distractors = Distractors(rng)
        self.video = Video()
        self.trail = Trail()
        self.site: SiteMap | None = None
        self.stopping = False  # A stop was sent, and is not yet seen to hold.
        self.allowed_s = 0.0  # What was left of the offer or the lease when it was first seen.
        self._mission_s = mission_s
        self._send_samples = send_samples
        self._heard_s: dict[type, float] = {}
        self._rover = seat.rover
        self._turn: tuple[int, str] | None = None
        self._finished_tool: ToolState | None = None
        self._ticked_s = steady_s()
        self._sampled_s = self._stopped_s = self._pad_a_s = -math.inf
        self._attended = True
        self._closed = False
        self._actions: dict[str, Callable[[], None]] = {
            "confirm": self._confirm,
            "decline": seat.decline,
            "finish": seat.finish,
            "stop": self._stop,
            "release": self._release,
            "away": self._toggle_away,
            "trigger": lambda: self.controls.pull_trigger(self.steady_s()),
            "high": partial(self._classify, high=True),
            "low": partial(self._classify, high=False),
            **{f"pump_{n + 1}": partial(self._pump, n) for n in range(len(PUMP_FLOWS))},
        }
        seat.listeners.append(self._on_news)

    def press(self, source: Hashable, action: str) -> None:
        """A key or button went down. Its effect is sent at once."""
        if action in HELD_ACTIONS:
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
            self._actions["finish" if self.seat.in_control else "decline"]()
        elif self._attended and "a" in pressed and now_s - self._pad_a_s > PAD_BOUNCE_S:
            self._pad_a_s = now_s
            self._actions["trigger" if self.seat.in_control else "confirm"]()
        self._command()

    def on_frame(self, frame: Frame) -> None:
        self.video.put(frame, self.seat.delay_s, self._mission_s())

    def tick(self) -> None:
        now_s = self.steady_s()
        self.video.advance(self._mission_s(), now_s)
        self._distract(now_s)
        self._ticked_s = now_s
        self.stopping &= not self.halted
        if self.stopping and now_s - self._stopped_s > STOP_REPEAT_S + 2 * self.seat.delay_s:
            self._stop()
        if self.silent(Board) or self.halted:
            self.controls.clear()
        self._command()

    def close(self) -> None:
        """Send a last stop. Afterwards no command goes out, as the link may be gone."""
        self.attend(False)
        self._closed = True

    def silent(self, kind: type) -> bool:
        """Whether news that should keep coming has stopped, or never came."""
        return self.steady_s() - self._heard_s.get(kind, -math.inf) > SILENCE_S

    @property
    def attended(self) -> bool:
        return self._attended

    @property
    def ever_connected(self) -> bool:
        return Board in self._heard_s

    @property
    def halted(self) -> bool:
        control = self.seat.view.control
        told = control is not None and control.mode == "halted" and not self.silent(ControlState)
        return told or self.seat.rover in self.seat.board.halted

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
        outcome = self.seat.outcome
        if outcome and abs(self.seat.board.stamp_s - outcome.stamp_s) < RESULT_S:
            return outcome
        return None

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
        if tool is None or tool.task_type not in TOOL_TASKS:
            return None
        return tool if not seat.ticket or seat.ticket.request.task_type == tool.task_type else None

    @property
    def task_type(self) -> str:
        """That of the operator's request, or else of what is in view."""
        task = self.seat.ticket.request if self.seat.ticket else self.tool
        return task.task_type if task else ""

    def _on_news(self, news: News, rover: str) -> None:
        seat = self.seat
        if seat.rover != self._rover:
            self._rover, self.video, self.trail = seat.rover, Video(), Trail()
            self.stopping = False
        if rover not in ("", seat.rover):
            return
        self._heard_s[type(news)] = self.steady_s()
        if isinstance(news, Pose):
            self.trail.add(news)
        elif isinstance(news, ToolState):
            if news.done and self._turn and news.lease_id == self._turn[0]:
                self._finished_tool = news
        elif isinstance(news, Board) and seat.ticket:
            self._on_turn((seat.ticket.lease_id, seat.ticket.state))

    def _on_turn(self, turn: tuple[int, str]) -> None:
        if turn != self._turn:
            if self._turn is None or turn[0] != self._turn[0]:
                self._finished_tool = None
            self._turn, self.allowed_s = turn, self.remaining_s
            self.controls.clear()

    def _command(self) -> None:
        if self._closed:
            return
        if not self._attended or self.stopping or self.halted or self.silent(Board):
            self.seat.command()
            return
        stick = self.controls.stick(self.steady_s())
        if self.task_type in TOOL_TASKS:
            self.seat.command(
                tool_x=stick.right,
                tool_y=stick.up,
                tool_turn=stick.spin,
                trigger=stick.trigger,
                input_age_s=stick.age_s,
            )
        else:
            turn = stick.spin or 0.0 - stick.right
            self.seat.command(drive=stick.up, turn=turn, input_age_s=stick.age_s)

    def _confirm(self) -> None:
        if self.seat.ticket:
            self.seat.accept()
        else:
            self.seat.carry_on()

    def _stop(self) -> None:
        self.controls.clear()
        self.stopping, self._stopped_s = True, self.steady_s()
        self.seat.stop()

    def _release(self) -> None:
        if self.halted:
            self.controls.clear()
            self.stopping = False
            self.seat.release()

    def _toggle_away(self) -> None:
        """Going away declines an open offer. Whoever has control must hand it back first."""
        if not self.seat.in_control:
            self.seat.available = not self.seat.available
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
        if rates is None or not seat.available or self.silent(Board):
            return
        tasks.step(rates.lambda_a, rates.lambda_w, now_s - self._ticked_s)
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
