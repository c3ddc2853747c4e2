"""The latest that has reached an operator from one robot."""

from dataclasses import dataclass, field

from assist_common.pose import Pose
from assist_common.records import (
    ArmState,
    ControlState,
    Mobility,
    Plan,
    RobotShape,
    Safety,
    ToolState,
)
from teleop_ui.operator.echo import Echo

_FIELDS = {
    Pose: "pose",
    ToolState: "tool",
    ControlState: "control",
    Mobility: "mobility",
    Plan: "plan",
    RobotShape: "shape",
    ArmState: "arm",
}


@dataclass
class RoverView:
    pose: Pose | None = None
    tool: ToolState | None = None
    control: ControlState | None = None
    mobility: Mobility | None = None
    plan: Plan | None = None
    shape: RobotShape | None = None
    arm: ArmState | None = None
    path_token: str = ""
    echo: Echo = field(default_factory=Echo)

    def hear(self, news: object, steady_s: float) -> None:
        if isinstance(news, Safety):
            self.path_token = news.path_token
            self.echo.hear(news.clock_s, steady_s)
        elif type(news) in _FIELDS:
            setattr(self, _FIELDS[type(news)], news)
