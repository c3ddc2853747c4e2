"""The Mars arm's reach and its controller, with joints that follow their targets at once."""

import math
from dataclasses import replace
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assist_common.arm.kinematics import Chain, matrix_of
from assist_common.bus.memory import MemoryBus, Network
from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import ControlState, Subtask, ToolState
from assist_common.standard import Joints
from assist_common.states import Mode
from assist_sim.arm.layout import frame_of, layout_model, links_on_map, slab_top_m
from assist_sim.arm.servo import MAX_CONDITION, MAX_JOINT_RADPS, Servo
from assist_sim.arm.station import Station
from assist_sim.rover.arm import Arm as WorkArea
from assist_sim.simulator import prepare_simulator
from assist_sim.site import CHASSIS, site_for
from assist_sim.site import Pose as Spot
from assist_sim.world.arm_design import ARM as JOINTS
from assist_sim.world.arm_design import MOTORS, OPEN_M
from assist_sim.world.build import build_of
from assist_sim.world.description import Description
from assist_sim.world.motion import placement
from assist_tasks import mars_arm
from assist_tasks.registry import task_for
from support.hand import ARM, MISSION, OVER_BIN, ROVER, Hand

URDF = Description(ROVER, build_of(MISSION.rovers[0])).urdf
CHAIN = Chain(URDF, ARM.base_frame, ARM.tool_frame)
LOWER, UPPER = np.transpose([motor.limits for motor in JOINTS])
PICKUP = Subtask(id="a", attempt=1, task_type="sample_pickup", difficulty=3)


class Ideal:
    """Stands where the simulator would, and keeps what it was asked."""

    def __init__(self):
        self.at = {motor.name: motor.start for motor in MOTORS}
        self.links, self.asked, self.complaints, self.deaf = {}, [], [], False
        self.network = Network()
        self.restart()
        self.hand = Hand(MemoryBus(self.network, "hand"), self.tick)

    def restart(self):
        if hasattr(self, "bus"):
            self.bus.close()
        self.bus = MemoryBus(self.network, "bridge")
        self.station = Station(self.bus, ROVER, ARM, URDF, self)
        self.station.pose = Pose()

    @property
    def joints(self):
        return np.array([self.at[name] for name in CHAIN.names])

    def tick(self):
        self.station.stage.see(self.links)
        names, positions = zip(*self.at.items(), strict=True)
        self.station.on_joints(Joints(stamp_s=self.bus.now_s(), names=names, positions=positions))
        self.network.run_until(self.network.now_ns + 10**8)

    def hold(self, _, targets):
        self.at.update(targets)

    def lay_out(self, _, __, tag, props):
        self.asked.append("lay out")
        if not self.deaf:
            self.links = {f"{tag}_{n}": (p.x_m, p.y_m, 0, 0, 0, 0, 1) for n, p in enumerate(props)}

    def clear(self, _):
        self.asked.append("clear")
        self.links = {}

    def complain(self, _, message):
        self.complaints.append(message)


@pytest.fixture
def ideal():
    ideal = Ideal()
    ideal.hand.begin()
    return ideal


def test_the_urdf_is_in_the_ready_pose_at_zero():
    ready = matrix_of((*mars_arm.READY_M, *mars_arm.READY_ORIENTATION))
    assert CHAIN.pose([0] * 6) == pytest.approx(ready, abs=1e-6)
    assert Chain(URDF, ARM.base_frame, ARM.camera_frame).names == CHAIN.names


@pytest.mark.parametrize(("x", "y"), [*product(mars_arm.PATCH_X_M, mars_arm.PATCH_Y_M)])
def test_straight_moves_reach_the_patch_and_the_bin_far_from_limits_and_singularities(ideal, x, y):
    low, high = ((x, y, -0.08), math.pi / 2), ((x, y, 0.3), -math.pi / 2)
    for place, yaw_rad in (
        low,
        ((x, y, 0.1), 0),
        high,
        (OVER_BIN, -math.pi / 2),
        (mars_arm.READY_M, 0),
    ):
        ideal.hand.go(place, yaw_rad)
        assert np.minimum(ideal.joints - LOWER, UPPER - ideal.joints).min() > 0.25
        assert np.linalg.cond(CHAIN.jacobian(ideal.joints)) < 12
        assert (np.array(ARM.box_m[:3]) < place).all() and (np.array(ARM.box_m[3:]) > place).all()


def test_the_mast_camera_sees_the_patch_over_the_deck():
    share = (CHASSIS.length_m / 2 - CHASSIS.camera_x_m) / (
        mars_arm.PATCH_X_M[0] - CHASSIS.camera_x_m
    )
    assert CHASSIS.camera_z_m * (1 - share) > 0.4  # The top of the bumper.


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.floats(-2, 2)] * 6), min_size=1, max_size=3))
def test_no_twist_takes_it_past_a_limit_into_a_singularity_or_too_fast(twists):
    servo = Servo(CHAIN, [0] * 6)
    for twist in np.repeat(twists, 30, axis=0):
        before = servo.target
        servo.jog(twist, before, 0.1)
        assert np.abs(servo.target - before).max() <= MAX_JOINT_RADPS * 0.1 + 1e-9
        assert (servo.target > LOWER).all() and (servo.target < UPPER).all()
        assert np.linalg.cond(CHAIN.jacobian(servo.target)) <= MAX_CONDITION
    for _ in range(150):
        servo.fold(servo.target, 0.1)
    assert not servo.target.any()


def test_at_full_stretch_it_stops_and_comes_back(ideal):
    ideal.hand.jog((0.2, 0, 0), duration_s=8)
    furthest = ideal.hand.tool
    assert furthest[0] > 1.5 and furthest[1:] == pytest.approx(mars_arm.READY_M[1:], abs=0.005)
    ideal.hand.jog((-0.2, 0, 0), duration_s=1)
    assert ideal.hand.tool[0] < furthest[0] - 0.1


def test_a_blocked_arm_does_not_wind_up():
    servo = Servo(CHAIN, [0] * 6)
    for _ in range(100):
        servo.jog(np.array([0, 0, -0.2, 0, 0, 0]), [0] * 6, 0.04)
    assert math.dist(CHAIN.pose(servo.target)[:3, 3], mars_arm.READY_M) < 0.02


def test_silence_stops_the_arm_and_keeps_the_grip(ideal):
    hand = ideal.hand
    hand.grip(closed=True)
    hand.jog((0.1, 0, 0), duration_s=1)
    hand.wait(3)
    assert hand.tool[0] - mars_arm.READY_M[0] == pytest.approx(0.11, abs=0.011)
    assert hand.state.gripping and hand.state.finger_gap_m == hand.state.commanded_mps == 0


def test_what_is_not_a_number_moves_nothing_and_is_reported(ideal):
    ideal.hand.jog((0.1, math.nan, 0), duration_s=0.5)
    ideal.hand.send_gripper((math.nan,))
    ideal.hand.send_gripper(())
    ideal.hand.wait(0.5)
    assert not ideal.joints.any() and ideal.at["finger_left"] == OPEN_M
    assert len(set(ideal.complaints)) == 2


def test_a_new_attempt_clears_folds_and_lays_out_but_a_stop_holds_the_arm(ideal):
    hand = ideal.hand
    hand.pick()
    hand.set_mode(Mode.HALTED)
    hand.plan()
    hand.wait(0.3)
    before = dict(ideal.at)
    hand.wait(5)
    assert ideal.at == before and not hand.state.props and not hand.state.gripping
    hand.set_mode(Mode.AUTONOMY)
    hand.until(lambda: hand.state.props)
    assert ideal.asked == ["lay out", "clear", "lay out"]
    assert not ideal.joints.any() and not hand.state.gripping


def test_a_lease_and_a_restart_leave_the_props_and_the_grip_as_they_are(ideal):
    ideal.hand.pick()
    ideal.hand.set_mode(Mode.OPERATOR)
    ideal.at["finger_left"] = ideal.at["finger_right"] = 0.02
    before = ideal.joints
    ideal.restart()
    ideal.hand.wait(8)
    assert ideal.asked == ["lay out"] and ideal.hand.state.props and ideal.hand.state.gripping
    assert ideal.joints == pytest.approx(before)


def test_props_wait_for_the_rover_to_stand_and_are_asked_for_until_they_appear():
    ideal = Ideal()
    ideal.station.pose, ideal.deaf = Pose(speed_mps=0.3), True
    ideal.hand.plan()
    ideal.hand.wait(5)
    assert not ideal.asked
    ideal.station.pose = Pose()
    ideal.hand.wait(1)
    ideal.deaf = False
    ideal.hand.until(lambda: ideal.hand.state.props)
    assert ideal.asked == ["lay out"] * 2


def test_an_arm_left_out_with_no_task_folds_when_the_wheels_turn():
    ideal = Ideal()
    ideal.hand.plan("navigation")
    ideal.hand.jog((0.2, 0, 0), duration_s=1)
    ideal.hand.wait(3)
    assert ideal.station.is_at_work()
    ideal.station.on_wheels()
    ideal.hand.wait(3)
    assert not ideal.joints.any() and not ideal.station.is_at_work()


def test_the_base_gives_the_simulators_word_its_lease_and_drops_an_old_attempts():
    area = WorkArea()
    area.on_subtask(PICKUP)
    state = ToolState(subtask_id="a", attempt=1, tool_pose=(0.0,) * 7)
    area.on_control(ControlState(lease_id=4))
    assert area.pass_on(state) == replace(state, lease_id=4)
    assert area.report(1.0) is None
    area.on_subtask(replace(PICKUP, attempt=2))
    assert area.pass_on(state) is None
    assert area.report(2.0) == ToolState(stamp_s=2.0)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(-30, 30), st.floats(-30, 30), st.floats(-3, 3))
def test_props_rest_on_a_slab_that_stands_clear_of_the_ground(x, y, heading_rad):
    site = site_for(MISSION)
    at = placement(site, Spot(x, y, heading_rad))
    pose = Pose(x_m=at.x, y_m=at.y, z_m=at.z, roll_rad=at.roll, pitch_rad=at.pitch, yaw_rad=at.yaw)
    props = task_for(PICKUP.task_type).props(PICKUP)
    sdf = layout_model(ROVER, "t", props, pose, site, gazebo="jetty", folder=Path("nowhere"))
    for number, prop in enumerate(props):
        link = ElementTree.fromstring(sdf).find(f".//link[@name='t_{number}']/pose")
        *place, up_m = map(float, link.text.split()[:3])
        assert up_m - prop.body.size_m[2] / 2 == pytest.approx(slab_top_m(pose, site))
        east, north, up, _ = frame_of(pose) @ (*place, slab_top_m(pose, site), 1)
        assert 0.005 < up - site.height_at(east, north) < 0.3


def test_jettys_link_poses_are_put_on_the_map():
    half = math.sqrt(0.5)
    found = links_on_map({"m": (1, 2, 3, 0, 0, half, half), "m::a": (1, 0, 0, 0, 0, 0, 1)})
    assert found == {"a": pytest.approx((1, 3, 3, 0, 0, half, half))}


@pytest.mark.parametrize("gazebo", ["jetty", "classic", "ros_gz"])
def test_only_a_mission_with_an_arm_has_anything_of_one(tmp_path, gazebo):
    def written(mission):
        made = prepare_simulator(mission, tmp_path, gazebo=gazebo, speed=1, camera_hz=0)
        relays = made.world.with_name("ros_gz.yaml").read_text() if made.relay else ""
        return f"{made.world.read_text()}{made.server}{relays}".replace(str(tmp_path), "")

    words = {
        "jetty": ("arm_1", "bin_1"),
        "classic": ("arm_1", "ros_properties", "ros_factory"),
        "ros_gz": ("gazebo/finger_left", "wrist_camera", "props_"),
    }[gazebo]
    with_arm, without = written(MISSION), written(replace(MISSION, rovers=(Rover(id=ROVER),)))
    assert all(word in with_arm and word not in without for word in words)
