"""Publishes /tf for the simulated rovers: map, <rover>/odom, and the links of its description."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from assist_common import topics
from assist_common.ros.node import RosHost, RosPart
from assist_sim.world.build import build_of
from assist_sim.world.description import Description, Joint


class TransformsNode(RosPart):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        self._moving = TransformBroadcaster(self.node)
        self._fixed = StaticTransformBroadcaster(self.node)
        fixed = []
        for rover in self.mission.simulated_rovers:
            joints = {joint.name: joint for joint in Description(rover.id, build_of(rover)).joints}
            # Odometry is the rover's own estimate of its place on the map, so the frames coincide.
            fixed.append(Joint("", "map", f"{rover.id}/odom", [0.0] * 6))
            fixed += [joint for joint in joints.values() if not joint.axis]
            self.bus.subscribe(topics.ODOM.of(rover.id).raw, self._follow)
            self.bus.subscribe(topics.JOINT_STATES.of(rover.id), partial(self._turn, joints))
        self._fixed.sendTransform(
            [_link(joint, Rotation.from_euler("xyz", joint.pose[3:])) for joint in fixed]
        )

    def _follow(self, odometry: Any) -> None:
        link = TransformStamped(header=odometry.header, child_frame_id=odometry.child_frame_id)
        pose, shift = odometry.pose.pose, link.transform.translation
        shift.x, shift.y, shift.z = pose.position.x, pose.position.y, pose.position.z
        link.transform.rotation = pose.orientation
        self._moving.sendTransform(link)

    def _turn(self, joints: dict[str, Joint], state: Any) -> None:
        links = []
        for name, position in zip(state.name, state.position, strict=False):
            if joint := joints.get(name):
                links.append(_moved(joint, np.multiply(joint.axis, position)))
                links[-1].header.stamp = state.header.stamp
        self._moving.sendTransform(links)


def _moved(joint: Joint, motion: Any) -> Any:
    if joint.slides:
        return _link(replace(joint, pose=(motion + joint.pose[:3]).tolist()), Rotation.identity())
    return _link(joint, Rotation.from_rotvec(motion))


def _link(joint: Joint, rotation: Rotation) -> Any:
    link = TransformStamped(child_frame_id=joint.child)
    link.header.frame_id = joint.parent
    shift, q = link.transform.translation, link.transform.rotation
    shift.x, shift.y, shift.z = joint.pose[:3]
    q.x, q.y, q.z, q.w = rotation.as_quat().tolist()
    return link
