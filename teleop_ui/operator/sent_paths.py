"""The paths that an operator has sent, for as long as their requests are open."""

from collections.abc import Sequence

from assist_common.paths import Patch
from assist_common.records import PathReport, Reply, Ticket
from assist_common.states import Answer, TicketState

ASIDE = (TicketState.FOLLOWING, TicketState.RETURNED)


class SentPaths:
    def __init__(self) -> None:
        self.tickets: list[Ticket] = []  # Those that do not have the operator's attention.
        self.cancels: dict[int, Reply] = {}  # By lease. Sent, but their effect is not yet seen.
        self.patches: dict[int, list[Patch]] = {}  # By lease.
        self._reports: dict[int, PathReport] = {}

    def report(self, ticket: Ticket) -> PathReport | None:
        """The robot's latest word on the ticket's latest path."""
        report = self._reports.get(ticket.lease_id)
        return report if report and report.number == ticket.number else None

    def hear_report(self, report: PathReport) -> None:
        self._reports[report.lease_id] = report

    def hear_tickets(self, own: Sequence[Ticket]) -> None:
        self.tickets = [ticket for ticket in own if ticket.state in ASIDE]
        running = {(t.lease_id, t.number) for t in own if t.state == TicketState.FOLLOWING}
        leases = {ticket.lease_id for ticket in own}
        self.cancels = {n: each for n, each in self.cancels.items() if (n, each.number) in running}
        self.patches = {n: each for n, each in self.patches.items() if n in leases}
        self._reports = {n: each for n, each in self._reports.items() if n in leases}

    def cancel(self, ticket: Ticket, now_s: float) -> Reply:
        self.cancels[ticket.lease_id] = reply = Reply(
            stamp_s=now_s,
            operator=ticket.operator,
            lease_id=ticket.lease_id,
            answer=Answer.CANCEL_PATH,
            number=ticket.number,
        )
        return reply
