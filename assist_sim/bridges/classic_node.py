"""Gives gazebo_ros the topics that the bridge to Jetty has.

Its plugins publish the clock, the IMU, the joints and the camera themselves.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from gazebo_msgs.srv import (
    DeleteEntity,
    GetEntityState,
    SetEntityState,
    SetJointProperties,
    SpawnEntity,
)
from std_msgs.msg import Empty

from assist_common.pose import Pose
from assist_common.ros.node import RosHost
from assist_common.standard import quaternion_of, vector_of
from assist_common.topics import Delivery, Topic
from assist_sim.bridges.demand import is_read, on_demand
from assist_sim.bridges.relayed import RelayedBridge
from assist_sim.world.cameras import mast_camera, wrist_camera
from assist_sim.world.motion import Placement, model_name, props_name, to_body

_ASK_S = 0.4
_LINKS: Topic[Any] = Topic("sim/link_states", "gazebo_msgs/msg/LinkStates", Delivery.STREAM)
_TRIGGER: Topic[Any] = Topic("{}/wrist_camera/image_trigger", "std_msgs/msg/Empty", Delivery.WHOLE)


class ClassicBridge(RelayedBridge):
    gazebo = "classic"

    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        self._set_state = host.node.create_client(SetEntityState, "sim/set_entity_state")
        self._get_state = host.node.create_client(GetEntityState, "sim/get_entity_state")
        self._question: Any = None
        self._posed = False
        self.bus.every(_ASK_S, self._ask_if_silent)
        if self.arms:
            self._set_joint = host.node.create_client(
                SetJointProperties, "sim/set_joint_properties"
            )
            self._spawn = host.node.create_client(SpawnEntity, "sim/spawn_entity")
            self._delete = host.node.create_client(DeleteEntity, "sim/delete_entity")
            stages = [arm.stage for arm in self.arms.values()]
            on_demand(self.bus, lambda: any(each.looking for each in stages), self._follow_links)
        for rover in self.arms:
            self._trigger_on_demand(rover)

    def hold(self, rover: str, targets: Mapping[str, float]) -> None:
        """The model makes each joint's stop a spring, so this moves where it pulls to."""
        for name, target in targets.items():
            request = SetJointProperties.Request(joint_name=f"{model_name(rover)}::{name}")
            request.ode_joint_config.lo_stop = request.ode_joint_config.hi_stop = [float(target)]
            _tell(self._set_joint, request)

    def add_model(self, name: str, sdf: str) -> None:
        _tell(self._spawn, SpawnEntity.Request(name=name, xml=sdf))  # Refused if it is there.

    def remove_model(self, name: str) -> None:
        _tell(self._delete, DeleteEntity.Request(name=name))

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

    def _follow_links(self) -> Callable[[], object]:
        bus = self.bus.branch()
        bus.subscribe(_LINKS, self._on_links)
        return bus.close

    def _on_links(self, states: Any) -> None:
        models: dict[str, dict[str, tuple[float, ...]]] = {props_name(r): {} for r in self.arms}
        for name, pose in zip(states.name, states.pose, strict=True):
            model, _, link = name.partition("::")
            if model in models:
                models[model][link] = (*vector_of(pose.position), *quaternion_of(pose.orientation))
        for rover, arm in self.arms.items():
            arm.stage.see(models[props_name(rover)])

    def _trigger_on_demand(self, rover: str) -> None:
        """Classic would render every frame, read or not. This asks for one with each mast frame."""
        camera, arm = wrist_camera(rover), self.arms[rover]
        trigger = self.bus.publisher(_TRIGGER.of(rover))

        def start() -> Callable[[], object]:
            bus = self.bus.branch()
            bus.subscribe(mast_camera(rover).info, lambda _: trigger(Empty()))
            return bus.close

        outputs = camera.image, camera.info, camera.jpeg
        on_demand(self.bus, lambda: arm.is_at_work() and is_read(self.bus, outputs), start)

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


def _tell(client: Any, request: Any) -> None:
    """The answer is not waited for: the joints and the links show the result."""
    if client.service_is_ready():
        client.remove_pending_request(client.call_async(request))
