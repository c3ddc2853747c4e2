"""The one table of the names that columns, channels and files give to signals."""

import re
import unicodedata
from dataclasses import dataclass

from assist_common.mission.units import (
    BREATHING,
    ECG,
    GSR,
    HEART_RATE,
    PPG,
    PUPIL,
    RR,
    TIME,
    WAVES,
    find_unit,
)
from assist_data.delimited import column_key
from physio_bridge.signals import BREATHING_RATE, RMSSD, SDNN

CONTACT = "contact"
# A name that holds the words of two signals is the first: PPG_IBI holds intervals.
_WORDS = {
    CONTACT: r"^((band|skin|sensor|is|has|in|hr)_)?(contact|worn|on_wrist)"
    r"(_?(state|status|detected))?$",
    TIME: r"(date|local|unix)?time|[a-z]*timestamp[a-z]*|elapsed|^t|^seconds",
    RMSSD: r"rmssd",
    SDNN: r"sdnn",
    BREATHING_RATE: r"(resp|respiration|respiratory|rsp|breath|breathing)_?rate|brpm",
    RR: r"rri?|rrs|r_r|ibi|ppi|(rr|pp|nn|beat|interbeat)_?intervals?|^bi$",
    GSR: r"gsr|eda|scl|(skin_?)?(conductance|resistance)|^ea$",
    HEART_RATE: r"hr|heart_?rate|bpm|pulse(?!_wave)|ppgtohr|(ecg|ppg)_rate",
    ECG: r"e[ck]g\d*|^(ml|lead_?)?ii(_[mμu]v)?$",
    PPG: r"ppg\d*|pulse_?wave|bvp|pleth\w*|^pg$",
    BREATHING: r"resp|respiration|rsp|breathing",
    PUPIL: r"pupil(_?(diameter|size))?",
}
_NAMES = {signal: re.compile(rf"(^|_)({words})(_|$)") for signal, words in _WORDS.items()}
_DERIVED = "range|quality|status|error|uncal|variability|zone|phasic|differentiated|valid\\w*"
_NOT = {
    RR: "mean|median|average|avg|std|sd",
    **dict.fromkeys((*WAVES, PUPIL), "rate|interval|peaks?|amplitude|phase|position|[xyz]"),
}
_IMPLIED_UNITS = {"ea": "uS", "bi": "ms"}  # EmotiBit's.
_UNIT_PLACES = (r"[\[(]([^\[\]()]+)[\])]", r"[_ /,]([^_ /,]+)$", r"[a-z]([A-Z][a-zA-Z]*)$", "(.+)")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
SIGNALS = tuple(_WORDS)


def signal_of(name: str, *, camel_case: bool = True) -> str | None:
    for key in map(column_key, [name, _HUMPS.sub("_", name)] if camel_case else [name]):
        signal = next((s for s, words in _NAMES.items() if words.search(key)), None)
        if signal:
            doubts = f"{_DERIVED}|{_NOT.get(signal, _DERIVED)}"
            return None if signal != CONTACT and re.search(f"(^|_)({doubts})(_|$)", key) else signal
    return None


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    below: tuple[str, ...]  # Its cells in the rows between header and data, such as CAL and uS.
    first: str = ""  # Its cell in the first row of data.

    def unit(self, signal: str) -> str | None:
        """The unit of `signal` that the file states for this column."""
        stated, name = [*self.below], unicodedata.normalize("NFKC", self.name)
        stated += [found for place in _UNIT_PLACES for found in re.findall(place, name)]
        stated += _HUMPS.split(name)[-1:]
        stated.append(_IMPLIED_UNITS.get(name.lower(), ""))
        texts = (text.strip("[]()# ") for text in stated)
        return next((text for text in texts if find_unit(signal, text)), None)

    def holds(self, signal: str, *, camel_case: bool = True) -> bool:
        uncalibrated = {"raw", "uncal"} & {cell.lower() for cell in self.below}
        named = signal_of(self.name, camel_case=camel_case) == signal
        return named and (signal in WAVES or not uncalibrated)


def listed(columns: list[Column]) -> str:
    return ", ".join(repr(column.name[:60]) for column in columns[:30])
