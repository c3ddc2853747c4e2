"""The panels' logic on their topics, with no window."""

from itertools import count

from assist_common import topics
from assist_common.records import Briefing, Member, Roster, RunInfo
from support.selector_bench import make_mission
from teleop_ui.feeds.panels import OverviewFeed, open_console
from teleop_ui.operator.status import status_of
from teleop_ui.supervisor.summary import headline


def seated(rig):
    console = open_console(rig.bus, "pat")
    rig.bus.every(0.05, console.tick)
    return console


def test_stops_and_alarms_reach_both_panels_with_and_without_the_selector(rig):

    mission = make_mission(operators=("pat",), rovers=("cart",))
    selector = rig.start_node("selector", mission)
    rig.start_node("control_router", mission, rover="cart")
    consoles, view = [seated(rig), seated(rig)], OverviewFeed(rig.bus).overview

    def both_say(text, owners):
        def said():
            statuses = status_of(consoles[1]), headline(view)
            held = statuses[0].shown, view.safety.stops(["cart"])
            return all(text in f"{each.title} {each.detail}" for each in statuses) and all(
                {stop.owner for stop in stops} == owners for stops in held
            )

        try:
            rig.wait_until(said, f"{text}, with stops by {owners}")
        finally:
            print(status_of(consoles[1]), headline(view), view.safety.reports, sep="\n")

    def one_holds():
        consoles.sort(key=lambda console: console.claim.taken)  # Either may claim first.
        return consoles[0].seat.held and consoles[1].claim.taken and consoles[1].seat.rover

    rig.wait_until(one_holds, "one holder")
    consoles[1].press("escape", "stop")
    both_say("STOPPED: cart pat stopped cart", {"pat"})
    selector.bus.close()
    view.stop_all()
    both_say("No word from the selector", {"pat", "supervisor"})
    assert "not yet stored" in headline(view).detail
    assert "resume" not in headline(view).actions
    rig.publisher(topics.CMD_VEL.of("cart"))
    both_say("ALARM", {"pat", "supervisor"})


def test_a_study_that_has_ended_does_not_cover_the_next_run(rig):

    briefings = topics.BRIEFING.of("pat")
    (conductor := rig.bus.branch()).publisher(briefings)(Briefing(phase="done"))
    announce = rig.publisher(topics.RUN_INFO)
    announce(RunInfo(name="study"))
    rig.publisher(topics.ROSTER)(Roster(operators=(Member(id="pat"),)))
    seat = seated(rig).seat
    rig.wait_until(lambda: seat.briefing and seat.member, "the briefing")
    conductor.close()
    seeds = count()  # The seat may have missed the study's own announcement, which was replaced.
    rig.bus.every(0.2, lambda: announce(RunInfo(name="mission", seed=next(seeds))))
    rig.wait_until(lambda: seat.briefing is None, "the briefing to go")
