"""The `escalation` section: when an alert is raised, and who is told outside the console."""

import re
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from assist_common.errors import InputError
from assist_common.settings import Range, Share

SECRET_KEYS = ("webhook", "webhook_header", "notify")
_HEADER = re.compile(r"[A-Za-z0-9_-]+: *[!-~][ -~]*")
_APPRISE = re.compile(r"[A-Za-z][A-Za-z0-9]*://[^\n]*")
Secret = Annotated[str, Range(1, 2000)]


@dataclass(frozen=True, kw_only=True)
class EscalationSettings:
    after_s: Annotated[float, Range(0, 86_400)] = 120.0  # With no operator in control.
    silent_s: Annotated[float, Range(2, 86_400)] = 10.0  # With no sign of life from a robot.
    low_battery: Share = 0.15  # Of a full charge; 0 raises no alert.
    console: Annotated[str, Range(1, 200)] | None = None  # For links, if not this service's own.
    webhook: Secret | None = None
    webhook_header: Secret | None = None
    notify: Annotated[tuple[Secret, ...], Range(0, 20)] = ()  # Apprise's addresses.

    def __post_init__(self) -> None:
        """No value is repeated in an error, since most are secrets."""
        for key in ("console", "webhook"):
            if (address := getattr(self, key)) is not None and not _is_web_address(address):
                raise InputError(
                    f"{key}: expected an address such as https://HOST/PATH, "
                    "in ASCII, with no space and no password"
                )
        if self.webhook_header and not self.webhook:
            raise InputError("webhook_header: there is no webhook; add one, or remove this key")
        if self.webhook_header and not _HEADER.fullmatch(self.webhook_header):
            raise InputError(
                "webhook_header: expected one line of ASCII in quotes, such as "
                '"Authorization: Bearer TOKEN"'
            )
        for number, address in enumerate(self.notify):
            if not _APPRISE.fullmatch(address):
                raise InputError(
                    f"notify[{number}]: expected one of Apprise's addresses, such as slack://..."
                )


def _is_web_address(text: str) -> bool:
    try:
        address = urlsplit(text)
        reachable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        return False
    return bool(reachable) and address.username is None and all("!" <= c <= "~" for c in text)
