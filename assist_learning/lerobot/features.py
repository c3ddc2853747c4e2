"""An episode as rows at a steady rate. Each row has the latest of what was known by its time."""

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assist_common.link.readings import BEAMS
from assist_common.mission.apprentice import APPRENTICE
from assist_common.records import Command
from assist_common.states import Mode
from assist_data.bag.recorded import MAX_WAIT_S
from assist_learning.episodes import Course, Episode
from assist_learning.episodes.reading import BEFORE_S

FAR_M = 30.0  # What a beam reads if it hits nothing nearer.
SENSED_S, COMMANDED_S = 2.0, 0.5  # For which a reading and a command hold.
_COMMAND = ("drive", "side", "turn", "tool_x", "tool_y", "tool_turn", "trigger")
NAMES: dict[str, Sequence[str]] = {
    "observation.state": ("x_m", "y_m", "yaw_rad", "speed_mps", "side_mps", "turn_rps"),
    "observation.goal": ("ahead_m", "left_m"),
    "observation.scan": [f"{degree}_deg" for degree in range(BEAMS)],
    "observation.tool": ("x_m", "y_m", "angle_rad"),
    "action": ("speed_mps", "side_mps", "turn_rps", "tool_x", "tool_y", "tool_turn", "trigger"),
    "command.operator": _COMMAND,
    "command.autonomy": _COMMAND,
    "command.autonomy_velocity": ("speed_mps", "side_mps", "turn_rps"),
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


def row_at(episode: Episode, course: Course, time_s: float) -> Row:
    row: Row = dict.fromkeys(NAMES)
    if pose := course.poses.at(time_s, 2 * SENSED_S):  # A remote robot at rest sends it seldom.
        row["observation.state"] = [getattr(pose, name) for name in NAMES["observation.state"]]
        if len(goal := episode.request.goal) >= 2:
            way = complex(goal[0] - pose.x_m, goal[1] - pose.y_m) * cmath.rect(1, -pose.yaw_rad)
            row["observation.goal"] = way.real, way.imag
    if (scan := course.scans.at(time_s, SENSED_S)) and len(scan.ranges_m) == BEAMS:
        row["observation.scan"] = np.fmin(scan.ranges_m, FAR_M).tolist()
    if (tool := course.tool_states.at(time_s)) and tool.task_type:
        row["observation.tool"] = tool.x, tool.y, tool.angle_rad
    if base := course.velocities.at(time_s):  # A base keeps to its last order.
        arm = course.tool_commands.at(time_s, COMMANDED_S)
        moves = (arm.x, arm.y, arm.turn, arm.trigger) if arm else (0, 0, 0, 0)
        row["action"] = base.speed_mps, base.side_mps, base.turn_rps, *moves
    row["command.operator"] = _shares(course.operator_commands.at(time_s, COMMANDED_S))
    row["command.autonomy"] = _shares(course.autonomy_commands.at(time_s, COMMANDED_S))
    if wish := course.autonomy_velocities.at(time_s, COMMANDED_S):
        row["command.autonomy_velocity"] = wish.speed_mps, wish.side_mps, wish.turn_rps
    return {k: v if v is not None and np.isfinite(v).all() else None for k, v in row.items()}


def _shares(command: Command | None) -> list[float] | None:
    return [float(getattr(command, name)) for name in _COMMAND] if command else None
