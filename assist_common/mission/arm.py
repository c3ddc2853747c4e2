"""A robot's `arm`."""

from dataclasses import dataclass
from typing import Annotated

from assist_common.errors import InputError
from assist_common.mission.camera import Camera
from assist_common.mission.sources import TopicName
from assist_common.settings import Range, Text


@dataclass(frozen=True, kw_only=True)
class Gripper:
    action: TopicName | None = None  # A gripper controller's.
    topic: TopicName | None = None  # A position controller's, which takes a Float64MultiArray.
    joint: Text = ""  # In the joint states.
    open: Annotated[float, Range(-100, 100)]
    closed: Annotated[float, Range(-100, 100)] = 0.0
    max_effort: Annotated[float, Range(0, 10_000)] = 0.0

    def __post_init__(self) -> None:
        if (self.action is None) == (self.topic is None):
            raise InputError("action: give either the gripper's action or its topic")
        if self.open == self.closed:
            raise InputError("open: the same as closed; give the joint's two positions")


@dataclass(frozen=True, kw_only=True)
class Arm:
    twist_topic: TopicName = "/servo_node/delta_twist_cmds"
    joint_states_topic: TopicName = "/joint_states"
    description_topic: TopicName = "/robot_description"
    autonomy_topic: TopicName | None = None  # Where the robot's own programs send Servo's twists.
    base_frame: Text
    tool_frame: Text
    tip_frame: Text = ""  # The link about which Servo turns; empty is the tool's.
    box_m: Annotated[tuple[float, ...], Range(6, 6)]  # The least x, y, z, then the greatest.
    camera: Camera
    camera_frame: Text = ""  # Its optical frame; empty takes that of its camera_info.
    gripper: Gripper | None = None
    speed_mps: Annotated[float, Range(0.001, 1)] = 0.1
    turn_rps: Annotated[float, Range(0.01, 3)] = 0.5
    lag_s: Annotated[float, Range(0.05, 2)] = 0.25  # By which the tool follows a twist, at most.
    blind_m: Annotated[float, Range(0.001, 1)] = 0.05  # Jogged in one round trip, at most.
    step_max_m: Annotated[float, Range(0, 2)] = 0.3

    def __post_init__(self) -> None:
        if not all(low < high for low, high in zip(self.box_m, self.box_m[3:], strict=False)):
            raise InputError("box_m: give the least x, y and z, and then the greatest")
        if (self.autonomy_topic or "").strip("/") == self.twist_topic.strip("/"):
            raise InputError(
                f"autonomy_topic: {self.twist_topic} is where the router sends its twists; "
                "remap your programs to another, such as /arm_twist"
            )


def mars_arm(rover: str) -> Arm:
    """That of a simulated rover whose mission needs one."""
    return Arm(
        twist_topic=f"{rover}/arm/delta_twist_cmds",
        joint_states_topic=f"{rover}/joint_states",
        description_topic=f"{rover}/robot_description",
        base_frame=f"{rover}/base_link",
        tool_frame=f"{rover}/tool",
        box_m=(0.1, -0.4, -0.12, 1.38, 0.3, 0.8),
        camera=Camera(topic=f"{rover}/wrist_camera/image_raw", name="Wrist"),
        camera_frame=f"{rover}/wrist_camera_optical_frame",
        gripper=Gripper(topic=f"{rover}/gripper/commands", joint="finger_left", open=0.05),
        speed_mps=0.2,
        turn_rps=0.8,
        step_max_m=0.8,
    )
