"""The supervisor's list and map of the robots: what needs attention first, through a filter."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto

from assist_common.pose import Pose
from assist_common.records import Plan, Stop
from assist_common.sensors import Backdrop, Fix, NoMap, terrain_of
from assist_common.states import Cause, SubtaskStatus, TicketState
from assist_common.stops.rules import series
from assist_common.stops.sender import SILENCE_S
from assist_common.subtasks import current_subtask
from teleop_ui import words
from teleop_ui.screen.parts import Line
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import ANYONE, MAX_MAPPED, Overview
from teleop_ui.supervisor.summary import matches, problems, unhelped_text
from teleop_ui.trail import Ground, Marker, Viewport, extent, marker, point_of
from teleop_ui.words import Tone

PRESSED = ("", Cause.PRESSED)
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
    remarks: list[Line] = field(default_factory=list)

    def remark(self, need: Need, sign: str, text: str, tone: Tone) -> None:
        self.need = min(self.need, need)
        self.remarks.append(Line(sign, text, tone=tone, rover=self.rover))


def rows(view: Overview, text: str = "") -> list[Row]:
    """Among equals, by id, with numbers in their order."""
    found = {rover: _row(view, rover) for rover in view.roster.rovers}
    for need, rover, sign, remark, tone in _remarks(view):
        if rover in found:
            found[rover].remark(need, sign, remark, tone)
    for ticket in view.board.tickets:
        if row := found.get(ticket.request.rover):
            waits = ticket.state in (TicketState.QUEUED, TicketState.OFFERED)
            row.need = min(row.need, Need.WAITING if waits else Need.HELPED)
            row.tone = "warn" if waits and row.tone == "plain" else row.tone
    listed = [
        row
        for row in found.values()
        if matches(view, text, row.rover, row.state, *(line.text for line in row.remarks))
    ]
    return sorted(listed, key=lambda row: (row.need, _natural(row.rover)))


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _row(view: Overview, rover: str) -> Row:
    safety, plan = view.safety, view.plans.get(rover)
    tone, state = safety.state(rover)
    row = Row(rover, state, tone, Need.TROUBLE if tone == "warn" else Need.NONE)
    for alarm in safety.alarms(rover):
        row.remark(Need.ALARM, "!", alarm, "bad")
    if tone == "bad":
        row.need = min(row.need, Need.NONE if safety.confirmed(rover) else Need.UNCONFIRMED)
        for stop in (each for each in safety.stops([rover]) if each.rover):
            row.need = min(row.need, Need.STOPPED if stop.cause in PRESSED else Need.ESCALATED)
            row.remarks.append(_stop_line(view, stop))
        if trouble := safety.trouble(rover):
            row.remark(Need.TROUBLE, "!", trouble.capitalize(), "warn")
    if blind := safety.blind(rover):
        row.remark(Need.TROUBLE, "!", blind, "warn")
    battery = view.batteries.get(rover)
    if battery and battery.low:
        row.remark(Need.TROUBLE, "!", f"Battery low: {battery.share:.0%}", "warn")
    if plan and plan.fault:
        row.remark(Need.TROUBLE, "✕", plan.fault, "bad")
    return row


def _stop_line(view: Overview, stop: Stop) -> Line:
    key = _key(stop) if view.can_release else ""
    return Line("■", view.safety.describe(stop), tone="bad", rover=stop.rover, release=key)


def _key(stop: Stop) -> str:
    return hashlib.sha256(repr((series(stop), stop.number)).encode()).hexdigest()[:16]


def release(view: Overview, key: str, giver: Giver = ANYONE) -> None:
    """The one stop whose line had this key, and no later one."""
    stops = [stop for stop in view.safety.stops(view.roster.rovers) if _key(stop) == key]
    if stops and view.can_release:
        view.release(stops, giver)
    else:
        giver.tell("Nothing was released: that stop has changed, or the selector cannot lift it.")


def _remarks(view: Overview) -> Iterator[tuple[Need, str, str, str, Tone]]:
    for problem in problems(view):
        if problem.rover:
            yield Need.ESCALATED, problem.rover, "!", problem.text, "bad"
    for news in view.unhelped.current:
        yield Need.TROUBLE, news.rover, "✕", unhelped_text(news), "bad"


def tally(view: Overview, text: str = "") -> str:
    """Those that need attention are counted whatever the filter hides."""
    every = rows(view)
    count = f"{len(rows(view, text))} of {len(every)}" if text.strip() else f"{len(every)} in all"
    needy = len([row for row in every if row.need <= Need.WAITING])
    return f"{count} · {needy} to look at" if needy else count


def rover_lines(view: Overview, text: str = "") -> Iterator[Line]:
    listed = rows(view, text)
    for stop in view.safety.stops(view.roster.rovers):
        if not stop.rover:
            yield _stop_line(view, stop)
    for row in listed:
        yield Line("", row.rover, row.state, row.tone, heading=True, rover=row.rover)
        yield from row.remarks
        if plan := view.plans.get(row.rover):
            yield from _queue(plan, MAX_SUBTASKS if len(listed) <= MAX_QUEUES else 1)


def _queue(plan: Plan, most: int) -> Iterator[Line]:
    first = max(min(plan.current - most // 4, len(plan.subtasks) - most), 0)
    for subtask in plan.subtasks[first : first + most]:
        sign, tone = SUBTASK_MARKS.get(subtask.status, ("○", "plain"))
        yield Line(sign, subtask.name or words.spoken(subtask.task_type), subtask.status, tone)
    if most > 1 and (more := len(plan.subtasks) - first - most) > 0:
        yield Line("", f"and {more} more")


def ground(view: Overview, text: str = "") -> Ground:
    """The first rover listed, and the next few that share its map. It asks for their poses."""
    by_map = defaultdict(list)
    for row in rows(view, text):
        info = view.robots[row.rover]
        by_map[info.simulated, info.map_topic].append(row.rover)
    (simulated, topic), rovers = next(iter(by_map.items()), ((True, ""), []))
    rovers = rovers[:MAX_MAPPED]
    view.watch(rovers)
    markers: list[Marker] = []
    old = []
    for rover in rovers:
        if trail := view.trails.get(rover):
            subtask = current_subtask(view.plans[rover]) if rover in view.plans else None
            markers += marker(rover, trail, point_of(subtask.goal) if subtask else None, 0.0)
        silence_s = min(view.silence_s(Pose, rover), view.silence_s(Fix, rover))
        old += [rover] if silence_s > SILENCE_S or not (trail and trail.pose) else []
    grid = view.maps.get(topic, NoMap("No map")) if topic else None
    faults = [grid.why] if isinstance(grid, NoMap) else []
    faults += [f"No live position: {words.some(old, 2)}"] if old else []
    whole = len(rovers) == len(view.roster.rovers)
    viewport = view.viewports.setdefault(tuple(sorted(rovers)), Viewport())
    return Ground(
        terrain_of(view.site) if simulated else grid if isinstance(grid, Backdrop) else None,
        tuple(markers),
        "Map" if whole else f"Map: {len(rovers)} of {len(view.roster.rovers)}",
        " · ".join(faults),
        viewport.follow(extent(markers)),
    )
