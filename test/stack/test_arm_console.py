"""A console, the selector and a router on their topics, with an arm that lags."""

import pytest

from assist_common import topics
from assist_common.records import HelpRequest, Instruction
from support.arm_rig import ARM, URDF, LaggingArm
from support.selector_bench import make_mission
from teleop_ui.feeds.panels import open_console
from teleop_ui.operator.status import status_of


class Desk:
    def __init__(self, rig, round_trip_s=0.0):
        entry = {"id": "r1", "external": True, "cameras": [], "arm": ARM}
        mission = make_mission([{"id": "a", "link_delay_s": round_trip_s / 2}], [entry])
        self.rig, self.round_trip_s = rig, round_trip_s
        rig.start_node("selector", mission)
        self.arm = LaggingArm(rig.node_bus("servo_node"), mission.rovers[0].arm)
        self.arm.describe(URDF)
        rig.start_node("control_router", mission, rover="r1")
        self.console = open_console(rig.bus, "a")
        rig.bus.every(0.05, self.console.tick)
        rig.wait(4 + 3 * round_trip_s)

    def accept(self):
        request = HelpRequest(id="q", rover="r1", task_type="pick", modes=("arm",))
        self.rig.publisher(topics.REQUESTS)(request)
        self.rig.wait_until(lambda: self.console.offered, "the offer")
        self.rig.wait(1)
        self.key("enter", then_s=2)
        assert status_of(self.console).title == "YOU have the arm of r1"

    def key(self, name, held_s=0.0, then_s=1.0):
        self.console.press(name, self.console.bindings[name])
        self.rig.wait(held_s)
        self.console.release(name)
        self.rig.wait(then_s + self.round_trip_s)


def test_keys_jog_and_grip_and_only_the_confirmed_g_lets_go(rig):
    desk = Desk(rig)
    desk.accept()
    start = desk.arm.place
    desk.key("k", held_s=0.5)
    assert desk.arm.place - start == pytest.approx((0, 0, -0.05), abs=0.01)
    desk.key(" ")
    assert desk.console.seat.view.arm.holding
    for name in (" ", " ", "enter", "g", "escape", "enter", "r", "enter"):
        desk.key(name)
    assert desk.arm.finger == pytest.approx(desk.arm.object_m)
    desk.key("g")
    desk.key("enter")
    assert desk.arm.finger == pytest.approx(0.04)


def test_over_the_moons_link_a_click_is_one_step_and_backspace_ends_another(rig):
    desk = Desk(rig, round_trip_s=2.6)
    desk.accept()
    start = desk.arm.place
    desk.console.pick(0.5, 0.0, "wrist")
    target = desk.console.mode.target
    assert max(abs(target - start)) > 0.05
    desk.key("enter", then_s=6)
    assert desk.arm.place == pytest.approx(target, abs=0.004)
    desk.console.pick(-1.0, 0.0, "wrist")
    further = desk.console.mode.target
    desk.console.press("enter", "confirm")
    rig.wait(0.7)
    desk.key("backspace", then_s=4)
    assert min(max(abs(desk.arm.place - end)) for end in (target, further)) > 0.02
    assert "step ended" in status_of(desk.console).detail


def test_somebody_who_takes_control_can_switch_to_the_arm(rig):
    desk = Desk(rig)
    order = Instruction(
        id="1", sender="supervisor", action="take_control", rover="r1", operator="a", reason="Look"
    )
    rig.publisher(topics.INSTRUCTIONS)(order)
    rig.wait(2)
    desk.key("m", then_s=2)
    start = desk.arm.place
    desk.key("i", held_s=0.5)
    assert desk.arm.place[2] - start[2] == pytest.approx(0.05, abs=0.01)
