"""Whether a series looks like what it is taken for."""

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import ECG, GSR, HEART_RATE, PPG, RR
from physio_bridge.recordings.model import option
from physio_bridge.signals import Floats, Track, possible
from physio_bridge.waves.stretches import rate_hz

TICK, TICK_TOLERANCE = 1000 / 1024, 0.008
JUDGED = 100_000  # Values, from the start.


def refuse_unlike_beats(track: Track, where: str, *, stamped: bool, has_unit: bool) -> None:
    """Beats last as long as their stamps say. Without stamps, their steps must be a heart's."""
    good = possible(RR, track.values[:JUDGED])
    rr_ms, times_s = track.values[:JUDGED][good], track.times_s[:JUDGED][good]
    if len(rr_ms) < 3:
        return
    as_wave = f"for a raw wave, {option('column', ECG, 'N')} or ppg=N, with --rate-hz"
    as_level = f"for skin conductance, {option('column', GSR, '1')}, or heart_rate=1 for a rate"
    total_s, span_s = rr_ms.sum() / 1000, np.ptp(times_s)
    if stamped and total_s > 3 * span_s + 5:
        raise InputError(
            f"{where} is not beat intervals: they add up to {total_s:.0f} s in {span_s:.0f} s; "
            f"check the unit of time or, {as_wave}"
        )
    if stamped and abs(_clock_per_beat(track) - 1) < 0.05:
        return
    if not np.ptp(rr_ms):
        return
    wave, pulse = _is_wave(rr_ms) if len(rr_ms) > 50 else (False, False)
    if wave:
        raise InputError(
            f"{where} is too smooth for beats, and runs like a sampled wave; {as_wave}; {as_level}"
        )
    if not has_unit and (pulse or _is_level(rr_ms)):
        raise InputError(
            f"{where} is too smooth for beats; {as_wave if pulse else as_level}; if they are "
            f"beats, {option('unit', RR, 'UNIT')}"
        )


def _is_wave(rr_ms: Floats) -> tuple[bool, bool]:
    """Whether it is one for certain, and whether it is like a pulse, as paced breathing is too.

    A wave's steps carry on in one direction, where those around a wrong beat are opposed.
    """
    steps, strides = np.diff(rr_ms), (rr_ms[3:] - rr_ms[:-3])[:5000]
    if not strides.any():
        return False, False
    follows = np.mean(steps[1:] * steps[:-1]) / np.mean(steps**2)
    echoes = np.correlate(strides, strides, "full")[len(strides) - 1 :] / (strides @ strides)
    usual, spike = np.percentile(np.abs(strides), (50, 98))
    ecg = echoes[1] > 0.45 and spike > (4 if _liveliness(rr_ms) < 2.5 else 20) * usual
    skew = np.mean(steps**3) / np.mean(steps**2) ** 1.5
    pulse = echoes[1] > 0.65 and echoes[12:].max() > 0.6 and abs(skew) > 0.5
    return bool(follows > 0.9 or ecg), bool(pulse)


def _is_level(rr_ms: Floats) -> bool:
    """It barely steps, or it drifts far with little steps, as a heart does only in exercise."""
    drifts = np.ptp(np.percentile(rr_ms, (10, 90))) > 9 * np.abs(np.diff(rr_ms)).mean()
    resting = np.median(rr_ms) > 550
    return _liveliness(rr_ms) < (2.5 if drifts and resting else 0.75)


def _liveliness(rr_ms: Floats) -> float:
    """The mean step in ms, scaled to beats of 400 ms. It is 2 or more in real ones."""
    return float(np.abs(np.diff(rr_ms)).mean() / (np.median(rr_ms) / 400) ** 2)


def refuse_unlike_rate(track: Track, where: str) -> None:
    """A pulse wave is often called pulse. No heart's rate swings by 10 bpm in 0.3 s."""
    values, lag = track.values[:JUDGED], round(0.3 * rate_hz(track))
    if 3 <= lag < len(values) / 4 and np.mean(np.abs(values[lag:] - values[:-lag]) > 10) > 0.4:
        raise InputError(
            f"{where} swings too fast for a {HEART_RATE}; for a pulse wave, "
            + option("column", PPG, "NAME")
        )


def sign_of_ticks(stamped: Track | None, rr_ms: Floats, bpm: Floats | None) -> str:
    """What shows that intervals read as milliseconds are in Bluetooth's 1/1024 s, if anything."""
    given_ms = np.nan_to_num(rr_ms[:JUDGED])
    if np.any(given_ms % 1 > 0) or not np.any(given_ms % 1000 > 0):
        return ""
    ratio = _clock_per_beat(stamped) if stamped else np.nan
    if abs(ratio - TICK) < TICK_TOLERANCE:
        return "1/1024s fits the stamps"
    if bpm is None or abs(ratio - 1) < TICK_TOLERANCE:
        return ""
    both = possible(RR, rr_ms) & possible(HEART_RATE, bpm)
    ratio = np.median(60_000 / rr_ms[both] / bpm[both]) if both.sum() >= 20 else np.nan
    return "1/1024s fits the heart rate" if abs(ratio - TICK) < TICK_TOLERANCE else ""


def _clock_per_beat(track: Track) -> float:
    """Clock time over summed intervals, in runs long enough for coarse stamps."""
    times_s, sums_s = track.times_s[:JUDGED], np.nan_to_num(track.values[:JUDGED]).cumsum() / 1000
    with np.errstate(all="ignore"):
        ratios = np.diff(times_s) / np.diff(sums_s)
        if len(ratios) > 4 and np.ptp(np.percentile(ratios, (25, 75))) < TICK_TOLERANCE:
            return float(np.median(ratios))  # Each beat has its own time, and gaps do not matter.
        fine = np.any(times_s % 1 > 0)
        lag = min(len(times_s) // 2, 30 if fine else 120)
        if lag < (10 if fine else 30):
            return np.nan
        return float(np.median((times_s[lag:] - times_s[:-lag]) / (sums_s[lag:] - sums_s[:-lag])))
