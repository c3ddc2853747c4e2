"""The signals whose unit matters, and the ways people spell those units."""

import re
import unicodedata
from dataclasses import dataclass

RR, GSR, HEART_RATE, TIME = "rr_ms", "gsr_us", "heart_rate_bpm", "time"
ECG, PPG, BREATHING, PUPIL = "ecg", "ppg", "breathing_wave", "pupil_mm"
WAVES = (ECG, PPG, BREATHING)  # Only their shape matters, so they have no unit.


@dataclass(frozen=True)
class Unit:
    """A value becomes `factor * value`, or `factor / value` for a resistance."""

    factor: float
    spellings: str
    reciprocal: bool = False


_S, _MS = "s|secs?|seconds?", "ms|msecs?|millis(ec(onds?)?)?"
UNITS = {
    RR: {"ms": Unit(1, _MS), "s": Unit(1e3, _S), "1/1024s": Unit(1000 / 1024, "1/1024s?")},
    GSR: {
        "uS": Unit(1, "(u|micro)(s|si[em]*ns?|mhos?)"),
        "nS": Unit(1e-3, "(n|nano)(s|siemens)"),
        "S": Unit(1e6, "s|siemens"),
        "ohm": Unit(1e6, "ohms?", reciprocal=True),
        "kohm": Unit(1e3, "(k|kilo?)ohms?", reciprocal=True),
        "Mohm": Unit(1, "(m|mega?)ohms?", reciprocal=True),
    },
    HEART_RATE: {"bpm": Unit(1, "bpm|(1|beats)?(/|per)min(ute)?"), "Hz": Unit(60, "hz")},
    PUPIL: {"mm": Unit(1, "mm|millimet(er|re)s?"), "m": Unit(1e3, "m|met(er|re)s?")},
    TIME: {
        "s": Unit(1, _S),
        "ms": Unit(1e-3, _MS),
        "us": Unit(1e-6, "us|microsec(onds?)?"),
        "ns": Unit(1e-9, "ns|nanoseconds?"),
        "min": Unit(60, "min(utes?)?"),
        "hours": Unit(3600, "hrs|hours?"),
        "days": Unit(86_400, "days?"),
    },
}
_SIGNALS = {
    RR: ("rr", "ibi"),
    GSR: ("gsr", "eda"),
    HEART_RATE: ("heart_rate", "hr"),
    **dict.fromkeys((*WAVES, PUPIL, TIME), ()),
}


def signal_name(name: str) -> str:
    """The product's name for a signal: rr_ms for `rr`. A team's own names stay as they are."""
    return next((to for to, short in _SIGNALS.items() if name.lower() in (to, *short)), name)


def find_unit(signal: str, text: str) -> Unit | None:
    plain = unicodedata.normalize("NFKC", text).lower().replace("μ", "u").replace("ω", "ohm")
    plain = re.sub(r"[\s_-]", "", plain)
    return next((u for u in UNITS[signal].values() if re.fullmatch(u.spellings, plain)), None)
