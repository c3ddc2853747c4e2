"""The panels' logic on real topics, with no window."""

from dataclasses import replace

from assist_common import topics
from assist_common.records import Briefing, Member, Roster, RunInfo
from support.selector_bench import make_mission
from teleop_ui.operator.status import status_of
from teleop_ui.robots import Robots
from teleop_ui.supervisor.summary import headline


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
    consoles, view = (seated(ros), seated(ros)), OverviewFeed(ros.node).overview

    def both_say(text, owners):
        def said():
            statuses = status_of(consoles[1]), headline(view)
            return all(
                text in f"{status.title} {status.detail}"
                and {stop.owner for stop in status.shown} == owners
                for status in statuses
            )

        ros.wait_until(said, f"{text}, with stops by {owners}")

    ros.wait_until(lambda: consoles[0].seat.held and consoles[1].claim.taken, "one holder")
    consoles[1].press("escape", "stop")
    both_say("STOPPED: cart pat stopped cart", {"pat"})
    selector.process.kill()
    view.stop_all()
    both_say("No word from the selector", {"pat", "supervisor"})
    assert "not yet stored" in headline(view).detail
    consoles[1].press("r", "release")
    both_say("STOPPED", {"supervisor"})
    view.act("resume", headline(view))
    both_say("CONNECTION LOST", set())
    ros.publisher(topics.CMD_VEL.of("cart"))
    both_say("ALARM", set())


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
    announce(RunInfo(name="mission"))
    ros.wait_until(lambda: seat.briefing is None, "the briefing to go")
