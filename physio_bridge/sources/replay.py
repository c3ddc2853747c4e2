"""A recording, played on the mission clock."""

import math
from concurrent.futures import Future
from threading import Thread

from assist_common.errors import InputError
from assist_common.mission.sources import Source
from physio_bridge.recordings.model import Recording
from physio_bridge.recordings.read import read_recording
from physio_bridge.signals import Track
from physio_bridge.sources.base import Feed, Now

CATCH_UP_S = 90.0  # After a restart or a jump, enough to fill every window.


def read_source(source: Source) -> Recording:
    assert source.path is not None
    recording = read_recording(source.path, source.columns, source.units, source.rate_hz)
    end_s = max(track.times_s[-1] for track in recording.tracks.values())
    if (source.start_s or 0.0) > end_s:
        raise InputError(f"{source.path}: ends at {end_s:.0f} s, before start_s; lower start_s")
    return recording


class ReplayFeed(Feed):
    """The place in the recording depends on the clock alone, so a restart carries on from it."""

    on_mission_clock = True

    def __init__(self, source: Source, mission_start_s: float) -> None:
        super().__init__()
        self._first_s = source.start_s or 0.0
        self._zero_s = mission_start_s - self._first_s
        self._played_s = -math.inf
        self._recording: Future[Recording] = Future()
        self._reader = Thread(target=self._read, args=(source,), daemon=True)
        self._reader.start()

    def _read(self, source: Source) -> None:
        try:
            self._recording.set_result(read_source(source))
        except Exception as error:
            self._recording.set_exception(error)

    def poll(self, now: Now) -> list[Track]:
        if not self._recording.done():
            return []
        if error := self._recording.exception():
            self.problem = str(error)
            return []
        tracks = self._recording.result().tracks.values()
        self.signals = tuple(track.signal for track in tracks)
        until_s = now.mission_s - self._zero_s
        since_s = max(self._played_s, until_s - CATCH_UP_S, self._first_s - 1e-9)
        self._played_s = max(self._played_s, until_s)
        ended = all(track.times_s[-1] < since_s for track in tracks)
        self.problem = "the recording has ended" if ended else ""
        played = []
        for track in tracks:
            part = track.between(since_s, until_s)
            played.append(Track(part.signal, part.times_s + self._zero_s, part.values))
        return played

    def rewind(self) -> None:
        self._played_s = -math.inf

    def join(self) -> None:
        self._reader.join(2.0)
