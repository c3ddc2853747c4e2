"""Between a router and `nav2_help`, on the robot's own graph."""

from dataclasses import replace
from functools import partial

from assist_common import topics
from assist_common.convert import from_message
from assist_common.records import DrawnPath

# The stretch that Nav2 is to follow, in the odometry's frame. One with no points cancels the last.
FOLLOW = topics.Topic(
    "{}/follow_path",
    "assist_msgs/msg/DrawnPath",
    topics.Delivery.STATE,
    partial(from_message, DrawnPath),
    record=DrawnPath,
)
FOLLOW_FAULT = replace(topics.PATHS, name="{}/follow_path/fault")
