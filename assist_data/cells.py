"""Scores and durations as people write them."""

import re

from assist_data.delimited import column_key

UNITS_S = {"s": 1.0, "ms": 0.001, "min": 60.0, "h": 3600.0}
_UNITS = {
    "s": "(h+_)?mm_ss|s|secs?|seconds?",
    "ms": "ms|msecs?|millis(econds?)?",
    "min": "h+_mm|m|mins?|minutes?",
    "h": "h|hrs?|hours?",
}
_YES = "y|yes|t|true|success|succeeded|ok|pass|passed|correct|resolved|solved|recovered"
_NO = "n|no|f|false|failure|failed|fail|incorrect|unresolved|unsolved|incomplete"
VERDICTS = dict.fromkeys(_YES.split("|"), 1.0) | dict.fromkeys(_NO.split("|"), 0.0)
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?"
_WORDED = re.compile(
    rf"(?:PT)?(?:{_AMOUNT}(?:{_UNITS['h']}) ?)?(?:{_AMOUNT}(?:m|mins?|minutes?) ?)?"
    rf"(?:{_AMOUNT}(?:s|secs?|seconds?))?",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"(?:(\d{1,4}) days?,? )?(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")


def split_unit(name: str) -> tuple[str, str | None]:
    """`Handling time (minutes)` is handling_time, in min. Of `mm:ss` the last part counts."""
    key = column_key(re.sub("(?<=[a-z])(?=[A-Z])", "_", name))
    for unit, spellings in _UNITS.items():
        if found := re.fullmatch(rf"(?:(.*?)_)??(?:in_)?(?:{spellings})", key):
            return found[1] or "", unit
    return key, None


def written_s(cell: str, unit: str | None) -> float | None:
    """The seconds of `00:02:23` or `2m 23s`. `02:23` needs the unit of its last part."""
    if clock := _CLOCK.fullmatch(cell):
        days, hours, minutes, last = (float(n.replace(",", ".")) for n in clock.groups("0"))
        total = 86_400 * days + 3600 * hours + 60 * minutes + last
        if clock[2]:
            return total
        return total * UNITS_S[unit] if unit in ("s", "min") else None
    if (worded := _WORDED.fullmatch(cell)) and any(worded.groups()):
        hours, minutes, seconds = map(float, worded.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    return None
