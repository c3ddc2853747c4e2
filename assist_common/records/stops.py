"""Stops, and their release."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Stop:
    stamp_s: float = 0.0
    owner: str = ""
    rover: str = ""
    origin: str = ""
    number: int = 0
    cause: str = ""
    reason: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Release:
    stamp_s: float = 0.0
    sender: str = ""
    stops: tuple[Stop, ...] = ()
    name: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Stops:
    stamp_s: float = 0.0
    stops: tuple[Stop, ...] = ()
    lifted: tuple[Stop, ...] = ()
    answered: tuple[str, ...] = ()
    selector_id: str = ""
    serial: int = 0
