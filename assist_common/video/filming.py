"""Encoding on another thread, so that no command or stop waits for a picture."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import Footage
from assist_common.video.codec import Encoder, to_jpeg
from assist_common.video.levels import Level

KEY_GAP_S = 0.5  # The least between two key frames that are asked for.
_LIVE, _BACKLOGS = ThreadPoolExecutor(2, "video"), ThreadPoolExecutor(1, "backlog")
_STILLS = ThreadPoolExecutor(1, "stills")  # Only one thread may decode a camera's H.264.


@dataclass(frozen=True)
class Shot:
    frame: Frame | Packed
    taken_s: float


class Encoded(NamedTuple):
    footage: Footage
    came_s: float


def start_jpeg(frame: Frame | Packed, level: Level) -> Future[bytes]:
    return _STILLS.submit(lambda: to_jpeg(frame.picture, level))


class Live:
    """One camera's newest frame. Those that come too fast, or while it is busy, are left out."""

    def __init__(self) -> None:
        self.shot: Shot | None = None
        self._encoder = Encoder()
        self._job: Future[Footage | None] | None = None
        self._fresh = False
        self._due_s = self._key_s = -math.inf

    @property
    def busy(self) -> bool:
        return self._job is not None

    def put(self, shot: Shot, now_s: float) -> None:
        self.shot, self._fresh = shot, self._fresh or now_s >= self._due_s

    def start(self, level: Level, now_s: float, *, h264: bool, key: bool, gap_s: float = 0) -> bool:
        """Begin on the newest frame, if one is due. Returns whether it is to be a key frame."""
        key = key and now_s - self._key_s >= KEY_GAP_S
        if self._job or self.shot is None or not (self._fresh or key):
            return False
        frame, taken_s, period_s = self.shot.frame, self.shot.taken_s, max(1 / level.fps, gap_s)
        self._due_s = max(self._due_s + period_s, now_s + 0.6 * period_s)  # Cameras jitter.
        self._fresh, self._key_s = False, now_s if key else self._key_s
        self._job = _LIVE.submit(self._encoder.encode, frame, taken_s, level, h264=h264, key=key)
        return key

    def take(self) -> Footage | None:
        if not (self._job and self._job.done()):
            return None
        job, self._job = self._job, None
        return job.result()


class Backlog:
    """One camera's latest frames, which cost nothing until it is known that they are wanted."""

    def __init__(self) -> None:
        self._shots: deque[tuple[Shot, float]] = deque()
        self._encoder = Encoder()
        self._job: Future[list[Encoded]] | None = None
        self._bytes = 0

    def put(self, shot: Shot, now_s: float, max_bytes: float) -> None:
        """Over `max_bytes`, the frame that leaves the shortest gap goes."""
        shots = self._shots
        shots.append((shot, now_s))
        self._bytes += len(shot.frame.data)
        while self._bytes > max_bytes and len(shots) > 2:
            times_s = [time_s for _, time_s in shots]
            place = min(range(1, len(shots) - 1), key=lambda n: times_s[n + 1] - times_s[n - 1])
            self._bytes -= len(shots[place][0].frame.data)
            del shots[place]

    def forget(self, before_s: float) -> None:
        while self._shots and self._shots[0][1] < before_s:
            self._bytes -= len(self._shots.popleft()[0].frame.data)

    def start(self, level: Level, *, h264: bool) -> None:
        """Begin on all that is held."""
        if self._shots and not self._job:
            shots, self._shots, self._bytes = self._shots, deque(), 0
            self._job = _BACKLOGS.submit(_encode_all, self._encoder, shots, level, h264)

    def take(self, *, wait: bool = False) -> list[Encoded]:
        if not (self._job and (wait or self._job.done())):
            return []
        job, self._job = self._job, None
        return job.result()

    def restart(self) -> None:
        """What is encoded from now on needs nothing that came before."""
        self._encoder = Encoder()


def _encode_all(
    encoder: Encoder, shots: deque[tuple[Shot, float]], level: Level, h264: bool
) -> list[Encoded]:
    made = []
    while shots:  # Each is let go at once, since a frame keeps its decoded picture.
        shot, came_s = shots.popleft()
        if footage := encoder.encode(shot.frame, shot.taken_s, level, h264=h264):
            made.append(Encoded(footage, came_s))
    return made
