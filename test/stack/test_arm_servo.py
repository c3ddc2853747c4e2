"""The router and the check-up, against scripted services of MoveIt Servo and of a gripper."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from assist_common.arm import topics as arm_topics
from assist_common.standard import Twist
from assist_common.topics import Delivery, Topic
from assist_robot.checkup.arm import ArmCheck
from support.arm_rig import ARM, ArmStack

STARTS = {"humble": ["start_servo"], "jazzy": ["switch_command_type", "pause_servo"]}
STATUS = {"humble": "std_msgs/msg/Int8", "jazzy": "moveit_msgs/msg/ServoStatus"}
BY_ACTION = {"gripper": {"action": "fingers/go", "joint": "finger", "open": 0.04, "max_effort": 9}}


class Services:
    """Each answers after 30 ms."""

    def __init__(self, rig, release, **parameters):
        self.starts, self.calls, self.missing, self.agrees = STARTS[release], [], "", True
        self.parameters = {
            "command_in_type": "unitless",
            "scale.linear": 0.4,
            "scale.rotational": 0.8,
            "incoming_command_timeout": 0.1,
            "status_topic": "~/status",
            "command_out_type": "trajectory_msgs/JointTrajectory",
            "publish_joint_positions": True,
            **parameters,
        }
        self._answers = []
        rig.bus.every(0.03, self._answer)

    def offered_by(self, node):
        return {f"{node}/{name}": [] for name in self.starts} if node == "/servo_node" else {}

    def fault(self, name, type_name):
        return f"this ROS lacks {type_name}" if type_name.startswith(self.missing or "?") else ""

    def call(self, name, type_name, fields, hear):
        response = SimpleNamespace(success=self.agrees, accepted=self.agrees)
        if name.endswith("get_parameters"):
            given = [self.parameters.get(n.removeprefix("moveit_servo.")) for n in fields["names"]]
            values = [SimpleNamespace(string_value=v, double_value=v, bool_value=v) for v in given]
            response.values = [] if None in given else values
        else:
            self.calls.append((name.rpartition("/")[2], fields))
        self._answers.append((hear, response))

    def _answer(self):
        answers, self._answers = self._answers, []
        for hear, response in answers:
            hear(response)


def with_servo(rig, release="jazzy", arm=(), **parameters):
    stack = ArmStack(rig, arm, Services(rig, release, **parameters))
    rig.wait(1)
    return stack


def serve_gripper(rig, kind):
    kind = f"control_msgs/action/{kind}_FeedbackMessage"
    rig.node_bus("fingers").publisher(Topic("fingers/go/_action/feedback", kind, Delivery.EVENTS))


@pytest.mark.parametrize("release", STARTS)
def test_servo_is_started_for_a_lease_and_not_before(rig, release):
    stack = with_servo(rig, release)
    assert stack.services.calls == []
    stack.lease()
    rig.wait(5)
    expected = {"humble": [{}], "jazzy": [{"command_type": 1}, {"data": False}]}[release]
    assert stack.services.calls == list(zip(STARTS[release], expected, strict=True))
    assert stack.state.held == ""


@pytest.mark.parametrize(
    ("parameters", "sent"),
    [
        ({}, (0.25, 0.625)),
        ({"scale.linear": 5.0}, (0.02, 0.625)),
        ({"scale.linear": 0.05}, (1.0, 0.3125)),  # Humble drops a command past 1.
        ({"command_in_type": "speed_units"}, (0.1, 0.5)),
    ],
)
def test_twists_are_in_the_units_that_servo_tells(rig, parameters, sent):
    stack = with_servo(rig, arm={"tip_frame": "tool"}, **parameters).lease()
    stack.jog(0.06, 0, 1, 0, 0, 0, 1)
    twist = stack.arm.twists[0]
    assert (twist.linear[1], twist.angular[2], twist.frame) == (
        *map(pytest.approx, sent),
        "arm_base",
    )


@pytest.mark.parametrize(
    ("release", "jog_s", "exact"),
    [("humble", 0.05, False), ("humble", 1, True), ("jazzy", 0.05, True)],
)
def test_no_zero_follows_a_move_that_humbles_servo_may_have_missed(rig, release, jog_s, exact):
    stack = with_servo(rig, release).lease()
    stack.arm.scales = 0.4, 0.8
    for _ in range(2):
        stack.arm.twists.clear()
        stack.jog(jog_s, 0, 1)
        rig.wait(1)
        sizes = [max(map(abs, (*twist.linear, *twist.angular))) for twist in stack.arm.twists]
        assert sizes[0] > 0.1 and sizes[-1] < 1e-6
        assert (0 in sizes) == exact


def test_a_scale_that_changes_while_servo_runs_is_taken_up(rig):
    stack = with_servo(rig).lease()
    stack.services.parameters["scale.linear"] = 2.0
    rig.wait(3)
    stack.jog(0.06, 0, 1)
    assert stack.arm.twists[0].linear[1] == pytest.approx(0.05)


def test_a_programs_twists_keep_their_meaning(rig):
    stack = with_servo(rig, arm={"autonomy_topic": "mine"})
    twist = Twist(frame="arm_base", linear=(0.0, 0.1, 0.0), angular=(0.0, 0.05, 0.0))
    rig.node_bus("program").publisher(replace(arm_topics.TWIST, name="mine"))(twist)
    rig.wait(0.01)
    (passed,) = stack.arm.twists
    assert (*passed.linear, *passed.angular) == pytest.approx((*twist.linear, *twist.angular))


@pytest.mark.parametrize(
    ("parameters", "why"),
    [
        ({"command_in_type": None}, "units are unknown"),
        ({"command_in_type": "furlongs"}, "needs speed_units"),
        ({"scale.linear": 0.0}, "scales above 0"),
        ({"incoming_command_timeout": 0.02}, "0.05 s or more"),
    ],
)
def test_a_servo_whose_settings_will_not_do_is_sent_nothing(rig, parameters, why):
    stack = with_servo(rig, **parameters).lease()
    stack.jog(0.5, 1)
    assert why in stack.state.held and not stack.arm.twists


@pytest.mark.parametrize(
    ("release", "output", "positions", "held"),
    [
        ("humble", "std_msgs/Float64MultiArray", False, True),
        ("humble", "std_msgs/Float64MultiArray", True, False),
        ("humble", "trajectory_msgs/JointTrajectory", False, False),
        ("jazzy", "std_msgs/Float64MultiArray", False, False),
    ],
)
def test_a_servo_that_would_leave_the_arm_running_is_sent_nothing(
    rig, release, output, positions, held
):
    stack = with_servo(rig, release, command_out_type=output, publish_joint_positions=positions)
    stack.lease().jog(0.5, 1)
    assert ("would run on" in stack.state.held, not stack.arm.twists) == (held, held)


def test_the_arm_is_held_until_servo_has_started(rig):
    stack = with_servo(rig)
    stack.services.missing, stack.services.agrees = "moveit_msgs", False
    assert "lacks moveit_msgs" in stack.lease().state.held
    stack.services.missing = ""
    stack.jog(3, 1)
    assert stack.state.held == "Servo refused switch_command_type" and not stack.arm.twists
    stack.services.agrees = True
    stack.jog(3, 1)
    assert stack.arm.twists


def test_a_listener_is_not_taken_for_a_plain_one_until_its_services_would_be_known(rig):
    stack = with_servo(rig, **{"scale.linear": 5.0}).lease()
    stack.services.starts = []
    rig.wait(0.5)
    stack.jog(0.5, 0, 1)
    assert "not yet known" in stack.state.held and not stack.arm.twists
    stack.jog(1, 0, 1)
    assert stack.arm.twists[0].linear[1] == pytest.approx(0.1)


@pytest.mark.parametrize("lingers", [False, True])
def test_a_servo_that_has_restarted_is_started_again(rig, lingers):
    stack = with_servo(rig, "humble").lease()
    twists = arm_topics.twist(stack.mission.rovers[0].arm)
    events = [stack.arm.bus.close, lambda: rig.node_bus("servo_node").subscribe(twists, print)]
    for event in reversed(events) if lingers else events:
        event()
        rig.wait(1)
    assert [name for name, _ in stack.services.calls] == ["start_servo"] * 2


def test_a_killed_servo_that_lingers_beside_its_successor_is_explained(rig):
    stack = with_servo(rig, "humble").lease()
    rig.node_bus("servo_node").subscribe(arm_topics.twist(stack.mission.rovers[0].arm), print)
    rig.wait(1)
    assert stack.state.held.startswith("/servo_node is there twice; if it has restarted")


@pytest.mark.parametrize(("release", "code"), [("humble", 4), ("jazzy", 5)])
def test_servos_status_is_read_by_its_releases_own_codes(rig, release, code):
    stack = with_servo(rig, release).lease()
    rig.publisher(Topic("/servo_node/status", STATUS[release], Delivery.STREAM))(code)
    rig.wait(0.2)
    assert stack.state.warnings == ("Servo halts at a collision",)
    rig.wait(0.6)
    assert stack.state.warnings == ()


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ("GripperCommand", {"position": 0.0, "max_effort": 9.0}),
        ("ParallelGripperCommand", {"name": ["finger"], "position": [0.0], "effort": [9.0]}),
    ],
)
def test_a_grip_is_one_goal_which_is_never_sent_later_or_cancelled(rig, kind, command):
    stack = with_servo(rig, arm=BY_ACTION).lease()
    calls = stack.services.calls = []
    assert "nothing serves fingers/go" in stack.order(grip="open").note
    assert stack.state.warnings == ("The gripper cannot be reached",)
    serve_gripper(rig, kind)
    rig.wait(1)
    stack.order(grip="close")
    stack.stop()
    rig.wait(3)
    assert [(name, fields["goal"]) for name, fields in calls] == [
        ("send_goal", {"command": command})
    ]


def test_a_goal_that_is_rejected_is_told(rig):
    stack = with_servo(rig, arm=BY_ACTION).lease()
    serve_gripper(rig, "GripperCommand")
    stack.services.agrees = False
    stack.order(grip="close")
    rig.wait(0.2)
    assert stack.state.warnings == ("The gripper rejected the order",)


def checked(rig, arm=(), spoil=lambda stack: None):
    stack = with_servo(rig, arm=arm)
    stack.router.bus.close()
    check = ArmCheck(rig.node_bus("checkup"), stack.services, stack.mission.rovers[0].arm)
    rig.wait(1.5)
    spoil(stack)
    rig.wait(2.5)
    assert not stack.arm.twists and not stack.arm.grips and not stack.services.calls
    return [*check.findings()]


def test_the_check_up_of_a_good_arm(rig):
    assert [(each.state, each.detail) for each in checked(rig)] == [
        (
            "ok",
            "/servo_node hears /servo_node/delta_twist_cmds, and takes 1 for 0.4 m/s and 0.8 rad/s",
        ),
        ("ok", "6 joints put tool at 0.567, 0.000, 0.245 on arm_base"),
        ("ok", "fingers/commands takes its orders"),
    ]


def falter(stack):
    stack.arm.reports = False
    stack.rig.wait(0.4)
    stack.arm.reports = True


def intrude(stack):
    stack.rig.node_bus("joy").publisher(arm_topics.twist(stack.mission.rovers[0].arm))


@pytest.mark.parametrize(
    ("arm", "spoil", "state", "words"),
    [
        ({"tool_frame": "tol"}, id, "missing", "did you mean"),
        ({"tip_frame": "l3"}, id, "missing", "not fixed to l3"),
        ({"tip_frame": ""}, id, "note", "taken to turn about tool"),
        ({"box_m": [0, 0, 0, 0.1, 0.1, 0.1]}, id, "note", "outside box_m"),
        ({"camera_frame": "lens"}, id, "note", "give the camera a pose"),
        ({"camera": {"topic": "wrist/image_raw"}}, id, "note", "set fov_rad"),
        ({"gripper": {**ARM["gripper"], "joint": "thumb"}}, id, "wrong", "no thumb"),
        (BY_ACTION, id, "missing", "nothing serves fingers/go"),
        ({}, lambda stack: setattr(stack.services, "missing", "moveit"), "wrong", "lacks moveit"),
        ({}, lambda stack: setattr(stack.services, "starts", []), "note", "is not MoveIt Servo"),
        ({}, falter, "wrong", "silent for 0.4"),
        ({}, intrude, "wrong", "/joy also publishes"),
    ],
)
def test_the_check_up_names_what_an_arm_lacks(rig, arm, spoil, state, words):
    (found,) = (each for each in checked(rig, arm, spoil) if each.state != "ok")
    assert found.state == state and words in found.detail
