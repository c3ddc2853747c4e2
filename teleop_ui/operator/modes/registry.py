"""Which mode of help a request is of."""

from assist_common.records import HelpRequest
from assist_tasks.base import Task
from teleop_ui.operator.modes.arm.mode import Arm
from teleop_ui.operator.modes.base import HelpMode
from teleop_ui.operator.modes.choice.mode import Choice
from teleop_ui.operator.modes.drive.mode import Drive
from teleop_ui.operator.modes.path.mode import DrawPath
from teleop_ui.operator.modes.planar.mode import Planar
from teleop_ui.operator.modes.point.mode import PointOnMap

# The first that suits.
MODES: tuple[type[HelpMode], ...] = (PointOnMap, Choice, DrawPath, Planar, Arm, Drive)
EDITS = frozenset(edit for mode in MODES for edit in mode.edits)


def mode_for(question: HelpRequest | None, task: Task, way: str) -> type[HelpMode]:
    return next(mode for mode in MODES if mode.suits(question, task, way))
