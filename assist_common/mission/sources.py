"""An operator's `sources` section: where their physiology and other indicators come from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Literal

from assist_common.errors import InputError
from assist_common.mission.units import PUPIL, UNITS, find_unit, signal_name
from assist_common.settings import Name, Pattern, Range, Text, suggest

TopicName = Annotated[str, Pattern(r"(?!.*__)/?[A-Za-z]\w*(/[A-Za-z]\w*)*", "a ROS topic name")]
FieldPath = Annotated[
    str,
    Pattern(r"[a-z]\w*(\[\d+\])?(\.[a-z]\w*(\[\d+\])?)*", "a field such as data or pose.x[0]"),
]

# A policy learns from every indicator that it is sent, so a source gives these only when asked.
Further = Literal["gsr_phasic_us", "breathing_rate_per_min", "pupil_mm"]

_CONVERTED = ("rr", "gsr", "heart_rate", PUPIL, "time")
# The keys that each kind needs, and those that it may have.
_KEYS = {
    "lsl": (("stream", "signal"), ("channel", "unit", "hold_s", "also")),
    "bluetooth": (("address",), ()),
    "topic": (("topic", "signal"), ("field", "unit", "rate_hz", "hold_s", "also")),
    "recording": (("path",), ("columns", "units", "rate_hz", "start_s", "hold_s", "also")),
    "markers": ((), ()),  # It gives no signal, but aligns one that other equipment records.
}


@dataclass(frozen=True, kw_only=True)
class Source:
    kind: Literal["lsl", "bluetooth", "topic", "recording", "markers"]
    signal: Name | None = None  # Such as rr, gsr or ecg, or the name of a team's own indicator.
    unit: Text | None = None
    rate_hz: Annotated[float, Range(0.001, 10_000)] | None = None
    hold_s: Annotated[float, Range(0, 604_800)] | None = None  # A value stays current this long.
    stream: Text | None = None  # The LSL stream's name or source id.
    channel: Text | None = None  # Its label, or its number from 0.
    address: Text | None = None  # The strap's Bluetooth address or advertised name.
    topic: TopicName | None = None
    path: Path | None = None
    columns: dict[Name, Text] = field(default_factory=dict)  # By signal, and `time`.
    units: dict[Name, Text] = field(default_factory=dict)
    start_s: Annotated[float, Range(0, 10**7)] | None = None  # Skips the recording's beginning.
    also: tuple[Further, ...] = ()
    field: FieldPath | None = None

    def __post_init__(self) -> None:
        needed, allowed = _KEYS[self.kind]
        for key in (known.name for known in fields(self) if known.name != "kind"):
            given = getattr(self, key) not in (None, "", {}, ())
            if key in needed and not given:
                raise InputError(f"{key}: missing; a source of kind {self.kind} needs it")
            if given and key not in needed + allowed:
                keys = ", ".join(needed + allowed) or "none"
                raise InputError(f"{key}: not a key of kind {self.kind}, which takes {keys}")
        if self.signal and (signal := signal_name(self.signal)) in UNITS:
            if not self.unit and signal != PUPIL:
                units = ", ".join(UNITS[signal])
                raise InputError(f"unit: missing; say which of {units} the source sends")
            _check_units("unit", {signal: self.unit or "mm"})
        _check_units("units", self.units)


def _check_units(key: str, units: Mapping[str, str]) -> None:
    for name, unit in units.items():
        signal = signal_name(name)
        if signal not in UNITS:
            raise InputError(f"{key}: {name} has no unit to convert; {suggest(name, _CONVERTED)}")
        if find_unit(signal, unit) is None:
            known = ", ".join(UNITS[signal])
            raise InputError(f"{key}: {unit!r} is not a unit of {name}; use one of: {known}")
