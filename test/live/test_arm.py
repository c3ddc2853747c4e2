"""An arm on a real ROS graph, behind the services, parameters and actions that its makers define.

The arm and its Servo are scripted. What needs moveit_msgs or control_msgs skips without them.
"""

import time
from functools import partial

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

import yaml
from rclpy.action import ActionServer
from std_srvs.srv import SetBool, Trigger

from assist_common import topics
from assist_common.mission.file import write_mission
from assist_common.records import Look
from assist_common.ros.bus import RosBus
from assist_common.video.levels import BEST
from assist_selector.client import HelpClient
from assist_server.gateway.credentials import add_robot
from support.agent_rig import AgentRig
from support.arm_rig import ARM, URDF, Hand, LaggingArm
from support.selector_bench import make_mission

SCALES = 2.0, 0.8
PARAMETERS = {
    "command_in_type": "unitless",
    "scale.linear": SCALES[0],
    "scale.rotational": SCALES[1],
    "incoming_command_timeout": 0.1,
    "status_topic": "~/status",
    "command_out_type": "trajectory_msgs/JointTrajectory",
    "publish_joint_positions": True,
}


class Robot:
    """Its arm follows no twist until Servo has been started."""

    def __init__(self, rig, ending, release, action):
        gripper = {"action": "fingers/go", "joint": "finger", "open": 0.04, "max_effort": 9}
        self.entry = {"cameras": [], "arm": {**ARM, "gripper": gripper} if action else ARM}
        self.mission = make_mission(["ann"], [{"id": "cart", "external": True, **self.entry}])
        node = rig.add_node("servo_node")
        for name, value in PARAMETERS.items():
            node.declare_parameter(f"moveit_servo.{name}", value)
        self.arm = arm = LaggingArm(RosBus(node), self.mission.rovers[0].arm, lead_s=-40.0)
        arm.scales, arm.blocked = SCALES, True
        arm.describe(URDF)
        if release == "humble":
            node.create_service(Trigger, "~/start_servo", self._start)
        else:
            services = pytest.importorskip("moveit_msgs.srv", reason="needs moveit_msgs")
            if not hasattr(services, "ServoCommandType"):
                pytest.skip("needs Jazzy's moveit_msgs")
            node.create_service(services.ServoCommandType, "~/switch_command_type", self._start)
            node.create_service(SetBool, "~/pause_servo", self._agree)
        if action:
            actions = pytest.importorskip("control_msgs.action", reason="needs control_msgs")
            self._action = getattr(actions, action, None) or pytest.skip(f"needs {action}")
            ending(ActionServer(node, self._action, "fingers/go", self._grip).destroy)

    def _start(self, request, response):
        self.arm.blocked = getattr(request, "command_type", 1) != 1
        return self._agree(request, response)

    def _agree(self, request, response):
        response.success = not getattr(request, "data", False)
        return response

    def _grip(self, goal):
        position = goal.request.command.position
        self.arm.grips.append(position if isinstance(position, float) else position[0])
        goal.succeed()
        return self._action.Result()


@pytest.fixture
def make_robot(rig, request):
    """An action's server would keep its node on the graph, into the next test."""
    return partial(Robot, rig, request.addfinalizer)


class People:
    """What a `Hand` needs, on the service's bus."""

    def __init__(self, rig, bus, every):
        self.bus, self.every, self.publisher = self, every, bus.publisher
        self._subscribe, self.wait_until = bus.subscribe, rig.wait_until

    def listen(self, topic):
        self._subscribe(topic, (heard := []).append)
        return heard

    def wait(self, seconds):
        until_s = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() > until_s)


def work(rig, arm, hand):
    rig.wait_until(lambda: hand.safeties and hand.safeties[-1].knows_stops, "the router", 60)
    client = HelpClient(rig.node, "cart", judge=lambda _: (1.0, True), on_end=print)
    client.ask("picking", "it slipped", modes=["arm"])
    hand.accept()
    rig.wait_until(lambda: not (arm.blocked or hand.state.held or hand.state.warnings), "Servo", 20)
    hand.fields = {"jog": (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)}
    rig.wait_until(lambda: arm.place[1] > 0.02, "the jog", 20)
    hand.fields = {}
    assert max(twist.linear[1] for twist in arm.twists) == pytest.approx(0.1 / SCALES[0])
    assert hand.order(grip="close").note == ""
    rig.wait_until(lambda: hand.state.holding, "the grip", 20)
    hand.stop()
    rig.wait_until(lambda: hand.state.held == "The robot is stopped", "the stop", 20)
    hand.rig.wait(0.5)
    sent = len(arm.twists)
    hand.jog(1, 0, -1, grip="open", token=hand.state.token)
    assert (len(arm.twists), arm.grips) == (sent, [0.0])


KINDS = [("humble", ""), ("humble", "GripperCommand"), ("jazzy", "ParallelGripperCommand")]


@pytest.mark.parametrize(("release", "action"), KINDS)
def test_a_router_starts_servo_and_works_the_arm(rig, make_robot, release, action):
    robot = make_robot(release, action)
    rig.start_node("selector", robot.mission)
    rig.start_node("control_router", robot.mission, rover="cart")
    work(rig, robot.arm, Hand(People(rig, rig.bus, rig.bus.every), "cart", "ann"))


@pytest.mark.parametrize(("release", "action"), KINDS[::2])
def test_an_agent_does_so_too_and_sends_the_wrist_camera(
    rig, make_robot, tmp_path, release, action
):
    robot = make_robot(release, action)
    (file := tmp_path / "cart.yaml").write_text(yaml.safe_dump(robot.entry))
    with AgentRig(tmp_path) as service:
        people = People(rig, service.bus, lambda *timer: service.call(service.bus.every, *timer))
        given = "--server", service.url, "--code", add_robot(service.out, "cart").code
        rig.assist("agent", file, *given, "--state", tmp_path / "cart", "--domain", rig.domain)
        work(rig, robot.arm, Hand(people, "cart", "ann"))
        rosters = people.listen(topics.ROSTER)
        (info,) = rig.wait_until(lambda: rosters, "the roster")[-1].robots
        video, look = (
            people.listen(topics.VIDEO.of("cart")),
            people.publisher(topics.LOOKS.of("cart")),
        )
        wanted = Look(camera=info.wrist_camera, viewer="ann", level=BEST)
        rig.wait_until(lambda: look(wanted) or video, "the wrist camera", 20)
        assert info.has_arm and info.camera_names == ("wrist/image_raw",)


def test_the_doctor_reads_servos_units_and_starts_nothing(rig, make_robot, tmp_path):
    robot = make_robot("humble", "")
    robot.arm.lead_s = 0.0
    write_mission(robot.mission, file := tmp_path / "cart.yaml")
    doctor = rig.assist("doctor", "--robot", "cart", "--mission", file, "--domain", rig.domain)
    rig.wait_for_exit(doctor)
    assert "takes 1 for 2 m/s and 0.8 rad/s" in doctor.output
    assert "6 joints put tool at 0.567" in doctor.output
    assert robot.arm.blocked and not robot.arm.twists
