"""What a reader is told, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from assist_common.mission.units import GSR, HEART_RATE, RR
from physio_bridge.signals import Track

_SHORT = {RR: "rr", GSR: "gsr", HEART_RATE: "heart_rate"}


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. Keys are the product's signal names, and `time`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    rate_hz: float | None = None


@dataclass(frozen=True)
class Recording:
    format: str
    tracks: dict[str, Track]
    notices: tuple[str, ...] = ()  # Whatever was inferred or left out.


def short(signal: str) -> str:
    return _SHORT.get(signal, signal)


def option(kind: str, signal: str, value: str) -> str:
    """How to state a `column` or a `unit`, on the command line and in a mission file."""
    name = short(signal)
    return f"pass --{kind} {name}={value} (in a mission, {kind}s: {{{name}: {value}}})"
