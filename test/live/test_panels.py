"""The panels' logic on real topics, with no window."""

import time
from dataclasses import replace
from itertools import count

import pytest

from assist_common import topics
from assist_common.frame import Frame
from assist_common.mission.file import write_mission
from assist_common.records import Ask, Briefing, HelpRequest, Member, Roster, RunInfo
from support.scripted_robot import ENTRY, START, ScriptedRobot
from support.selector_bench import make_mission
from teleop_ui.aim import SETTLE_S
from teleop_ui.operator import screen
from teleop_ui.operator.status import status_of
from teleop_ui.robots import Robots
from teleop_ui.supervisor import fleet
from teleop_ui.supervisor.summary import event_lines, headline


def look(ros):
    """A person takes a moment to see what has appeared."""
    until_s = time.monotonic() + SETTLE_S + 0.2
    ros.wait_until(lambda: time.monotonic() > until_s)


def seated(ros):
    from assist_common.ros import wire
    from teleop_ui.ros.feeds import open_console

    console = open_console(ros.node, "pat")
    wire.every(ros.node, 0.05, console.tick)
    return console


def test_stops_and_alarms_reach_both_panels_with_and_without_the_selector(ros):
    from teleop_ui.ros.feeds import OverviewFeed

    mission = make_mission(operators=("pat",), rovers=("cart",))
    selector = ros.start_node("selector", mission)
    ros.start_node("control_router", mission, rover="cart")
    consoles, view = [seated(ros), seated(ros)], OverviewFeed(ros.node).overview

    def both_say(text, owners):
        def said():
            statuses = status_of(consoles[1]), headline(view)
            held = statuses[0].shown, view.safety.stops(["cart"])
            return all(text in f"{each.title} {each.detail}" for each in statuses) and all(
                {stop.owner for stop in stops} == owners for stops in held
            )

        try:
            ros.wait_until(said, f"{text}, with stops by {owners}")
        finally:
            print(status_of(consoles[1]), headline(view), view.safety.reports, sep="\n")

    def one_holds():
        consoles.sort(key=lambda console: console.claim.taken)  # Either may claim first.
        return consoles[0].seat.held and consoles[1].claim.taken and consoles[1].seat.rover

    ros.wait_until(one_holds, "one holder")
    consoles[1].press("escape", "stop")
    both_say("STOPPED: cart pat stopped cart", {"pat"})
    selector.process.kill()
    view.stop_all()
    both_say("No word from the selector", {"pat", "supervisor"})
    assert "not yet stored" in headline(view).detail
    assert not headline(view).actions
    ros.publisher(topics.CMD_VEL.of("cart"))
    both_say("ALARM", {"pat", "supervisor"})


def test_a_robots_own_topics_are_shown_driven_sideways_and_followed_over_a_reload(ros):
    from assist_common.ros import wire
    from teleop_ui.ros.feeds import Consoles, OverviewFeed

    robot = ScriptedRobot(ros.node)
    limits = {"offer_timeout_s": 300, "recovery_limit_s": 300}
    file = ros.mission_file(make_mission(operators=("pat", "kim"), rovers=[ENTRY], help=limits))
    ros.start_node("selector", file, service=True)
    ros.start_node("control_router", file, rover="cart")
    hub, view = Consoles(ros.node), OverviewFeed(ros.node).overview
    pat, ask = hub.open("pat"), ros.publisher(topics.ASKS)
    wire.every(ros.node, 0.05, pat.tick)

    def offer(name, **fields):
        asked = Ask(request=HelpRequest(id=name, rover="cart", task_type=name), **fields)
        asking = wire.every(ros.node, 0.5, lambda: ask(asked))
        ros.wait_until(lambda: pat.seat.ticket and pat.seat.ticket.request.id == name, name)
        asking.cancel()

    def readers(topic):
        return sum(each.topic_name == topic for each in ros.node.subscriptions)

    ros.wait_until(lambda: screen.ground(pat).scan and screen.ground(pat).backdrop, "the map")
    assert pat.place == pytest.approx((START.real, START.imag))
    assert (readers("/scan"), readers("/rear/image_raw")) == (1, 0)
    kim = hub.open("kim")  # It never ticks, so it takes no seat.
    ros.wait_until(lambda: screen.ground(kim).backdrop and kim.place, "what was latched")
    assert readers("/map") == 1
    hub.close(kim)
    ros.wait_until(lambda: (shown := fleet.ground(view)).backdrop and shown.markers, "its map")

    offer("path", kind="choice", choices=("clear", "blocked"))
    ros.wait_until(lambda: pat.question, "the question")
    look(ros)
    pat.press("2", "number_2")
    pat.press("enter", "confirm")
    ros.wait_until(lambda: "answered blocked" in str([*event_lines(view)]), "the answer")

    offer("docking", kind="drive")
    look(ros)
    pat.press("enter", "confirm")
    ros.wait_until(lambda: pat.seat.driving and screen.cameras(pat)[1].frame, "control")
    pat.press("q", "spin_left")
    ros.wait_until(lambda: robot.place.imag > START.imag + 0.1, "sideways motion")
    assert "battery 64%" in screen.sight(pat).readings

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
    ros.wait_until(lambda: screen.ground(pat).backdrop, "the map again")
    assert (readers("/scan"), readers("/front/image_raw/compressed")) == (0, 0)


def test_the_camera_is_read_reliably_until_a_best_effort_driver_comes(ros):
    from rclpy.qos import ReliabilityPolicy
    from sensor_msgs.msg import Image

    from assist_common.ros import wire
    from teleop_ui.ros.readers import Reader, camera

    topic, frames = topics.CAMERA.of("cart"), []
    reader = Reader(ros.node, camera(Robots()["cart"], 0), frames.append)
    wire.every(ros.node, 0.1, reader.match)
    ros.publisher(topic)

    def reading():
        return [each.qos_profile.reliability for each in ros.node.subscriptions]

    ros.wait_until(lambda: reading() == [ReliabilityPolicy.RELIABLE], "a reliable reader")
    send = ros.publisher(replace(topic, delivery=topics.Delivery.LOSSY))
    ros.wait_until(lambda: send(Image(encoding="mono16", is_bigendian=1)) or frames, "a frame")
    assert frames[0].big_endian


def test_a_study_that_has_ended_does_not_cover_the_next_run(ros):
    from assist_common.ros import wire

    briefings = topics.BRIEFING.of("pat")
    conductor = ros.node.create_publisher(
        wire.message_type(briefings.type_name), briefings.name, wire.QOS[briefings.delivery]
    )
    conductor.publish(wire.to_message(Briefing(phase="done")))
    announce = ros.publisher(topics.RUN_INFO)
    announce(RunInfo(name="study"))
    ros.publisher(topics.ROSTER)(Roster(operators=(Member(id="pat"),)))
    seat = seated(ros).seat
    ros.wait_until(lambda: seat.briefing and seat.member, "the briefing")
    ros.node.destroy_publisher(conductor)
    seeds = count()  # The seat may have missed the study's own announcement, which was replaced.
    wire.every(ros.node, 0.2, lambda: announce(RunInfo(name="mission", seed=next(seeds))))
    ros.wait_until(lambda: seat.briefing is None, "the briefing to go")
