"""Polar .hrm files: INI sections, with beats or heart rates in the first column of [HRData]."""

import re
from pathlib import Path

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import HEART_RATE, RR
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import Track, beat_times_s

BEATS, LAPS_ONLY = 238, 204  # Values of Interval that are not seconds.


def is_hrm(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*\[(Params|HRData)\]", text[:10_000]))


def read_hrm(path: Path, text: str) -> Recording:
    section = re.search(r"(?im)^[ \t]*\[HRData\].*\n?", text)
    setting = re.search(r"(?im)^[ \t]*Interval[ \t]*=[ \t]*0*([1-9]\d{0,3})\b", text)
    if section is None or setting is None:
        lacking = "Interval= in [Params]" if section else "[HRData] section"
        raise InputError(f"{path}: a Polar .hrm file with no {lacking}; export it again")
    interval = int(setting[1])
    if interval == LAPS_ONLY:
        raise InputError(f"{path}: Interval=204 means lap times only; record heart rate or R-R")
    numbers = []
    first_line = text.count("\n", 0, section.end()) + 1
    for line, row in enumerate(text[section.end() :].split("\n"), start=first_line):
        cell = "".join(row.split()[:1]).strip("\x1a")
        if cell.startswith("["):
            break
        if cell and not re.fullmatch(r"[0-9]{1,9}", cell):
            raise InputError(f"{path}: line {line}: {cell[:40]!r} is not a whole number; mend it")
        numbers += [float(cell)] if cell else []
    values = np.array(numbers)
    if interval == BEATS:
        track = Track(RR, beat_times_s(values), values)
    else:
        track = Track(HEART_RATE, interval * np.arange(len(values), dtype=np.float64), values)
    return Recording("Polar .hrm", {track.signal: track})
