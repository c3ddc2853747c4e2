"""Arm work, on the service's own graph and through an agent, as episodes and as a data set."""

import json
import time
from concurrent.futures import Future
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_common import robot_topics, topics
from assist_common.records import HelpRequest, Reply, Score
from assist_common.video.leg import Leg
from assist_learning.episodes import read_episodes
from assist_robot.agent.finding import entry_of
from assist_robot.agent.robot import Robot
from support import agent_rig
from support.arm_rig import ARM, READY, URDF, Hand, LaggingArm
from support.video_rig import number_of, numbered

av, pandas = pytest.importorskip("av"), pytest.importorskip("pandas")
pytest.importorskip("pyarrow")
ENTRY = {"cameras": [{"topic": "mast/image_raw"}], "arm": ARM, "picture_stop_s": 20}
MAST, WRIST = 5, 9  # What each camera shows.


def equip(bus, rover):
    arm = LaggingArm(bus, rover.arm)
    arm.describe(URDF)
    arm.picture, show = numbered(WRIST), bus.publisher(robot_topics.cameras(rover)[0])
    bus.every(0.1, lambda: show(numbered(MAST)))


class ArmRobot(Robot):
    """An agent whose robot's topics are on its own bus, as they would be on ROS."""

    def _entry(self, robot):
        return entry_of(ENTRY, robot)

    def _join(self, bus, rover):
        equip(bus, rover)


def on_its_thread(rig, action):
    done = Future()
    rig.call(lambda: done.set_result(action()))
    return done.result(20)


def work(rig, delivered=lambda: True):
    """A person raises the tool, and closes the fingers. A busy machine's arm drops some twists."""
    rig.publisher, rig.wait, rig.wait_until = rig.bus.publisher, time.sleep, agent_rig.wait_until
    hand = on_its_thread(rig, lambda: Hand(rig, "r1", "ann"))
    rig.wait_until(lambda: hand.safeties and hand.safeties[-1].knows_stops, "the router")
    rig.wait(2)
    rig.publisher(topics.REQUESTS)(
        HelpRequest(id="q", rover="r1", task_type="pick", modes=("arm",))
    )
    hand.accept()
    rig.wait_until(lambda: hand.states and not hand.state.held, "the arm to be free")
    low_m = hand.state.tool_pose[2]
    rig.wait_until(lambda: hand.jog(1.0, 0, 0, 0.5) or hand.state.tool_pose[2] > low_m + 0.02)
    hand.order(grip="close")
    rig.wait_until(lambda: hand.state.holding, "the grip")
    rig.wait_until(delivered, "the video from before the request")
    rig.wait(0.3)
    outcomes = rig.listen(topics.OUTCOMES)
    hand.reply(Reply(operator="ann", lease_id=hand.lease_id, answer="finish"))
    score = Score(request_id="q", rover="r1", lease_id=hand.lease_id, score=1.0, complete=True)
    rig.publisher(topics.SCORES)(score)
    rig.wait_until(lambda: outcomes, "the outcome")


@pytest.fixture(scope="module", params=["direct", "by_agent"])
def recorded(request, tmp_path_factory):
    folder, record = tmp_path_factory.mktemp(request.param), {"video_margin_s": 2}
    if request.param == "direct":
        rovers, parts = [{"id": "r1", "external": True, **ENTRY}], ("recorder", "control_router")
        # Only ROS can give the bag its stills of a raw camera, which are no part of an episode.
        no_stills = mock.patch("assist_data.recorder_node.recorded_cameras", lambda _: [])
        with (
            no_stills,
            agent_rig.AgentRig(folder, parts=parts, rovers=rovers, record=record) as rig,
        ):
            on_its_thread(rig, lambda: equip(rig.bus, replace(entry_of(ENTRY, "r1"), remote=False)))
            work(rig)
    else:
        with (
            mock.patch.object(Leg, "_fall"),  # A busy machine would pass for a narrow link.
            agent_rig.AgentRig(folder, parts=("recorder",), record=record) as rig,
        ):
            rig.robot("r1", kind=ArmRobot)
            video = rig.listen(topics.VIDEO.of("r1"))
            work(rig, lambda: {each.camera for each in video if each.past} == {0, 1})
    return rig.out


def test_both_cameras_are_recorded_from_before_the_failure(recorded):
    (episode,) = read_episodes(recorded)
    reels = episode.reels()
    assert {n: number_of(reel.picture(0)) for n, reel in reels.items()} == {0: MAST, 1: WRIST}
    assert all(reel.takes[0].footage.stamp_s < episode.asked_s - 0.5 for reel in reels.values())


def test_the_data_set_has_the_joints_the_commands_the_grip_and_both_cameras(recorded, tmp_path):
    assert main(["export", str(recorded), "--format", "lerobot", "--out", str(tmp_path)]) == 0
    features = json.loads((tmp_path / "meta/info.json").read_text())["features"]
    rows = pandas.read_parquet(tmp_path / "data/chunk-000/file-000.parquet")

    def column(key, name):
        return np.stack(rows[key])[:, features[key]["names"].index(name)]

    before = np.flatnonzero(rows.intervention)[0] - 5
    assert rows["observation.joints"][before] == pytest.approx((*READY, 0.04), abs=1e-4)
    assert column("observation.joints", "finger")[-1] == pytest.approx(0.02)
    assert [*column("observation.gripper", "holding")[[before, -1]]] == [0, 1]
    assert [*column("action.arm", "grip")[[before, -1]]] == [0, 1]
    assert column("command.operator_arm", "z").max() == 0.5
    told_mps, height_m = column("action.arm", "z_mps"), column("observation.tool_pose", "z_m")
    assert told_mps.max() == pytest.approx(0.05) and not told_mps[~rows.intervention].any()
    told_m = told_mps.sum() * rows.timestamp[1]
    assert 0.02 < height_m[-1] - height_m[before] <= 1.4 * told_m
    for name, shown in (("camera_0", MAST), ("wrist", WRIST)):
        with av.open(tmp_path / f"videos/observation.images.{name}/chunk-000/file-000.mp4") as file:
            frames = [*file.decode(video=0)]
        assert (len(frames), number_of(frames[-1].to_image())) == (len(rows), shown)
