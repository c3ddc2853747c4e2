"""Whatever is sent to an arm, and in whatever order, its router keeps these rules."""

import math
from dataclasses import replace

import numpy as np
import pytest

from assist_common import topics
from assist_common.errors import InputError
from assist_common.mission.arm import Arm
from assist_common.mission.safety import refuse_unsafe
from assist_common.records import Release
from assist_common.settings import parse
from assist_robot.arm.limits import beyond_m, within_box, within_speeds
from support.arm_rig import ARM, ArmStack
from support.memory_rig import MemoryRig
from support.selector_bench import make_mission

SETTINGS = parse(Arm, ARM)
SMALL_BOX = {"box_m": [0.53, -0.04, 0.21, 0.6, 0.04, 0.28], "speed_mps": 0.3, "turn_rps": 0.2}


@pytest.mark.parametrize("seed", range(5))
def test_a_limit_never_adds_speed_or_leads_further_out(seed):
    rng = np.random.default_rng(seed)
    for _ in range(300):
        wanted, place = rng.normal(0, 0.3, 6), rng.normal((0.55, 0, 0.22), 0.1)
        slowed = within_speeds(wanted, 0.1, 0.5)
        shares = np.linalg.norm(slowed[:3]) / 0.1, np.linalg.norm(slowed[3:]) / 0.5
        assert max(shares) == pytest.approx(1) or (max(shares) < 1 and (slowed == wanted).all())
        assert slowed / np.linalg.norm(slowed) == pytest.approx(wanted / np.linalg.norm(wanted))
        boxed = within_box(slowed, place, SETTINGS, rng.uniform(0, 0.25))
        assert (boxed * slowed >= 0).all() and (abs(boxed) <= abs(slowed)).all()
        later = place + boxed[:3] * SETTINGS.lag_s
        assert beyond_m(later, SETTINGS) <= max(beyond_m(place, SETTINGS), 0)


@pytest.mark.parametrize("seed", range(6))
def test_no_run_of_commands_stops_and_replays_breaks_a_rule(tmp_path, seed):
    """The arm lags by all that `lag_s` allows, as a delay or smoothly."""
    rng, rig = np.random.default_rng(seed), MemoryRig(tmp_path)
    delay_s = (0.02, 0.12, 0.22)[seed % 3]
    stack = ArmStack(rig, SMALL_BOX, delay_s=delay_s, lag_s=0.24 - delay_s).lease()
    arm, settings, release = stack.arm, stack.mission.rovers[0].arm, rig.publisher(topics.RELEASE)
    past, grips, stopped = [], [], False
    for _ in range(60):
        event = rng.choice(["jog"] * 4 + ["grip", "step", "stop", "replay", "blind"])
        stack.fields = {}
        if (stopped or not arm.reports) and rng.random() < 0.4:
            event = "stop" if stopped else "blind"
        if event == "jog":
            jog = tuple(rng.choice([0.0, 0.4, -1.0, 1.0, 50.0, -50.0], 6).tolist())
            frame = str(rng.choice(["base", "tool", "camera"]))
            stack.fields = {"jog": jog, "frame": frame, "drive": 1.0}
        elif event in ("grip", "step"):
            grip, target = str(rng.choice(["open", "close"])), rng.normal(arm.place, 0.02)
            order = {"grip": grip} if event == "grip" else {"target": tuple(target.tolist())}
            past.append(stack.command(token=stack.state.token, **order))
            stack.send(past[-1])
            if event == "grip" and not stack.state.held:
                grips.append(0.04 if grip == "open" else 0.0)
        elif event == "stop":
            stopped = not stopped
            stack.stop() if stopped else release(
                Release(sender="a", stops=stack.safeties[-1].stops)
            )
            rig.wait(0.6)
        elif event == "replay":
            for command in past:
                stack.send(replace(command, sequence=0))
        else:
            arm.reports = not arm.reports
            rig.wait(0.4)
        told, held = len(arm.twists), stopped or not arm.reports
        rig.wait(rng.uniform(0.1, 0.6))
        assert arm.grips == grips
        assert not held or not any(any(t.linear + t.angular) for t in arm.twists[told:])
    assert len(arm.places) > 200
    assert max(beyond_m(place, settings) for place in arm.places) <= 0
    assert max(math.hypot(*twist.angular) for twist in arm.twists) <= 0.2 + 1e-9
    assert max(map(math.dist, arm.places, arm.places[1:])) / 0.02 <= 0.3
    assert not any(v.speed_mps for v in stack.speeds)


@pytest.mark.parametrize(
    "shared", ["twist_topic", "autonomy_topic", "joint_states_topic", "gripper"]
)
def test_two_robots_may_not_share_an_arms_topic(shared):
    def robot(name, common):
        named = {key: f"{name}/{key}" for key in ("twist_topic", "autonomy_topic", "gripper")}
        named = {**named, "joint_states_topic": f"{name}/joints", **common}
        gripper = {"action": named.pop("gripper"), "open": 1}
        return {"id": name, "external": True, "arm": {**ARM, **named, "gripper": gripper}}

    refuse_unsafe(make_mission(["a"], [robot(name, {}) for name in ("r1", "r2")]))
    with pytest.raises(InputError, match=f"/same is both the arm.{shared} of r1"):
        refuse_unsafe(
            make_mission(["a"], [robot(name, {shared: "/same"}) for name in ("r1", "r2")])
        )


def test_programs_may_not_send_where_the_router_does():
    with pytest.raises(InputError, match="where the router sends"):
        parse(Arm, {**ARM, "autonomy_topic": "servo_node/delta_twist_cmds"})


@pytest.mark.parametrize(("task_type", "moves"), [("grasping", False), ("sample_pickup", True)])
def test_on_mars_only_a_task_for_the_real_arm_moves_it_or_needs_its_camera(
    tmp_path, task_type, moves
):
    rig = MemoryRig(tmp_path)
    stack = ArmStack(rig, rover={"external": False, "cameras": None}).lease(task_type=task_type)
    stack.jog(0.3, 0, 1, drive=1.0)
    assert bool(stack.arm.twists) == bool(rig.bus.listeners("wrist/image_raw")) == moves
    assert not any(v.speed_mps for v in stack.speeds)
