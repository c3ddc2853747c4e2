"""Paths for a robot that comes by agent, over a slow and uneven link, with a clock of its own."""

from random import Random

import pytest

from assist_common import topics
from assist_common.pose import Pose
from assist_common.records import HelpRequest, Stop
from support.link_rig import LinkRig
from support.selector_bench import make_mission
from teleop_ui.feeds.panels import open_console

STEP_S = 0.1


class Far:
    """Its robot goes along x. Each way takes half the round trip, give or take 30%."""

    def __init__(self, folder, round_trip_s):
        self.rig = rig = LinkRig(folder)
        self.robot = robot = rig.join(lead_s=1234.5, autonomy_topic=None)
        self.x_m, random = 0.0, Random(1)
        robot.delay_s = round_trip_s / 2
        rig.bus.every(
            0.7, lambda: setattr(robot, "delay_s", round_trip_s * random.uniform(0.35, 0.65))
        )
        robot.bus.every(STEP_S, self._step)
        self.console, self.reports = open_console(rig.bus, "ann"), rig.listen(topics.PATHS)
        rig.bus.every(0.05, self.console.tick)
        rig.wait(4 + 3 * round_trip_s)
        request = HelpRequest(id="q", rover="cart", task_type="aisle", modes=("path",))
        robot.bus.publisher(topics.REQUESTS)(request)
        rig.wait_until(lambda: self.console.seat.ticket and self.console.drawn_from, "the offer")
        rig.wait(1)
        self.console.pick(8.0, 0.0)
        self.console.press("key", "confirm")
        rig.wait_until(lambda: self.x_m > 0.5, "motion")

    def _step(self):
        self.x_m += self.robot.speed * STEP_S
        self.robot.send_pose(Pose(stamp_s=self.robot.bus.now_s(), x_m=self.x_m))

    def ending(self):
        return self.rig.wait_until(lambda: [r for r in self.reports if r.state != "following"])[0]


@pytest.mark.parametrize("round_trip_s", [0.5, 10])
def test_a_path_is_followed_to_its_end(tmp_path, round_trip_s):
    far = Far(tmp_path, round_trip_s)
    assert (far.ending().state, far.x_m) == ("arrived", pytest.approx(8, abs=0.05))
    assert far.rig.ticket("scoring").number == 1


def test_a_stop_crosses_the_link_and_ends_the_path(tmp_path):
    far = Far(tmp_path, 2.6)
    far.rig.publisher(topics.STOP)(Stop(rover="cart"))
    far.rig.wait(1.8)
    assert (far.robot.speed, far.ending().code) == (0, "stopped")


def test_a_link_that_stalls_ends_the_path_and_its_return_moves_nothing(tmp_path):
    far = Far(tmp_path, 2.6)
    far.robot.stalled = "down"
    far.rig.wait(4.5)
    stood_m, far.robot.stalled = far.x_m, ""
    far.rig.wait(15)
    assert (far.x_m, far.ending().code) == (stood_m, "stopped")
    assert "lost touch" in far.console.seat.ticket.note


def test_the_services_router_does_not_speak_for_a_robot_that_has_its_own(rig):
    mission = make_mission(["a"], ["near", {"id": "far", "remote": True}])
    near, far = (rig.listen(topics.SAFETY.of(name)) for name in ("near", "far"))
    rig.start_node("control_router", mission, rovers="*")
    rig.wait(1)
    assert near
    assert not far
