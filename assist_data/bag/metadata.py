"""A bag's metadata.yaml, in version 5: the newest that Humble reads."""

import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from assist_common.durable import replace_file
from assist_common.topics import Delivery

METADATA = "metadata.yaml"
VERSION = 5
_TOPIC_KEYS = ("name", "type", "serialization_format", "offered_qos_profiles")


@dataclass(frozen=True)
class Split:
    """What one file of a bag holds."""

    name: str
    counts: Counter[tuple[str, ...]]
    first_ns: int
    last_ns: int


def in_order(paths: Sequence[Path]) -> list[Path]:
    """Splits as they were written: bag_9 comes before bag_10."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda m: m[0].zfill(20), path.name))


@cache
def offered_qos(delivery: Delivery) -> str:
    """The profile that a player publishes with, in rmw's numbers."""
    forever = {"sec": 9223372036, "nsec": 854775807}
    profile = {
        "history": 1,
        "depth": 10,
        "reliability": 2 if delivery is Delivery.LOSSY else 1,
        "durability": 1 if delivery in (Delivery.STATE, Delivery.HISTORY) else 2,
        "deadline": {**forever},
        "lifespan": {**forever},
        "liveliness": 1,
        "liveliness_lease_duration": {**forever},
        "avoid_ros_namespace_conventions": False,
    }
    return yaml.safe_dump([profile], sort_keys=False)


def describe(splits: Sequence[Split]) -> dict[str, Any]:
    counts: Counter[tuple[str, ...]] = Counter()
    for split in splits:
        counts.update(split.counts)
    return {
        "version": VERSION,
        "storage_identifier": "sqlite3",
        **_extent(splits),
        "topics_with_message_count": [
            {"topic_metadata": dict(zip(_TOPIC_KEYS, topic, strict=True)), "message_count": count}
            for topic, count in counts.items()
        ],
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [split.name for split in splits],
        "files": [{"path": split.name, **_extent([split])} for split in splits],
    }


def close_bag(folder: Path) -> None:
    """Write the metadata from the files as they are, whether or not their recorder ended well."""
    splits = [split for path in in_order(list(folder.glob("*.db3"))) if (split := _survey(path))]
    # An empty split has no times, so it is listed only if there is nothing else.
    splits = [split for split in splits if split.counts.total()] or splits[:1]
    if splits:
        text = yaml.safe_dump({"rosbag2_bagfile_information": describe(splits)}, sort_keys=False)
        replace_file(folder / METADATA, text.encode())


def _extent(splits: Sequence[Split]) -> dict[str, Any]:
    first_ns = min((split.first_ns for split in splits), default=0)
    return {
        "starting_time": {"nanoseconds_since_epoch": first_ns},
        "duration": {"nanoseconds": max((s.last_ns for s in splits), default=0) - first_ns},
        "message_count": sum(split.counts.total() for split in splits),
    }


def _survey(path: Path) -> Split | None:
    """Opening the file for writing also rolls back a write that a kill cut short."""
    try:
        with closing(sqlite3.connect(path)) as db:
            with suppress(sqlite3.OperationalError):  # Somebody else is reading it.
                db.execute("PRAGMA journal_mode = DELETE")  # A file with a log cannot be read-only.
            counts = dict(db.execute("SELECT topic_id, count(*) FROM messages GROUP BY topic_id"))
            known = db.execute(f"SELECT id, {', '.join(_TOPIC_KEYS)} FROM topics").fetchall()
            first, last = db.execute(
                "SELECT min(timestamp), max(timestamp) FROM messages"
            ).fetchone()
    except sqlite3.DatabaseError:
        return None
    by_topic = Counter({row[1:]: counts.get(row[0], 0) for row in known})
    return Split(path.name, by_topic, first or 0, last or 0)
