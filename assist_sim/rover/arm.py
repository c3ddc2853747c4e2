"""The work area: the planar scene that is laid out and whose commands move it, or the real one."""

from dataclasses import replace

from assist_common.records import ControlState, Subtask, ToolCommand, ToolState
from assist_common.subtasks import concerns
from assist_tasks.arm.scene import Scene
from assist_tasks.arm.task import ArmTask
from assist_tasks.registry import task_for

REPEAT_S = 0.5


class Arm:
    """Lays a scene out afresh for each attempt and each lease. Times are on the mission clock."""

    def __init__(self) -> None:
        self._subtask: Subtask | None = None
        self._scene: Scene | None = None
        self._scene_lease = self._lease = self._last_lease = 0
        self._command = ToolCommand()
        self._trigger_held = False
        self._now_s = 0.0
        self._reported: ToolState | None = None

    def on_subtask(self, subtask: Subtask | None) -> None:
        if _attempt(subtask) != _attempt(self._subtask):
            is_first = self._subtask is None  # After a restart, a lease may already be running.
            self._subtask = subtask
            self._lay_out(self._lease if is_first else 0)

    def on_control(self, control: ControlState) -> None:
        """The scene outlasts its lease, so that the monitor can still score it."""
        self._lease = control.lease_id
        if control.lease_id not in (0, self._last_lease):
            self._last_lease = control.lease_id
            self._lay_out(control.lease_id)

    def on_command(self, command: ToolCommand, now_s: float) -> None:
        self._advance(now_s)
        self._trigger_held &= command.trigger
        if self._lease == self._scene_lease:
            self._command = replace(command, trigger=command.trigger and not self._trigger_held)
        else:
            self._command = ToolCommand()
        if self._scene is not None:
            self._scene.advance(self._command, 0.0)

    def pass_on(self, state: ToolState) -> ToolState | None:
        """The simulator's word of the real arm, with its lease, if it is about this attempt."""
        if self._subtask is None or not concerns(state, self._subtask):
            return None
        self._reported = replace(state, lease_id=self._scene_lease)
        return self._reported

    def report(self, now_s: float) -> ToolState | None:
        """The state, if it is news: it changed, or its wind observation has aged."""
        self._advance(now_s)
        state = ToolState() if self._scene is None else self._scene.state()
        before = self._reported
        if before and before.tool_pose and self._subtask and concerns(before, self._subtask):
            return None
        if before is not None:
            same = replace(state, stamp_s=before.stamp_s, wind_age_s=before.wind_age_s) == before
            at_rest = state.done or not state.task_type
            if (before.done and state.done and _scene_of(state) == _scene_of(before)) or (
                same and (at_rest or 0 <= now_s - before.stamp_s < REPEAT_S)
            ):
                return None
        self._reported = replace(state, stamp_s=now_s)
        return self._reported

    def _lay_out(self, lease_id: int) -> None:
        subtask = self._subtask
        task = task_for(subtask.task_type if subtask else "")
        self._scene = (
            task.scene(subtask, lease_id) if subtask and isinstance(task, ArmTask) else None
        )
        self._scene_lease = lease_id
        self._trigger_held |= self._command.trigger  # A press meant for the last scene.
        self._command = ToolCommand()

    def _advance(self, now_s: float) -> None:
        if self._scene is not None and self._now_s > 0:
            self._scene.advance(self._command, max(now_s - self._now_s, 0.0))
        self._now_s = now_s


def _attempt(subtask: Subtask | None) -> tuple[str, int] | None:
    return None if subtask is None else (subtask.id, subtask.attempt)


def _scene_of(state: ToolState) -> tuple[str, int, int]:
    return state.subtask_id, state.attempt, state.lease_id
