import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

pytest.importorskip("rclpy", reason="needs ROS")
pytest.importorskip("rosbags", reason="rosbags gives the bytes to compare with")

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Imu, JointState

from assist_common import topics
from assist_common.records import Board, HelpRequest, Ticket
from assist_common.ros import cdr
from assist_data.bag.codec import encode, typestore

WORDS = st.text("aé火", max_size=9)
NUMBERS = st.lists(st.floats(-9, 9), max_size=2).map(tuple)
REQUESTS = st.builds(HelpRequest, id=WORDS, reason=WORDS, goal=NUMBERS, position=NUMBERS)
TICKETS = st.lists(st.builds(Ticket, request=REQUESTS, note=WORDS), max_size=3).map(tuple)


@settings(derandomize=True)
@given(REQUESTS | st.builds(Board, tickets=TICKETS))
@example(HelpRequest(reason="spill", position=(1.0, 2.0)))
def test_the_bytes_are_those_that_rosbags_writes(record):
    expected = encode(record)
    topic = topics.BOARD if isinstance(record, Board) else topics.REQUESTS
    assert cdr.serialize(topic, record) == expected + bytes(-len(expected) % 4)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [(JointState, {"name": ["a"], "effort": [1.0]}), (CameraInfo, {"width": 3}), (Imu, {})],
)
def test_ros_and_rosbags_read_a_standard_message_with_its_defaults(kind, fields):
    data = cdr.pack(type_name := f"sensor_msgs/msg/{kind.__name__}", fields)
    assert deserialize_message(data, kind) == kind(**fields)
    assert typestore().deserialize_cdr(data, type_name)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [({"wide": 3}, "no wide"), ({"k": [1.0]}, "9 of"), ({"width": -1}, "does not fit")],
)
def test_fields_that_the_message_cannot_hold_are_refused(fields, fault):
    with pytest.raises(ValueError, match=fault):
        cdr.pack("sensor_msgs/msg/CameraInfo", fields)


def test_a_text_ends_at_a_nul_as_in_rclpy():
    cut, whole = HelpRequest(id="a"), HelpRequest(id="a\0b")
    assert cdr.serialize(topics.REQUESTS, whole) == cdr.serialize(topics.REQUESTS, cut)
