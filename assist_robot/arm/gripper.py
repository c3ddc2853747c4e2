"""An arm's gripper, behind a ros2_control action or a position controller's topic."""

import uuid
from typing import Any

from assist_common.arm import topics
from assist_common.bus.base import Bus
from assist_common.bus.services import Services
from assist_common.mission.arm import Gripper
from assist_common.standard import Fields
from assist_common.states import Grip
from assist_robot.wiring import is_ours

SINGLE, PARALLEL = (
    "control_msgs/action/GripperCommand",
    "control_msgs/action/ParallelGripperCommand",
)


class GripperLink:
    """Each order is sent once. No goal is cancelled: the controller would then stop squeezing."""

    def __init__(self, bus: Bus, services: Services | None, gripper: Gripper) -> None:
        self.rejected = False  # The last goal was.
        self._bus, self._services, self._gripper = bus, services, gripper
        self._topic = topics.gripper(gripper.topic) if gripper.topic else None
        self._publish = bus.publisher(self._topic) if self._topic else None
        self._action = f"{bus.resolve(gripper.action)}/_action" if gripper.action else ""

    def fault(self) -> str:
        """Why it cannot be told anything now; empty if it can."""
        if topic := self._topic:
            ends = (end for end in self._bus.listeners(topic.name) if not is_ours(end.node))
            heard = any(end.type_name == topic.type_name for end in ends)
            return "" if heard else f"nothing listens for a Float64MultiArray on {topic.name}"
        if not self._services or not (kind := self.kind):
            return f"nothing serves {self._gripper.action} as a gripper's action"
        return self._services.fault(f"{self._action}/send_goal", kind)

    def send(self, grip: Grip) -> None:
        """To one with no `fault`."""
        position = self._gripper.open if grip == Grip.OPEN else self._gripper.closed
        self.rejected = False
        if self._publish:
            self._publish((position,))
        elif self._services and (kind := self.kind):
            goal = {"command": self._command(kind, position)}
            fields = {"goal_id": {"uuid": [*uuid.uuid4().bytes]}, "goal": goal}
            self._services.call(f"{self._action}/send_goal", kind, fields, self._hear_answer)

    @property
    def kind(self) -> str:
        """The action's type, by its feedback, which only its server publishes."""
        if not self._action:
            return ""
        ends = self._bus.publishers(f"{self._action}/feedback")
        kinds = {end.type_name.removesuffix("_FeedbackMessage") for end in ends}
        return next((kind for kind in (SINGLE, PARALLEL) if kind in kinds), "")

    def _command(self, kind: str, position: float) -> Fields:
        joint, effort = self._gripper.joint, float(self._gripper.max_effort)
        if kind == SINGLE:
            return {"position": float(position), "max_effort": effort}
        efforts = [effort] if effort else []  # With none, the controller takes its own.
        return {"name": [joint] if joint else [], "position": [float(position)], "effort": efforts}

    def _hear_answer(self, response: Any) -> None:
        self.rejected = not response.accepted
