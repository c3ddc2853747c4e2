"""What came before: the robot's earlier requests at this place, for whoever helps it now."""

from collections.abc import Iterator

from assist_common.records import Earlier, Precedent, Roster, Ticket
from teleop_ui import words
from teleop_ui.screen.parts import Group, Line, Lines, card
from teleop_ui.sites import zone_of


def earlier_card(earlier: Earlier, ticket: Ticket | None, roster: Roster) -> Group | None:
    if ticket is None or not earlier.requests:
        return None
    if (earlier.request_id, earlier.rover) != (ticket.request.id, ticket.request.rover):
        return None
    zone = zone_of(roster, earlier.rover)
    lines = tuple(line for each in earlier.requests for line in _lines(roster, each, zone))
    aside = words.count(earlier.count, "time")
    return card("earlier", "Asked here before", Lines(lines, ""), aside=aside, share=0)


def _lines(roster: Roster, past: Precedent, zone: str) -> Iterator[Line]:
    who = f" ({words.named(roster, past.operator)})" if past.operator else ""
    yield Line("", past.done + who, heading=True)
    for note in past.notes:
        yield Line("✎", note, tone="info")
    asked = past.reason or words.spoken(past.task_type)
    yield Line("", f"{words.moment(past.stamp_s, zone)} · {asked}", minor=True)
