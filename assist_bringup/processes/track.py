"""track.csv, from which the report draws where the robots went."""

import math
from pathlib import Path

from assist_common.durable import replace_file
from assist_common.pose import Pose

FILE_NAME = "track.csv"
PERIOD_S = 1.0
MAX_BYTES = 16_000_000
_AT_REST_S = 30.0
_HEADER = b"time_s,rover,x_m,y_m,mode\n"


class Track:
    """A `bounded` one spends few rows on a robot at rest, and drops its older half when full."""

    def __init__(self, folder: Path, *, bounded: bool) -> None:
        self._path = folder / FILE_NAME
        self._bounded = bounded
        self._last: dict[str, tuple[float, str]] = {}

    def add(self, time_s: float, rover: str, pose: Pose, mode: str) -> None:
        row = f"{rover},{pose.x_m:.2f},{pose.y_m:.2f},{mode}\n"
        last_s, last_row = self._last.get(rover, (-math.inf, ""))
        gap_s = _AT_REST_S if self._bounded and row == last_row else PERIOD_S
        if abs(time_s - last_s) >= gap_s:
            self._last[rover] = time_s, row
            self.append(f"{time_s:.2f},{row}".encode())

    def append(self, rows: bytes = b"") -> None:
        with self._path.open("ab") as file:
            file.write(rows if file.tell() else _HEADER + rows)
            size = file.tell()
        if self._bounded and size > MAX_BYTES:
            newer = self._path.read_bytes()[-MAX_BYTES // 2 :].partition(b"\n")[2]
            replace_file(self._path, _HEADER + newer)
