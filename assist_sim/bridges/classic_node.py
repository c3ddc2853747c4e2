"""Gives gazebo_ros the topics that the bridge to Jetty has.

Its plugins publish the clock, the IMU, the joints and the camera themselves.
"""

import sys
from typing import Any

from gazebo_msgs.srv import GetEntityState, SetEntityState

from assist_common.ros import wire
from assist_common.ros.node import run_node
from assist_sim.bridges.relayed import RelayedBridge
from assist_sim.world.motion import Placement, model_name, to_body

_ASK_S = 0.4


class ClassicBridge(RelayedBridge):
    def __init__(self) -> None:
        super().__init__("classic_bridge")
        self._set_state = self.create_client(SetEntityState, "sim/set_entity_state")
        self._get_state = self.create_client(GetEntityState, "sim/get_entity_state")
        self._question: Any = None
        self._posed = False
        wire.every(self, _ASK_S, self._ask_if_silent)

    def place(self, rover: str, where: Placement) -> None:
        if not self._set_state.service_is_ready():
            self.complain("place", "Gazebo is not ready to move a rover")
            return
        request = SetEntityState.Request()
        request.state.name = model_name(rover)
        p, q = request.state.pose.position, request.state.pose.orientation
        p.x, p.y, p.z = where[:3]
        q.x, q.y, q.z, q.w = where.quaternion
        self._set_state.call_async(request)

    def _ask_if_silent(self) -> None:
        """A paused Gazebo publishes nothing to ROS, but it still answers."""
        if self._question is not None and not self._question.done():
            self._get_state.remove_pending_request(self._question)
        if not self._posed and self._get_state.service_is_ready():
            request = GetEntityState.Request(name=model_name(self.rovers[0]))
            self._question = self._get_state.call_async(request)
            self._question.add_done_callback(self.hear_simulator)
        self._posed = False

    def on_truth(self, rover: str, truth: Any) -> None:
        self._posed = True
        self.hear_simulator()
        q = truth.pose.pose.orientation
        for v in (truth.twist.twist.linear, truth.twist.twist.angular):  # Given in the map frame.
            v.x, v.y, v.z = to_body((v.x, v.y, v.z), (q.x, q.y, q.z, q.w))
        self.publish_truth(rover, truth)


def main() -> int:
    return run_node(ClassicBridge)


if __name__ == "__main__":
    sys.exit(main())
