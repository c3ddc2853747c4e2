"""What ros_gz's parameter_bridge relays between Gazebo and ROS."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assist_common import topics
from assist_common.errors import AssistError
from assist_common.topics import Delivery, Topic
from assist_sim.world.motion import Placement, model_name

GAZEBO_CLOCK: Topic[Any] = Topic("sim/gazebo/clock", "rosgraph_msgs/msg/Clock", Delivery.STREAM)
_RELAYED = (  # Each with Gazebo's topic and type.
    (GAZEBO_CLOCK, "/world/mars/clock", "Clock"),
    (topics.GAZEBO_WHEELS, "/{}/wheels", "Twist"),
    (topics.GAZEBO_TRUTH, "/{}/truth", "Odometry"),
    (topics.IMU, "/{}/imu", "IMU"),
    (topics.CAMERA, "/{}/camera", "Image"),
    (topics.CAMERA_INFO, "/{}/camera_info", "CameraInfo"),
    (topics.JOINT_STATES, "/{}/joints", "Model"),
)


def check_installed() -> None:
    if not shutil.which("gz"):
        raise AssistError("gz is missing; run: apt install ros-$ROS_DISTRO-ros-gz")


def relay_command(folder: Path, rovers: Sequence[str], namespace: str) -> tuple[str, ...]:
    """Writes its configuration into `folder`. `namespace` is absolute, or empty."""
    relays = {
        source.format(rover): {
            "ros_topic_name": f"{namespace}/{topic.of(rover).name}",
            "ros_type_name": topic.type_name,
            "gz_topic_name": source.format(rover),
            "gz_type_name": f"gz.msgs.{kind}",
            "direction": "ROS_TO_GZ" if topic is topics.GAZEBO_WHEELS else "GZ_TO_ROS",
            "lazy": source.startswith("/{}/camera"),
        }
        for topic, source, kind in _RELAYED
        for rover in rovers
    }
    (config := folder / "ros_gz.yaml").write_text(json.dumps([*relays.values()], indent=1))
    return (
        *("ros2", "run", "ros_gz_bridge", "parameter_bridge"),
        *("--ros-args", "-p", f"config_file:={json.dumps(str(config), ensure_ascii=False)}"),
        *("-r", f"__ns:={namespace or '/'}"),
    )


def place_command(rover: str, where: Placement) -> list[str]:
    """Not every release of ros_gz relays this service."""
    place, turn = (
        " ".join(f"{axis}: {value:.9g}" for axis, value in zip("xyzw", values, strict=False))
        for values in (where[:3], where.quaternion)
    )
    request = f'name: "{model_name(rover)}" position {{{place}}} orientation {{{turn}}}'
    service = "-s /world/mars/set_pose --reqtype gz.msgs.Pose --reptype gz.msgs.Boolean"
    return ["gz", "service", *service.split(), "--timeout", "5000", "--req", request]
