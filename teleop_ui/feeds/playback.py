"""Lets a supervisor's panel show a bag that is being played, under the names that it stores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.bus.reader import Source
from assist_common.topics import Topic
from assist_data.bag.names import stored_name

Named = TypeVar("Named", bound=Source | Topic[Any])


class Playback:
    """A recording is `shown` from its first Board. A live selector ends that for good."""

    def __init__(self, bus: Bus, *, wanted: bool, on_change: Callable[[bool], object]) -> None:
        self.shown = False
        self._bus, self._on_change, self._possible = bus, on_change, wanted
        self._receivers: dict[Topic[Any], Callable[[Any], object]] = {}
        if wanted:
            bus.subscribe(self._played(topics.BOARD), self._begin)

    def subscribe(self, topic: Topic[Any], receive: Callable[[Any], object]) -> None:
        """To the live topic, and to the recorded one while that is shown."""
        self._receivers[topic] = receive
        live = partial(self._end, receive) if topic is topics.BOARD else receive
        self._bus.subscribe(topic, live)

    def source(self, live: Named) -> Named:
        """Where to read it now."""
        return self._played(live) if self.shown else live

    def _played(self, live: Named) -> Named:
        name = live.name and stored_name(self._bus.resolve(live.name))
        return replace(live, name=name)

    def _begin(self, _board: object) -> None:
        if self._possible and not self.shown:
            self.shown = True
            self._on_change(True)
            for topic, receive in self._receivers.items():
                self._bus.subscribe(self._played(topic), partial(self._pass, receive))

    def _pass(self, receive: Callable[[Any], object], news: object) -> None:
        if self.shown:
            receive(news)

    def _end(self, receive: Callable[[Any], object], board: object) -> None:
        if self.shown:
            self._on_change(False)
        self.shown = self._possible = False
        receive(board)
