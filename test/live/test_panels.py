"""The panels' logic on real topics, with no window."""

import time
from dataclasses import replace

import pytest

from assist_common import topics
from assist_common.frame import Frame
from assist_common.mission.file import write_mission
from assist_common.records import HelpRequest
from support.scripted_robot import ENTRY, START, ScriptedRobot
from support.selector_bench import asking, make_mission
from teleop_ui.aim import SETTLE_S
from teleop_ui.operator import views
from teleop_ui.operator.status import status_of
from teleop_ui.robots import Robots
from teleop_ui.supervisor.fleet_map import fleet_map
from teleop_ui.supervisor.summary import event_lines, headline


def look(ros):
    """A person takes a moment to see what has appeared."""
    until_s = time.monotonic() + SETTLE_S + 0.2
    ros.wait_until(lambda: time.monotonic() > until_s)


def test_a_robots_own_topics_are_shown_driven_sideways_and_followed_over_a_reload(ros):
    from support import wire
    from teleop_ui.feeds.panels import Consoles, OverviewFeed

    robot = ScriptedRobot(ros.node)
    limits = {"offer_timeout_s": 300, "recovery_limit_s": 300}
    file = ros.mission_file(make_mission(operators=("pat", "kim"), rovers=[ENTRY], help=limits))
    ros.start_node("selector", file, service=True)
    ros.start_node("control_router", file, rover="cart")
    hub, view = Consoles(ros.bus), OverviewFeed(ros.bus).overview
    pat, ask = hub.open("pat"), ros.publisher(topics.REQUESTS)
    wire.every(ros.node, 0.05, pat.tick)

    def offer(name, **fields):
        asked = asking(HelpRequest(id=name, rover="cart", task_type=name), **fields)
        timer = wire.every(ros.node, 0.5, lambda: ask(asked))
        ros.wait_until(lambda: pat.seat.ticket and pat.seat.ticket.request.id == name, name)
        timer.cancel()

    def readers(topic):
        return sum(each.topic_name == topic for each in ros.node.subscriptions)

    ros.wait_until(lambda: views.ground(pat).scan and views.ground(pat).backdrop, "the map")
    assert pat.place == pytest.approx((START.real, START.imag))
    assert (readers("/scan"), readers("/rear/image_raw")) == (1, 0)
    kim = hub.open("kim")  # It never ticks, so it takes no seat.
    ros.wait_until(lambda: views.ground(kim).backdrop and kim.place, "what was latched")
    assert readers("/map") == 1
    hub.close(kim)

    def mapped():
        shown = fleet_map(view, view.roster.rovers)
        return shown.backdrop and any(mark.kind == "polygon" for mark in shown.marks)

    ros.wait_until(mapped, "its map")

    offer("path", kind="choice", choices=("clear", "blocked"))
    ros.wait_until(lambda: pat.seat.question, "the question")
    look(ros)
    pat.press("2", "number_2")
    pat.press("enter", "confirm")
    ros.wait_until(lambda: "answered blocked" in str([*event_lines(view)]), "the answer")

    offer("docking", kind="drive")
    look(ros)
    pat.press("enter", "confirm")
    ros.wait_until(lambda: pat.seat.driving and views.camera(pat).insets[0].feed.frame, "control")
    pat.press("q", "spin_left")
    ros.wait_until(lambda: robot.place.imag > START.imag + 0.1, "sideways motion")
    assert "battery 64%" in [chip.text for chip in views.camera(pat).low]

    kim = hub.open("kim")
    wire.every(ros.node, 0.05, kim.tick)
    for console, action, note in ((pat, "pass_on", "it slips"), (kim, "on_site", "a strap")):
        ros.wait_until(lambda console=console: console.can_hand_on, "the request")
        assert ("Passed on by pat: it slips" in status_of(console).detail) == (console is kim)
        look(ros)
        console.press("key", action)
        console.notes.write(note)
        console.press("enter", "confirm")
    ros.wait_until(lambda: "on site, said kim at" in headline(view).detail, "the call")
    assert ": a strap" in headline(view).detail
    assert "resume" not in headline(view).actions

    moved = ENTRY | {"cameras": [{"topic": "rear/image_raw"}], "scan_topic": None}
    write_mission(make_mission(operators=("pat", "kim"), rovers=[moved], help=limits), file)
    ros.wait_until(lambda: isinstance(pat.video.frame, Frame), "the other camera")
    ros.wait_until(lambda: views.ground(pat).backdrop, "the map again")
    assert (readers("/scan"), readers("/front/image_raw/compressed")) == (0, 0)


def test_the_camera_is_read_reliably_until_a_best_effort_driver_comes(ros):
    from rclpy.qos import ReliabilityPolicy
    from sensor_msgs.msg import Image

    from assist_common.bus.reader import Reader
    from assist_common.readers import camera

    topic, frames = topics.CAMERA.of("cart"), []
    Reader(ros.bus, camera(Robots()["cart"], 0), frames.append)
    ros.publisher(topic)

    def reading():
        return [each.qos_profile.reliability for each in ros.node.subscriptions]

    ros.wait_until(lambda: reading() == [ReliabilityPolicy.RELIABLE], "a reliable reader")
    send = ros.publisher(replace(topic, delivery=topics.Delivery.LOSSY))
    ros.wait_until(lambda: send(Image(encoding="mono16", is_bigendian=1)) or frames, "a frame")
    assert frames[0].big_endian
