"""The paths that run while the operator is free, each as a small tile."""

from dataclasses import replace

from assist_common.records import Ticket
from assist_common.states import PathState, TicketState
from teleop_ui import words
from teleop_ui.operator.seat import Seat
from teleop_ui.screen.parts import Bar, Button, Group, Text, card, row

MAX_TILES = 6


def tiles(seat: Seat) -> Group | None:
    """The newest come last, and the Delete key cancels the last."""
    tickets = shown_tickets(seat)
    cards = [_tile(seat, ticket, n, ticket is tickets[-1]) for n, ticket in enumerate(tickets)]
    if more := len(seat.paths.tickets) - len(tickets):
        cards.insert(0, card("more_paths", "", Text(f"{more} more"), share=0))
    return row("paths", *cards) if cards else None


def shown_tickets(seat: Seat) -> list[Ticket]:
    return sorted(seat.paths.tickets, key=lambda ticket: ticket.lease_id)[-MAX_TILES:]


def _tile(seat: Seat, ticket: Ticket, index: int, last: bool) -> Group:
    report, rover = seat.paths.report(ticket), ticket.request.rover
    name, aim = f"path_{ticket.lease_id}", f"{ticket.lease_id} {ticket.number}"
    if ticket.state == TicketState.RETURNED:
        told = Text(f"{rover} is yours next. {words.sentence(ticket.note)}", "strong")
        return card(name, "", told, tone="warn")
    cancelling = ticket.lease_id in seat.paths.cancels
    state, share = "the path is on its way", 0.0
    if report and report.state == PathState.FOLLOWING and 0 <= report.done_m < 1e4:
        state = f"{report.done_m:.0f} of {report.length_m:.0f} m"
        share = round(min(report.done_m / max(report.length_m, 0.01), 1.0), 2)
    elif report:
        state = report.reason
    cancel = Button(f"cancel_path_{index + 1}", "Cancel path", enabled=not cancelling, aim=aim)
    head = row(
        "head",
        Text(f"{rover}: {'cancelling' if cancelling else state}", "strong", share=1),
        replace(cancel, key="Del") if last else cancel,
    )
    return card(name, "", head, Bar(share), tone="info")
