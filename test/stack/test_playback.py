"""The supervisor's panel beside a bag that is being played. The test stands for the player."""

from dataclasses import replace

from assist_common import topics
from assist_common.records import Board, ControlState, Roster, Stop, Stops
from assist_data.bag.names import stored_name
from teleop_ui.feeds.panels import OverviewFeed


def test_a_panel_shows_a_recording_lifts_none_of_its_stops_and_prefers_a_live_selector(rig):
    def play(topic, record):
        rig.publisher(replace(topic, name=stored_name(f"/{topic.name}")))(record)

    panel, server = (
        OverviewFeed(rig.bus).overview,
        OverviewFeed(rig.bus, played=False).overview,
    )
    releases, stops = rig.listen(topics.RELEASE), rig.listen(topics.STOP)
    stop = Stop(owner="supervisor", rover="cart", origin="a", number=1)
    play(topics.BOARD, Board(recoveries=3))
    play(topics.ROSTER, Roster(rovers=("cart",)))
    play(topics.STOPS, Stops(stops=(stop,)))
    play(topics.CONTROL.of("cart"), ControlState(rover="cart", mode="halted"))
    rig.wait_until(lambda: panel.controls and panel.safety.stops(["cart"]), "the recording")
    assert (panel.board.recoveries, server.connected) == (3, False)

    panel.safety.sender.release([stop], 0.0)
    rig.publisher(topics.BOARD)(Board(recoveries=9))
    rig.wait_until(lambda: panel.board.recoveries == 9, "the live board")
    play(topics.BOARD, Board(recoveries=4))
    panel.stop_all()
    rig.wait_until(lambda: len(stops) > 5, "a few repeats")
    assert (panel.board.recoveries, releases) == (9, [])
