"""A robot's own topics, under the names that its entry in the mission gives them."""

from dataclasses import replace
from typing import Any

from assist_common import topics
from assist_common.mission.camera import Camera
from assist_common.mission.team import Rover
from assist_common.topics import Topic


def cmd_vel(rover: Rover) -> Topic[Any]:
    kind = topics.CMD_VEL_STAMPED if rover.cmd_vel_stamped else topics.CMD_VEL
    return replace(kind, name=rover.cmd_vel)


def odom(rover: Rover) -> Topic[Any]:
    default = topics.ODOM.of(rover.id)
    return replace(default, name=rover.odom_topic or default.name)


def cameras(rover: Rover) -> list[Topic[Any]]:
    """The first is the one to drive by. An arm's comes last."""
    return [
        replace(topics.COMPRESSED_CAMERA if each.is_compressed else topics.CAMERA, name=each.topic)
        for each in listed_cameras(rover)
    ]


def main_cameras(rover: Rover) -> set[int]:
    """The numbers of those that it is driven by: the first, and an arm's."""
    numbers = range(len(listed_cameras(rover)))
    return {*numbers[:1], *(numbers[-1:] if rover.arm else ())}


def listed_cameras(rover: Rover) -> list[Camera]:
    usual = Camera(topic=topics.CAMERA.of(rover.id).name, name="camera")
    listed = [usual] if rover.cameras is None else list(rover.cameras)
    if arm := rover.arm:
        return [*(each for each in listed if each.topic != arm.camera.topic), arm.camera]
    return listed
