import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.bus.reader import Reader, camera_source
from assist_common.pose import Pose, pose_from
from assist_common.records import Board, Instruction, Outcome
from assist_common.standard import Diagnostics, Imu, Status, Velocity

SECOND = 10**9


@pytest.fixture
def network():
    return Network()


def test_a_late_listener_hears_the_last_state_all_history_and_no_event(network):
    bus, heard = MemoryBus(network, "a"), []
    kinds = {topics.BOARD: Board, topics.OUTCOMES: Outcome, topics.INSTRUCTIONS: Instruction}
    for topic, kind in kinds.items():
        send = bus.publisher(topic)
        for stamp_s in (1, 2):
            send(kind(stamp_s=stamp_s))
        bus.subscribe(topic, heard.append)
    network.run_until(1)
    assert heard == [Board(stamp_s=2), Outcome(stamp_s=1), Outcome(stamp_s=2)]


def test_a_closed_branch_hears_nothing_more_not_even_what_is_on_its_way(network):
    bus, heard = MemoryBus(network, "a"), []
    send, branch = bus.publisher(topics.INSTRUCTIONS), bus.branch()
    branch.subscribe(topics.INSTRUCTIONS, heard.append)
    branch.every(0.1, lambda: heard.append("tick"))
    send(Instruction(id="first"))
    network.run_until(SECOND // 8)
    send(Instruction(id="second"))
    branch.close()
    network.run_until(SECOND)
    assert heard == [Instruction(id="first"), "tick"]
    assert (bus.listeners("assist/instructions"), len(bus.publishers("assist/instructions"))) == (
        [],
        1,
    )


def test_a_sampled_topic_gives_one_message_a_period(network):
    bus, heard = MemoryBus(network, "a"), []
    send = bus.publisher(topics.ODOM.of("r1"))
    bus.every(0.125, lambda: send(Pose(stamp_s=bus.now_s())))
    bus.subscribe(topics.ODOM.of("r1"), lambda pose: heard.append(pose.stamp_s), every_s=0.49)
    network.run_until(SECOND + 1)
    assert heard == pytest.approx([0.125, 0.625])


def test_a_reader_matches_the_publisher_that_comes(network):
    bus, camera = MemoryBus(network, "a"), topics.CAMERA.of("r1")
    reader = Reader(bus, camera_source(camera), print)
    bus.publisher(topics.Topic(camera.name, camera.type_name, topics.Delivery.WHOLE))
    network.run_until(SECOND)
    assert [port.topic.delivery for port in network.readers[f"/{camera.name}"]] == [
        topics.Delivery.WHOLE
    ]
    reader.close()
    assert not (bus.listeners(camera.name) or network.timers)


@given(st.floats(-3.1, 3.1), st.floats(-1.5, 1.5), st.floats(-3.1, 3.1))
def test_a_poses_angles_agree_with_scipy(roll, pitch, yaw):
    rotation = Rotation.from_euler("xyz", (roll, pitch, yaw))
    pose = pose_from(0.0, (0, 0, 0), tuple(rotation.as_quat()))
    assert (pose.roll_rad, pose.pitch_rad, pose.yaw_rad) == pytest.approx(
        (roll, pitch, yaw), abs=1e-9
    )
    assert (Rotation.from_quat(pose.orientation) * rotation.inv()).magnitude() < 1e-9
    tilt = math.acos(min(rotation.apply((0, 0, 1))[2], 1))
    assert (pose.tilt_rad, Imu(orientation=pose.orientation).tilt_rad) == pytest.approx(
        (tilt, tilt), abs=1e-6
    )


@pytest.mark.parametrize(
    ("topic", "record"),
    [
        (topics.CMD_VEL, Velocity(speed_mps=1, turn_rps=2, side_mps=3)),
        (topics.CMD_VEL_STAMPED, Velocity(stamp_s=4.5, speed_mps=1, turn_rps=2)),
        (topics.ODOM, Pose(stamp_s=1, x_m=2, y_m=3, z_m=4, speed_mps=5, side_mps=6, turn_rps=7)),
        (topics.IMU, Imu(stamp_s=1, turning_rps=(1, 2, 3), force_mps2=(4, 5, 6))),
        (
            topics.DIAGNOSTICS,
            Diagnostics(statuses=(Status(name="a", level=2, message="b", rover="c", event="d"),)),
        ),
    ],
)
def test_a_standard_message_carries_its_record(topic, record):
    serialization = pytest.importorskip("rclpy.serialization", reason="needs ROS")
    from assist_common.ros.cdr import serialize
    from assist_common.ros.messages import message_type

    data, kind = serialize(topic, record), message_type(topic.type_name)
    assert topic.read(serialization.deserialize_message(data, kind)) == record
