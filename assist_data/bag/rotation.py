"""A service's recording: a series of whole bags, of which the oldest are deleted."""

import re
import shutil
import sqlite3
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from assist_common.errors import AssistError
from assist_common.mission.record import RecordSettings
from assist_common.topics import Delivery
from assist_data.bag.channel import Channel, Message
from assist_data.bag.disk_budget import size_of
from assist_data.bag.metadata import METADATA, close_bag
from assist_data.bag.retention import erase_physiology
from assist_data.bag.writer import BagWriter, RecordingError

FOLDER = "bags"
BAG_SHARE = 0.1  # Of the disk's bound. Two are kept free, for a bag begins before room is made.
TIDY_S = 60.0
_NAME = re.compile(r"(\d{6,})_\d{8}T\d{6}Z")  # The number keeps the order if the clock jumps.


class RotatingBags:
    """Bags are closed and deleted in a thread, since that can take longer than a node may block."""

    def __init__(self, folder: Path, channels: Sequence[Channel], settings: RecordSettings) -> None:
        self._folder, self._channels, self._settings = folder, channels, settings
        self._number = 0  # Of the bag being written. Those below it belong to the thread.
        self._bag = folder
        self._writer: BagWriter | None = None
        self._begun_s = self._tidied_s = time.monotonic()
        self._latched: dict[Channel, bytes] = {}
        self._repeats: dict[Channel, bytes] = {}
        self._thread = ThreadPoolExecutor(1)
        self.crowded_out: deque[str] = deque()  # Deleted for room, and not yet told of.
        self._untidy = ""  # Why the last tidying failed.

    @property
    def problem(self) -> str:
        return self._untidy or (self._writer.problem if self._writer else "")

    def follow(self, channels: Sequence[Channel], settings: RecordSettings) -> None:
        if channels != self._channels:
            self._end_bag()
            self._latched = {c: data for c, data in self._latched.items() if c in channels}
        self._channels, self._settings = channels, settings

    def write(self, messages: Sequence[Message]) -> None:
        repeats = self._repeats if self._writer else dict(self._latched)
        self._latched |= {c: data for c, _, data in messages if c.delivery is Delivery.STATE}
        self._repeats = repeats
        writer = self._writer or self._begin_bag()
        now_s = time.monotonic()
        if now_s - self._tidied_s >= TIDY_S:
            self._tidy()
        first_ns = messages[0].time_ns if messages else time.time_ns()
        writer.write(
            [*(Message(channel, first_ns, data) for channel, data in repeats.items()), *messages]
        )
        self._repeats = {}
        full = size_of(self._bag) >= BAG_SHARE * self._settings.max_disk_gb * 1e9
        if full or now_s - self._begun_s >= self._settings.rotate_s:
            self._end_bag()

    def close(self) -> None:
        self._end_bag()
        self._number += 1
        self._tidy()
        self._thread.shutdown()
        if self.problem:
            raise RecordingError(self.problem)

    def _begin_bag(self) -> BagWriter:
        self._number = max([self._number, *_bags(self._folder)]) + 1
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        self._bag = self._folder / f"{self._number:06d}_{stamp}"
        self._writer = BagWriter(self._bag, self._channels)
        self._begun_s = time.monotonic()
        self._tidy()
        return self._writer

    def _end_bag(self) -> None:
        if self._writer:
            self._writer.leave()
        self._writer = None

    def _tidy(self) -> None:
        self._tidied_s = time.monotonic()
        self._thread.submit(self._try_tidy, self._number, self._settings)

    def _try_tidy(self, current: int, settings: RecordSettings) -> None:
        try:
            self.crowded_out += tidy(self._folder, current, settings)
        except (OSError, sqlite3.Error, AssistError) as error:
            self._untidy = (
                f"old bags cannot be closed or deleted, or their physiology erased: {error}"
            )
        else:
            self._untidy = ""


def tidy(folder: Path, current: int, settings: RecordSettings) -> list[str]:
    """Of the bags before `current`, delete what is too old or too much, and close the rest.

    Returns the names of those that went before their time.
    """
    room = (1 - 2 * BAG_SHARE) * settings.max_disk_gb * 1e9
    ages_days, crowded_out = {}, []
    for number, bag in sorted(_bags(folder).items(), reverse=True):
        if number < current:
            room -= size_of(bag)
            written_s = max((path.stat().st_mtime for path in bag.glob("*.db3")), default=0.0)
            age_days = (time.time() - written_s) / 86_400
            if age_days > settings.keep_days:
                shutil.rmtree(bag)
            elif room < 0:
                shutil.rmtree(bag)
                crowded_out.append(bag.name)
            else:
                ages_days[bag] = age_days
    for bag, age_days in ages_days.items():
        try:
            if age_days > settings.keep_physiology_days:
                erase_physiology(bag)
        finally:
            if not (bag / METADATA).exists():
                close_bag(bag)
    return crowded_out


def _bags(folder: Path) -> dict[int, Path]:
    """By number. A bag that was renamed is its user's, and is left alone."""
    names = ((_NAME.fullmatch(path.name), path) for path in folder.glob("*Z"))
    return {int(name[1]): path for name, path in names if name and path.is_dir()}
