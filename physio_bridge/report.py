"""The page that `assist physio` writes."""

from bisect import bisect
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from assist_common.mission.units import BREATHING, ECG, GSR, HEART_RATE, PPG, PUPIL, RR, WAVES
from assist_data.report.figures import colour, plain
from assist_data.report.page import Page
from physio_bridge import signals
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import BREATHING_RATE, STALE_S, Floats, Track, possible
from physio_bridge.summary import Summary

LABELS = {
    HEART_RATE: "Heart rate (bpm)",
    signals.RMSSD: "RMSSD (ms)",
    signals.SDNN: "SDNN (ms)",
    GSR: "Skin conductance (µS)",
    signals.RESPONSE_RATE: "Responses a minute",
    signals.PHASIC: "Phasic conductance (µS)",
    BREATHING_RATE: "Breaths a minute",
    PUPIL: "Pupil diameter (mm)",
}
_TITLES = LABELS | {
    RR: "Beat intervals (ms)",
    HEART_RATE: "The device's heart rate (bpm)",
    ECG: "ECG",
    PPG: "Pulse wave",
    BREATHING: "Breathing",
}
_TIME_UNITS = (("seconds", 1), ("minutes", 60), ("hours", 3600))
MAX_PLOTS, MAX_POINTS, PLOTTED_MS = 12, 4000, 3000.0


def recording_page(
    path: Path, identity: Future[str], recording: Recording, summary: Summary
) -> Page:
    unit, unit_s = _TIME_UNITS[bisect((180, 180 * 60), summary.duration_s)]
    page = Page(
        path.resolve().name,
        f"{recording.format}, {summary.duration_s / unit_s:.1f} {unit}",
        inputs=[identity],
        method="The whole recording passes the screens of the live bridge. Nothing is filled in.",
    )
    shown = {k: v for k, v in summary.values.items() if v is not None or k in signals.USUAL}
    page.facts({LABELS.get(key, key): value for key, value in shown.items()})
    for notice in summary.notices:
        page.notice(notice)
    tracks = [track for track in recording.tracks.values() if track.signal not in (RR, *WAVES)]
    tracks += [summary.breathing] if summary.breathing and summary.values[BREATHING_RATE] else []
    if len(summary.beats):
        tracks.insert(0, Track(RR, summary.beats.time_s, summary.beats.rr_ms))
    if tracks := tracks[:MAX_PLOTS]:
        caption = "Marks along the bottom of a plot are values that were left out."
        height_in = 0.6 + 2 * len(tracks)
        with page.figure(caption, len(tracks), height_in=height_in, sharex=True) as plots:
            for axes, track in zip(plots, tracks, strict=True):
                _draw(axes, track, summary, unit_s)
            plots[-1].set_xlabel(unit.capitalize())
    for signal in WAVES:
        if signal in recording.tracks:
            _draw_wave(page, recording.tracks[signal], summary)
    return page


def _draw(axes: Any, track: Track, summary: Summary, unit_s: int) -> None:
    axes.set_title(plain(_TITLES.get(track.signal, track.signal)))
    if track.signal == RR:
        _draw_beats(axes, summary.beats, unit_s)
        return
    times_s, values = _thinned(track.times_s), _thinned(track.values)
    values = np.where(possible(track.signal, values), values, np.nan)
    _mark(axes, times_s[np.isnan(values)] / unit_s)
    steps_s = np.diff(times_s)
    gaps = np.flatnonzero(steps_s > max(STALE_S, 3 * np.median(steps_s) if len(steps_s) else 0)) + 1
    times, style = (
        np.insert(times_s, gaps, times_s[gaps]) / unit_s,
        "-" if len(values) > 99 else ".-",
    )
    axes.plot(times, np.insert(values, gaps, np.nan), style, color=colour(0), linewidth=1)
    if track.signal == GSR:
        at_s, gsr_us = np.array(_thinned(summary.skin.responses)).reshape(-1, 2).T
        label = f"responses: {len(summary.skin.responses)}"
        axes.plot(at_s / unit_s, gsr_us, "^", color=colour(2), markersize=3, label=label)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97))


def _thinned(values: Any) -> Any:
    return values[:: len(values) // MAX_POINTS + 1]


def _mark(axes: Any, times: Floats) -> None:
    place = axes.get_xaxis_transform()
    axes.plot(times, np.full(len(times), 0.02), "|", color=colour(1), transform=place)


def _draw_beats(axes: Any, beats: Any, unit_s: int) -> None:
    label = f"rejected: {np.sum(~beats.normal)} of {len(beats)}"
    beats = _thinned(beats)
    times, rr_ms, normal = beats.time_s / unit_s, beats.rr_ms, beats.normal
    shown = ~normal & (rr_ms > 0) & (rr_ms < PLOTTED_MS)
    size = 4 if len(rr_ms) < 1000 else 1.5
    axes.plot(times[normal], rr_ms[normal], ".", color=colour(0), markersize=size)
    axes.plot(times[shown], rr_ms[shown], "x", color=colour(1), label=label)
    _mark(axes, times[~normal])
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97))


def _draw_wave(page: Page, wave: Track, summary: Summary) -> None:
    """Enough of it to see that it is the right column, and where the beats were put."""
    middle_s, half_s = wave.times_s[len(wave.times_s) // 2], 30 if wave.signal == BREATHING else 5
    part = wave.between(middle_s - half_s, middle_s + half_s)
    with page.figure("The middle of the wave.", height_in=2.2) as (axes,):
        axes.set_title(_TITLES[wave.signal])
        axes.set_xlabel("Seconds")
        axes.plot(_thinned(part.times_s), _thinned(part.values), color=colour(0), linewidth=1)
        if wave.signal == summary.beats_from:
            beats = summary.beats[np.abs(summary.beats.time_s - middle_s) < half_s]
            for normal, label, marker, shade in (
                (True, "normal beat", "o", 2),
                (False, "left out", "x", 1),
            ):
                at_s = beats.time_s[beats.normal == normal]
                heights = np.interp(at_s, part.times_s, part.values)
                axes.plot(at_s, heights, marker, color=colour(shade), label=label)
            axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=2)
