"""An alert as the webhook gets it, and as escalation.json keeps it."""

import uuid
from dataclasses import dataclass, field
from enum import auto
from typing import Literal

from assist_common.states import Word

INERT = str.maketrans("<>@", "   ")  # A chat would obey them.


class Kind(Word):
    WAITING = auto()
    EXPIRED = auto()
    HELD = auto()
    ON_SITE = auto()
    SILENT = auto()
    LOW_BATTERY = auto()
    DUPLICATE = auto()
    SELECTOR_DOWN = auto()
    PROCESS_DOWN = auto()
    DISK_FULL = auto()
    JOURNAL_UNWRITABLE = auto()
    JOURNAL_DAMAGED = auto()
    TEST = auto()


@dataclass(frozen=True, kw_only=True)
class Event:
    """What a webhook is sent. `text` holds none of a robot's own words, which a chat might obey."""

    version: Literal[1] = 1
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    event: str
    text: str
    time_s: float = 0.0
    mission: str = ""
    simulated: bool = False
    rover: str = ""
    request_id: str = ""
    task_type: str = ""
    operator: str = ""
    reason: str = ""
    note: str = ""
    site: str = ""
    site_name: str = ""
    position: tuple[float, ...] = ()
    time: str = ""  # With its date and the site's offset; empty on a simulator's clock.
    link: str = ""


@dataclass(frozen=True, kw_only=True)
class Wait:
    rover: str
    request_id: str
    since_s: float
    told: bool = False


@dataclass(frozen=True, kw_only=True)
class Memory:
    """What must outlive the process, so that nothing is told twice or never."""

    version: Literal[1] = 1
    outcomes: int = 0
    waits: tuple[Wait, ...] = ()
    told: dict[str, str] = field(default_factory=dict)  # Each lasting alert, and which case of it.
    unsent: tuple[Event, ...] = ()
    notices: tuple[tuple[Event, ...], ...] = ()  # Unsent, for each address of `notify` in turn.
    expired: dict[str, Event] = field(default_factory=dict)  # These two are by the alert's name.
    acknowledged: dict[str, str] = field(default_factory=dict)  # By whom.
