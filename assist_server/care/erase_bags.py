"""Erase one person from a closed bag, whose messages stay in the format that they had."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from assist_common import topics
from assist_common.records import FORMAT_VERSION
from assist_data.bag import codec
from assist_data.bag.metadata import METADATA, close_bag
from assist_server.care.anonymous import Anonymiser

_PHYSIOLOGY = topics.INDICATORS.type_name, topics.SAMPLES.type_name


def erase_from_bag(bag: Path, person: Anonymiser) -> None:
    (bag / METADATA).unlink(missing_ok=True)  # It lists the topics, and marks the bag as closed.
    written = {split: split.stat() for split in bag.glob("*.db3")}
    for split in written:
        with closing(sqlite3.connect(split)) as db:
            with db:
                _erase(db, person)
            db.execute("VACUUM")
    close_bag(bag)
    for split, status in written.items():  # The time tells a bag's age.
        os.utime(split, ns=(status.st_atime_ns, status.st_mtime_ns))


def _erase(db: sqlite3.Connection, person: Anonymiser) -> None:
    own = f"/operators/{person.name}/"
    stores: dict[int, tuple[str, list[Any]]] = {}
    for number, name, kind in db.execute("SELECT id, name, type FROM topics").fetchall():
        if own in name and kind in _PHYSIOLOGY:
            db.execute("DELETE FROM messages WHERE topic_id = ?", [number])
            db.execute("DELETE FROM topics WHERE id = ?", [number])
            continue
        renamed = name.replace(own, f"/operators/{person.label}/")
        db.execute("UPDATE topics SET name = ? WHERE id = ?", [renamed, number])
        worded = kind.startswith(codec.OURS) or kind == topics.DIAGNOSTICS.type_name
        if worded and kind != topics.VIDEO.type_name:
            stores[number] = kind, _stores(db, kind)
    db.create_function("may_hold", 1, person.may_be_in)
    numbers = ", ".join(map(str, stores))
    query = f"SELECT id, topic_id FROM messages WHERE topic_id IN ({numbers}) AND may_hold(data)"
    for row, number in db.execute(query).fetchall():
        (data,) = db.execute("SELECT data FROM messages WHERE id = ?", [row]).fetchone()
        if cleaned := _cleaned(data, *stores[number], person):
            db.execute("UPDATE messages SET data = ? WHERE id = ?", [cleaned, row])
        else:  # What it holds is unknown.
            db.execute("DELETE FROM messages WHERE id = ?", [row])


def _stores(db: sqlite3.Connection, kind: str) -> list[Any]:
    query = "SELECT encoded_message_definition FROM message_definitions WHERE topic_type = ?"
    defined = [codec.defined_store(kind, text) for (text,) in db.execute(query, [kind])]
    return [*filter(None, defined)] or [*map(codec.typestore, range(FORMAT_VERSION, 0, -1))]


def _cleaned(data: bytes, kind: str, stores: list[Any], person: Anonymiser) -> bytes:
    for store in stores:
        if (message := codec.unpack(data, kind, [store])) is not None:
            return bytes(store.serialize_cdr(person.clean(message), kind))
    return b""
