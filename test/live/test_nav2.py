"""The documented wiring and nav2_help, against Nav2's own launch file and nodes on Humble."""

import json
import math
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

if os.environ.get("ROS_DISTRO") != "humble":
    pytest.skip("needs ROS 2 Humble; run colcon test", allow_module_level=True)
if "nav2_bringup" not in pytest.importorskip("ament_index_python").get_packages_with_prefixes():
    pytest.skip("needs Nav2", allow_module_level=True)

from action_msgs.msg import GoalStatus
from ament_index_python import get_package_share_path
from nav2_msgs import action as actions
from rclpy.action import ActionClient
from std_msgs.msg import Bool

from assist_common import topics
from assist_common.mission.file import read_mission
from assist_common.readers import Readers, instruments
from assist_common.records import DrawnPath, Presence, Reply, RoverInfo, Stop
from support import wire

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "nav2"
MISSION = read_mission(EXAMPLES / "mission.yaml")
STOCK = "nav2_bringup", "navigation_launch.py"
OBSTACLE = topics.Topic("obstacle", "std_msgs/msg/Bool", topics.Delivery.STATE)


@pytest.fixture(autouse=True)
def room_for_nav2(monkeypatch):
    """Without multicast, Cyclone DDS admits nine processes."""
    limit = "<Discovery><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex></Discovery>"
    monkeypatch.setenv("CYCLONEDDS_URI", limit)


def wired(autonomy, cmd_vel):
    rover = replace(MISSION.rovers[0], autonomy_topic=autonomy, cmd_vel_topic=cmd_vel)
    return replace(MISSION, rovers=(rover,))


def start_nav2(rig, *launch):
    """Stock parameters, but for a lighter controller and more patience, to suit a busy machine."""
    share = get_package_share_path("nav2_bringup")
    settings = yaml.safe_load((share / "params/nav2_params.yaml").read_text())
    settings["controller_server"]["ros__parameters"]["FollowPath"] = {
        "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
        "transform_tolerance": 1.0,
    }
    costmap = settings["global_costmap"]["global_costmap"]["ros__parameters"]
    costmap["filters"] = ["keep_out"]
    costmap["keep_out"] = {
        "plugin": "nav2_costmap_2d::KeepoutFilter",
        "filter_info_topic": "/assist_keep_out/info",
    }
    tree = settings["bt_navigator"]["ros__parameters"]
    tree |= {"default_server_timeout": 2000, "wait_for_service_timeout": 10_000}
    libraries = get_package_share_path("nav2_behavior_tree").parents[1] / "lib"
    built = [name for name in tree["plugin_lib_names"] if (libraries / f"lib{name}.so").exists()]
    tree["plugin_lib_names"] = built
    (rig.folder / "nav2.yaml").write_text(yaml.safe_dump(settings))
    nav2 = rig.start(["ros2", "launch", *launch, "params_file:=nav2.yaml"])
    rig.wait_until(lambda: "Managed nodes are active" in nav2.output, "Nav2")


def start_lone(rig, package, name, *arguments):
    """One of Nav2's nodes, with a lifecycle manager of its own."""
    rig.start(["ros2", "run", package, name, "--ros-args", *arguments])
    command = "ros2", "run", "nav2_lifecycle_manager", "lifecycle_manager", "--ros-args"
    settings = "-p", f"node_names:=[{name}]", "-p", "autostart:=true", "-r", f"__node:={name}_boss"
    manager = rig.start([*command, *settings])
    rig.wait_until(lambda: "Managed nodes are active" in manager.output, name)


def start_monitor(rig, heard, sent):
    settings = {
        "base_frame_id": "base_link",
        "cmd_vel_in_topic": heard,
        "cmd_vel_out_topic": sent,
        "base_shift_correction": False,
        "polygons": ["near"],
        "near": {"type": "circle", "radius": 0.5, "action_type": "stop"},
        "observation_sources": ["scan"],
        "scan": {"type": "scan", "topic": "scan"},
    }
    (rig.folder / "monitor.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
    start_lone(rig, "nav2_collision_monitor", "collision_monitor", "--params-file", "monitor.yaml")


class Robot:
    def __init__(self, rig, mission, wheels):
        self.rig, self.mission = rig, mission
        base = ROOT / "test/support/nav2_base.py"
        rig.start([sys.executable, base, "--ros-args", "-r", f"cmd_vel:={wheels}"])
        rig.start_node("selector", mission)
        rig.start_node("control_router", mission, rover="cart")
        self.odometry = rig.listen(replace(topics.ODOM, name="odom"))
        self.safety = rig.listen(topics.SAFETY.of("cart"))
        self.send_stop = rig.publisher(topics.STOP)

    def speed(self):
        twist = self.odometry[-1].twist.twist
        return abs(twist.linear.x) + abs(twist.angular.z)

    def send(self, client, goal):
        self.rig.wait_until(client.server_is_ready, "the action")
        sending = client.send_goal_async(goal)
        self.rig.wait_until(sending.done, "the goal's acceptance")
        assert sending.result().accepted
        return sending.result().get_result_async()

    def wait(self, duration_s):
        until_s = time.monotonic() + duration_s
        self.rig.wait_until(lambda: time.monotonic() > until_s)

    def stays_at_rest(self):
        self.rig.wait_until(lambda: not self.speed(), "rest")
        self.wait(0.5)
        pose = self.odometry[-1].pose.pose
        self.wait(2)
        return self.odometry[-1].pose.pose == pose

    def doctor(self):
        given = "--robot", "cart", "--mission", self.rig.mission_file(self.mission), "--json"
        doctor = self.rig.assist("doctor", *given)
        self.rig.wait_for_exit(doctor)
        return [c["detail"] for c in json.loads(doctor.output)["checks"] if c["state"] != "ok"]


def goal_at(x_m):
    goal = actions.NavigateToPose.Goal()
    goal.pose.header.frame_id, goal.pose.pose.position.x = "map", x_m
    return goal


@pytest.mark.parametrize(
    ("mission", "wheels", "launch"),
    [
        (MISSION, "cmd_vel_base", STOCK),
        (wired("/cmd_vel_auto", "/cmd_vel"), "cmd_vel", [EXAMPLES / "navigation.launch.py"]),
    ],
    ids=["base_remapped", "nav2_remapped"],
)
def test_a_stop_holds_against_the_smoother_and_the_behaviors(humble, mission, wheels, launch):
    robot = Robot(humble, mission, wheels)
    start_nav2(humble, *launch)
    assert robot.doctor() == []
    navigator = ActionClient(humble.node, actions.NavigateToPose, "navigate_to_pose")
    robot.send(navigator, goal_at(5.0))
    humble.wait_until(lambda: robot.odometry[-1].pose.pose.position.x > 0.2, "Nav2 to drive")
    robot.send_stop(Stop(rover="cart"))
    humble.wait_until(lambda: robot.safety[-1].stops, "the stop")
    spin = actions.Spin.Goal(target_yaw=3.0)
    spin.time_allowance.sec = 30
    robot.send(ActionClient(humble.node, actions.Spin, "spin"), spin)
    asked = humble.listen(replace(topics.CMD_VEL, name=mission.rovers[0].autonomy_topic))
    assert robot.stays_at_rest()
    assert any(twist.linear.x for twist in asked)
    assert any(twist.angular.z > 0.3 and not twist.linear.x for twist in asked)
    assert not robot.safety[-1].alarms


def test_a_monitor_after_the_router_stops_at_an_obstacle_that_is_drawn_ahead(humble):
    robot = Robot(humble, wired("/cmd_vel", "/cmd_vel_routed"), "cmd_vel_base")
    start_monitor(humble, "cmd_vel_routed", "cmd_vel_base")
    drive = "ros2", "topic", "pub", "-r", "10", "cmd_vel", topics.CMD_VEL.type_name
    humble.start([*drive, "{linear: {x: 0.2}}"])
    humble.wait_until(lambda: robot.odometry and robot.speed(), "motion")
    assert robot.doctor() == []
    humble.publisher(OBSTACLE)(Bool(data=True))
    assert robot.stays_at_rest()
    scans, sources = [], instruments(RoverInfo(scan_topic="scan"))
    Readers(humble.bus, lambda scan, _: scans.append(scan)).follow((s, 0) for s in sources)
    points = humble.wait_until(lambda: scans and scans[-1].points, "the scan")
    assert points[5] == pytest.approx((0.4, 0.0), abs=1e-3)


def test_the_loop_that_one_remap_makes_of_jazzys_chain_is_found(humble):
    robot = Robot(humble, wired("/cmd_vel_nav", "/cmd_vel"), "cmd_vel")
    start_lone(humble, "nav2_velocity_smoother", "velocity_smoother", "-r", "cmd_vel:=cmd_vel_nav")
    start_monitor(humble, "cmd_vel_smoothed", "cmd_vel_nav")
    loop = "/cmd_vel_nav > /velocity_smoother > /cmd_vel_smoothed > /collision_monitor"
    assert any(loop in finding for finding in robot.doctor())
    humble.wait_until(lambda: any(loop in a for a in robot.safety[-1].alarms), "the alarm")


def test_replaced_goals_call_nobody_and_an_impossible_one_blames_nobody(humble):
    robot = Robot(humble, MISSION, "cmd_vel_base")
    humble.start_node("nav2_help", rover="cart", max_requests=2)
    boards, outcomes = humble.listen(topics.BOARD), humble.listen(topics.OUTCOMES)
    present, reply = humble.publisher(topics.PRESENCE), humble.publisher(topics.REPLIES)

    def help_in_vain():
        present(Presence(operator="day_shift", available=True))
        for ticket in boards[-1].tickets if boards else ():
            answer = "accept" if ticket.state == "offered" else "finish"
            reply(Reply(operator="day_shift", lease_id=ticket.lease_id, answer=answer))

    wire.every(humble.node, 0.3, help_in_vain)
    start_nav2(humble, *STOCK)
    client = ActionClient(humble.node, actions.NavigateToPose, "navigate_with_help")
    for number in range(60):
        robot.send(client, goal_at(5.0))
        robot.wait(0.1 + 0.03 * (number % 10))
    replaced = robot.send(client, goal_at(5.0))
    robot.wait(2)
    robot.send(ActionClient(humble.node, actions.NavigateToPose, "navigate_to_pose"), goal_at(5.0))
    humble.wait_until(replaced.done, "the end of the goal that another client replaced")
    arriving = robot.send(client, goal_at(robot.odometry[-1].pose.pose.position.x + 0.6))
    humble.wait_until(arriving.done, "the arrival")
    assert arriving.result().status == GoalStatus.STATUS_SUCCEEDED
    assert not any(board.tickets for board in boards)

    outside = goal_at(50.0)
    outside.behavior_tree = str(humble.folder / "once.xml")  # With no recoveries, it fails soon.
    Path(outside.behavior_tree).write_text(
        '<root main_tree_to_execute="t"><BehaviorTree ID="t">'
        '<ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"/>'
        "</BehaviorTree></root>"
    )
    failing = robot.send(client, outside)
    humble.wait_until(lambda: failing.done() and len(outcomes) == 2, "both requests to close")
    assert failing.result().status == GoalStatus.STATUS_ABORTED
    assert [(outcome.ending, outcome.lesson) for outcome in outcomes] == [("withdrawn", 0)] * 2


def test_nav2_follows_a_drawn_path_and_then_keeps_out_of_a_patch(humble):
    robot = Robot(humble, MISSION, "cmd_vel_base")
    humble.start_node("nav2_help", rover="cart", stall_s=0.5)
    boards, reports = humble.listen(topics.BOARD), humble.listen(topics.PATHS)
    present, reply = humble.publisher(topics.PRESENCE), humble.publisher(topics.REPLIES)
    by_nav2 = humble.listen(replace(topics.CMD_VEL, name="cmd_vel_nav"))
    wire.every(humble.node, 0.3, lambda: present(Presence(operator="day_shift", available=True)))
    start_nav2(humble, *STOCK)
    client = ActionClient(humble.node, actions.NavigateToPose, "navigate_with_help")
    robot.send(client, goal_at(5.0))
    humble.wait_until(lambda: boards[-1].tickets and boards[-1].tickets[0].lease_id, "an offer")
    assert robot.stays_at_rest()

    def send(*points, backwards, **fields):
        pose, safety = topics.ODOM.read(robot.odometry[-1]), robot.safety[-1]
        here = pose.x_m, pose.y_m, pose.yaw_rad
        path = DrawnPath(points=points, backwards=backwards, origin=here, odometry=here, **fields)
        path = replace(path, token=safety.path_token, echo_s=safety.clock_s)
        lease_id, patch = boards[-1].tickets[0].lease_id, (3.0, -0.2, 0.6)
        sent = Reply(operator="day_shift", lease_id=lease_id, answer="path", number=1)
        reply(replace(sent, path=path, keep_out=patch))
        humble.wait_until(lambda: reports and reports[-1].state != "following", "the path's end")
        return reports[-1]

    by_nav2.clear()
    end = send(-0.6, 0.0, 1.0, 1.0, 1.0, -0.5, backwards=(True, False, False), hand_back=True)
    assert (end.state, end.position) == ("arrived", pytest.approx((1.0, -0.5), abs=0.15))
    assert sum(twist.linear.x > 0.1 for twist in by_nav2) > 20
    robot.wait(3)
    planner = ActionClient(humble.node, actions.ComputePathToPose, "compute_path_to_pose")
    planning = robot.send(planner, actions.ComputePathToPose.Goal(goal=goal_at(5.0).pose))
    humble.wait_until(planning.done, "a plan")
    places = [each.pose.position for each in planning.result().result.path.poses]
    assert 1.0 < min(math.hypot(place.x - 3.0, place.y + 0.2) for place in places) < 1.4
