"""What a message of any release is today.

A field that a message lacks takes its default, and one that records have dropped is ignored. Only
a message that no longer exists needs an entry in RETIRED.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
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


def _request(ask: Fields) -> Fields:
    return {**ask["request"], **ask, "scores_later": True}


RETIRED = {
    # Its actions "stop" and "resume" are kept as they are: a report shows them, and no node obeys.
    "Order": Retired("assist/orders", topics.INSTRUCTIONS),
    "Ask": Retired("assist/asks", topics.REQUESTS, _request),
    "Response": Retired(
        "assist/operator_responses", topics.REPLIES, lambda r: {**r, "answer": r["kind"]}
    ),
    "Motion": Retired(
        "/operator_motion", topics.OPERATOR_COMMAND.of(""), lambda m: {**m["command"], **m}
    ),
    "Fleet": Retired("assist/fleet", topics.ROSTER),
    "Item": Retired("/item", replace(topics.BRIEFING, name="/briefing")),
}


def upgraded(name: str, fields: Fields) -> Fields:
    """Those of the message that took the place of the one of this name, if any did."""
    return RETIRED[name].upgrade(fields) if name in RETIRED else fields


def todays_type(type_name: str) -> str:
    retired = RETIRED.get(type_name.removeprefix(OURS))
    return retired.successor.type_name if retired else type_name


def todays_name(type_name: str, name: str) -> str:
    retired = RETIRED.get(type_name.removeprefix(OURS))
    if retired and name.endswith(retired.topic):
        return name.removesuffix(retired.topic) + retired.successor.name
    return name


class Upgrader:
    """Give it a bag's messages in order. A Fleet or an Item is no record by itself."""

    def __init__(self) -> None:
        self._robots: list[Fields] = []
        self._item: Fields = {}

    def record(self, type_name: str, fields: Fields) -> Any | None:
        name = type_name.removeprefix(OURS)
        if name == "Fleet":
            self._robots = fields["rovers"]
            return None
        if name == "Item":
            self._item = fields
            return None
        if name == "Roster":
            fields = {"robots": self._robots, **fields}
        elif name == "Briefing" and self._item.get("step") == fields["step"]:
            fields = {**self._item, **fields}
        kind = getattr(records, todays_type(type_name).removeprefix(OURS))
        return from_mapping(kind, upgraded(name, fields))
