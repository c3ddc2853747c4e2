"""A bridge to a Gazebo whose topics reach ROS by other means: gazebo_ros, or ros_gz."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Twist

from assist_common import topics
from assist_common.ros import wire
from assist_sim.bridges.bridge import Bridge
from assist_sim.bridges.demand import compressed, is_read, on_demand


class RelayedBridge(Bridge):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._drives = {r: wire.publisher(self, topics.GAZEBO_WHEELS.of(r)) for r in self.rovers}
        for rover in self.rovers:
            wire.subscribe(self, topics.GAZEBO_TRUTH.of(rover), partial(self.on_truth, rover))
            self._offer_jpeg(rover)

    @abstractmethod
    def on_truth(self, rover: str, truth: Any) -> None: ...

    def drive(self, rover: str, speed_mps: float, turn_radps: float) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = speed_mps, turn_radps
        self._drives[rover](twist)

    def _offer_jpeg(self, rover: str) -> None:
        """Unless another does: Classic's camera uses image_transport's plugin, if it is there."""
        topic = topics.JPEG.of(rover)
        send, name = wire.publisher(self, topic), self.resolve_topic_name(topic.name)

        def start() -> Callable[[], object]:
            reader = wire.subscribe(self, topics.CAMERA.of(rover), lambda f: send(compressed(f)))
            return partial(self.destroy_subscription, reader)

        on_demand(self, lambda: is_read(self, [topic]) and self.count_publishers(name) == 1, start)
