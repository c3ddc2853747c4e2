"""An episode as rows at a steady rate. Each row has the latest of what was known by its time."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assist_common.link.readings import BEAMS
from assist_common.mission.apprentice import APPRENTICE
from assist_common.records import ArmState, Command
from assist_common.states import Grip, JogFrame, Mode
from assist_data.bag.recorded import MAX_WAIT_S
from assist_learning.episodes import Course, Episode
from assist_learning.episodes.reading import BEFORE_S

FAR_M = 30.0  # What a beam reads if it hits nothing nearer.
SENSED_S, COMMANDED_S = 2.0, 0.5  # For which a reading and a command hold.
_COMMAND = ("drive", "side", "turn", "tool_x", "tool_y", "tool_turn", "trigger")
_AXES = ("x", "y", "z", "roll", "pitch", "yaw")
_ARM_COMMAND = (*_AXES, "frame", "grip", "step", "step_x_m", "step_y_m", "step_z_m")
_GRIPS: dict[str, int] = {Grip.OPEN: -1, Grip.CLOSE: 1}
_FRAMES: dict[str, int] = {JogFrame.TOOL: 1, JogFrame.CAMERA: 2}
JOINTS = "observation.joints"
NAMES: dict[str, Sequence[str]] = {
    "observation.state": ("x_m", "y_m", "yaw_rad", "speed_mps", "side_mps", "turn_rps"),
    "observation.goal": ("ahead_m", "left_m"),
    "observation.scan": [f"{degree}_deg" for degree in range(BEAMS)],
    "observation.tool": ("x_m", "y_m", "angle_rad"),
    JOINTS: (),  # They are the robot's own.
    "observation.tool_pose": ("x_m", "y_m", "z_m", "qx", "qy", "qz", "qw"),
    "observation.gripper": ("opening", "holding"),
    "action": ("speed_mps", "side_mps", "turn_rps", "tool_x", "tool_y", "tool_turn", "trigger"),
    "action.arm": ("x_mps", "y_mps", "z_mps", "roll_rps", "pitch_rps", "yaw_rps", "grip"),
    "command.operator": _COMMAND,
    "command.autonomy": _COMMAND,
    "command.autonomy_velocity": ("speed_mps", "side_mps", "turn_rps"),
    "command.operator_arm": _ARM_COMMAND,
    "command.autonomy_arm": _ARM_COMMAND,
}
Row = dict[str, Sequence[float] | None]  # None for what was not known.


def times_of(episode: Episode, course: Course, fps: int) -> NDArray[np.float64]:
    """From its first pose. The middle of a long wait in the queue was not filmed, and is cut."""
    first_s = max(episode.start_s, min(course.poses.times_s[:1], default=0.0))
    first_s = min(first_s, episode.asked_s)
    times_s = first_s + np.arange(math.floor((episode.end_s - first_s) * fps) + 1) / fps
    offered_s = min(episode.offers_s, default=episode.end_s)
    waiting = (times_s > episode.asked_s + MAX_WAIT_S) & (times_s < offered_s - BEFORE_S)
    return times_s[~waiting]


def is_intervention(course: Course, time_s: float) -> bool:
    control = course.control.at(time_s)
    if control is None or control.operator == APPRENTICE:
        return False
    return control.mode in (Mode.OPERATOR, Mode.PATH)


def row_at(episode: Episode, course: Course, time_s: float, joints: Sequence[str]) -> Row:
    row: Row = dict.fromkeys(NAMES)
    if pose := course.poses.at(time_s, 2 * SENSED_S):  # A remote robot at rest sends it seldom.
        row["observation.state"] = [getattr(pose, name) for name in NAMES["observation.state"]]
        if len(goal := episode.request.goal) >= 2:
            way = complex(goal[0] - pose.x_m, goal[1] - pose.y_m) * cmath.rect(1, -pose.yaw_rad)
            row["observation.goal"] = way.real, way.imag
    if (scan := course.scans.at(time_s, SENSED_S)) and len(scan.ranges_m) == BEAMS:
        row["observation.scan"] = np.fmin(scan.ranges_m, FAR_M).tolist()
    if (tool := course.tool_states.at(time_s)) and tool.reach_m:  # Only a planar task's has one.
        row["observation.tool"] = tool.x, tool.y, tool.angle_rad
    if base := course.velocities.at(time_s):  # A base keeps to its last order.
        told = course.tool_commands.at(time_s, COMMANDED_S)
        moves = (told.x, told.y, told.turn, told.trigger) if told else (0, 0, 0, 0)
        row["action"] = base.speed_mps, base.side_mps, base.turn_rps, *moves
    arm = course.arm_states.at(time_s, math.inf if episode.robot.remote else SENSED_S)
    row |= _of_arm(arm, joints) if arm else {}
    commands = {"operator": course.operator_commands, "autonomy": course.autonomy_commands}
    for sender, series in commands.items():
        if command := series.at(time_s, COMMANDED_S):
            row[f"command.{sender}"] = [float(getattr(command, name)) for name in _COMMAND]
            row[f"command.{sender}_arm"] = _for_arm(command) if arm else None
    if wish := course.autonomy_velocities.at(time_s, COMMANDED_S):
        row["command.autonomy_velocity"] = wish.speed_mps, wish.side_mps, wish.turn_rps
    sizes = {key: len(names or joints) for key, names in NAMES.items()}
    return {
        k: v if v and len(v) == sizes[k] and np.isfinite(v).all() else None for k, v in row.items()
    }


def joints_of(course: Course) -> Sequence[str]:
    return max((state.joint_names for state in course.arm_states.values), key=len, default=())


def _of_arm(arm: ArmState, joints: Sequence[str]) -> Row:
    """A joint that only another robot has reads 0."""
    positions = dict(zip(arm.joint_names, arm.joints, strict=False))
    return {
        JOINTS: [positions.get(name, 0.0) for name in joints] if arm.tool_pose else None,
        "observation.tool_pose": arm.tool_pose,
        "observation.gripper": (arm.opening, arm.holding) if arm.opening >= 0 else None,
        "action.arm": (*arm.velocity, _GRIPS.get(arm.grip, 0)),
    }


def _for_arm(command: Command) -> Sequence[float]:
    jog, target = command.jog or (0.0,) * 6, command.target or (0.0,) * 3
    frame, grip = _FRAMES.get(command.frame, 0), _GRIPS.get(command.grip, 0)
    return (*jog, frame, grip, bool(command.target), *target)
