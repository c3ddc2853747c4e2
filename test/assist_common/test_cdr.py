import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

pytest.importorskip("rclpy", reason="needs ROS")
pytest.importorskip("rosbags", reason="rosbags gives the bytes to compare with")

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Imu, JointState

from assist_common.records import Board, HelpRequest, Ticket
from assist_common.ros import cdr
from assist_common.ros.messages import to_message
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
    assert cdr.serialize(to_message(record)) == expected + bytes(-len(expected) % 4)


@pytest.mark.parametrize("message", [JointState(name=["a"], effort=[1.0]), CameraInfo(), Imu()])
def test_ros_and_rosbags_read_a_standard_message(message):
    data, kind = cdr.serialize(message), type(message)
    assert deserialize_message(data, kind) == message
    assert typestore().deserialize_cdr(data, f"sensor_msgs/msg/{kind.__name__}")
