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
from assist_common.subtasks import NAVIGATION, current_subtask
from task_monitor.detectors import Detector, Step, detectors_for
from task_monitor.scoring import GOOD_ENOUGH, distance_closed, tool_score
from task_monitor.senses import Senses


class Help(Protocol):
    """The part of assist_common.client.help_client.HelpClient that the monitor uses."""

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
            self._detectors = detectors_for(subtask)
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
            self._detectors = detectors_for(self._subtask)
        self._update(step)

    def _update(self, step: Step | None) -> None:
        if not self._has_plan or self.senses.pose is None or self._tool is None:
            return
        if self._help is None:
            self._help = self._connect(judge=self._judge, on_end=self._on_end)
        subtask, request = self._subtask, self._help.request
        if request is not None and (subtask is None or request.id != request_id(subtask)):
            self._withdraw(self._help, request)  # The plan has moved on without it.
        elif subtask is None or self._status not in ("", "failed"):
            return
        elif request is not None:
            self._oversee(self._help, subtask, request)
        elif "failed" in (subtask.status, self._status):
            self._ask(self._help, subtask)
        elif subtask.status == "running" and self._mode == "autonomy" and step is not None:
            self._watch(self._help, subtask, replace(step, tool=self._scene(0)))

    def _watch(self, help: Help, subtask: Subtask, step: Step) -> None:
        score = tool_score(step.tool) if step.tool and step.tool.done else 0.0
        if self._arrived() or score >= GOOD_ENOUGH:
            self._give(subtask, "done", score=score or 1.0)
            return
        for detector in self._detectors:
            if reason := detector.check(step):
                self._failure = (detector.name, reason)
                self._give(subtask, "failed", reason, score)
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
        )

    def _oversee(self, help: Help, subtask: Subtask, request: HelpRequest) -> None:
        if not self._status:
            self._give(subtask, "failed", request.reason)
        if help.ticket is not None and help.ticket.state in ("leased", "scoring"):
            scene = self._scene(help.ticket.lease_id)
            if self._arrived() or (scene is not None and scene.done):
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
        if _has_goal(subtask):
            here = self._position()
            start = request.position if len(request.position) == 2 else here
            return distance_closed(start, here, subtask.goal, subtask.tolerance_m), self._arrived()
        scene = self._scene(ticket.lease_id)
        score = tool_score(scene) if scene else 0.0
        return score, score >= GOOD_ENOUGH

    def _on_end(self, outcome: Outcome) -> None:
        subtask = self._subtask
        if subtask is None or outcome.request_id != request_id(subtask):
            return
        if outcome.ending == "recovered":
            self._give(subtask, "recovered", score=outcome.score)
        elif self._arrived():
            self._give(subtask, "done", score=1.0)
        else:
            self._give(subtask, "unrecovered", outcome.ending, outcome.score)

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
        if tool is None or subtask is None:
            return None
        wanted = (subtask.id, subtask.attempt, lease_id)
        return tool if (tool.subtask_id, tool.attempt, tool.lease_id) == wanted else None

    def _position(self) -> tuple[float, ...]:
        pose = self.senses.pose
        return (pose.x_m, pose.y_m) if pose else ()

    def _arrived(self) -> bool:
        subtask = self._subtask
        if subtask is None or not _has_goal(subtask):
            return False
        return math.dist(self._position(), subtask.goal) <= subtask.tolerance_m


def _has_goal(subtask: Subtask) -> bool:
    return subtask.task_type == NAVIGATION and len(subtask.goal) == 2
