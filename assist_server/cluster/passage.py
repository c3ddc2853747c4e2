"""What passes between a service and its other gateways, which is only what a gateway needs.

A NATS message is a row of the link's items. The first names its sender, and each of the others is
named by its topic.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from assist_common import topics
from assist_common.link import crossings
from assist_common.link.codec import decode
from assist_common.link.crossings import Care, Crossing
from assist_common.link.timing import HELD_UP_S
from assist_common.link.wire import VERSION, Item
from assist_common.records import Command
from assist_common.topics import Topic

UP_SUBJECT, DOWN_SUBJECT, ASK_SUBJECT = (f"assist.{VERSION}.{s}" for s in ("up", "down", "ask"))
CALL = "call"
CALL_S, SILENCE_S = 0.25, 3.0
_LINKS = Crossing(topics.LINKS, Care.LIVE)
_SELECTORS = (
    Crossing(topics.BOARD, Care.LIVE),
    *(Crossing(topic, Care.TOLD) for topic in (topics.STOP, topics.STOPS, topics.ROSTER)),
)
UP = {each.topic.name: each for each in (*crossings.UP.values(), _LINKS)}
DOWN = {each.topic.name: each for each in (*crossings.DOWN.values(), *_SELECTORS, _LINKS)}
_OF_THE_PRESENT = (Care.LIVE, Care.PULSE, Care.VIDEO)


@dataclass(frozen=True, kw_only=True)
class Place:
    """A gateway that the service hears. One that it hears afresh has a new `turn`."""

    gateway: str
    turn: str


@dataclass(frozen=True, kw_only=True)
class Call:
    """The service's sign of life."""

    now_s: float = 0.0
    places: tuple[Place, ...] = ()
    wanted: tuple[str, ...] = ()  # The topics, of those sent on demand, that somebody listens to.


@dataclass(frozen=True)
class Way:
    topic: Topic[Any]  # With its robot's id.
    crossing: Crossing

    def records(self, item: Item, late_s: float) -> Iterator[Any]:
        """None, if it speaks of the present and was held up. Raises `FormatError`."""
        if late_s < HELD_UP_S or self.crossing.care not in _OF_THE_PRESENT:
            record = decode(self.crossing.kind, item.data)
            if isinstance(record, Command):
                record = replace(record, input_age_s=max(record.input_age_s, 0.0) + late_s)
            yield record


@lru_cache(2**15)
def way_of(name: str, *, up: bool) -> Way | None:
    """For a topic's relative name. None if it does not pass in that direction."""
    table, (robot, _, rest) = UP if up else DOWN, name.partition("/")
    crossing = table.get(name) or table.get(f"{{}}/{rest}")
    return Way(crossing.topic.of(robot), crossing) if crossing else None
