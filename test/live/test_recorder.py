import signal
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from assist_common import topics
from assist_common.records import (
    Board,
    ControlState,
    Decision,
    HelpRequest,
    RunInfo,
    Stop,
    Stops,
    Ticket,
)
from assist_data.bag.names import stored_name

MISSION = "{rovers: [{id: rover_1, external: true}], operators: [{id: ann}]}"


def stored(split, topic):
    query = "SELECT count(*) FROM messages JOIN topics ON topics.id = topic_id WHERE name = ?"
    if not split.exists():
        return 0
    try:
        with closing(sqlite3.connect(split)) as db:
            return db.execute(query, [stored_name(f"/{topic.name}")]).fetchone()[0]
    except sqlite3.OperationalError:  # The tables are not there yet.
        return 0


def record_with_a_kill(ros):
    """The recorder starts after the latched messages were sent, and misses one while dead."""
    bag = ros.out / "bag"
    ros.publisher(topics.RUN_INFO)(RunInfo(format_version=1, policy="random"))
    ros.publisher(topics.BOARD)(Board(recoveries=7))
    decide = ros.publisher(topics.DECISIONS)
    decide(Decision(id=1, operator="ann"))
    recorder = ros.start_node("recorder", MISSION)
    latched = (topics.RUN_INFO, topics.BOARD, topics.DECISIONS)
    ros.wait_until(lambda: all(stored(bag / "bag_0.db3", t) for t in latched), "latched state")
    recorder.process.kill()
    ros.wait_for_exit(recorder)
    decide(Decision(id=2, operator="ann"))
    recorder = ros.start_node("recorder", MISSION)
    ros.wait_until(lambda: stored(bag / "bag_1.db3", topics.DECISIONS) == 2, "the second split")
    ros.wait_until(lambda: stored(bag / "bag_1.db3", topics.BOARD), "the board again")
    recorder.process.send_signal(signal.SIGTERM)
    assert ros.wait_for_exit(recorder) == 0
    assert "Traceback" not in recorder.output
    assert stored(bag / "bag_0.db3", topics.DECISIONS) == 1
    return bag


def test_rosbags_reads_the_recording_with_no_types_given(ros):
    highlevel = pytest.importorskip("rosbags.highlevel", reason="needs rosbags")
    with highlevel.AnyReader([record_with_a_kill(ros)]) as reader:
        read = [(c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    assert [message.id for topic, message in read if topic == "/recorded/assist/decisions"] == [
        1,
        1,
        2,
    ]


def test_a_service_keeps_jpeg_around_requests_and_follows_a_reload(ros):
    from sensor_msgs.msg import Image

    text = MISSION[:-1] + ", record: {video_fps: 10, video_margin_s: 1}}"
    path = ros.mission_file(text)
    recorder = ros.start_node("recorder", path, service=True)
    camera, board = topics.CAMERA.of("rover_1"), ros.publisher(topics.BOARD)
    packed = replace(camera, name=f"{camera.name}/compressed")
    show = ros.publisher(camera)
    frame = Image(width=64, height=48, step=192, encoding="rgb8", data=bytes(192 * 48))

    def count(topic):
        show(frame)
        return [stored(split, topic) for split in sorted(ros.out.glob("bags/*/*.db3"))]

    board(Board())
    ros.wait_until(lambda: count(topics.BOARD) == [1], "the board")
    quiet_s = time.monotonic() + 1.5
    ros.wait_until(lambda: any(count(packed)) or time.monotonic() > quiet_s, "a quiet time")
    assert count(packed) == [0]
    board(Board(tickets=(Ticket(request=HelpRequest(rover="rover_1")),)))
    ros.wait_until(lambda: count(packed)[0] > 3, "frames")
    path.write_text(text.replace("true}]", "true}, {id: cart, external: true}]"))
    ros.publisher(control := topics.CONTROL.of("cart"))(ControlState(rover="cart"))
    ros.wait_until(lambda: count(control) == [0, 1], "the new rover, in a new bag")
    ros.wait_until(lambda: count(packed)[1], "frames after the reload")
    recorder.process.send_signal(signal.SIGTERM)
    assert ros.wait_for_exit(recorder) == 0
    assert (count(topics.BOARD), count(camera)) == ([2, 1], [0, 0])
    assert len(list(ros.out.glob("bags/*/metadata.yaml"))) == 2


def test_a_run_at_its_bound_says_so_and_keeps_decisions_and_new_stops(ros):
    from sensor_msgs.msg import Image

    record = "{video: raw, video_fps: 10, max_disk_gb: 0.01}"
    ros.start_node("recorder", f"{MISSION[:-1]}, record: {record}}}")
    split, camera = ros.out / "bag" / "bag_0.db3", topics.CAMERA.of("rover_1")
    show, announce = ros.publisher(camera), ros.publisher(topics.STOPS)
    frame = Image(width=1000, height=2000, step=3000, encoding="rgb8")
    frame.data.frombytes(bytes(6_000_000))
    diagnostics = ros.listen(topics.DIAGNOSTICS)

    def told():
        show(frame)
        time.sleep(0.2)
        return any("has reached" in s.message for each in diagnostics for s in each.status)

    ros.wait_until(told, "the error")
    frames = stored(split, camera)
    for serial in range(5):
        announce(Stops(serial=serial, stops=(Stop(rover="rover_1"),) if serial > 2 else ()))
        told()
    ros.publisher(topics.DECISIONS)(Decision(id=1))
    ros.wait_until(lambda: stored(split, topics.DECISIONS), "the decision")
    assert (stored(split, camera), stored(split, topics.STOPS)) == (frames, 2)
