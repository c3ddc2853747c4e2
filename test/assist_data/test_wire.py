"""Without ROS, a bag gets the very bytes that ROS would have sent."""

import numpy as np
import pytest

from assist_common import topics
from assist_common.bus.memory import MemoryBus, Network
from assist_common.link import readings
from assist_common.pose import Pose
from assist_common.records import Board, HelpRequest, Roster, Safety, Stop, Ticket
from assist_common.sensors import Battery, Fix, GeoFix, Scan
from assist_common.standard import Diagnostics, Status, Velocity
from assist_data.thinning import ROBOTS_PER_S
from assist_data.wire import RecordWire

pytest.importorskip("rosbags")
ALARM = Status(name="a", level=2, message="é", rover="cart", event="silent")
SAMPLES = [
    (topics.REQUESTS, HelpRequest(stamp_s=2.5, id="r", choices=("a", "b"), picture=b"\0\xff")),
    (topics.SAFETY, Safety(rover="cart", stops=(Stop(owner="ana", number=3),))),
    (topics.ODOM, Pose(stamp_s=1.25, x_m=3.0, yaw_rad=1.0, speed_mps=0.5)),
    (topics.CMD_VEL, Velocity(speed_mps=0.25, turn_rps=-1.0)),
    (topics.DIAGNOSTICS, Diagnostics(stamp_s=4.0, statuses=(ALARM,))),
    (topics.DIAGNOSTICS, Diagnostics()),
    (readings.BATTERY, Battery(0.5, 24.0, True)),
    (readings.POSE, Fix(Pose(x_m=1.0, y_m=2.0))),
    (readings.GEO_FIX, GeoFix(52.5, 13.4)),
    (readings.SCAN, Scan(0.0, 0.5, 0.125, 8.0, np.array([1, 2, 3], np.float32))),
]


@pytest.mark.parametrize(("topic", "record"), SAMPLES)
def test_the_bytes_are_those_of_ros(topic, record):
    pytest.importorskip("rclpy")
    from assist_common.ros.cdr import serialize

    wire = RecordWire(bus := MemoryBus(network := Network(), "recorder"))
    wire.follow([topic := topic.of("cart")], [])
    bus.publisher(topic)(record)
    network.run_until(1)
    [heard] = wire.take()
    theirs = serialize(topic, record)
    assert heard.data.ljust(len(theirs), b"\0") == theirs  # ROS pads to four bytes.
    assert wire.unpack(topic.type_name, heard.data) is not None


@pytest.mark.parametrize(("robots", "kept"), [(ROBOTS_PER_S, 30), (10 * ROBOTS_PER_S, 3)])
def test_a_large_fleets_routine_is_thinned_but_no_change_and_no_request(robots, kept):
    wire = RecordWire(bus := MemoryBus(network := Network(), "recorder"))
    own = [topic.of(name) for name in ("idle", "asking") for topic in (topics.SAFETY, topics.ODOM)]
    changing = topics.SAFETY.of("changing")
    wire.follow([topics.ROSTER, topics.BOARD, *own, changing], [])
    bus.publisher(topics.ROSTER)(Roster(rovers=tuple(map(str, range(robots)))))
    bus.publisher(topics.BOARD)(Board(tickets=(Ticket(request=HelpRequest(rover="asking")),)))
    for second in range(30):
        for topic in own:
            kind = Safety if topic.record else Pose
            bus.publisher(topic)(kind(stamp_s=float(second)))
        bus.publisher(changing)(Safety(cut_off=bool(second % 2)))
        network.run_until(network.now_ns + 1_001_000_000)
    names = [heard.topic.name for heard in wire.take()]
    assert [names.count(topic.name) for topic in (*own, changing)] == [kept, kept, 30, 30, 30]
