"""Write serialised messages into a rosbag2 sqlite3 bag.

The tables are Jazzy's, which hold message definitions. Humble names the columns that it reads, so
it ignores the additions. The table `views` is our own: it names the topics that each robot had.
"""

import math
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import yaml

from assist_common.errors import AssistError
from assist_data.bag import metadata
from assist_data.bag.channel import Channel, Message
from assist_data.bag.disk_budget import DiskBudget

# With a log, a power cut loses at most what came since the last checkpoint, and damages nothing.
_DURABLE = (
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 100;"
)
_SCHEMA = """
BEGIN;
CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
CREATE TABLE metadata(
    id INTEGER PRIMARY KEY, metadata_version INTEGER NOT NULL, metadata TEXT NOT NULL);
CREATE TABLE topics(
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
    serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL,
    type_description_hash TEXT NOT NULL);
CREATE TABLE message_definitions(
    id INTEGER PRIMARY KEY, topic_type TEXT NOT NULL, encoding TEXT NOT NULL,
    encoded_message_definition TEXT NOT NULL, type_description_hash TEXT NOT NULL);
CREATE TABLE messages(
    id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL,
    data BLOB NOT NULL);
CREATE TABLE views(rover TEXT NOT NULL, topic_id INTEGER NOT NULL);
CREATE INDEX timestamp_idx ON messages (timestamp ASC);
"""


class RecordingError(AssistError):
    """Messages were not written. Those before them are intact."""


class BagWriter:
    """Adds one split to the bag in `folder`, and leaves earlier splits as they are.

    `channels` are listed in it even if they stay silent. Its files are named after `stem`.
    """

    def __init__(
        self,
        folder: Path,
        channels: Sequence[Channel],
        *,
        max_bytes: float = math.inf,
        stem: str = "",
    ) -> None:
        self._folder, self._channels, self._stem = folder, channels, stem or folder.name
        self._numbers: dict[Channel, int] = {}
        self._budget = DiskBudget(folder, max_bytes)
        self._db: sqlite3.Connection | None = None

    @property
    def problem(self) -> str:
        """What is being left out, and why."""
        return self._budget.problem

    def write(self, messages: Sequence[Message]) -> None:
        """Store all that the bag has room for, or none."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            messages = self._budget.allowed(messages)
            self._db = self._db or self._open()
            self._declare(self._db, [*self._channels, *(channel for channel, _, _ in messages)])
            self._channels = ()
            with self._db:
                rows = ((self._numbers[channel], ns, data) for channel, ns, data in messages)
                self._db.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
        except (OSError, sqlite3.Error) as error:
            raise RecordingError(
                f"{self._folder}: {error}; recording is paused until there is room, "
                "and what was recorded is intact"
            ) from None

    def leave(self) -> None:
        """Stop writing, and leave the metadata to `close_bag`."""
        if self._db:
            self._db.close()

    def close(self) -> None:
        self.leave()
        try:
            metadata.close_bag(self._folder)
        except OSError as error:
            raise RecordingError(
                f"{self._folder}: {error.strerror}; make room and run `ros2 bag reindex` on it"
            ) from None

    def _open(self) -> sqlite3.Connection:
        number = len(list(self._folder.glob("*.db3")))
        while (path := self._folder / f"{self._stem}_{number}.db3").exists():
            number += 1
        db = sqlite3.connect(path)
        try:
            db.executescript(_DURABLE + _SCHEMA)
            self._describe(db)
            db.commit()
        except sqlite3.Error:
            db.close()
            path.unlink()
            raise
        (self._folder / metadata.METADATA).unlink(missing_ok=True)  # As in rosbag2: still open.
        return db

    def _describe(self, db: sqlite3.Connection) -> None:
        db.execute("INSERT INTO schema VALUES (4, ?)", [os.environ.get("ROS_DISTRO", "")])
        empty = yaml.safe_dump(metadata.describe([]))
        db.execute("INSERT INTO metadata VALUES (1, ?, ?)", [metadata.VERSION, empty])

    def _declare(self, db: sqlite3.Connection, channels: Sequence[Channel]) -> None:
        new = [channel for channel in dict.fromkeys(channels) if channel not in self._numbers]
        numbers = {channel: number for number, channel in enumerate(new, len(self._numbers) + 1)}
        known = {channel.type_name for channel in self._numbers} if new else ()
        with db:
            db.executemany(
                "INSERT INTO topics VALUES (?, ?, ?, 'cdr', ?, '')",
                [
                    (n, c.name, c.type_name, metadata.offered_qos(c.delivery))
                    for c, n in numbers.items()
                ],
            )
            db.executemany(
                "INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, '')",
                {c.type_name: c.definition for c in new if c.type_name not in known}.items(),
            )
            db.executemany(
                "INSERT INTO views VALUES (?, ?)",
                [(rover, n) for c, n in numbers.items() for rover in c.view_of],
            )
        self._numbers |= numbers
