"""A team's own robot that runs in its own simulator, on /clock, while the service has wall time."""

from dataclasses import replace

import pytest

from assist_common import topics
from assist_common.pose import Pose
from assist_common.records import Command
from assist_common.standard import Velocity
from support.selector_bench import make_mission

MISSION = make_mission(["a"], [{"id": "r1", "autonomy_topic": "r1/nav", "cmd_vel_stamped": True}])
NAV = replace(topics.CMD_VEL_STAMPED, name="r1/nav")
STEP_S = 0.05


class Simulated:
    def __init__(self, rig, pace, *, odometry, commands=False):
        rig.network.now_ns = 1_800_000_000 * 10**9
        rig.start_node("selector", MISSION)
        rig.start_node("control_router", MISSION, rover="r1")
        self.time_s, self.late_s = 12.0, 0.0
        self.heard = []
        tick, place = rig.publisher(topics.CLOCK), rig.publisher(topics.ODOM.of("r1"))
        navigate, order = rig.publisher(NAV), rig.publisher(topics.AUTONOMY_COMMAND.of("r1"))
        rig.bus.subscribe(topics.CMD_VEL_STAMPED.of("r1"), self._hear)

        def step():
            self.time_s += pace * STEP_S
            tick(self.time_s)
            if odometry:
                place(Pose(stamp_s=self.time_s))
            stamp_s = self.time_s - self.late_s
            if commands:
                order(Command(stamp_s=stamp_s, drive=0.5))
            else:
                navigate(Velocity(stamp_s=stamp_s, speed_mps=0.4))

        rig.bus.every(STEP_S, step)

    def _hear(self, velocity):
        self.heard.append((velocity.speed_mps, velocity.stamp_s - self.time_s))


@pytest.mark.parametrize("pace", [0.1, 1.0, 5.0])
@pytest.mark.parametrize("given", [{"odometry": True}, {"odometry": False, "commands": True}])
def test_it_drives_at_any_pace_with_stamps_by_its_own_clock(rig, pace, given):
    robot = Simulated(rig, pace, **given)
    rig.wait(8)
    robot.heard.clear()
    rig.wait(3)
    assert {speed for speed, _ in robot.heard} == {0.4}
    assert all(abs(off_s) <= pace * STEP_S + 1e-6 for _, off_s in robot.heard)


def test_a_command_that_is_late_by_that_clock_is_still_refused(rig):
    robot = Simulated(rig, 1.0, odometry=False)
    rig.wait(8)
    assert robot.heard[-1][0] == 0.4
    robot.late_s = 5.0
    rig.wait(1)
    assert robot.heard[-1][0] == 0.0
