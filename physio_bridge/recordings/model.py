"""What a reader is told, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from assist_common.errors import InputError
from assist_common.mission.units import GSR, HEART_RATE, RR
from physio_bridge.signals import Track

UNIX_S = (6e8, 4e9)  # From 1989 to 2096.
_SHORT = {RR: "rr", GSR: "gsr", HEART_RATE: "heart_rate"}


class NoSignalError(InputError):
    """Nothing in a file is known as a signal, which is usual for some files of a folder."""


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. Keys are the product's signal names, and `time`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    rate_hz: float | None = None
    # For one of several files: the signals that the others gave. It may lack a named column.
    elsewhere: frozenset[str] | None = None


@dataclass(frozen=True)
class Recording:
    format: str
    tracks: dict[str, Track]
    notices: tuple[str, ...] = ()  # Whatever was inferred or left out.
    markers: tuple[tuple[float, str], ...] = ()
    zoned: bool = True  # If its clock gives dates, they are UTC, and not some local time.
    start_s: float | None = None  # The date and time of 0 s as Unix time, if it is known.


def short(signal: str) -> str:
    return _SHORT.get(signal, signal)


def option(kind: str, signal: str, value: str) -> str:
    """How to state a `column` or a `unit`, on the command line and in a mission file."""
    name = short(signal)
    return f"pass --{kind} {name}={value} (in a mission, {kind}s: {{{name}: {value}}})"
