"""The steps that every part of the selector takes: store an entry, hand back, end an offer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeGuard

from assist_common.errors import RefusedError
from assist_common.mission.model import Mission
from assist_common.records import Decision, HelpRequest, Outcome, Release, Reply, Stop
from assist_common.states import Answer, Cause, Ending, TicketState
from assist_common.stops.book import new_stop
from assist_selector.dispatch import Dispatcher
from assist_selector.endings import outcome_of
from assist_selector.entries import Entry
from assist_selector.journal import Journal, JournalWriteError
from assist_selector.open_request import OpenRequest
from assist_selector.outages import Outages
from assist_selector.reach import Reach
from assist_selector.state import SelectorState
from assist_selector.stop_keeper import StopKeeper

Announcement = Decision | Outcome | Reply | HelpRequest


def is_announced(entry: object) -> TypeGuard[Announcement]:
    """Of replies, those that end an operator's part, which alone name their request.

    Of requests, those that no robot has sent.
    """
    if isinstance(entry, HelpRequest):
        return bool(entry.opened_by)
    if isinstance(entry, Reply):
        return bool(entry.request_id)
    return isinstance(entry, Decision | Outcome)


class Ledger:
    """Every change is journalled, then announced, then applied."""

    def __init__(
        self,
        mission: Mission,
        state: SelectorState,
        journal: Journal,
        announce: Callable[[Announcement], None],
    ) -> None:
        self.mission = mission
        self.state = state
        self.revision = self.clock_resets = 0
        self.now_s = self.steady_s = 0.0
        self.journal = journal
        self.frozen = False
        self.damage = ""  # What the supervisor is told of a repaired journal.
        self.stops = StopKeeper(state, journal.path.parent, self.commit, self._revoke_all)
        self.reach = Reach(state)
        self._outages = Outages(state, self.commit)
        self._announce = announce

    def dispatcher(self) -> Dispatcher:
        return Dispatcher(self.mission, self.state, self.reach, self.now_s, self.steady_s)

    def commit(self, *entries: Entry) -> None:
        """What a robot asked shares its wait for the disk with the offer, or else with `settle`."""
        self.revision += 1
        unspoken = all(isinstance(e, HelpRequest) and not is_announced(e) for e in entries)
        self._write(self.journal.append, *entries, for_later=unspoken)
        for entry in entries:
            if is_announced(entry):
                self._announce(entry)
            self.state.apply(entry)
        if any(isinstance(entry, Stop | Release) for entry in entries):
            self.stops.save()

    def settle(self) -> None:
        """Call this before the state is shown to anybody."""
        self._write(self.journal.settle)

    def _write(self, write: Callable[..., object], *arguments: Any, **options: Any) -> None:
        try:
            write(*arguments, **options)
        except JournalWriteError:
            self.frozen = True
            self._outages.begin(self.now_s)
            raise

    def ready(self) -> bool:
        """Whether times can be taken now. Any outage is first taken out of them."""
        if not self.now_s or self.frozen:
            return False
        self._outages.catch_up(self.now_s, self.steady_s)
        return True

    def check_mode(self, case: OpenRequest, mode: str) -> None:
        """The operator may keep the mode in use, or take one that the links can carry."""
        if mode != case.mode and mode not in (dispatcher := self.dispatcher()).modes(
            case, case.operator
        ):
            why = dispatcher.bars(case, case.operator) or "the request does not allow it"
            raise RefusedError(f"{case.operator} cannot use the mode {mode!r:.70}: {why}")

    def step(self, case: OpenRequest, reply: Reply) -> None:
        """Store a reply after which the lease goes on."""
        self.commit(
            replace(reply, stamp_s=self.now_s, operator=case.operator, lease_id=case.lease_id)
        )

    def accept(self, case: OpenRequest) -> None:
        self.step(case, Reply(answer=Answer.ACCEPT))

    def respond(self, case: OpenRequest, reply: Reply) -> None:
        """A robot that needs someone on site is stopped, since they will walk up to it."""
        reply = replace(
            reply,
            stamp_s=self.now_s,
            request_id=case.request.id,
            rover=case.request.rover,
            operator=case.operator,
            lease_id=case.lease_id,
        )
        if reply.answer == Answer.PASSED:
            self.end(case, Ending.PASSED, 0.0, reply)
        elif reply.answer == Answer.ON_SITE:
            stop = new_stop(case.operator, reply.rover, Cause.ON_SITE, reply.note, self.now_s)
            self.end(case, Ending.ON_SITE, 0.0, stop, reply)
        elif reply.answer == Answer.RETRY or case.request.opened_by:  # No score will come.
            self.end(case, Ending.UNSCORED, None, reply)
        else:
            self.commit(reply)

    def _revoke_all(self) -> None:
        for case in self.state.active:
            if case.state != TicketState.SCORING and self.now_s:
                self.end(case, Ending.REVOKED)

    def end(
        self, case: OpenRequest, ending: Ending, score: float | None = None, *first: Entry
    ) -> None:
        reply = next((entry for entry in first if isinstance(entry, Reply)), case.reply)
        if case.keep_out and not reply.answer:
            reply = Reply(keep_out=case.keep_out)
        state, limits = self.state, self.mission.help
        outcome = outcome_of(
            case, ending, score, state=state, limits=limits, now_s=self.now_s, reply=reply
        )
        self.commit(*first, outcome)
