"""What came before: the robot's earlier requests at this place, for whoever helps it now."""

from collections.abc import Iterator

from assist_common.records import Earlier, Precedent, Roster, Ticket
from teleop_ui import words
from teleop_ui.screen.parts import Group, Line, Lines, card
from teleop_ui.sites import zone_of


def earlier_card(earlier: Earlier, ticket: Ticket, roster: Roster, note: str) -> Group | None:
    """`note` is one that came with this request, and is too long for the banner."""
    own = (earlier.request_id, earlier.rover) == (ticket.request.id, ticket.request.rover)
    past, zone = earlier.requests if own else (), zone_of(roster, ticket.request.rover)
    lines = [Line("↪", note, tone="info")] if note else []
    lines += (line for each in past for line in _lines(roster, each, zone))
    title = "Asked here before" if past else "Note"
    aside = words.count(earlier.count, "time") if past else ""
    return card("earlier", title, Lines(tuple(lines), ""), aside=aside) if lines else None


def _lines(roster: Roster, past: Precedent, zone: str) -> Iterator[Line]:
    who = f" ({words.named(roster, past.operator)})" if past.operator else ""
    yield Line("", past.done + who, heading=True)
    for note in past.notes:
        yield Line("✎", note, tone="info")
    asked = past.reason or words.spoken(past.task_type)
    yield Line("", f"{words.moment(past.stamp_s, zone)} · {asked}", minor=True)
