"""A stretch of a run or a service, on the mission clock."""

import math
import re
import time
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from assist_common.errors import InputError

_UNITS_S = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_DATES_S = (1e9, 1e11)  # A mission clock between these is the wall clock.


@dataclass(frozen=True)
class Period:
    """From `since_s`, up to but not including `until_s`."""

    since_s: float = -math.inf
    until_s: float = math.inf

    def clip(self, time_s: float) -> float:
        return min(max(time_s, self.since_s), self.until_s)


WHOLE = Period()


def parse_period(since: str | None, until: str | None, zone: str = "") -> Period:
    """A date with no offset is in `zone`, or else in the machine's."""
    period = Period(
        -math.inf if since is None else _parse_time("--since", since, zone),
        math.inf if until is None else _parse_time("--until", until, zone),
    )
    if period.since_s >= period.until_s:
        raise InputError(f"--since: {since} is not before --until {until}; swap them")
    return period


def is_date(time_s: float) -> bool:
    return _DATES_S[0] < time_s < _DATES_S[1]


def local_time(time_s: float, zone: str = "") -> datetime:
    return datetime.fromtimestamp(time_s).astimezone(ZoneInfo(zone) if zone else None)


def show_time(time_s: float, zone: str = "") -> str:
    """As `--since` takes it."""
    if is_date(time_s):
        return local_time(time_s, zone).isoformat(" ", "seconds")
    return f"{time_s:.0f}"


def _parse_time(option: str, text: str, zone: str) -> float:
    text = text.strip()
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?(s|m|min|h|d)?", text.lower()):
        number = float(match[1])
        if match[2]:
            return time.time() - number * _UNITS_S[match[2]]
        if not re.fullmatch(r"20\d{6}", text):  # That is a date without its dashes.
            return number
    try:
        moment = datetime.fromisoformat(re.sub("[Zz]$", "+00:00", text))
        if zone and not moment.tzinfo:
            moment = moment.replace(tzinfo=ZoneInfo(zone))
        return moment.timestamp()
    except (ValueError, OverflowError):
        raise InputError(
            f"{option}: cannot read {text!r:.60}; give a time such as 2026-03-01T08:00, "
            "an age such as 90m, 12h or 7d, or seconds on the mission clock"
        ) from None
