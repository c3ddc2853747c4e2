"""What a team's own robot uses: the action, plain velocities, and `assist doctor --robot`."""

import json
from dataclasses import replace

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.action import ActionClient, ActionServer
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, LaserScan

from assist_common import topics
from assist_common.records import Presence, Reply, Score, Stop
from assist_msgs.action import AskForHelp
from support import wire
from support.selector_bench import make_mission

MISSION = make_mission(["a"], [{"id": "cart", "autonomy_topic": "cart/cmd_vel_nav"}])
JPEG = b"\xff\xd8\xff" + bytes(200_000)
SUCCEEDED, CANCELED, ABORTED = 4, 5, 6


class Goal:
    def __init__(self, rig, client, **fields):
        self.rig, self.feedback = rig, []
        goal = AskForHelp.Goal(**{"rover": "cart", "task_type": "path", **fields})
        sending = client.send_goal_async(goal, lambda told: self.feedback.append(told.feedback))
        rig.wait_until(sending.done, "the goal's acceptance")
        self.handle = sending.result()
        self.ending = self.handle.get_result_async()

    def wait_for(self, state):
        self.rig.wait_until(lambda: self.feedback and self.feedback[-1].state == state, state)

    def result(self):
        self.rig.wait_until(self.ending.done, "the result")
        return self.ending.result().status, self.ending.result().result


def test_the_action_outlives_the_selector_and_its_answer_is_scored_later(rig):
    selector = rig.start_node("selector", MISSION)
    rig.start_node("help_action", MISSION)
    questions, outcomes = rig.listen(topics.QUESTION.of("a")), rig.listen(topics.OUTCOMES)
    boards, present = rig.listen(topics.BOARD), rig.publisher(topics.PRESENCE)
    respond, score = rig.publisher(topics.REPLIES), rig.publisher(topics.SCORES)
    wire.every(rig.node, 0.3, lambda: present(Presence(operator="a", available=True)))
    client = ActionClient(rig.node, AskForHelp, "assist/ask_for_help")
    rig.wait_until(client.server_is_ready, "the action")

    status, result = Goal(rig, client, choices=["only one"]).result()
    assert (status, result.ending) == (ABORTED, "refused")
    assert "2 to 9 different choices" in result.note

    goal = Goal(rig, client)
    goal.wait_for("offered")
    goal.handle.cancel_goal_async()
    status, result = goal.result()
    assert (status, result.ending) == (CANCELED, "withdrawn")

    goal = Goal(rig, client, choices=["clear", "blocked"], picture=JPEG, score_within_s=600.0)
    goal.wait_for("offered")
    selector.process.kill()
    rig.wait_for_exit(selector)
    questions.clear()
    rig.start_node("selector", MISSION)
    rig.wait_until(lambda: questions and questions[-1].picture == JPEG, "the picture")

    def answer():
        for ticket in boards[-1].tickets:
            lease = {"operator": "a", "lease_id": ticket.lease_id}
            respond(Reply(answer="answered", choice="blocked", note="a pallet", **lease))

    wire.every(rig.node, 0.3, answer)
    status, result = goal.result()
    assert (status, result.choice, result.note) == (SUCCEEDED, "blocked", "a pallet")
    late = Score(request_id=result.request_id, rover="cart", lease_id=result.lease_id, score=0.5)
    wire.every(rig.node, 0.3, lambda: score(late))
    rig.wait_until(lambda: outcomes[-1].score == 0.5, "the late score")
    assert "Traceback" not in rig.logs()


@pytest.mark.parametrize(
    "topic", [topics.CMD_VEL, topics.CMD_VEL_STAMPED], ids=["plain", "stamped"]
)
def test_a_plain_velocity_drives_until_a_stop_and_a_second_publisher_is_named(rig, topic):
    rig.start_node("selector", MISSION)
    rig.start_node("control_router", MISSION, rovers="*")
    twists, safety = rig.listen(topics.CMD_VEL.of("cart")), rig.listen(topics.SAFETY.of("cart"))
    publish, order = (
        rig.publisher(replace(topic, name="cart/cmd_vel_nav")),
        rig.publisher(topics.STOP),
    )
    rig.publisher(topics.ODOM.of("cart"))  # This makes it the base, and no loop.
    twist = Twist()
    twist.linear.x = 0.4
    message = twist if topic is topics.CMD_VEL else TwistStamped(twist=twist)
    wire.every(rig.node, 0.05, lambda: publish(message))
    rig.wait_until(lambda: twists and twists[-1].linear.x == 0.4, "autonomy's speed")
    wire.every(rig.node, 0.5, lambda: order(Stop()))
    rig.wait_until(lambda: safety[-1].stops and not twists[-1].linear.x, "the stop")
    rig.publisher(topics.CMD_VEL.of("cart"))
    alarm = "cart: /test also publishes /cart/cmd_vel, so a stop may not hold"
    rig.wait_until(lambda: safety[-1].alarms == (alarm,), "the alarm")  # DDS tells the name late.


def test_the_doctor_names_what_a_live_robot_lacks(rig):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rig.node.create_subscription(Twist, "cart/cmd_vel", print, latched)
    rig.publisher(replace(topics.ODOM, name="odom"))
    camera = rig.publisher(topics.CAMERA.of("cart"))
    picture = Image(width=2, height=2, step=8, encoding="32FC1", data=bytes(16))
    wire.every(rig.node, 0.1, lambda: camera(picture))
    laser, scan = rig.node.create_publisher(LaserScan, "scan", 1), LaserScan()
    scan.header.frame_id = "laser"
    wire.every(rig.node, 0.1, lambda: laser.publish(scan))
    mission = make_mission(["a"], [{"id": "cart", "scan_topic": "scan"}])
    given = "--mission", rig.mission_file(mission), "--domain", rig.domain
    doctor = rig.assist("doctor", "--robot", "cart", *given, "--json")
    assert rig.wait_for_exit(doctor) == 1, doctor.output
    found = {c["name"]: (c["state"], c["detail"]) for c in json.loads(doctor.output)["checks"]}
    assert found["cmd_vel"][0] == found["camera"][0] == "wrong"
    assert "asks for transient local durability, which" in found["cmd_vel"][1]
    assert "32FC1" in found["camera"][1]
    assert "if it is /odom, name that as odom_topic" in found["odom"][1]
    assert "its frame 'laser' cannot be placed" in found["scan"][1]


def test_the_code_of_an_impossible_nav2_goal_reaches_the_caller(rig):
    action = pytest.importorskip("nav2_msgs.action", reason="needs nav2_msgs").NavigateToPose
    if not hasattr(action.Result, "error_code"):
        pytest.skip("needs Jazzy's nav2_msgs")

    def refuse(handle):
        handle.abort()
        return action.Result(error_code=204)

    ActionServer(rig.node, action, "navigate_to_pose", refuse)
    rig.start_node("selector", MISSION)
    rig.start_node("control_router", MISSION, rover="cart")
    rig.start_node("nav2_help", rover="cart")
    boards, client = rig.listen(topics.BOARD), ActionClient(rig.node, action, "navigate_with_help")
    rig.wait_until(lambda: client.server_is_ready() and len(boards) > 5, "the nodes")
    sending = client.send_goal_async(action.Goal())
    rig.wait_until(sending.done, "the goal's acceptance")
    ending = sending.result().get_result_async()
    rig.wait_until(ending.done, "the result")
    assert (ending.result().status, ending.result().result.error_code) == (ABORTED, 204)
    assert "the goal is outside the map" in ending.result().result.error_msg
    assert not any(board.tickets for board in boards)
