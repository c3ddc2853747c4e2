"""Small pieces of wording that both panels share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from assist_common.records import (
    ControlState,
    HelpRequest,
    Member,
    Outcome,
    Refusal,
    Reply,
    Roster,
    SiteInfo,
    Stop,
)
from assist_common.settings import suggest
from assist_common.states import Ending, Mode

Tone = Literal["plain", "info", "good", "warn", "bad"]
WALL_CLOCK_FROM_S = 1e9  # A simulator's clock starts at zero; the wall clock passed this in 2001.
LAST_TIME_S = 1e11

ENDINGS: dict[str, str] = {
    Ending.RECOVERED: "recovered",
    Ending.INCOMPLETE: "not completed",
    Ending.DECLINED: "declined",
    Ending.TIMEOUT: "not answered in time",
    Ending.LOST: "connection lost",
    Ending.REVOKED: "control taken back",
    Ending.WITHDRAWN: "help no longer needed",
    Ending.EXPIRED: "nobody was free in time",
    Ending.UNSCORED: "ended with no score",
    Ending.PASSED: "passed on",
    Ending.ON_SITE: "needs someone on site",
}
MODES: dict[str, str] = {
    Mode.AUTONOMY: "autonomy has control",
    Mode.WAITING: "waiting for help",
    Mode.HALTED: "STOPPED",
}


class Remark(NamedTuple):
    tone: Tone
    text: str


@dataclass(frozen=True)
class Status:
    """A banner: the one thing that matters most now, and what can be done about it."""

    tone: Tone
    sign: str
    title: str
    detail: str = ""
    actions: tuple[str, ...] = ()
    seconds: int | None = None  # Left to act in.
    share: float = 0.0  # Of the time allowed.
    alarm: bool = False  # Must be seen and heard, even from another window.
    shown: tuple[Stop | Refusal, ...] = ()  # What the actions apply to.


def spoken(name: str) -> str:
    return name.replace("_", " ")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def point(place: Sequence[float]) -> str:
    return ", ".join(f"{axis} {value:.2f} m" for axis, value in zip("xy", place, strict=False))


def answer(response: Reply) -> str:
    return response.choice or point(response.point)


def clock(time_s: float) -> str:
    if not math.isfinite(time_s):
        return "-"
    minutes, seconds = divmod(math.ceil(max(time_s, 0.0)), 60)
    return f"{minutes}:{seconds:02d}"


def moment(stamp_s: float, zone: str = "") -> str:
    """The time of day in a site's zone or else this machine's, or that on a simulator's clock."""
    if stamp_s < WALL_CLOCK_FROM_S:
        return clock(stamp_s)
    if not stamp_s < LAST_TIME_S:
        return "-"
    then = datetime.fromtimestamp(stamp_s, timezone.utc).astimezone(
        ZoneInfo(zone) if zone else None
    )
    today = then.date() == datetime.now(then.tzinfo).date()
    return then.strftime("%H:%M:%S %Z" if today else "%Y-%m-%d %H:%M %Z")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def site(info: SiteInfo) -> str:
    return info.name or info.id


def task(request: HelpRequest) -> str:
    return f"opened by {request.opened_by}" if request.opened_by else spoken(request.task_type)


def ending(outcome: Outcome) -> str:
    return ENDINGS.get(outcome.ending, outcome.ending)


def label(operator: Member) -> str:
    return (operator.name or operator.id) + (" (simulated)" if operator.simulated else "")


def named(roster: Roster, operator: str) -> str:
    return next((label(each) for each in roster.operators if each.id == operator), operator)


def driver(control: ControlState, roster: Roster) -> str:
    """Who has control, as the robot's router reports it."""
    if control.mode == Mode.OPERATOR:
        name = named(roster, control.operator)
        return f"{name} {'have' if name.casefold() == 'you' else 'has'} control"
    if control.mode == Mode.PATH:
        return f"following a path from {named(roster, control.operator)}"
    return MODES.get(control.mode, control.mode)


def some(parts: Sequence[str], most: int = 4, between: str = ", ") -> str:
    more = [f"and {len(parts) - most} more"] if len(parts) > most else []
    return between.join([*parts[:most], *more])


def seats(roster: Roster) -> dict[str, str]:
    """The ids and labels of the operators who need a console."""
    return {each.id: label(each) for each in roster.operators if not each.simulated}


def seat_refusal(roster: Roster, operator: str) -> str:
    """Why a console cannot take this operator's seat; empty if it can."""
    ids = [*seats(roster)]
    if operator in ids:
        return ""
    cure = (
        suggest(operator, ids)
        if ids
        else "add an operator with no simulated section to the mission file"
    )
    if any(each.id == operator for each in roster.operators):
        return f"{operator} is a simulated operator; {cure}"
    return f"the running mission has no operator {operator!r}; {cure}"
