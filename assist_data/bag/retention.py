"""Erases the physiology in a closed bag that a service keeps for longer than it keeps that."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from assist_common import topics
from assist_data.bag import codec
from assist_data.bag.metadata import METADATA

_TYPES = topics.INDICATORS.type_name, topics.SAMPLES.type_name
_DECISION = topics.DECISIONS.type_name
_OF_TYPES = "topic_id IN (SELECT id FROM topics WHERE type IN (?, ?))"


def erase_physiology(bag: Path) -> None:
    """Decisions stay, without their indicators. A bag that changes needs `close_bag` again."""
    for split in bag.glob("*.db3"):
        written = split.stat()
        try:
            with closing(sqlite3.connect(split)) as db, db:
                if db.execute("SELECT 1 FROM topics WHERE type IN (?, ?)", _TYPES).fetchone():
                    (bag / METADATA).unlink(missing_ok=True)
                    db.execute("PRAGMA secure_delete = ON")
                    db.execute(f"DELETE FROM messages WHERE {_OF_TYPES}", _TYPES)
                    db.execute("DELETE FROM topics WHERE type IN (?, ?)", _TYPES)
                    _erase_from_decisions(db)
        finally:
            os.utime(split, ns=(written.st_atime_ns, written.st_mtime_ns))  # It tells the age.


def _erase_from_decisions(db: sqlite3.Connection) -> None:
    query = """
        SELECT messages.id, data, encoded_message_definition FROM messages
        JOIN topics ON topics.id = topic_id JOIN message_definitions ON topic_type = type
        WHERE type = ?
    """
    for row, data, definition in db.execute(query, [_DECISION]).fetchall():
        store = codec.defined_store(_DECISION, definition)
        if not (store and (decision := codec.unpack(data, _DECISION, [store]))):
            db.execute("DELETE FROM messages WHERE id = ?", [row])  # What it holds is unknown.
            continue
        for each in decision.candidates:
            each.indicator_names, each.indicator_values = [], each.indicator_values[:0]
        data = bytes(store.serialize_cdr(decision, _DECISION))
        db.execute("UPDATE messages SET data = ? WHERE id = ?", [data, row])
