"""Where a subject's offers lie in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import numpy as np

from assist_common.errors import InputError
from assist_study.join.offers import Trial
from physio_bridge.markers import read_offer
from physio_bridge.recordings.model import Recording


@dataclass(frozen=True)
class Clock:
    """What the user states about a device's clock."""

    offset_s: float | None = None  # How far it is ahead of the study's computer.
    utc_offset_h: float | None = None  # Its time zone, for a file that names none.
    start_s: float | None = None  # When the recording began, by the study's computer.


@dataclass(frozen=True)
class Alignment:
    method: str
    offers_s: dict[int, float]  # By trial, in seconds from the recording's start.
    start_s: float | None  # When the recording began, by the study's computer.
    spread_s: float | None = None  # The most that markers and the bag's times disagree.


def align(path: Path, recording: Recording, trials: Sequence[Trial], clock: Clock) -> Alignment:
    """By markers where the recording has them, unless the user states when it began."""
    marked = {offer: at_s for at_s, text in recording.markers if (offer := read_offer(text))}
    if marked and clock.start_s is None:
        return _by_markers(
            path, {t.number: marked[t.offer] for t in trials if t.offer in marked}, trials
        )
    start_s = _start_s(path, recording, clock)
    offers_s = {t.number: t.unix_s - start_s for t in trials if t.unix_s is not None}
    if not offers_s:
        raise InputError(
            f"{path}: cannot be joined by clock, since its subject's sittings have no bag, which "
            "holds the time of each offer; keep record.bag on, or record the markers"
        )
    end_s = max(track.times_s[-1] for track in recording.tracks.values())
    if not any(0 < at_s <= end_s + 60 for at_s in offers_s.values()):
        raise InputError(
            f"{path}: runs from {utc(start_s)} for {end_s:.0f} s, and holds none of the offers, "
            f"which begin at {utc(start_s + min(offers_s.values()))}; check the subject, "
            "--offset-s and --utc-offset-h"
        )
    return Alignment("clock", offers_s, start_s)


def _by_markers(path: Path, offers_s: dict[int, float], trials: Sequence[Trial]) -> Alignment:
    if not offers_s:
        raise InputError(f"{path}: its markers are of another subject or study; check the names")
    starts_s = [t.unix_s - offers_s[t.number] for t in trials if t.unix_s and t.number in offers_s]
    if not starts_s:
        return Alignment("markers", offers_s, None)
    return Alignment("markers", offers_s, float(np.median(starts_s)), float(np.ptp(starts_s)))


def _start_s(path: Path, recording: Recording, clock: Clock) -> float:
    if clock.start_s is not None:
        return clock.start_s
    if recording.start_s is None:
        raise InputError(
            f"{path}: has neither markers nor dates; say when it began, as in "
            "--start SUBJECT=2025-01-31T14:05:09+01:00"
        )
    if clock.offset_s is None:
        raise InputError(
            f"{path}: has no markers, so it is joined by clock; say how many seconds the device's "
            "clock is ahead of the study's computer, as in --offset-s 0"
        )
    if not recording.zoned and clock.utc_offset_h is None:
        raise InputError(
            f"{path}: its times name no zone; say how many hours the device's zone is ahead of "
            "UTC, as in --utc-offset-h 1"
        )
    zone_s = 0.0 if recording.zoned else 3600 * (clock.utc_offset_h or 0.0)
    return recording.start_s - zone_s - clock.offset_s


def utc(unix_s: float) -> str:
    return datetime.fromtimestamp(unix_s, timezone.utc).isoformat(timespec="milliseconds")
