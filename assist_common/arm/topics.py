"""An arm's own topics, under the names that its entry in the mission gives them."""

from dataclasses import replace

from assist_common import standard, topics
from assist_common.mission.arm import Arm
from assist_common.standard import Joints, Twist
from assist_common.topics import Delivery, Topic

TWIST = Topic(
    "",
    topics.CMD_VEL_STAMPED.type_name,
    Delivery.STREAM,
    standard.arm_twist_of,
    standard.arm_twist_fields,
)


def twist(arm: Arm) -> Topic[Twist]:
    return replace(TWIST, name=arm.twist_topic)


def joints(arm: Arm) -> Topic[Joints]:
    kind, read, fields = topics.JOINT_STATES.type_name, standard.joints_of, standard.joints_fields
    return Topic(arm.joint_states_topic, kind, Delivery.STREAM, read, fields)


def description(arm: Arm) -> Topic[str]:
    return replace(topics.DESCRIPTION, name=arm.description_topic, read=lambda text: text.data)


def gripper(name: str) -> Topic[tuple[float, ...]]:
    """A position controller's."""
    return Topic(
        name,
        "std_msgs/msg/Float64MultiArray",
        Delivery.WHOLE,
        lambda message: tuple(message.data),
        lambda positions: {"data": [*map(float, positions)]},
    )
