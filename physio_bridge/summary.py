"""A whole recording through the screens that the live bridge uses."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from assist_common.mission.units import BREATHING, ECG, GSR, HEART_RATE, PPG, RR, WAVES
from assist_common.progress import shown
from physio_bridge.beats import Beat, BeatScreen
from physio_bridge.heart import NORMAL_SHARE
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import BREATHING_RATE, PHYSIOLOGY, RMSSD, SDNN, Track, possible
from physio_bridge.skin import SkinScreen, SkinTotals
from physio_bridge.variability import NOT_FROM_PULSE, doubt, rate_doubt
from physio_bridge.waves.breathing import breathing_rates
from physio_bridge.waves.intervals import intervals_of

# With less of the recording covered, beats stand for its still moments only.
BEATS_COVER = 0.5
WAVE_COVER = 0.15  # Noise passes for normal beats over less of a wave than this.
AGREEMENT = 0.05
MANY_REJECTED = 0.1
PIECE = 50_000  # Samples that are Python objects at a time.
_BEAT = [("time_s", "f8"), ("rr_ms", "f8"), ("normal", "?"), ("follows", "?"), ("step_ms", "f8")]


@dataclass
class Summary:
    duration_s: float
    notices: list[str]
    beats: Any  # A record array with the fields of Beat.
    values: dict[str, float | None] = field(default_factory=lambda: dict.fromkeys(PHYSIOLOGY))
    heart_rate_from: str | None = None
    device_heart_rate_bpm: float | None = None
    beats_from: str | None = None
    wave_quality: float | None = None
    skin: SkinTotals = field(default_factory=SkinTotals)
    breathing: Track | None = None


def screen_beats(track: Track) -> Iterator[Beat]:
    screen = BeatScreen()
    for piece in _pieces(track):
        for time_s, rr_ms in zip(piece.times_s.tolist(), piece.values.tolist(), strict=True):
            yield from screen.push(time_s, rr_ms)
    yield from screen.finish()


def summarise(recording: Recording) -> Summary:
    tracks = recording.tracks
    duration_s = max(float(track.times_s[-1]) for track in tracks.values())
    summary = Summary(duration_s, list(recording.notices), np.recarray(0, _BEAT))
    if source := next((tracks[signal] for signal in (RR, ECG, PPG) if signal in tracks), None):
        _add_beats(summary, source)
    if HEART_RATE in tracks:
        _add_device_rate(summary, tracks[HEART_RATE])
    if GSR in tracks:
        screen = SkinScreen()
        for levels in itertools.chain(map(screen.push, _pieces(tracks[GSR])), [screen.finish()]):
            summary.skin.add(levels)
        summary.values |= summary.skin.values()
    if BREATHING in tracks:
        summary.breathing = rates = breathing_rates(tracks[BREATHING])
        summary.values[BREATHING_RATE] = _mean(rates)
        if uneven := int(np.isnan(rates.values).sum()):
            summary.notices.append(
                f"breathing is noisy, uneven or too short in {uneven} of {len(rates.values)} "
                "minutes, which are left out"
            )
    for name, track in tracks.items():
        if name not in (RR, GSR, HEART_RATE, *WAVES) and summary.values.get(name) is None:
            summary.values[name] = _mean(track)
    return summary


def _add_beats(summary: Summary, source: Track) -> None:
    track, notices = source, summary.notices
    summary.beats_from = "device" if source.signal == RR else source.signal
    if source.signal != RR:
        track, summary.wave_quality = intervals_of(source)
    rows = (
        (b.time_s, b.rr_ms, b.normal, b.follows, math.nan if b.step_ms is None else b.step_ms)
        for b in screen_beats(track)
    )
    summary.beats = beats = np.fromiter(rows, _BEAT, len(track.values)).view(np.recarray)
    normal_ms, steps_ms = beats.rr_ms[beats.normal], beats.step_ms[~np.isnan(beats.step_ms)]
    rejected = 1 - len(normal_ms) / max(np.sum(beats.rr_ms > 0), 1)
    if summary.wave_quality is not None:
        if not normal_ms.sum() / 1000 > WAVE_COVER * np.ptp(source.times_s):
            notices.append(
                f"the {source.signal} is flat, noisy or too short, so no figure is computed from "
                "it; check the column and the rate"
            )
            return
        if summary.wave_quality < 0.8:
            notices.append(
                f"clean beats cover {summary.wave_quality:.0%} of the {source.signal}; "
                "the rest is left out"
            )
    if not len(normal_ms):
        return
    if rejected > NORMAL_SHARE:
        notices.append("most beats are artefacts, so no figure is computed from them")
        return
    if why := rate_doubt(beats.rr_ms[beats.rr_ms > 0], normal_ms):
        notices.append(f"no figure is computed from the beats: {why}")
        return
    summary.heart_rate_from = "beats"
    summary.values[HEART_RATE] = float(60_000 / normal_ms.mean())
    if source.signal == PPG:
        why = NOT_FROM_PULSE
    else:
        why = doubt(rejected, normal_ms, beats.step_ms[beats.normal])
    if why:
        notices.append(f"RMSSD and SDNN are withheld: {why}")
        return
    if rejected > MANY_REJECTED:
        notices.append(f"{rejected:.0%} of the beats are premature or artefacts, and are left out")
    summary.values |= {
        RMSSD: float(np.sqrt(np.mean(steps_ms**2))) if len(steps_ms) else None,
        SDNN: float(normal_ms.std(ddof=1)) if len(normal_ms) > 1 else None,
    }


def _add_device_rate(summary: Summary, track: Track) -> None:
    summary.device_heart_rate_bpm = device_bpm = _mean(track)
    beats_bpm = summary.values[HEART_RATE]
    beats_s = summary.beats.rr_ms[summary.beats.normal].sum() / 1000
    if device_bpm and not (beats_bpm and beats_s >= BEATS_COVER * summary.duration_s):
        summary.values[HEART_RATE], summary.heart_rate_from = device_bpm, "device"
    if beats_bpm and device_bpm and abs(beats_bpm / device_bpm - 1) > AGREEMENT:
        summary.notices.append(
            f"the beats give {beats_bpm:.1f} bpm over {beats_s:.0f} s, and the device's own rate "
            f"{device_bpm:.1f} bpm over {np.ptp(track.times_s):.0f} s; heart rate is "
            f"from the {summary.heart_rate_from}"
        )


def _pieces(track: Track) -> Iterator[Track]:
    for start in shown(range(0, len(track.values), PIECE), f"screening {track.signal}", "pieces"):
        part = slice(start, start + PIECE)
        yield Track(track.signal, track.times_s[part], track.values[part])


def _mean(track: Track) -> float | None:
    good = possible(track.signal, track.values)
    return float(track.values.mean(where=good)) if good.any() else None
