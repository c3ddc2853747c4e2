"""Which robots' stops begin and end with a site's STOP ALL."""

import uuid
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import replace

from assist_common.mission.team import Rover
from assist_common.records import Stop
from assist_common.stops.book import StopBook
from assist_common.stops.sites import part_for, site_in


def parts_due(
    stops: Iterable[Stop], rovers: Collection[Rover], book: StopBook, arrived: Container[str] = ()
) -> Iterator[Stop]:
    """A robot that was released by itself stays so, unless it has since `arrived` there again."""
    for part in _parts(stops, rovers):
        if not book.is_lifted(part):
            yield part
        elif part.rover in arrived:
            yield replace(part, origin=part.origin + uuid.uuid4().hex)


def parts_held(stops: Iterable[Stop], rovers: Collection[Rover], book: StopBook) -> list[Stop]:
    """A robot that has left the site keeps its stop, for somebody at its new one to lift."""
    parts = _parts(stops, rovers)
    length = len(parts[0].origin) if parts else 0
    numbers = {(part.owner, part.rover, part.origin): part.number for part in parts}
    return [
        stop
        for stop in book.held.values()
        if stop.number <= numbers.get((stop.owner, stop.rover, stop.origin[:length]), -1)
    ]


def _parts(stops: Iterable[Stop], rovers: Collection[Rover]) -> list[Stop]:
    return [
        part_for(rover.id, stop)
        for stop in stops
        if (site := site_in(stop.rover))
        for rover in rovers
        if rover.site == site
    ]
