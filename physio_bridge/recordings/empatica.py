"""Empatica E4 files. Row 1 is the start and row 2 the rate, except in IBI.csv, which has none."""

import re
from dataclasses import replace

from assist_common.mission.units import GSR, HEART_RATE, PPG, RR, TIME
from assist_data.delimited import to_number
from physio_bridge.recordings.clock import stamp_s
from physio_bridge.recordings.model import Layout, NoSignalError, Recording, option
from physio_bridge.recordings.names import signal_of
from physio_bridge.recordings.table import read_table
from physio_bridge.recordings.text import LongSheet

FORMAT = "Empatica E4"
_RATES_HZ = {GSR: 4.0, HEART_RATE: 1.0, PPG: 64.0}


def read_empatica(sheets: list[LongSheet], layout: Layout) -> Recording | None:
    """The recording, or None when the first lines are not an E4's."""
    for sheet, below in zip(sheets[:10], [*sheets[1:], None], strict=False):
        beats = re.fullmatch(r"(.*?)[\s,;]+IBI", ",".join(sheet.header), re.IGNORECASE)
        if beats and (start_s := _start_s(beats[1])):
            return _read_beats(sheet, start_s) if below else Recording(FORMAT, {})
        start_s, rate_hz = (
            _start_s(",".join(sheet.header)),
            below and to_number(",".join(below.header)),
        )
        if below and start_s and rate_hz in (1, 4, 32, 64):
            return _read_regular(below, layout, start_s, float(rate_hz or 1))
    return None


def _start_s(text: str) -> float | None:
    """Unix time; some published sets have a date in its place."""
    start_s = to_number(text) or stamp_s(text)
    return start_s if start_s and 1e9 < start_s < 4e9 else None


def _read_beats(sheet: LongSheet, start_s: float) -> Recording:
    named = sheet.named(TIME, "IBI")
    read = read_table(named, Layout(units={TIME: "s", RR: "s"}))
    track = read.tracks[RR]
    return Recording(FORMAT, {RR: replace(track, times_s=start_s + track.times_s)}, read.notices)


def _read_regular(sheet: LongSheet, layout: Layout, start_s: float, rate_hz: float) -> Recording:
    named = map(signal_of, re.findall("[a-z]+", sheet.path.stem.lower()))
    signals = [signal for signal in named if signal and signal in _RATES_HZ]
    signals = [*layout.columns] if layout.columns and layout.elsewhere is None else signals
    signals = signals or ([HEART_RATE] if rate_hz == 1 else [])
    if len(signals) != 1 or _RATES_HZ.get(signals[0], rate_hz) != rate_hz:
        raise NoSignalError(
            f"{sheet.path}: an Empatica E4 file at {rate_hz:g} Hz, but not named as its EDA, HR or "
            f"BVP.csv; give the whole folder or, for skin conductance, {option('column', GSR, '1')}"
        )
    if len(sheet.header) > 1:  # The rate has a decimal comma.
        sheet = replace(sheet, separator=";")
    (signal,) = signals
    name, units = ("BVP", {}) if signal == PPG else ("value", {GSR: "uS", HEART_RATE: "bpm"})
    told = {signal: name} if signal != PPG else {s: name for s in layout.columns if s == PPG}
    read = read_table(sheet.named(name), Layout(told, units, rate_hz, layout.elsewhere))
    for track in read.tracks.values():
        track.times_s[:] += start_s
    return replace(read, format=FORMAT)
