"""A remote robot's last seconds, into a `Trace` and out of one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from assist_common.link.readings import BEAMS, all_round
from assist_common.records import Trace
from assist_common.sensors import Scan
from assist_common.standard import Velocity

PAST_S = 15.0  # An episode's 10 s, and the time until the recorder is known to listen.
MAX_ROWS = 400  # Of each kind.
_RANGES = np.dtype(("<f4", BEAMS))


class Noted(NamedTuple):
    age_s: float
    reading: Scan | Velocity  # A scan is compact.
    by_autonomy: bool = False


def trace_of(notes: Iterable[Noted], stamp_s: float) -> Trace:
    rows: dict[bool, list[float]] = {False: [], True: []}
    ages_s, scans = [], []
    for age_s, reading, by_autonomy in notes:
        if isinstance(reading, Scan):
            ages_s.append(round(age_s, 3))
            scans.append(reading.ranges_m.astype("<f4").tobytes())
        else:
            row = age_s, reading.speed_mps, reading.side_mps, reading.turn_rps
            rows[by_autonomy] += [round(number, 4) for number in row]
    return Trace(
        stamp_s=stamp_s,
        velocities=tuple(rows[False]),
        autonomy_velocities=tuple(rows[True]),
        scan_ages_s=tuple(ages_s),
        scans=b"".join(scans),
    )


def notes_in(trace: Trace) -> Iterator[Noted]:
    """Whoever sent it: what is cut short, past the limit or of no likely age is left out."""
    count = min(len(trace.scans) // _RANGES.itemsize, MAX_ROWS)
    scans = zip(trace.scan_ages_s, np.frombuffer(trace.scans, _RANGES, count), strict=False)
    notes = [Noted(age_s, all_round(ranges)) for age_s, ranges in scans]
    for by_autonomy, numbers in ((False, trace.velocities), (True, trace.autonomy_velocities)):
        for start in range(0, min(len(numbers) - 3, 4 * MAX_ROWS), 4):
            age_s, ahead, left, turn = numbers[start : start + 4]
            velocity = Velocity(speed_mps=ahead, side_mps=left, turn_rps=turn)
            notes.append(Noted(age_s, velocity, by_autonomy))
    return (note for note in notes if 0 <= note.age_s <= PAST_S)
