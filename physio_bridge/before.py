"""The indicators that a recording gives at a moment, from what came before it alone."""

import numpy as np

from assist_common.mission.units import RR
from assist_common.records import Indicator
from physio_bridge.features import Features, offer
from physio_bridge.recordings.model import Recording
from physio_bridge.signals import STALE_S, Track, known, possible

HISTORY_S = 90.0  # The longest window, and time for the screens to settle.
MAX_AGE_S = 15.0


def indicators_before(recording: Recording, time_s: float) -> dict[str, Indicator]:
    """What the live bridge would have published. Only those that have a value."""
    features, summaries = Features(MAX_AGE_S), []
    for track in recording.tracks.values():
        steps_s = np.diff(track.times_s[:1000])
        period_s = float(np.median(steps_s)) if len(steps_s) else 0.0
        if track.signal != RR and period_s >= STALE_S:
            summaries += _last_summary(track, time_s, period_s)
        else:
            features.push(track.between(time_s - HISTORY_S, np.nextafter(time_s, -np.inf)))
    found = features.read(time_s)
    for indicator in summaries:
        offer(found, indicator)
    return {name: indicator for name, indicator in found.items() if not indicator.missing}


def _last_summary(track: Track, time_s: float, period_s: float) -> list[Indicator]:
    """A value for each minute may be stamped with the minute's start, so it must have ended."""
    ended = track.between(time_s - 2 * period_s, time_s - period_s)
    if not possible(track.signal, ended.values[-1:]).any():
        return []
    return [known(track.signal, float(ended.values[-1]), time_s - ended.times_s[-1], 1.0)]
