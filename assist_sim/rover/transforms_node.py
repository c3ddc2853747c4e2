"""Publishes /tf for the simulated rovers: map, <rover>/odom, base_link and the camera's frame."""

import math
import sys
from typing import Any

from geometry_msgs.msg import TransformStamped
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from assist_common import topics
from assist_common.ros import wire
from assist_common.ros.node import AssistNode, run_node
from assist_sim.site import CHASSIS


class TransformsNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("transforms")
        self._moving = TransformBroadcaster(self)
        self._fixed = StaticTransformBroadcaster(self)
        rovers = [rover.id for rover in self.mission.simulated_rovers]
        # Odometry is the rover's own estimate of its place on the map, so the two frames coincide.
        origins = [_between("map", f"{rover}/odom") for rover in rovers]
        self._fixed.sendTransform([*origins, *map(_camera, rovers)])
        for rover in rovers:
            wire.subscribe(self, topics.ODOM.of(rover), self._follow)

    def _follow(self, odometry: Any) -> None:
        link = TransformStamped(header=odometry.header, child_frame_id=odometry.child_frame_id)
        pose, shift = odometry.pose.pose, link.transform.translation
        shift.x, shift.y, shift.z = pose.position.x, pose.position.y, pose.position.z
        link.transform.rotation = pose.orientation
        self._moving.sendTransform(link)


def _between(parent: str, child: str) -> Any:
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id = parent
    return link


def _camera(rover: str) -> Any:
    """The optical frame of REP 103 (x right, y down, z forward), pitched down with the camera."""
    link = _between(f"{rover}/base_link", f"{rover}/camera_optical_frame")
    shift, q = link.transform.translation, link.transform.rotation
    shift.x, shift.z = CHASSIS.camera_x_m, CHASSIS.camera_z_m
    half = (math.pi / 2 + CHASSIS.camera_pitch_rad) / 2
    sine, cosine = math.sin(half) / math.sqrt(2), math.cos(half) / math.sqrt(2)
    q.x, q.y, q.z, q.w = -sine, sine, -cosine, cosine
    return link


def main() -> int:
    return run_node(TransformsNode)


if __name__ == "__main__":
    sys.exit(main())
