"""Which paths a robot takes, and what it reports of them."""

import uuid
from dataclasses import replace

from assist_common.mission import apprentice
from assist_common.mission.team import Rover
from assist_common.paths import flat, legs_of, length_m, path_fault
from assist_common.records import DrawnPath, PathReport, Ticket
from assist_common.states import PathFault, PathState
from assist_robot.drive import Drive
from assist_robot.path.run import GaveUpError, PathRun

EARLY_S = 1.0  # An echo may be ahead by the error of a console's timing, and no more.


class PathKeeper:
    """A path runs once, from the moment that it is first seen, and whatever holds it ends it.

    It must repeat `token`, which changes whenever the robot is held or let go, and with each path.
    So none that was sent before a stop, or to an earlier router, ever starts.
    """

    def __init__(self, rover: Rover) -> None:
        self.token = uuid.uuid4().hex
        self.run: PathRun | None = None
        self.has_nav2 = False
        self._rover = rover
        self._report: PathReport | None = None  # Of the path that the board shows as followed.
        self._held = ""

    @property
    def report(self) -> PathReport | None:
        run, report = self.run, self._report
        if run and report and (here := run.here):
            return replace(report, position=flat([here.place]), done_m=run.done_m)
        return report

    def review(self, ticket: Ticket | None, held: str, share: float, steady_s: float) -> None:
        """`ticket` is the one whose path is to be followed, and `held` why nothing may move.

        `share` is that of full speed which the age of the picture allows a new path.
        """
        if held != self._held:
            self._held, self.token = held, uuid.uuid4().hex
        report = self._report
        if ticket is None:
            self.run = self._report = None
        elif report is None or (report.lease_id, report.number) != (ticket.lease_id, ticket.number):
            self._begin(ticket, share, steady_s)
        elif held:
            self.give_up(PathFault.STOPPED, held)

    def step(self, sent: Drive, steady_s: float) -> Drive:
        if self.run is None:
            return Drive()
        try:
            drive = self.run.step(sent, steady_s)
        except GaveUpError as error:
            self.give_up(error.code, error.reason)
            return Drive()
        if self.run.arrived:
            self._end(PathState.ARRIVED, "", "it has reached the end of the path")
        return drive

    def give_up(self, code: PathFault, reason: str) -> None:
        if self.run:
            self._end(PathState.FAILED, code, reason)

    def _end(self, state: PathState, code: str, reason: str) -> None:
        if report := self.report:
            self._report = replace(report, state=state, code=code, reason=reason)
        self.run = None

    def _begin(self, ticket: Ticket, share: float, steady_s: float) -> None:
        self.run = None
        self._report = report = PathReport(
            rover=self._rover.id,
            request_id=ticket.request.id,
            operator=ticket.operator,
            lease_id=ticket.lease_id,
            number=ticket.number,
            state=PathState.FOLLOWING,
            path=ticket.path,
        )
        try:
            self._admit(ticket.path, share, steady_s)
            if not (approved := ticket.operator != apprentice.APPRENTICE):
                share = min(share, self._apprentices_share(ticket.path))
        except GaveUpError as error:
            self._end(PathState.FAILED, error.code, error.reason)
        else:
            self.run = PathRun(
                ticket.path, self._rover, share, steady_s, nav2=self.has_nav2, approved=approved
            )
            self._report = replace(report, length_m=self.run.length_m)
            self.token = uuid.uuid4().hex

    def _apprentices_share(self, path: DrawnPath) -> float:
        """Nobody has looked at its path, so it is short and slow, and the scan must guard it."""
        if not self._rover.scan_topic:
            raise GaveUpError(
                PathFault.BLIND, "it takes no path of the apprentice's without a scan"
            )
        if length_m(legs_of(path)) > apprentice.MAX_PATH_M:
            why = f"a path of the apprentice's may be {apprentice.MAX_PATH_M:g} m long"
            raise GaveUpError(PathFault.TOO_LONG, why)
        full_mps = self._rover.operator_limits[0]
        return min(apprentice.MAX_SPEED_SHARE, apprentice.MAX_SPEED_MPS / full_mps)

    def _admit(self, path: DrawnPath, share: float, steady_s: float) -> None:
        rover = self._rover
        if self._held:
            raise GaveUpError(PathFault.STOPPED, self._held)
        if fault := path_fault(path):
            raise GaveUpError(PathFault.INVALID, f"the path is not valid: {fault}")
        if path.token != self.token:
            raise GaveUpError(
                PathFault.STOPPED, "it was stopped, cut off or restarted while the path was sent"
            )
        if not rover.path_max_m:
            raise GaveUpError(PathFault.TOO_LONG, "it takes no paths")
        if (long_m := length_m(legs_of(path))) > rover.path_max_m:
            raise GaveUpError(
                PathFault.TOO_LONG,
                f"the path is {long_m:.1f} m long, and its limit is {rover.path_max_m:g} m",
            )
        if not -EARLY_S <= steady_s - path.echo_s <= rover.path_max_age_s:
            raise GaveUpError(
                PathFault.TOO_OLD, f"the path took over {rover.path_max_age_s:g} s to reach it"
            )
        if not share > 0:
            raise GaveUpError(PathFault.NO_PICTURE, "it may not move without a fresh picture")
