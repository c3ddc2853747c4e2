"""Physiology, and a study's sitting."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Samples:
    stamp_s: float = 0.0
    signal: str = ""
    values: tuple[float, ...] = ()
    period_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Indicator:
    name: str = ""
    missing: bool = False
    value: float = 0.0
    age_s: float = 0.0
    quality: float = 0.0
    baseline: float = 0.0
    note: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Indicators:
    stamp_s: float = 0.0
    operator: str = ""
    simulated: bool = False
    indicators: tuple[Indicator, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Briefing:
    stamp_s: float = 0.0
    step: int = 0
    phase: str = ""
    text: str = ""
    can_continue: bool = False
    trials_done: int = 0
    trials: int = 0
    lambda_a: float = 0.0
    lambda_w: float = 0.0
    options: tuple[str, ...] = ()
    low: str = ""
    high: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    stamp_s: float = 0.0
    operator: str = ""
    kind: str = ""
    text: str = ""
    value: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Sitting:
    stamp_s: float = 0.0
    subjects: tuple[str, ...] = ()
    phase: str = ""
    paused: bool = False
    trials_done: int = 0
    trials: int = 0
    block: int = 0
    policy: str = ""
    redoable: tuple[int, ...] = ()
    log: tuple[Event, ...] = ()
