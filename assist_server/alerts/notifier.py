"""Alerts as messages for people, which Apprise takes to a chat, a pager or a mailbox."""

import logging
from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any

from assist_common.errors import AssistError
from assist_common.optional import require
from assist_server.alerts.courier import Attempt
from assist_server.alerts.events import INERT, Event, Kind
from teleop_ui import words

MAX_APART = 3  # More alerts of one kind and site that wait together make one message.
MAX_LISTED = 20


class Notifier:
    in_order = False  # Apprise does not say whether a message or the service was at fault.

    def __init__(self, name: str, address: str) -> None:
        self.name, self._address = name, address
        self._apprise: Any = None

    def send(self, events: Sequence[Event]) -> Generator[Attempt, None, None]:
        try:
            self._apprise = self._apprise or self._open()
        except AssistError as error:
            yield Attempt((), str(error))
            return
        for group in _groups(events):
            kind = "info" if group[0].event == Kind.TEST else "failure"
            try:
                sent = self._apprise.notify(
                    _body(group), _title(group), notify_type=kind, body_format="text"
                )
            except Exception:  # A plug-in can raise anything, and its words may hold the secret.
                sent = False
            service = self._apprise[0].service_name
            yield Attempt(group, "" if sent else f"{service} refused it, or cannot be reached")

    def _open(self) -> Any:
        apprise = require("apprise", "escalation.notify").Apprise()
        logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)  # It logs parts of addresses.
        if not apprise.add([self._address]) or len(apprise) != 1:
            raise AssistError("Apprise cannot use this address; compare it with Apprise's manual")
        return apprise


def _groups(events: Sequence[Event]) -> list[list[Event]]:
    alike = defaultdict(list)
    for event in events:
        alike[event.event, event.site].append(event)
    groups: list[list[Event]] = []
    for each in alike.values():
        apart = len(each) <= MAX_APART or each[0].event == Kind.ON_SITE  # Each has its own note.
        groups += [[event] for event in each] if apart else [each]
    return groups


def _title(group: Sequence[Event]) -> str:
    first = group[0]
    text = first.text.partition(": ")[0] if first.note else first.text
    more = f", and {len(group) - 1} more like it" if group[1:] else ""
    return " ".join(f"{text:.200}{more}".translate(INERT).split())


def _body(group: Sequence[Event]) -> str:
    first = group[0]
    facts = {"Site": first.site_name, "Time": first.time}
    if group[1:]:
        facts["Robots"] = words.some([event.rover for event in group], MAX_LISTED)
    else:
        facts |= {
            "Place": words.point(first.position),
            "Task": words.spoken(first.task_type),
            "Reason": "" if first.reason == first.note else first.reason,
            "Operator": first.operator,
            "Note": first.note,
        }
    facts["Mission"] = first.mission
    lines = [f"{name}: {' '.join(value.split())}" for name, value in facts.items() if value]
    link = first.link.removesuffix(f"/{first.rover}") if group[1:] else first.link
    return "\n".join([*(line.translate(INERT) for line in lines), link]).strip() or first.text
