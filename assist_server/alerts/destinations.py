"""Where a mission's alerts go, and the test alert of `assist doctor`."""

import time
from collections.abc import Iterator

from assist_common.findings import Finding
from assist_common.mission.escalation import EscalationSettings
from assist_common.mission.model import Mission
from assist_server.alerts.courier import Destination
from assist_server.alerts.events import Event, Kind
from assist_server.alerts.notifier import Notifier
from assist_server.alerts.webhook import Webhook
from assist_server.period import show_time


def destinations_of(settings: EscalationSettings) -> list[Destination]:
    """The webhook first."""
    found: list[Destination] = []
    if settings.webhook:
        found.append(Webhook(settings.webhook, settings.webhook_header))
    return found + [Notifier(f"notify[{n}]", address) for n, address in enumerate(settings.notify)]


def send_test(mission: Mission) -> Iterator[Finding]:
    settings, now_s = mission.escalation or EscalationSettings(), time.time()
    event = Event(
        event=str(Kind.TEST),
        text="This is a test alert from assist doctor. No robot needs help.",
        time_s=now_s,
        time=show_time(now_s),
        mission=mission.name,
        link=settings.console or "",
    )
    for destination in destinations_of(settings):
        name = destination.name.removeprefix("the ")
        for attempt in destination.send([event]):
            if attempt.fault:
                yield Finding(name, "wrong", attempt.fault)
            else:
                yield Finding(name, "ok", "it took the test alert; check that a person got it")
