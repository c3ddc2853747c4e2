"""A test's own publishers and subscriptions on ROS. Standard messages come and go as they are."""

from assist_common.convert import stamp_fields
from assist_common.ros.bus import RosBus
from assist_common.ros.messages import message_type


def publisher(node, topic):
    return RosBus(node).publisher(topic if topic.record else topic.raw)


def subscribe(node, topic, hear):
    RosBus(node).subscribe(topic if topic.record else topic.raw, hear)


def every(node, period_s, call):
    return RosBus(node).every(period_s, call)


def stamp(time_s):
    return message_type("builtin_interfaces/msg/Time")(**stamp_fields(time_s))


def blank(topic):
    return message_type(topic.type_name)()
