"""The time column of a recording."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache

import numpy as np

from assist_common.errors import InputError
from physio_bridge.signals import STEP_BACK_S, Floats

DAY_S = 86_400
SPREADSHEET_EPOCH_S = 25_569 * DAY_S  # 1970 began on that day of a spreadsheet.
_STAMP = re.compile(
    r"(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)[T _]+|[\w ,./-]{6,30}[ T])?"
    r"(?:(\d\d?):|(?=\d\d:\d\d[.,]\d))(\d\d):(\d\d(?:[.,:]\d+)?)\s*([AP]M)?"
    r"\s*(?:Z|[A-Z]{2,3}[TC])?(?:([+-])(\d\d):?(\d\d)?)?"
    r"(?: \d{4}|,? \d{1,4}[-/.]\d\d?[-/.]\d{1,4})?",
    re.IGNORECASE | re.ASCII,
)


def stamp_s(cell: str) -> float | None:
    """A date and time as Unix time, or the time of day where the date does not start with a year.

    Only elapsed time matters, so 01/02/2024 need not be understood: `unwrap` finds midnight.
    09:05.2 is minutes and seconds, which is how a spreadsheet saves a time with a fraction.
    """
    match = _STAMP.fullmatch(cell)
    if match is None:
        return None
    year, month, day, hours, minutes, seconds, half, sign, zone_h, zone_min = match.groups()
    hour = int(hours or 0)
    if half:
        hour = hour % 12 + (12 if half.upper() == "PM" else 0)
    time_s = hour * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".").replace(":", "."))
    if sign:
        time_s -= int(sign + "1") * (int(zone_h) * 3600 + int(zone_min or 0) * 60)
    try:
        return time_s + (_midnight_s(year, month, day) if year else 0)
    except ValueError:
        return None


@lru_cache(maxsize=64)
def _midnight_s(year: str, month: str, day: str) -> int:
    return (date(int(year), int(month), int(day)) - date(1970, 1, 1)).days * DAY_S


def unwrap(times_s: Floats) -> Floats:
    """Carry times of day across midnight."""
    if times_s.max() > 2 * DAY_S:
        return times_s
    return times_s + DAY_S * np.cumsum(np.diff(times_s, prepend=times_s[0]) < -DAY_S / 2)


def forward(times_s: Floats, line_of: Callable[[int], int], where: str) -> tuple[Floats, list[str]]:
    """Times that never fall. What follows a step back is moved on, and a gap is left before it."""
    if np.all(times_s[1:] >= times_s[:-1]):
        return times_s, []
    steps_s = np.diff(times_s, prepend=times_s[0])
    back = np.flatnonzero(steps_s < -STEP_BACK_S)
    if (
        len(back) > max(3, len(times_s) // 100)
        or 2 * np.sum(steps_s < 0) > np.sum(steps_s != 0) > 2
    ):
        line = line_of(int(np.flatnonzero(steps_s < 0)[0]))
        raise InputError(f"{where}: line {line}: time runs backwards; sort the rows, oldest first")
    shifts_s = np.zeros(len(times_s))
    shifts_s[back] = 2 * STEP_BACK_S - steps_s[back]
    notices = [
        f"line {line_of(row)}: the clock steps back {-steps_s[row]:.0f} s; this is taken as a gap"
        for row in back[:3]
    ]
    return np.maximum.accumulate(times_s + shifts_s.cumsum()), notices
