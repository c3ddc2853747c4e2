"""What a message of any release is today.

A field that a message lacks takes its default, and one that records have dropped is ignored. Only
a message that no longer exists needs an entry in RETIRED.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assist_common import records, topics
from assist_common.convert import from_mapping
from assist_common.topics import Topic
from assist_data.bag.codec import OURS, Fields


@dataclass(frozen=True)
class Retired:
    topic: str  # The name that it had.
    successor: Topic[Any]
    upgrade: Callable[[Fields], Fields] = dict  # Gives the successor's fields.


RETIRED = {
    # Its actions "stop" and "resume" are kept as they are: a report shows them, and no node obeys.
    f"{OURS}Order": Retired("assist/orders", topics.INSTRUCTIONS),
}


def todays_type(type_name: str) -> str:
    return RETIRED[type_name].successor.type_name if type_name in RETIRED else type_name


def todays_name(type_name: str, name: str) -> str:
    retired = RETIRED.get(type_name)
    return name.replace(retired.topic, retired.successor.name) if retired else name


def todays_record(type_name: str, fields: Fields) -> Any:
    upgraded = RETIRED[type_name].upgrade(fields) if type_name in RETIRED else fields
    kind = getattr(records, todays_type(type_name).removeprefix(OURS))
    return from_mapping(kind, upgraded)
