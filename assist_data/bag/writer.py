"""Write serialised messages into a rosbag2 sqlite3 bag.

The tables are Jazzy's, which hold message definitions. Humble names the columns that it reads, so
it ignores the additions.
"""

import os
import shutil
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from assist_common.errors import AssistError
from assist_common.topics import Delivery
from assist_data.bag import metadata

RESERVE_BYTES = 100_000_000  # Left free for the selector's journal and the report.
# With a log, a power cut loses at most what came since the last checkpoint, and damages nothing.
_DURABLE = (
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 100;"
)
_FAST = "PRAGMA synchronous = OFF;"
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
CREATE INDEX timestamp_idx ON messages (timestamp ASC);
"""


class RecordingError(AssistError):
    """Messages were not written. Those before them are intact."""


@dataclass(frozen=True)
class Channel:
    name: str
    type_name: str
    definition: str
    delivery: Delivery


Message = tuple[Channel, int, bytes]  # With its time in ns.


class BagWriter:
    """Adds one split to the bag in `folder`, and leaves earlier splits as they are."""

    def __init__(self, folder: Path, channels: Sequence[Channel], *, durable: bool = False) -> None:
        self._folder = folder
        self._channels = {channel: number for number, channel in enumerate(channels, 1)}
        self._pragmas = _DURABLE if durable else _FAST
        self._db: sqlite3.Connection | None = None

    def write(self, messages: Sequence[Message]) -> None:
        """Store all of them or none."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(self._folder).free < RESERVE_BYTES:
                raise OSError(f"less than {RESERVE_BYTES // 10**6} MB of the disk is free")
            self._db = self._db or self._open()
            with self._db:
                rows = ((self._channels[channel], ns, data) for channel, ns, data in messages)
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
        while (path := self._folder / f"{self._folder.name}_{number}.db3").exists():
            number += 1
        db = sqlite3.connect(path)
        try:
            db.executescript(self._pragmas + _SCHEMA)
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
        qos = {delivery: metadata.offered_qos(delivery) for delivery in Delivery}
        db.executemany(
            "INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', ?, '')",
            [(c.name, c.type_name, qos[c.delivery]) for c in self._channels],
        )
        db.executemany(
            "INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, '')",
            {c.type_name: c.definition for c in self._channels}.items(),
        )
