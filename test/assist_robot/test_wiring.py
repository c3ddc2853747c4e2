"""The nodes are those of nav2_bringup's navigation_launch.py: 1.1.20 on Humble, 1.3.13 on Jazzy."""

from pathlib import Path

import pytest

from assist_common.mission.file import read_mission
from assist_robot.wiring import Wiring

EXAMPLE = read_mission(Path(__file__).parents[2] / "examples/nav2/mission.yaml").rovers[0]
# What each node hears, and what it publishes.
HUMBLE = {
    "controller_server": ("", "cmd_vel_nav"),
    "behavior_server": ("cmd_vel_teleop", "cmd_vel"),
    "velocity_smoother": ("cmd_vel_nav", "cmd_vel"),
}
JAZZY = {
    "controller_server": ("", "cmd_vel_nav"),
    "behavior_server": ("cmd_vel_teleop", "cmd_vel_nav"),
    "velocity_smoother": ("cmd_vel_nav", "cmd_vel_smoothed"),
    "collision_monitor": ("cmd_vel_smoothed", "cmd_vel"),
    "docking_server": ("", "cmd_vel"),
}


class Nodes:
    def __init__(self, nodes):
        self._nodes = {
            f"/{node}": [[f"/{topic}" for topic in side.split()] for side in sides]
            for node, sides in nodes.items()
        }

    def listeners(self, topic):
        return [node for node, (heard, _) in self._nodes.items() if topic in heard]

    def publishers(self, topic):
        return [node for node, (_, sent) in self._nodes.items() if topic in sent]

    def velocities(self, node):
        return [topic for topic in self._nodes[node][1] if topic != "/odom"]


def faults(nodes, autonomy="cmd_vel", cmd_vel="cmd_vel_base", base=None):
    ours = {"control_router": (autonomy, cmd_vel), "recorder": (f"{autonomy} {cmd_vel}", "")}
    graph = Nodes({"base": (base or cmd_vel, "odom")} | ours | nodes)
    return Wiring(
        graph=graph, cmd_vel=f"/{cmd_vel}", autonomy=f"/{autonomy}", odom="/odom"
    ).faults()


@pytest.mark.parametrize("nav2", [HUMBLE, JAZZY], ids=["humble", "jazzy"])
def test_the_example_fits_stock_nav2_once_the_base_is_remapped(nav2):
    names = EXAMPLE.autonomy_topic[1:], EXAMPLE.cmd_vel[1:]
    assert faults(nav2, *names) == []
    assert faults(nav2, *names, base="cmd_vel") == [
        "/base hears /cmd_vel past the router, so a stop may not hold"
    ]


@pytest.mark.parametrize(
    ("nav2", "names"),
    [
        (HUMBLE, "/behavior_server, /velocity_smoother"),
        (JAZZY, "/collision_monitor, /docking_server"),
    ],
)
def test_stock_nav2_drives_past_a_router_on_cmd_vel_nav(nav2, names):
    assert faults(nav2, "cmd_vel_nav", "cmd_vel") == [
        f"{names} also publishes /cmd_vel, so a stop may not hold"
    ]


def test_remapping_all_of_jazzy_to_cmd_vel_nav_makes_a_loop():
    remapped = JAZZY | {"collision_monitor": ("cmd_vel_smoothed", "cmd_vel_nav")}
    remapped["docking_server"] = "", "cmd_vel_nav"
    assert faults(remapped, "cmd_vel_nav", "cmd_vel") == [
        "a velocity can circle for ever, through /cmd_vel_nav > /velocity_smoother > "
        "/cmd_vel_smoothed > /collision_monitor > /cmd_vel_nav"
    ]


def test_the_routers_output_must_not_come_back_to_it():
    (fault,) = faults(HUMBLE, "cmd_vel", "cmd_vel_nav", base="cmd_vel")
    assert fault.endswith(
        "/cmd_vel_nav > /velocity_smoother > /cmd_vel > the router > /cmd_vel_nav"
    )


def test_the_docking_server_gets_past_a_router_that_stands_before_the_monitor():
    nodes = JAZZY | {"velocity_smoother": ("cmd_vel_nav", "auto")}
    assert faults(nodes, "auto", "cmd_vel_smoothed", base="cmd_vel") == [
        "/docking_server also publishes /cmd_vel, so a stop may not hold"
    ]


def test_a_mux_may_take_a_joystick_but_not_autonomy():
    nodes = HUMBLE | {"joy": ("", "joy_vel"), "mux": ("cmd_vel_base joy_vel", "wheels")}
    assert faults(nodes, base="wheels") == []
    nodes["mux"] = "cmd_vel_base cmd_vel", "wheels"
    assert faults(nodes, base="wheels") == [
        "/mux hears /cmd_vel past the router, so a stop may not hold"
    ]


@pytest.mark.parametrize(
    ("heard", "sent", "words"),
    [
        ("other", "cmd_vel_base", "also publishes /cmd_vel_base"),
        ("cmd_vel", "other", "also listens to /cmd_vel,"),
        ("cmd_vel_base", "other", "also listens to /cmd_vel_base"),
    ],
)
def test_a_topic_shared_with_another_robots_router(heard, sent, words):
    (fault,) = faults({"b/control_router": (heard, sent)})
    assert words in fault


def test_a_robot_that_is_one_node_is_no_loop():
    assert faults({"base": ("cmd_vel_base", "odom cmd_vel")}) == []
