"""A whole recording through the screens that the live bridge uses."""

import math
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from assist_common.mission.units import GSR, HEART_RATE, RR
from physio_bridge.beats import Beat, BeatScreen, heart_rate_bpm, rmssd_ms, sdnn_ms
from physio_bridge.heart import NORMAL_SHARE
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import RESPONSE_RATE, RMSSD, SDNN, Track, possible
from physio_bridge.skin import Level, SkinScreen, responses_per_min

# With less of the recording covered, beats stand for its still moments only.
BEATS_COVER = 0.5
AGREEMENT = 0.05


@dataclass(frozen=True)
class Summary:
    duration_s: float
    values: dict[str, float | None]
    heart_rate_from: str | None
    device_heart_rate_bpm: float | None
    beats: list[Beat]
    levels: list[Level]
    notices: tuple[str, ...]


def screen_beats(track: Track) -> list[Beat]:
    screen = BeatScreen()
    intervals = zip(track.times_s.tolist(), track.values.tolist(), strict=True)
    beats = [beat for time_s, rr_ms in intervals for beat in screen.push(time_s, rr_ms)]
    return [*beats, *screen.finish()]


def summarise(recording: Recording) -> Summary:
    tracks, notices = recording.tracks, list(recording.notices)
    duration_s = max(float(track.times_s[-1]) for track in tracks.values())
    beats = screen_beats(tracks[RR]) if RR in tracks else []
    normal_ms = [beat.rr_ms for beat in beats if beat.normal]
    steps_ms = [beat.step_ms for beat in beats if beat.step_ms is not None]
    if normal_ms and len(normal_ms) < NORMAL_SHARE * sum(beat.rr_ms > 0 for beat in beats):
        notices.append("most beats are artefacts, so no figure is computed from them")
        normal_ms, steps_ms = [], []
    if len(normal_ms) > 2 * len(steps_ms) + 2:
        notices.append(
            f"only {len(steps_ms)} of {len(normal_ms)} beats directly follow another, and RMSSD "
            "is from those alone; check that each beat has a row, with its own time"
        )
    screen = SkinScreen()
    levels = [*screen.push(tracks[GSR]), *screen.finish()] if GSR in tracks else []
    good_us = [level.gsr_us for level in levels if not math.isnan(level.gsr_us)]
    others = {name: _mean(track) for name, track in tracks.items() if name not in (RR, GSR)}
    device_bpm = others.pop(HEART_RATE, None)
    beats_bpm, beats_s = heart_rate_bpm(normal_ms) if normal_ms else None, sum(normal_ms) / 1000
    from_beats = beats_bpm and (not device_bpm or beats_s >= BEATS_COVER * duration_s)
    if beats_bpm and device_bpm and abs(beats_bpm / device_bpm - 1) > AGREEMENT:
        notices.append(
            f"the beats give {beats_bpm:.1f} bpm over {beats_s:.0f} s, and the device's own rate "
            f"{device_bpm:.1f} bpm over {np.ptp(tracks[HEART_RATE].times_s):.0f} s; heart rate is "
            f"from the {'beats' if from_beats else 'device'}"
        )
    values = {
        HEART_RATE: beats_bpm if from_beats else device_bpm,
        RMSSD: rmssd_ms(steps_ms) if steps_ms else None,
        SDNN: sdnn_ms(normal_ms) if len(normal_ms) > 1 else None,
        GSR: fmean(good_us) if good_us else None,
        RESPONSE_RATE: responses_per_min(levels),
    }
    values |= {name: mean for name, mean in others.items() if values.get(name) is None}
    source = "beats" if from_beats else "device" if device_bpm else None
    return Summary(duration_s, values, source, device_bpm, beats, levels, tuple(notices))


def _mean(track: Track) -> float | None:
    good = track.values[possible(track.signal, track.values)]
    return float(good.mean()) if len(good) else None
