"""A bridge to a Gazebo whose topics reach ROS by other means: gazebo_ros, or ros_gz."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from assist_common import topics
from assist_common.bus.part import Host
from assist_common.pose import Pose
from assist_common.standard import Velocity, joints_of
from assist_sim.bridges.bridge import Bridge
from assist_sim.bridges.demand import compressed, on_demand
from assist_sim.world.cameras import CameraTopics, mast_camera, wrist_camera


class RelayedBridge(Bridge):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._drives = {r: self.bus.publisher(topics.GAZEBO_WHEELS.of(r)) for r in self.rovers}
        for rover in self.rovers:
            self.bus.subscribe(topics.GAZEBO_TRUTH.of(rover), partial(self.on_truth, rover))
            self._offer_jpeg(mast_camera(rover))
        for rover, arm in self.arms.items():
            self._offer_jpeg(wrist_camera(rover))
            self.bus.subscribe(
                replace(topics.JOINT_STATES.of(rover), read=joints_of), arm.on_joints
            )

    @abstractmethod
    def on_truth(self, rover: str, truth: Pose) -> None: ...

    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None:
        self._drives[rover](Velocity(speed_mps=speed_mps, turn_rps=turn_radps))

    def _offer_jpeg(self, camera: CameraTopics) -> None:
        """Unless another does: Classic's camera uses image_transport's plugin, if it is there."""
        bus, name = self.bus.branch(), camera.jpeg.name
        send = self.bus.publisher(camera.jpeg.raw)

        def start() -> Callable[[], object]:
            bus.subscribe(camera.image.raw, lambda image: send(compressed(image)))
            return bus.close

        on_demand(
            self.bus, lambda: bool(bus.listeners(name)) and len(bus.publishers(name)) == 1, start
        )
