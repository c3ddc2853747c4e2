"""What ros_gz's parameter_bridge relays between Gazebo and ROS."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from assist_common import topics
from assist_common.errors import AssistError
from assist_common.topics import Delivery, Topic
from assist_sim.world.arm_design import MOTORS
from assist_sim.world.cameras import mast_camera, wrist_camera
from assist_sim.world.motion import Placement, model_name, props_name

GAZEBO_CLOCK: Topic[Any] = Topic("sim/gazebo/clock", "rosgraph_msgs/msg/Clock", Delivery.STREAM)
GAZEBO_PROPS: Topic[Any] = Topic("{}/sim/gazebo/props", "tf2_msgs/msg/TFMessage", Delivery.STREAM)
_INTO_GAZEBO = ("Twist", "Double")
_LAZY = ("Image", "CameraInfo")


def check_installed() -> None:
    if not shutil.which("gz"):
        raise AssistError("gz is missing; run: apt install ros-$ROS_DISTRO-ros-gz")


def motor_topic(rover: str, motor: str) -> Topic[float]:
    name = f"{rover}/sim/gazebo/{motor}"
    return Topic(name, "std_msgs/msg/Float64", Delivery.STREAM, fields=lambda at: {"data": at})


def relay_command(
    folder: Path, rovers: Sequence[str], arms: Sequence[str], namespace: str
) -> tuple[str, ...]:
    """Writes its configuration into `folder`. `namespace` is absolute, or empty."""
    relays = [
        {
            "ros_topic_name": f"{namespace}/{topic.name}",
            "ros_type_name": topic.type_name,
            "gz_topic_name": source,
            "gz_type_name": f"gz.msgs.{kind}",
            "direction": "ROS_TO_GZ" if kind in _INTO_GAZEBO else "GZ_TO_ROS",
            "lazy": kind in _LAZY,
        }
        for topic, source, kind in _relayed(rovers, arms)
    ]
    (config := folder / "ros_gz.yaml").write_text(json.dumps(relays, indent=1))
    return (
        *("ros2", "run", "ros_gz_bridge", "parameter_bridge"),
        *("--ros-args", "-p", f"config_file:={json.dumps(str(config), ensure_ascii=False)}"),
        *("-r", f"__ns:={namespace or '/'}"),
    )


def place_command(rover: str, where: Placement) -> list[str]:
    place, turn = (
        " ".join(f"{axis}: {value:.9g}" for axis, value in zip("xyzw", values, strict=False))
        for values in (where[:3], where.quaternion)
    )
    request = f'name: "{model_name(rover)}" position {{{place}}} orientation {{{turn}}}'
    return _call("set_pose", "Pose", request)


def add_command(sdf: str) -> list[str]:
    return _call("create", "EntityFactory", f"sdf: {json.dumps(sdf, ensure_ascii=False)}")


def remove_command(name: str) -> list[str]:
    return _call("remove", "Entity", f'name: "{name}" type: MODEL')


def _call(service: str, kind: str, request: str) -> list[str]:
    """Not every release of ros_gz relays Gazebo's services."""
    how = f"-s /world/mars/{service} --reqtype gz.msgs.{kind} --reptype gz.msgs.Boolean"
    return ["gz", "service", *how.split(), "--timeout", "5000", "--req", request]


def _relayed(rovers: Sequence[str], arms: Sequence[str]) -> Iterator[tuple[Topic[Any], str, str]]:
    """Each topic, with Gazebo's topic and type."""
    yield GAZEBO_CLOCK, "/world/mars/clock", "Clock"
    for rover in rovers:
        yield topics.GAZEBO_WHEELS.of(rover), f"/{rover}/wheels", "Twist"
        yield topics.GAZEBO_TRUTH.of(rover), f"/{rover}/truth", "Odometry"
        yield topics.IMU.of(rover), f"/{rover}/imu", "IMU"
        yield topics.JOINT_STATES.of(rover), f"/{rover}/joints", "Model"
    for camera in (*map(mast_camera, rovers), *map(wrist_camera, arms)):
        yield camera.image, camera.source, "Image"
        yield camera.info, f"{camera.source}_info", "CameraInfo"
    for rover in arms:
        for scope in ("", "/model"):  # Releases differ on the topic of a model that is added later.
            yield GAZEBO_PROPS.of(rover), f"{scope}/{props_name(rover)}/pose", "Pose_V"
        for motor in MOTORS:
            yield motor_topic(rover, motor.name), f"/{rover}/{motor.name}", "Double"
