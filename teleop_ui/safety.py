"""Stops, alarms and signs of life, as both panels know and tell them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from assist_common.records import Board, ControlState, Receipt, Release, Roster, Safety, Stop, Stops
from assist_common.states import Cause, Mode
from assist_common.stops.book import MAX_REASON
from assist_common.stops.rules import SUPERVISOR, includes
from assist_common.stops.sender import SILENCE_S, StopSender
from assist_common.stops.sites import site_in
from assist_data.activity import Activity
from teleop_ui import words
from teleop_ui.sites import zone_of
from teleop_ui.words import Remark, Status

BANNER_REASON = 100  # Characters. The supervisor's list has the whole reason.


class SafetyView:
    """Give it all that a panel hears. It never takes a router's old word for the present."""

    def __init__(
        self, owner: str, send: Callable[[Stop | Release], None], steady_s: Callable[[], float]
    ) -> None:
        self.sender = StopSender(owner, send, steady_s)
        self.reports: dict[str, Safety] = {}  # The latest, however old.
        self.controls: dict[str, ControlState] = {}
        self._board, self._roster = Board(), Roster()
        self._steady_s = steady_s
        self._heard_s: dict[tuple[type, str], float] = {}

    def hear(self, news: object, owner: str = "") -> None:
        """`owner` is the rover or operator whose topic it came on."""
        self._heard_s[type(news), owner] = self._steady_s()
        match news:
            case Board():
                self._board = news
            case Roster():
                self._roster = news
            case ControlState():
                self.controls[owner] = news
            case Stops():
                self.sender.hear_stops(news)
            case Receipt():
                self.sender.hear_receipt(news)
            case Safety():
                self.reports[owner] = news
                self.sender.hear_safety(news)

    def silence_s(self, kind: type, owner: str = "") -> float:
        return self._steady_s() - self._heard_s.get((kind, owner), -math.inf)

    @property
    def selector_silent(self) -> bool:
        return min(self.silence_s(Board), self.silence_s(Stops)) > SILENCE_S

    def stops(self, rovers: Sequence[str]) -> list[Stop]:
        """With no rover known, those that hold all."""
        return self.sender.in_force(rovers or [""])

    def held(self, rover: str) -> bool:
        """Whether the rover should be at rest for a stop, confirmed or not."""
        return bool(self.stops([rover]))

    def activity(self, rover: str) -> Activity:
        """The one verdict on whether a robot is at work, for pages, metrics and reports."""
        control, report = self._control(rover), self._report(rover)
        if control is None:
            return Activity.UNKNOWN
        if control.mode == Mode.HALTED and self.held(rover):
            return Activity.HALTED
        if self._unserved(report):
            return Activity.UNSERVED
        return Activity.SILENT if self._silence(rover) else Activity(control.mode)

    def trouble(self, rover: str) -> str:
        """Why the robot cannot be taken to be at work; empty if nothing is known against it."""
        if self._control(rover) is None:
            return "no word from its router"
        return self._unserved(self._report(rover)) or self._silence(rover)

    def state(self, rover: str) -> Remark:
        """Who or what has the rover, in a few words."""
        if self.alarms(rover):
            return Remark("bad", "ALARM")
        if self.held(rover):
            return Remark("bad", "STOPPED" if self.confirmed(rover) else "stop NOT CONFIRMED")
        if trouble := self.trouble(rover):
            return Remark("warn", trouble)
        return Remark("plain", words.driver(self.controls[rover], self._roster))

    def alarms(self, rover: str) -> tuple[str, ...]:
        report = self._report(rover)
        return report.alarms if report else ()

    def describe(self, stop: Stop, most: int = MAX_REASON) -> str:
        """Its owner, robot, time and cause, and `most` characters of its reason."""
        owner = words.named(self._roster, stop.owner) or "an unnamed program"
        zone = zone_of(self._roster, stop.rover)
        when = f" at {words.moment(stop.stamp_s, zone)}" if stop.stamp_s > 0 else ""
        site = site_in(stop.rover)
        what = f"all robots of {site}" if site else stop.rover or "all robots"
        pressed = f"{'The supervisor' if stop.owner == SUPERVISOR else owner} stopped {what}{when}"
        causes: dict[str, str] = {
            Cause.ON_SITE: f"{what} needs someone on site, said {owner}{when}",
            Cause.EXPIRED: f"{what} is held, since its request expired{when}",
            Cause.LOST: f"Stopped {what}{when}, since stored stops were lost",
        }
        text = causes.get(stop.cause, pressed)
        if stop.reason:
            text += f": {stop.reason[:most].rstrip('. ')}{' […]' if stop.reason[most:] else ''}"
        if includes(self.sender.releasing, stop):
            return f"{text} (being released)"
        return f"{text} (not yet stored)" if stop in self.sender.unstored else text

    def stop_status(self, rovers: Sequence[str], most: int = 4) -> Status | None:
        """A banner for the stops on these rovers, to which a panel adds its actions."""
        stops = self.stops(rovers)
        if not stops:
            return None
        named = {stop.rover for stop in stops}
        held = [rover for rover in rovers if rover in named or "" in named]
        widest_first = sorted(stops, key=lambda stop: bool(stop.rover))
        told = dict.fromkeys(self.describe(stop, BANNER_REASON) for stop in widest_first[:most])
        more = [f"and {len(stops) - most} more"] if stops[most:] else []
        facts = ["; ".join([*told, *more])]
        title = f"STOPPED: {words.some(held)}"
        if not held or not all(map(self.confirmed, held)):
            doubtful = words.some([rover for rover in held if not self.confirmed(rover)])
            title = f"STOP NOT CONFIRMED: {doubtful or 'all robots'}"
            facts.append("Until its router confirms, a robot may be moving")
        if self.selector_silent:
            facts.append("No word from the selector")
        detail = " ".join(f"{fact}." for fact in facts)
        return Status("bad", "■", title, detail, shown=tuple(stops))

    def alarmed(self, rovers: Sequence[str], status: Status) -> Status:
        """Put any alarm above the status, whose words and actions stay."""
        alarmed = [rover for rover in rovers if self.alarms(rover)]
        if not alarmed:
            return status
        alarms = [alarm.rstrip(".") for rover in alarmed for alarm in self.alarms(rover)]
        stopped = status.sign == "■"  # Under an alarm, STOPPED would be a false comfort.
        rest = status.detail if stopped else f"{status.title}. {status.detail}"
        title = f"ALARM: a stop may not hold {words.some(alarmed)}"
        detail = f"{words.some(alarms, between='. ')}. {rest}"
        return replace(status, tone="bad", sign="!", title=title, detail=detail, alarm=True)

    def _unserved(self, report: Safety | None) -> str:
        if self.selector_silent:
            return "unserved: no word from the selector"
        if self._board.frozen:
            return "held: the selector cannot write its journal"
        if report and not report.knows_stops:
            return "its router waits for the selector"
        return "its router is cut off from the selector" if report and report.cut_off else ""

    def _silence(self, rover: str) -> str:
        """A robot without odometry has nothing to say while its autonomy is not in control."""
        report = self._report(rover)
        if report is None or 0 <= report.silent_s <= SILENCE_S:
            return ""
        if not report.has_odometry and self.controls[rover].mode != Mode.AUTONOMY:
            return ""
        if report.silent_s < 0:
            return "the robot has never been heard"
        return f"the robot is silent for {words.clock(report.silent_s)}"

    def blind(self, rover: str) -> str:
        """Why its router keeps it from being driven; empty while it has a picture or needs none."""
        report = self._report(rover)
        if report is None or report.picture_age_s <= report.picture_stop_s:
            return ""
        return report.picture_fault or "No fresh picture from its camera"

    def _control(self, rover: str) -> ControlState | None:
        fresh = self.silence_s(ControlState, rover) <= SILENCE_S
        return self.controls.get(rover) if fresh else None

    def _report(self, rover: str) -> Safety | None:
        return self.reports[rover] if self.silence_s(Safety, rover) <= SILENCE_S else None

    def confirmed(self, rover: str) -> bool:
        return self.sender.confirmed(rover)
