"""A headless run whose simulator and nodes are stepped together."""

import math
import os
import signal
import struct
import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS")


from assist_bringup.processes.lockstep import SIDE_VARIABLE
from assist_common import topics
from assist_common.mission.file import default_mission_path
from assist_common.records import Release, Stop
from assist_common.standard import pose_of
from assist_data.bag.reader import BagReader

STAMP = struct.Struct("<4xiI")  # Of a message that begins with a header.


def stamps_in(out, topic):
    messages = BagReader(out / "bag").messages(topic.type_name.__eq__)
    own = (each.data for each in messages if each.data and each.topic.name.endswith(topic.name))
    return [sec + 1e-9 * nanosec for sec, nanosec in map(STAMP.unpack_from, own)]


def test_a_world_that_cannot_be_written_is_refused_in_plain_words(ros):
    ros.out.mkdir(exist_ok=True)
    (ros.out / "world").touch()
    node = ros.start_node("lockstep", default_mission_path(), env={SIDE_VARIABLE: "simulator"})
    assert ros.wait_for_exit(node) == 1
    assert f"{ros.out}: File exists; choose another output folder" in node.output
    assert "Traceback" not in node.output


def test_a_seed_gives_the_same_run_however_fast_its_processes_are(ros):
    options = ("--headless", "--rovers", 2, "--recoveries", 2, "--seed", 3)
    runs = [
        ros.assist("run", *options, "--out", ros.folder / name, out=ros.folder / name)
        for name in ("undisturbed", "held_up")
    ]
    ros.wait_until(lambda: "FAILED" in runs[1].output, "a request", 300)
    for pid in runs[1].pids().values():
        os.kill(pid, signal.SIGSTOP)
        time.sleep(1)
        os.kill(pid, signal.SIGCONT)
    assert [ros.wait_for_exit(run, timeout_s=400) for run in runs] == [0, 0], ros.logs()
    for name, rows in (("recoveries.csv", 2), ("track.csv", 20)):
        first, second = ((run.out / name).read_text() for run in runs)
        assert first == second and first.count("\n") > rows
    for run in runs:
        stamps_s = stamps_in(run.out, topics.ODOM.of("rover_2"))
        assert len(stamps_s) > 200 and np.diff(stamps_s) == pytest.approx(0.1)


def test_one_stop_from_outside_holds_and_outlives_the_nodes(ros):
    truth, control = (ros.listen(topic.of("rover_1")) for topic in (topics.TRUTH, topics.CONTROL))
    imu, order = ros.listen(topics.IMU.of("rover_1")), ros.publisher(topics.STOP)
    release = ros.publisher(topics.RELEASE)
    run = ros.start_run("--headless", "--speed", 3)

    def place_after(duration_s):
        until_s = pose_of(truth[-1]).stamp_s + duration_s
        ros.wait_until(lambda: pose_of(truth[-1]).stamp_s > until_s, "mission time to pass")
        return pose_of(truth[-1]).x_m, pose_of(truth[-1]).y_m

    ros.wait_until(lambda: truth and pose_of(truth[-1]).speed_mps > 0.3, "the rover to drive")
    ros.wait_until(lambda: ros.node.count_subscribers("/assist/stop") >= 2, "its listeners")
    order(Stop())
    ros.wait_until(lambda: control[-1].mode == "halted", "the stop")
    stood = place_after(2)
    force = imu[-1].linear_acceleration
    assert math.hypot(force.x, force.y, force.z) == pytest.approx(3.71, abs=0.3)
    os.kill(run.pids()["nodes"], signal.SIGKILL)
    ros.wait_until(lambda: "starting it again" in run.output, "the restart")
    assert math.dist(stood, place_after(8)) < 0.05
    release(Release(stops=(Stop(),)))
    ros.wait_until(lambda: math.dist(stood, place_after(1)) > 1, "the rover to go on")
    assert "Traceback" not in ros.logs()
    for topic in (topics.IMU, topics.ODOM):  # This test listens to only the first.
        stamps_s = stamps_in(ros.out, topic.of("rover_1"))
        assert len(stamps_s) == len(set(stamps_s)) > 100
