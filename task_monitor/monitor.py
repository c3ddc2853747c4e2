"""Judges each attempt at a subtask, asks for help when it fails, and scores the recovery."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from assist_common.pose import Pose
from assist_common.records import (
    ControlState,
    HelpRequest,
    Outcome,
    Plan,
    Subtask,
    Ticket,
    ToolState,
    Verdict,
)
from assist_common.states import (
    LEASE_STATES,
    Answer,
    Ending,
    Mode,
    SubtaskStatus,
    TicketState,
    VerdictStatus,
    Way,
)
from assist_common.subtasks import concerns, current_subtask
from assist_tasks.base import Detector, Result, Step, Task
from assist_tasks.registry import task_for
from task_monitor.senses import Senses
from task_monitor.timeout import Timeout


class Help(Protocol):
    """The part of assist_selector.client.bus_client.HelpClient that the monitor uses."""

    @property
    def request(self) -> HelpRequest | None: ...

    @property
    def ticket(self) -> Ticket | None: ...

    def ask(
        self,
        task_type: str,
        reason: str,
        *,
        difficulty: float,
        goal: Sequence[float],
        position: Sequence[float],
        subtask_id: str,
        failure: str,
        request_id: str,
        modes: Sequence[str],
    ) -> None: ...

    def finish(self) -> None: ...

    def withdraw(self) -> None: ...


def request_id(subtask: Subtask) -> str:
    """The same for a restarted monitor, so that it asks for nothing twice."""
    return f"{subtask.id}.{subtask.attempt}"


class Monitor:
    """`connect(judge=, on_end=)` makes the client.

    It is called once a plan, a pose and the tool's state are known, so that a restarted monitor
    never scores a recovery blind.
    """

    def __init__(
        self, rover: str, connect: Callable[..., Help], announce: Callable[[Verdict], None]
    ) -> None:
        self.senses = Senses()
        self._rover = rover
        self._connect = connect
        self._announce = announce
        self._help: Help | None = None
        self._has_plan = False
        self._subtask: Subtask | None = None
        self._tool: ToolState | None = None
        self._mode = ""
        self._detectors: list[Detector] = []
        self._status = ""  # Of the last verdict on this attempt.
        self._failure = ("", "autonomy could not do it")
        self._withdrawn = ""

    def on_plan(self, plan: Plan) -> None:
        before, subtask = self._subtask, current_subtask(plan)
        self._subtask, self._has_plan = subtask, True
        if subtask and (before is None or request_id(before) != request_id(subtask)):
            self._detectors = _detectors_for(subtask)
            self._status = ""
            self._failure = ("", "autonomy could not do it")
        self._update(None)

    def on_control(self, control: ControlState) -> None:
        if control.mode != self._mode:
            self._mode = control.mode
            for detector in self._detectors:
                detector.reset()

    def on_tool(self, tool: ToolState) -> None:
        self._tool = tool

    def on_pose(self, pose: Pose, steady_s: float) -> None:
        if not math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
            return
        step = self.senses.on_pose(pose, steady_s)
        if step is None and self._subtask is not None:
            self._detectors = _detectors_for(self._subtask)
        self._update(step)

    def _update(self, step: Step | None) -> None:
        if not self._has_plan or self.senses.pose is None or self._tool is None:
            return
        if self._help is None:
            self._help = self._connect(judge=self._judge, on_end=self._on_end)
        subtask, request = self._subtask, self._help.request
        if request is not None and (subtask is None or request.id != request_id(subtask)):
            self._withdraw(self._help, request)  # The plan has moved on without it.
        elif subtask is None or self._status not in ("", VerdictStatus.FAILED):
            return
        elif request is not None:
            self._oversee(self._help, subtask, request)
        elif subtask.status == SubtaskStatus.FAILED or self._status == VerdictStatus.FAILED:
            self._ask(self._help, subtask)
        elif (
            subtask.status == SubtaskStatus.RUNNING
            and self._mode == Mode.AUTONOMY
            and step is not None
        ):
            self._watch(self._help, subtask, replace(step, tool=self._scene(0)))

    def _watch(self, help: Help, subtask: Subtask, step: Step) -> None:
        result = self._result(step.tool)
        score = result.score if result.over else 0.0
        if result.over and result.complete:
            self._give(subtask, VerdictStatus.DONE, score=score)
            return
        for detector in self._detectors:
            if reason := detector.check(step):
                self._failure = (detector.name, reason)
                self._give(subtask, VerdictStatus.FAILED, reason, score)
                self._ask(help, subtask)
                return

    def _ask(self, help: Help, subtask: Subtask) -> None:
        failure, reason = self._failure
        help.ask(
            subtask.task_type,
            reason,
            difficulty=subtask.difficulty,
            goal=subtask.goal,
            position=self._position(),
            subtask_id=subtask.id,
            failure=failure,
            request_id=request_id(subtask),
            modes=_ways(task_for(subtask.task_type)),
        )

    def _oversee(self, help: Help, subtask: Subtask, request: HelpRequest) -> None:
        if not self._status:
            self._give(subtask, VerdictStatus.FAILED, request.reason)
        if help.ticket is not None and help.ticket.state in (*LEASE_STATES, TicketState.SCORING):
            if self._result(self._scene(help.ticket.lease_id)).over:
                help.finish()
        elif help.ticket is not None and self._arrived():
            self._withdraw(help, request)

    def _withdraw(self, help: Help, request: HelpRequest) -> None:
        if self._withdrawn != request.id:
            self._withdrawn = request.id
            help.withdraw()

    def _judge(self, ticket: Ticket) -> tuple[float, bool]:
        subtask, request = self._subtask, ticket.request
        if subtask is None or request.id != request_id(subtask):
            return 0.0, False
        result = self._result(self._scene(ticket.lease_id), request.position)
        return result.score, result.complete

    def _on_end(self, outcome: Outcome) -> None:
        subtask = self._subtask
        if subtask is None or outcome.request_id != request_id(subtask):
            return
        if outcome.ending == Ending.RECOVERED:
            self._give(subtask, VerdictStatus.RECOVERED, score=outcome.score)
        elif self._arrived():
            self._give(subtask, VerdictStatus.DONE, score=1.0)
        else:
            why = Answer.RETRY if outcome.reply.answer == Answer.RETRY else outcome.ending
            self._give(subtask, VerdictStatus.UNRECOVERED, why, outcome.score)

    def _give(self, subtask: Subtask, status: str, reason: str = "", score: float = 0.0) -> None:
        self._status = status
        self._announce(
            Verdict(
                stamp_s=self.senses.pose.stamp_s if self.senses.pose else 0.0,
                rover=self._rover,
                subtask_id=subtask.id,
                attempt=subtask.attempt,
                status=status,
                reason=reason,
                score=score,
            )
        )

    def _scene(self, lease_id: int) -> ToolState | None:
        """The tool's state, if it is of this attempt and this lease."""
        tool, subtask = self._tool, self._subtask
        return (
            tool
            if tool and subtask and concerns(tool, subtask) and tool.lease_id == lease_id
            else None
        )

    def _position(self) -> tuple[float, ...]:
        pose = self.senses.pose
        return (pose.x_m, pose.y_m) if pose else ()

    def _result(self, scene: ToolState | None, start: Sequence[float] = ()) -> Result:
        subtask, pose = self._subtask, self.senses.pose
        if subtask is None or pose is None:
            return Result()
        here = (pose.x_m, pose.y_m)
        task = task_for(subtask.task_type)
        return task.judge(subtask, start if len(start) == 2 else here, here, scene)

    def _arrived(self) -> bool:
        """Whether the subtask is complete by where the rover is, whoever took it there."""
        return self._result(None).complete


def _ways(task: Task) -> tuple[Way, ...]:
    if task.uses_arm:
        return (Way.ARM,)
    draws = type(task).drawing is not Task.drawing
    return (Way.DRIVE, Way.PATH) if draws else (Way.DRIVE,)


def _detectors_for(subtask: Subtask) -> list[Detector]:
    return [*task_for(subtask.task_type).detectors(), Timeout(subtask.timeout_s)]
