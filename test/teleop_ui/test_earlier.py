"""What came before a request, on its operator's screen."""

from dataclasses import replace

from assist_common import records as r
from support.panel_rig import ConsoleRig

PAST = r.Precedent(stamp_s=40.0, reason="Stuck", operator="sim_a", done="Passed on", notes=("oil",))
EARLIER = r.Earlier(request_id="q", rover="r1", count=7, requests=(PAST,))


def test_the_earlier_requests_of_this_request_alone_are_shown():
    rig = ConsoleRig()
    rig.offer()
    for other in ({"request_id": "old"}, {"rover": "r2"}, {"requests": ()}):
        rig.seat.hear(replace(EARLIER, **other))
        assert rig.part("earlier") is None
    rig.seat.hear(EARLIER)
    told = [line.text for line in rig.part("earlier").parts[0].lines]
    assert told == ["Passed on (sim_a (simulated))", "oil", "0:40 · Stuck"]
    assert rig.part("earlier").aside == "7 times"
    rig.seat.hear(r.Briefing(phase="trial"))
    assert rig.part("earlier") is None


def test_a_long_note_is_shown_whole_and_leaves_the_banner_to_the_reason():
    rig, note = ConsoleRig(), "Passed on by lee: " + "the left wheel slips. " * 20
    rig.offer()
    rig.show(tickets=(replace(rig.board.tickets[0], note=note),))
    assert rig.screen.banner.detail.endswith("No progress for 8 s. · It comes with a note.")
    assert rig.part("earlier").parts[0].lines[0].text == note
