"""`assist agent` on a robot's own ROS graph, joined to a service that has no ROS."""

import io
import math
import signal
import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from PIL import Image as Picture
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import BatteryState, Image, LaserScan

from assist_common import topics
from assist_common.link import readings
from assist_common.records import Command, Release, Reply, Stop
from assist_msgs.action import AskForHelp
from assist_selector.client import HelpClient
from assist_server.gateway.credentials import add_robot
from support.agent_rig import AgentRig


class Base:
    """A robot with the usual topics. Its base has been remapped, and takes a stamped velocity."""

    def __init__(self, node):
        self.speeds = []
        node.create_subscription(TwistStamped, "/cmd_vel_base", self._drive, 10)
        scan = LaserScan(angle_increment=math.pi / 2, range_max=9.0, ranges=[1.0, 2.0, 3.0, 4.0])
        scan.header.frame_id = "base_link"
        forward, odometry = Twist(), Odometry()
        forward.linear.x, odometry.pose.pose.position.x = 0.25, 7.0
        said = {
            "/cmd_vel": forward,
            "/odom": odometry,
            "/scan": scan,
            "/battery_state": BatteryState(percentage=0.5),
            "/front/image_raw": Image(height=2, width=2, step=2, encoding="mono8", data=b"abcd"),
            "/front/depth/image_raw": Image(),
        }
        ends = [(node.create_publisher(type(m), name, 1), m) for name, m in said.items()]
        node.create_timer(0.1, lambda: [end.publish(message) for end, message in ends])
        grid = OccupancyGrid(data=[n * 7919 % 101 for n in range(300 * 200)])
        grid.info.width, grid.info.height, grid.info.resolution = 300, 200, 0.05
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_publisher(OccupancyGrid, "/map", latched).publish(grid)

    def _drive(self, message):
        self.speeds.append(round(message.twist.linear.x, 3))


@pytest.fixture
def service(tmp_path):
    with AgentRig(tmp_path) as service:
        service.attend("ann")
        yield service


def test_an_agent_finds_the_topics_and_serves_the_robots_programs(rig, service):
    base, rosters = Base(rig.node), service.listen(topics.ROSTER)
    given = "--server", service.url, "--code", add_robot(service.out, "cart").code
    agent = rig.assist("agent", *given, "--state", rig.folder / "cart", "--domain", rig.domain)
    rig.wait_until(lambda: base.speeds[-1:] == [0.25], "autonomy", 60)
    for found in ("/cmd_vel_base (TwistStamped", "camera: /front/image_raw", "scan: /scan"):
        rig.wait_until(lambda found=found: found in agent.output, found, 10)
    assert "depth" not in agent.output
    assert f"ROS_DOMAIN_ID={rig.domain}\n" in (rig.folder / "cart" / "ros.env").read_text()
    rig.wait_until(lambda: rosters[-1].robots[0].camera_names == ("/front/image_raw",), "its entry")
    poses, batteries = (
        service.listen(topics.ODOM.of("cart")),
        service.listen(readings.BATTERY.of("cart")),
    )
    rig.wait_until(lambda: poses and batteries, "an idle robot's readings", 10)
    assert (poses[-1].x_m, batteries[-1].share) == (7.0, 0.5)

    def lease():
        def tickets(state):
            return [ticket for ticket in service.boards[-1].tickets if ticket.state == state]

        number = rig.wait_until(lambda: tickets("offered"), "an offer")[0].lease_id
        reply(Reply(operator="ann", lease_id=number, answer="accept"))
        rig.wait_until(lambda: tickets("leased"), "a lease")
        return number

    reply, ended = service.bus.publisher(topics.REPLIES), []
    scans, maps = service.listen(readings.SCAN.of("cart")), service.listen(readings.MAP.of("cart"))
    client = HelpClient(rig.node, "cart", judge=lambda _: (0.75, True), on_end=ended.append)
    client.ask("docking", "cannot see the dock")
    back = Command(sender="ann", lease_id=lease(), drive=-0.5)
    drive = service.bus.publisher(topics.OPERATOR_COMMAND.of("cart"))
    rig.wait_until(lambda: drive(back) or base.speeds[-1] == -0.4, "the operator's command")
    rig.wait_until(lambda: scans and maps, "the scan and the map")
    assert scans[-1].ranges_m[[0, 90, 180, 270]].tolist() == [1, 2, 3, 4]
    assert Picture.open(io.BytesIO(maps[-1].png)).size == (300, 200)
    client.finish()
    assert rig.wait_until(lambda: ended, "the outcome")[0].score == 0.75

    action = ActionClient(rig.node, AskForHelp, "assist/ask_for_help")
    rig.wait_until(action.server_is_ready, "the action")
    for rover, ending in (("other", "refused"), ("cart", "answered")):
        goal = AskForHelp.Goal(rover=rover, task_type="look", choices=["clear", "blocked"])
        rig.wait_until((sent := action.send_goal_async(goal)).done, "the goal's acceptance")
        result = sent.result().get_result_async()
        if rover == "cart":
            reply(Reply(operator="ann", lease_id=lease(), answer="answered", choice="clear"))
        rig.wait_until(result.done, "the result")
        assert result.result().result.ending == ending

    stops = service.listen(topics.STOPS)
    stop, release = rig.publisher(topics.STOP), rig.publisher(topics.RELEASE)
    bumper = Stop(owner="bumper", rover="cart", number=1)
    rig.wait_until(lambda: stop(bumper) or (stops and stops[-1].stops), "the program's stop")
    assert stops[-1].stops[0].owner == "cart/bumper"
    lift = Release(sender="bumper", stops=(bumper,))
    rig.wait_until(lambda: release(lift) or not stops[-1].stops, "its release")
    base.speeds.clear()
    rig.wait_until(lambda: base.speeds[-1:] == [0.25], "autonomy again")

    agent.process.send_signal(signal.SIGTERM)
    assert rig.wait_for_exit(agent) == 0, agent.output
    until_s = time.monotonic() + 0.3
    rig.wait_until(lambda: time.monotonic() > until_s)
    assert base.speeds[-1] == 0 and "Traceback" not in agent.output
