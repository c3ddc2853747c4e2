"""The page that `assist physio` writes."""

from bisect import bisect
from typing import Any

import numpy as np

from assist_common.mission.units import GSR, HEART_RATE, RR
from assist_data.report.figures import colour, plain
from assist_data.report.page import Page
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import RESPONSE_RATE, RMSSD, SDNN, STALE_S, Floats, possible
from physio_bridge.summary import Summary

_LABELS = {
    HEART_RATE: "Heart rate (bpm)",
    RMSSD: "RMSSD (ms)",
    SDNN: "SDNN (ms)",
    GSR: "Skin conductance (µS)",
    RESPONSE_RATE: "Responses a minute",
}
_TITLES = _LABELS | {RR: "Beat intervals (ms)", HEART_RATE: "The device's heart rate (bpm)"}
_TIME_UNITS = (("seconds", 1), ("minutes", 60), ("hours", 3600))
MAX_PLOTS, PLOTTED_MS = 12, 3000.0


def recording_page(name: str, recording: Recording, summary: Summary) -> Page:
    unit, unit_s = _TIME_UNITS[bisect((180, 180 * 60), summary.duration_s)]
    page = Page(name, f"{recording.format}, {summary.duration_s / unit_s:.1f} {unit}")
    page.facts({_LABELS.get(key, key): value for key, value in summary.values.items()})
    for notice in summary.notices:
        page.notice(notice)
    tracks = list(recording.tracks.values())[:MAX_PLOTS]
    caption = "Marks along the bottom of a plot are values that were left out."
    with page.figure(caption, len(tracks), height_in=0.6 + 2 * len(tracks), sharex=True) as plots:
        for axes, track in zip(plots, tracks, strict=True):
            axes.set_title(plain(_TITLES.get(track.signal, track.signal)))
            if track.signal == RR:
                _draw_beats(axes, summary, unit_s)
            elif track.signal == GSR:
                _draw_skin(axes, summary, unit_s)
            else:
                good = possible(track.signal, track.values)
                _draw_line(axes, track.times_s, np.where(good, track.values, np.nan), unit_s)
        plots[-1].set_xlabel(unit.capitalize())
    return page


def _draw_line(axes: Any, times_s: Floats, values: Floats, unit_s: int) -> None:
    _mark(axes, times_s[np.isnan(values)] / unit_s)
    steps_s = np.diff(times_s)
    gaps = np.flatnonzero(steps_s > max(STALE_S, 3 * np.median(steps_s) if len(steps_s) else 0)) + 1
    times = np.insert(times_s, gaps, times_s[gaps]) / unit_s
    axes.plot(times, np.insert(values, gaps, np.nan), color=colour(0), linewidth=1)


def _mark(axes: Any, times: Floats) -> None:
    place = axes.get_xaxis_transform()
    axes.plot(times, np.full(len(times), 0.02), "|", color=colour(1), transform=place)


def _draw_beats(axes: Any, summary: Summary, unit_s: int) -> None:
    times_s, rr_ms, flags = np.array([(b.time_s, b.rr_ms, b.normal) for b in summary.beats]).T
    normal = flags > 0
    shown = ~normal & (rr_ms > 0) & (rr_ms < PLOTTED_MS)
    size = 4 if len(rr_ms) < 1000 else 1.5
    axes.plot(times_s[normal] / unit_s, rr_ms[normal], ".", color=colour(0), markersize=size)
    label = f"rejected: {np.sum(~normal)} of {len(normal)}"
    axes.plot(times_s[shown] / unit_s, rr_ms[shown], "x", color=colour(1), label=label)
    _mark(axes, times_s[~normal] / unit_s)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97))


def _draw_skin(axes: Any, summary: Summary, unit_s: int) -> None:
    times_s, gsr_us, _, flags = np.array(summary.levels).T
    _draw_line(axes, times_s, gsr_us, unit_s)
    at = flags > 0
    label = f"responses: {at.sum()}"
    axes.plot(times_s[at] / unit_s, gsr_us[at], "^", color=colour(2), markersize=3, label=label)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97))
