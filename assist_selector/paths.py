"""A lease while its robot follows a path: the operator is free, and gets it back if it fails."""

from dataclasses import replace

from assist_common.mission.apprentice import APPRENTICE
from assist_common.records import PathReport, Reply
from assist_common.request_key import key_of
from assist_common.states import Answer, Availability, Ending, PathState, TicketState, Way
from assist_selector.admission import MAX_REASON, admit_patches, admit_path
from assist_selector.entries import Outage
from assist_selector.ledger import Ledger
from assist_selector.open_request import OpenRequest

REPORT_SILENT_S = 5.0  # And twice the round trip and jitter of the robot's link.


class Paths:
    """Paths are numbered within a lease, so a late repeat of a reply or a report does nothing."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._state = ledger, ledger.state
        self._heard_s: dict[tuple[int, int], float] = {}  # By lease and number.

    def interrupt(self) -> None:
        """The selector has not been listening, so no robot has been silent."""
        self._heard_s.clear()

    def send(self, case: OpenRequest, reply: Reply) -> None:
        if case.occupies and reply.number == case.number + 1:
            self._ledger.check_mode(case, Way.PATH)
            path, patches = admit_path(reply), admit_patches(reply)
            sent = Reply(answer=Answer.PATH, number=reply.number, path=path, keep_out=patches)
            self._ledger.step(case, replace(sent, source=case.source_of(reply)))

    def cancel(self, case: OpenRequest, reply: Reply) -> None:
        if (case.state, case.number) == (TicketState.FOLLOWING, reply.number):
            self._end(case, "the path was cancelled")

    def hear_report(self, report: PathReport) -> None:
        case = self._state.cases.get(key_of(report))
        about = TicketState.FOLLOWING, report.lease_id, report.number
        if case is None or about != (case.state, case.lease_id, case.number):
            return
        self._heard_s[case.lease_id, case.number] = self._ledger.steady_s
        if report.state == PathState.FOLLOWING or not self._ledger.ready():
            return
        if report.state != PathState.ARRIVED:
            self._end(case, report.reason or "the robot gave up the path")
        elif case.path.hand_back:
            # The apprentice only frees a robot, so one that would score that at once tries again.
            retries = case.source == APPRENTICE and not case.request.scores_later
            answer = Answer.RETRY if retries else Answer.FINISHED
            self._ledger.respond(case, Reply(answer=answer, keep_out=case.keep_out))
        else:
            self._end(case, "the robot is at the end of the path")

    def expire(self) -> None:
        ledger, before, self._heard_s = self._ledger, self._heard_s, {}
        for case in self._state.active:
            if case.state != TicketState.FOLLOWING:
                continue
            key = case.lease_id, case.number
            heard_s = self._heard_s[key] = before.get(key, ledger.steady_s)
            slack_s = ledger.reach.robot(case.request.rover).slack_s
            if ledger.steady_s - heard_s > REPORT_SILENT_S + 2 * slack_s:
                rover, name = case.key
                ledger.commit(Outage(stamp_s=ledger.now_s, request_id=name, rover=rover))
                self._end(case, "the robot has sent no word of the path")

    def bring_back(self) -> None:
        """A request whose path has ended is its operator's next. If they have gone, anybody's."""
        ledger = self._ledger
        for case in self._state.active:
            if case.state != TicketState.RETURNED:
                continue
            if (operator := self._state.team.get(case.operator)) is None or not ledger.ready():
                continue
            availability = operator.availability(ledger.now_s, ledger.steady_s)
            if availability in (Availability.ABSENT, Availability.AWAY):
                ledger.end(case, Ending.LOST)
            elif case.operator not in self._state.busy:
                ledger.accept(case)

    def _end(self, case: OpenRequest, why: str) -> None:
        if case.operator == APPRENTICE:
            self._ledger.respond(case, Reply(answer=Answer.PASSED, note=why[:MAX_REASON]))
            return
        ended = Reply(answer=Answer.CANCEL_PATH, number=case.number)
        self._ledger.step(case, replace(ended, note=why[:MAX_REASON]))
