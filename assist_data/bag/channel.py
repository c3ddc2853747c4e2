"""A topic as a bag is given it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from assist_common import topics
from assist_common.topics import Delivery, Topic

_KEPT_STATES = (topics.RUN_INFO, topics.STOPS)
_PICTURES = topics.CAMERA.type_name, topics.COMPRESSED_CAMERA.type_name, topics.VIDEO.type_name
_FREQUENT_EVENTS = (topics.PRESENCE, topics.SAMPLES)


class Rank(IntEnum):
    """The lowest is the first to be left out of a bag."""

    VIDEO = 0
    STREAM = 1
    EVENT = 2


@dataclass(frozen=True)
class Channel:
    name: str
    type_name: str
    definition: str
    delivery: Delivery
    rank: Rank = Rank.STREAM
    view_of: tuple[str, ...] = ()  # The robots whose first camera, odometry or cmd_vel this is.
    # Of a state that is repeated: what must change for a message to be kept when room is short.
    gist: Callable[[bytes], object] | None = None


class Message(NamedTuple):
    channel: Channel
    time_ns: int
    data: bytes


def rank_of(topic: Topic[Any]) -> Rank:
    if topic.type_name in _PICTURES:
        return Rank.VIDEO
    if topic.record is None or any(topic.record is each.record for each in _FREQUENT_EVENTS):
        return Rank.STREAM
    is_event = topic.delivery in (Delivery.EVENTS, Delivery.HISTORY)
    return Rank.EVENT if is_event or topic in _KEPT_STATES else Rank.STREAM
