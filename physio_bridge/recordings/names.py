"""Which signal a column, a channel or a file holds, by the whole of its name and by its unit."""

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
    UNITS,
    WAVES,
    find_unit,
)
from assist_data.delimited import column_key
from physio_bridge.signals import BREATHING_RATE, RMSSD, SDNN

CONTACT = "contact"
# A name that holds the words of two signals is the first: PPG_IBI holds intervals.
_WORDS = {
    CONTACT: r"((is|has|in)_)?(contact|worn|on_wrist)(_?(state|status|detected))?",
    TIME: r"(date|local|unix)?time|[a-z]*timestamp[a-z]*|elapsed|^t|^seconds",
    RMSSD: r"((hrv|prv)_)?rmssd",
    SDNN: r"((hrv|prv)_)?sdnn",
    BREATHING_RATE: r"(resp|respiration|respiratory|rsp|breath|breathing)_?rate|brpm",
    RR: r"(rr|r_r|pp|nn|beat|inter_?beat)_?intervals?|rri?|rrs|r_r|ibi|ppi|^bi$",
    GSR: r"gsr|eda|scl|gsc|(skin_?)?(conductance|resistance)|electrodermal_activity|^ea$"
    r"|galvanic_skin_response",
    HEART_RATE: r"hr|heart_?rate|bpm|(ecg|ppg|pulse)_?rate|(ecg|ppg)tohr"
    r"|(?<!volume_)pulse(?!_wave)",
    ECG: r"e[ck]g|electrocardiogram|lead_?i{1,3}|^(ml)?ii",
    PPG: r"ppg|pulse_?wave|bvp|blood_volume_pulse|plet(h[a-z]*)?|^pg$",
    BREATHING: r"resp|respiration|rsp|breathing",
    PUPIL: r"pupil(_?(diameter|diam?|size))?|mapped_diameter|diameter_3d",
}
_NAMES = {s: re.compile(rf"(?<![^_])({words})(\d[^_]*)?(?![^_])") for s, words in _WORDS.items()}
# Words that leave a signal what it is: a number or a tag, a side, a site, a device, a unit.
_PLAIN = re.compile(
    r"\d.*|[a-z]{1,2}\d.*|[a-z]|left|right|eye|l[la]|r[la]|vx|ii+|chest|wrist|finger|ear|hand|skin"
    r"|raw|cal|clean|filtered|tonic|level|value|values|data|signal|wave|waveform|beat|sc|instant"
    r"|sensor|channel|ch|lead|device|strap|band|belt|watch|polar|shimmer|et|ppged|rspec|green|red|ir"
    r"|[mμu]v|volts?|ms|au|adc|per|min|in|current|thorax|abdomen"
)
_DERIVED = re.compile(  # Before a signal's name, these make it something else.
    r"mean|median|average|avg|std|sd|max\w*|min\w*|delta|diff\w*|target|rest\w*|baseline|phasic"
    r"|quality|confidence|valid\w*|norm\w*|log|amplitude|threshold|uncal|has|is|no"
)
_CONDUCTANCE = re.compile(r"[uμn]S|(?i:.*(si[em]+ns?|mhos?))")  # Not us, for microseconds.
_IMPLIED_UNITS = {"ea": "uS", "bi": "ms"}  # EmotiBit's.
_UNIT_PLACES = (r"[\[(]([^\[\]()]+)[\])]", r"[_ /,]([^_ /,]+)$", r"[a-z]([A-Z][a-zA-Z]*)$", "(.+)")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
SIGNALS = tuple(_WORDS)


def signal_of(name: str, *, prefixed: bool = True) -> str | None:
    """The signal, if each other word is a plain one: `Pupil left` is one, `Pupil Confidence` not.

    With `prefixed`, unknown words may come before it, as a device's name does.
    """
    name = re.sub(r"[\[(](?:[^\])]*[\d/][^\])]*)[\])]", " ", name)  # A filter's band, or a ratio.
    for key in map(column_key, [name, _HUMPS.sub("_", name)]):
        found = {signal: at.start() for signal in SIGNALS if (at := _NAMES[signal].search(key))}
        if TIME in found:
            return TIME
        if not found:
            continue
        signal = next(iter(found))
        before, rest = key[: min(found.values())].split("_"), key
        for each in found:
            rest = _NAMES[each].sub("", rest)
        odd = [w for w in rest.split("_") if w and not _is_plain(w, signal)]
        mixed = BREATHING in found and signal not in (BREATHING, BREATHING_RATE)
        derived = signal != CONTACT and any(map(_DERIVED.fullmatch, before))
        if not (mixed or derived) and set(odd) <= set(before if prefixed else ()):
            return signal
    return None


def _is_plain(word: str, signal: str) -> bool:
    if signal == PUPIL and word[0] in "xyz":
        return False
    return bool(_PLAIN.fullmatch(word) or (signal in UNITS and find_unit(signal, word)))


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    below: tuple[str, ...]  # What else the file says of it, such as CAL and uS.
    first: str = ""  # Its cell in the first row of data.

    def unit(self, signal: str) -> str | None:
        """The unit of `signal` that the file states for this column."""
        stated, name = [*self.below], unicodedata.normalize("NFKC", self.name)
        stated += [found for place in _UNIT_PLACES for found in re.findall(place, name)]
        stated += _HUMPS.split(name)[-1:]
        stated.append(_IMPLIED_UNITS.get(name.lower(), ""))
        texts = (text.strip("[]()# ").replace("\ufffd", "u") for text in stated)  # A lost µ.
        return next((text for text in texts if find_unit(signal, text)), None)

    def holds(self, signal: str) -> bool:
        """Whether its whole name says so."""
        uncalibrated = {"raw", "uncal"} & {cell.lower() for cell in self.below}
        named = signal_of(self.name, prefixed=False) == signal
        return named and (signal in WAVES or not uncalibrated)

    def may_hold(self, signal: str) -> bool:
        """Whether a unit bears out a part of its name. For a wave, the beats in it will have to."""
        unit = self.unit(signal) if signal in UNITS else None
        if signal == GSR and unit and _CONDUCTANCE.fullmatch(unicodedata.normalize("NFKC", unit)):
            return not any(map(_DERIVED.fullmatch, column_key(self.name).split("_")))
        return signal_of(self.name) == signal and bool(unit or signal in (ECG, PPG, RMSSD, SDNN))


def listed(columns: list[Column]) -> str:
    return ", ".join(repr(column.name[:60]) for column in columns[:300])
