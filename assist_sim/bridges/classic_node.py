"""Gives gazebo_ros the topics that the bridge to Jetty has.

Its plugins publish the clock, the IMU, the joints and the camera themselves.
"""

from dataclasses import replace
from typing import Any

from gazebo_msgs.srv import GetEntityState, SetEntityState

from assist_common.pose import Pose
from assist_common.ros.node import RosHost
from assist_sim.bridges.relayed import RelayedBridge
from assist_sim.world.motion import Placement, model_name, to_body

_ASK_S = 0.4


class ClassicBridge(RelayedBridge):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        self._set_state = host.node.create_client(SetEntityState, "sim/set_entity_state")
        self._get_state = host.node.create_client(GetEntityState, "sim/get_entity_state")
        self._question: Any = None
        self._posed = False
        self.bus.every(_ASK_S, self._ask_if_silent)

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

    def on_truth(self, rover: str, truth: Pose) -> None:
        self._posed = True
        self.hear_simulator()
        rotation = truth.orientation  # Its speeds are given in the map's frame.
        speed, side, climb = to_body((truth.speed_mps, truth.side_mps, truth.climb_mps), rotation)
        roll, pitch, turn = to_body((truth.roll_rps, truth.pitch_rps, truth.turn_rps), rotation)
        truth = replace(truth, speed_mps=speed, side_mps=side, climb_mps=climb)
        self.publish_truth(rover, replace(truth, roll_rps=roll, pitch_rps=pitch, turn_rps=turn))
