"""The supervisor's list of the robots: what needs attention first, through a filter."""

import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import lru_cache

from assist_common.records import Plan, Stop
from assist_common.states import Cause, Mode, SubtaskStatus, TicketState
from assist_common.stops.rules import series
from teleop_ui import words
from teleop_ui.screen.parts import Line
from teleop_ui.supervisor import links
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import ANYONE, Overview
from teleop_ui.supervisor.summary import filter_of, problems, refusal_text
from teleop_ui.words import Tone

PRESSED = ("", Cause.PRESSED)
MAX_LISTED = 100
MAX_SUBTASKS = 8
MAX_QUEUES = 3  # With more rovers listed, each shows only the subtask in hand.
SUBTASK_MARKS: dict[str, tuple[str, Tone]] = {
    SubtaskStatus.RUNNING: ("▶", "info"),
    SubtaskStatus.FAILED: ("!", "warn"),
    SubtaskStatus.DONE: ("✓", "good"),
    SubtaskStatus.RECOVERED: ("✓", "good"),
    SubtaskStatus.ABANDONED: ("✕", "bad"),
}


class Need(IntEnum):
    """The most urgent first."""

    ALARM = auto()
    UNCONFIRMED = auto()
    ESCALATED = auto()
    TROUBLE = auto()
    STOPPED = auto()
    WAITING = auto()
    HELPED = auto()
    NONE = auto()


@dataclass
class Row:
    rover: str
    state: str
    tone: Tone
    need: Need = Need.NONE
    facts: str = ""  # Its site, battery and link, of those that it has.
    stops: list[Stop] = field(default_factory=list)
    remarks: list[Line] = field(default_factory=list)

    def told(self) -> tuple[str, ...]:
        """What a filter looks through."""
        stops = (f"{s.owner} {words.spoken(s.cause)} {s.reason}" for s in self.stops)
        return self.rover, self.state, self.facts, *stops, *(line.text for line in self.remarks)

    def remark(self, need: Need, sign: str, text: str, tone: Tone) -> None:
        self.need = min(self.need, need)
        self.remarks.append(Line(sign, text, tone=tone, rover=self.rover))


def rows(view: Overview) -> list[Row]:
    """Among equals, by id, with numbers in their order."""
    sites = {site.id: words.site(site) for site in view.roster.sites if view.roster.sites[1:]}
    found = {r: _row(view, r, sites.get(view.robots[r].site, "")) for r in view.roster.rovers}
    for need, rover, sign, remark, tone in _remarks(view):
        if rover in found:
            found[rover].remark(need, sign, remark, tone)
    for ticket in view.board.tickets:
        if row := found.get(ticket.request.rover):
            waits = ticket.state in (TicketState.QUEUED, TicketState.OFFERED)
            row.need = min(row.need, Need.WAITING if waits else Need.HELPED)
            row.tone = "warn" if waits and row.tone == "plain" else row.tone
    return sorted(found.values(), key=lambda row: (row.need, _natural(row.rover)))


@lru_cache(4096)
def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _row(view: Overview, rover: str, site: str) -> Row:
    safety, plan = view.safety, view.plans.get(rover)
    tone, state = safety.state(rover)
    row = Row(rover, state, tone, Need.TROUBLE if tone == "warn" else Need.NONE)
    for alarm in safety.alarms(rover):
        row.remark(Need.ALARM, "!", alarm, "bad")
    if tone == "bad":
        row.need = min(row.need, Need.NONE if safety.confirmed(rover) else Need.UNCONFIRMED)
        for stop in (each for each in safety.stops([rover]) if each.rover):
            row.need = min(row.need, Need.STOPPED if stop.cause in PRESSED else Need.ESCALATED)
            row.stops.append(stop)
        if (trouble := view.trouble(rover)) not in ("", links.OFFLINE):
            row.remark(Need.TROUBLE, "!", trouble.capitalize(), "warn")
    if blind := safety.blind(rover):
        row.remark(Need.TROUBLE, "!", blind, "warn")
    battery = view.batteries.get(rover)
    if battery and battery.low:
        row.remark(Need.TROUBLE, "!", f"Battery low: {battery.share:.0%}", "warn")
    facts = [site]
    if battery and math.isfinite(battery.share) and not battery.low:
        facts.append(f"battery {battery.share:.0%}{', charging' if battery.charging else ''}")
    if view.robots[rover].remote:
        facts.append(_link(view, row))
    row.facts = " · ".join(filter(None, facts))
    if plan and plan.fault:
        row.remark(Need.TROUBLE, "✕", plan.fault, "bad")
    return row


def _link(view: Overview, row: Row) -> str:
    """What is left to say of a robot's link, once any trouble with it is a remark."""
    link = view.link(row.rover)
    if second := links.duplicate(link):
        row.remark(Need.ESCALATED, "!", second, "bad")
    tone, quality = links.quality(link)
    if tone == "plain":
        return quality
    if quality == links.OFFLINE and row.tone == "warn":
        row.state = quality
    else:
        row.remark(Need.TROUBLE, "!", words.sentence(quality), tone)
    return ""


def _stop_line(view: Overview, stop: Stop) -> Line:
    key = _key(stop) if view.may_release(stop) else ""
    return Line("■", view.safety.describe(stop), tone="bad", rover=stop.rover, release=key)


def _key(stop: Stop) -> str:
    return hashlib.sha256(repr((series(stop), stop.number)).encode()).hexdigest()[:16]


def release(view: Overview, key: str, giver: Giver = ANYONE) -> None:
    """The one stop whose line had this key, and no later one."""
    stops = [stop for stop in view.safety.stops(view.roster.rovers) if _key(stop) == key]
    if stops and view.may_release(stops[0]):
        view.release(stops, giver)
    else:
        giver.tell("Nothing was released: that stop has changed, or the selector cannot lift it.")


def _remarks(view: Overview) -> Iterator[tuple[Need, str, str, str, Tone]]:
    for problem in problems(view):
        if problem.rover and problem.is_error:
            yield Need.ESCALATED, problem.rover, "!", problem.text, "bad"
    for news in view.refused:
        yield Need.TROUBLE, news.rover, "✕", refusal_text(view, news), "bad"


class Listing:
    """The robots that a filter leaves."""

    def __init__(self, view: Overview, text: str = "") -> None:
        matches, self._view, self._every = filter_of(view, text), view, rows(view)
        self._rows = [row for row in self._every if not text or matches(*row.told())]
        self.robots = [row.rover for row in self._rows]

    @property
    def tally(self) -> str:
        """Those that need attention are counted whatever the filter hides."""
        listed, every = len(self._rows), len(self._every)
        count = f"{listed:,} of {every:,}" if listed < every else f"{every:,} in all"
        needy = len([row for row in self._every if row.need <= Need.WAITING])
        return f"{count} · {needy:,} to look at" if needy else count

    @property
    def working(self) -> int:
        return [row.state for row in self._every].count(words.MODES[Mode.AUTONOMY])

    def lines(self) -> Iterator[Line]:
        view, listed = self._view, self._rows
        for stop in view.safety.stops(view.roster.rovers):
            if not stop.rover:
                yield _stop_line(view, stop)
        for row in listed[:MAX_LISTED]:
            yield Line("", row.rover, row.state, row.tone, heading=True, rover=row.rover)
            if row.facts:
                yield Line("", row.facts, rover=row.rover, minor=True)
            yield from row.remarks
            yield from (_stop_line(view, stop) for stop in row.stops)
            if plan := view.plans.get(row.rover):
                yield from _queue(plan, MAX_SUBTASKS if len(listed) <= MAX_QUEUES else 1)
        if (more := len(listed) - MAX_LISTED) > 0:
            yield Line("…", f"And {more:,} more. The filter finds any of them.")


def _queue(plan: Plan, most: int) -> Iterator[Line]:
    first = max(min(plan.current - most // 4, len(plan.subtasks) - most), 0)
    for subtask in plan.subtasks[first : first + most]:
        sign, tone = SUBTASK_MARKS.get(subtask.status, ("○", "plain"))
        yield Line(sign, subtask.name or words.spoken(subtask.task_type), subtask.status, tone)
    if most > 1 and (more := len(plan.subtasks) - first - most) > 0:
        yield Line("", f"and {more} more")
