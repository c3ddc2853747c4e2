"""Who has a robot, by the selector's board and the stops."""

from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.records import Board, Ticket
from assist_common.states import LEASE_STATES, Mode, TicketState, Way
from assist_robot.selector_link import SelectorLink
from assist_tasks.registry import task_for

_NO_ARM = {
    Mode.HALTED: "The robot is stopped",
    Mode.PAUSED: "The mission is paused",
    Mode.WAITING: "Nobody has control",
}


class Control:
    """Call `read_board` and then `settle` whenever time has passed or `link` has changed."""

    def __init__(self, rover: Rover, link: SelectorLink) -> None:
        self.mode, self.operator, self.lease_id = Mode.WAITING, "", 0
        self.way = ""  # The mode of help in which the lease is used.
        self.lease: Ticket | None = None
        self.operators: set[str] = set()
        self.wants_arm = False  # Somebody has been asked to help with the arm.
        self._rover, self._link = rover, link
        self._board: Board | None = None
        self._tickets: list[Ticket] = []
        self._sightless: set[str] = set()
        self._void_lease = 0

    def follow(self, mission: Mission) -> None:
        """Take up the mission's operators."""
        self.operators = {operator.id for operator in mission.operators}
        simulated = {operator.id for operator in mission.operators if operator.simulated}
        self._sightless = {APPRENTICE} if self._rover.external else {APPRENTICE, *simulated}

    @property
    def by_sight(self) -> bool:
        """Whether somebody who works by a camera has been asked to help.

        Simulated operators work a simulated rover without one, and the apprentice goes by the scan.
        """
        return any(t.operator and t.operator not in self._sightless for t in self._tickets)

    @property
    def halted(self) -> bool:
        board, name = self._link.board, self._rover.id
        return bool(self._link.book.holding(name) or (board and name in board.halted))

    @property
    def following(self) -> Ticket | None:
        return next((each for each in self._tickets if each.state == TicketState.FOLLOWING), None)

    @property
    def path_bar(self) -> str:
        """Why no path may be followed; empty if one may."""
        link, ticket = self._link, self.following
        if self.halted:
            return "it was stopped"
        lost = link.cut_off or not link.knows_stops or (ticket and not self._holds(ticket))
        return "it lost touch with the selector" if lost else ""

    @property
    def arm_bar(self) -> str:
        """Why whoever has control may not move the arm; empty if they may."""
        if self.mode in _NO_ARM:
            return _NO_ARM[self.mode]
        if self.mode == Mode.AUTONOMY or (self.lease and self._is_for_arm(self.lease)):
            return ""
        return "This task needs no arm" if self.way == Way.ARM else "The base is being driven"

    def void_lease(self) -> None:
        self._void_lease = self.lease_id or self._void_lease

    def read_board(self) -> None:
        if (board := self._link.board) is not self._board:
            tickets = board.tickets if board else ()
            self._board = board
            self._tickets = [each for each in tickets if each.request.rover == self._rover.id]
            self.wants_arm = any(t.operator and self._is_for_arm(t) for t in self._tickets)
        self.lease = None if self._link.cut_off else next(filter(self._holds, self._tickets), None)

    def settle(self, *, on_path: bool, looped: bool) -> bool:
        """Whether control has changed, which it also does between the base and the arm."""
        before, lease = (self.mode, self.operator, self.lease_id, self.way == Way.ARM), self.lease
        self.mode = self._rightful(on_path=on_path, looped=looped)
        holder = (lease.operator, lease.lease_id, lease.mode) if lease else ("", 0, "")
        self.operator, self.lease_id, self.way = holder
        return before != (self.mode, self.operator, self.lease_id, self.way == Way.ARM)

    def _rightful(self, *, on_path: bool, looped: bool) -> Mode:
        board, link, lease = self._board, self._link, self.lease
        if self.halted:
            return Mode.HALTED
        in_doubt = not link.knows_stops or (link.cut_off and self._rover.on_lost_link == "rest")
        if board is None or in_doubt or ((self._tickets or looped) and not lease):
            return Mode.WAITING
        if lease and lease.state == TicketState.LEASED:
            return Mode.OPERATOR
        if lease:
            return Mode.PATH if on_path else Mode.WAITING
        return Mode.PAUSED if board.paused else Mode.AUTONOMY

    def _holds(self, ticket: Ticket) -> bool:
        return ticket.state in LEASE_STATES and ticket.lease_id != self._void_lease

    def _is_for_arm(self, ticket: Ticket) -> bool:
        """Mars has planar tasks in this mode too, which have a tool of their own."""
        request = ticket.request
        if ticket.mode != Way.ARM or not self._rover.arm:
            return False
        return bool(
            self._rover.external or request.opened_by or task_for(request.task_type).has_props
        )
