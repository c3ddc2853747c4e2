"""The `escalation` section: when an alert is raised, and who is told outside the console."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from assist_common.errors import InputError
from assist_common.settings import Range


@dataclass(frozen=True, kw_only=True)
class EscalationSettings:
    after_s: Annotated[float, Range(0, 86_400)] = 120.0  # With no operator in control.
    silent_s: Annotated[float, Range(2, 86_400)] = 10.0  # With no sign of life from a robot.
    webhook: Annotated[str, Range(1, 2000)] | None = None

    def __post_init__(self) -> None:
        if self.webhook is not None and not _is_web_address(self.webhook):
            raise InputError(  # The address is often a secret, so it is not repeated.
                "webhook: expected an address such as https://HOST/PATH, "
                "in ASCII, with no space and no password"
            )


def _is_web_address(text: str) -> bool:
    try:
        address = urlsplit(text)
        reachable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        return False
    return bool(reachable) and address.username is None and all("!" <= c <= "~" for c in text)
