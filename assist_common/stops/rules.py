"""What a stop holds, and who may lift it."""

from collections.abc import Iterable

from assist_common.records import Stop

SUPERVISOR = "supervisor"
Series = tuple[str, str, str]


def series(stop: Stop) -> Series:
    """In a series, a stop replaces those with lower numbers, and its release lifts them too."""
    return stop.owner, stop.rover, stop.origin


def includes(stops: Iterable[Stop], stop: Stop) -> bool:
    """Whether the stop, or a later one of its series, is among them."""
    return any(series(each) == series(stop) and each.number >= stop.number for each in stops)


def stop_id(stop: Stop) -> str:
    """What a `Receipt` calls it."""
    return f"{stop.origin}/{stop.number}"


def holds(stop: Stop, rover: str) -> bool:
    return stop.rover in ("", rover)


def may_lift(sender: str, stop: Stop) -> bool:
    return sender in (SUPERVISOR, stop.owner)
