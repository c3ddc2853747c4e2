"""Works through the mission's subtasks, as the task monitor judges them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Command, ControlState, Plan, Subtask, ToolState, Verdict
from assist_common.states import Answer, Mode, SubtaskStatus, VerdictStatus
from assist_common.subtasks import concerns, current_subtask
from assist_sim.rover.itinerary import lap_subtasks
from assist_tasks.base import Skill
from assist_tasks.ground import Ground, Point
from assist_tasks.registry import task_for

ATTEMPTS = 3
OVERTURNED_RAD = math.radians(70)
OVERTURNED_S = 3.0
STUCK_M = 0.6  # Above the drift of the position fix, and below the back-off of a retry.
MOST_UNAIDED_LAPS = 100
_LONGEST_STEP_S = 1.0


class Executive:
    """`plan` and `command` are its outputs. Time comes from the stamps of the poses."""

    def __init__(
        self,
        mission: Mission,
        ground: Ground,
        rover: Rover,
        start: Point,
        resume: Plan | None = None,
    ) -> None:
        self._mission, self._ground, self._rover = mission, ground, rover
        self.command: Command | None = None  # None while autonomy holds.
        self._mode = ""
        self._tool: ToolState | None = None
        self._skill: Skill | None = None
        self._pose_s = math.inf
        self._elapsed_s = self._overturned_s = 0.0
        self._here = start
        self._stood: Point | None = None  # Where a drive was first retried, until the rover leaves.
        self._failed_lap = resume.lap if resume else 0
        if resume is None:
            self._start_lap(1)
        else:
            self.plan = resume
            self._take_up()

    @property
    def route(self) -> Sequence[Point]:
        """The way that autonomy means to go, if its skill has planned one."""
        return getattr(self._skill, "route", ())

    def on_control(self, control: ControlState) -> None:
        self._mode = control.mode
        if self._mode != Mode.AUTONOMY:
            self.command = None

    def on_tool(self, tool: ToolState) -> None:
        self._tool = tool

    def on_verdict(self, verdict: Verdict) -> None:
        subtask = current_subtask(self.plan)
        if subtask is None or not concerns(verdict, subtask):
            return
        if verdict.status == VerdictStatus.FAILED:
            self._failed_lap = self.plan.lap
            self._mark(status=SubtaskStatus.FAILED)
            self.command = None
        elif verdict.status in (VerdictStatus.DONE, VerdictStatus.RECOVERED):
            self._move_on(verdict.status)
        elif verdict.reason == Answer.RETRY:  # However many attempts it has had.
            self._attempt(subtask.attempt + 1)
        elif verdict.status == VerdictStatus.UNRECOVERED:
            self._retry(subtask)

    def on_pose(self, pose: Pose, tilt_rad: float) -> None:
        if not math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):
            return
        step_s = min(max(pose.stamp_s - self._pose_s, 0.0), _LONGEST_STEP_S)
        self._pose_s, self._here = pose.stamp_s, (pose.x_m, pose.y_m)
        self._overturned_s = self._overturned_s + step_s if tilt_rad > OVERTURNED_RAD else 0.0
        if self._overturned_s > OVERTURNED_S and not self.plan.fault:
            self._give_up("overturned")
        if self._stood and math.dist(self._stood, self._here) > STUCK_M:
            self._stood = None
        subtask = current_subtask(self.plan)
        self.command = None
        if (
            subtask is None
            or subtask.status != SubtaskStatus.RUNNING
            or self._mode != Mode.AUTONOMY
        ):
            return
        self._elapsed_s += step_s
        if self._skill is not None:
            tool = self._tool
            own = tool is not None and concerns(tool, subtask) and tool.lease_id == 0
            self.command = self._skill.step(pose, tool if own else None, self._elapsed_s)
        elif self._elapsed_s >= task_for(subtask.task_type).done_after_s:
            self._move_on(SubtaskStatus.DONE)

    def _retry(self, subtask: Subtask) -> None:
        if subtask.attempt == 1:
            self._stood = self._here if subtask.goal else None
        if subtask.attempt < ATTEMPTS:
            self._attempt(subtask.attempt + 1)
        elif self._stood:
            self._give_up("stuck for good")
        else:
            self._move_on(SubtaskStatus.ABANDONED)

    def _give_up(self, why: str) -> None:
        self.plan = replace(self.plan, fault=f"{why} at ({self._here[0]:.1f}, {self._here[1]:.1f})")

    def _start_lap(self, lap: int) -> None:
        subtasks = lap_subtasks(self._mission, self._ground, self._rover, lap, self._here)
        self.plan = Plan(rover=self._rover.id, subtasks=subtasks, lap=lap)
        self._attempt(1)

    def _attempt(self, attempt: int) -> None:
        self._mark(status=SubtaskStatus.RUNNING, attempt=attempt)
        self._take_up()

    def _take_up(self) -> None:
        subtask = current_subtask(self.plan)
        self._skill = None
        if subtask:
            self._skill = task_for(subtask.task_type).autonomy(subtask, self._ground, self._rover)
        self._elapsed_s = 0.0
        self.command = None

    def _move_on(self, status: str) -> None:
        self._mark(status=status)
        self.command = None
        if self.plan.current + 1 < len(self.plan.subtasks):
            self.plan = replace(self.plan, current=self.plan.current + 1)
            self._attempt(1)
        elif self._mission.recoveries == 0:
            self.plan = replace(self.plan, finished=True)
        elif self.plan.lap - self._failed_lap < MOST_UNAIDED_LAPS:
            self._start_lap(self.plan.lap + 1)
        else:
            fault = (
                f"{MOST_UNAIDED_LAPS} laps needed no help; add harder subtasks to get recoveries"
            )
            self.plan = replace(self.plan, fault=fault)

    def _mark(self, *, status: str, attempt: int = 0) -> None:
        subtasks = list(self.plan.subtasks)
        subtask = subtasks[self.plan.current]
        subtasks[self.plan.current] = replace(
            subtask, status=status, attempt=attempt or subtask.attempt
        )
        self.plan = replace(self.plan, subtasks=tuple(subtasks))
