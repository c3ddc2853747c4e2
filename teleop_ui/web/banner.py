"""A status, as the page draws it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from teleop_ui import words
from teleop_ui.words import Label, Status, Tone


@dataclass(frozen=True)
class Button:
    action: str
    text: str
    key: str
    tone: Tone


@dataclass(frozen=True)
class Banner:
    tone: Tone
    sign: str
    title: str
    detail: str
    buttons: tuple[Button, ...]
    clock: str
    share: float
    alarm: bool
    aim: str  # Changes with what the buttons act on.


@dataclass(frozen=True)
class Call:
    """Something to sound and notify, once for each id."""

    id: str
    kind: str
    title: str
    detail: str


def buttons(actions: Iterable[str], labels: Mapping[str, Label]) -> tuple[Button, ...]:
    return tuple(Button(a, labels[a].text, labels[a].key, labels[a].tone) for a in actions)


def banner(status: Status, labels: Mapping[str, Label]) -> Banner:
    return Banner(
        status.tone,
        status.sign,
        status.title,
        status.detail,
        buttons(status.actions, labels),
        "" if status.seconds is None else words.clock(status.seconds),
        round(status.share, 2),
        status.alarm,
        str(hash(status.shown)),
    )


def alarm_of(status: Status | None) -> Call | None:
    return Call(status.title, "alarm", status.title, "") if status and status.alarm else None
