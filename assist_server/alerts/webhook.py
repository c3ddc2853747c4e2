"""The plain webhook: a POST of JSON for each event, in order, on one connection."""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from assist_server.alerts.courier import Attempt
from assist_server.alerts.events import Event

TIMEOUT_S = 10.0
MAX_ANSWER_BYTES = 65_536
_REJECTED = (400, 413, 422)


class Webhook:
    """A redirect is not followed, since it would turn the POST into a GET that seems to succeed."""

    name, in_order = "the webhook", True

    def __init__(self, address: str, header: str | None = None) -> None:
        self._address = urlsplit(address)
        self._headers = {"Content-Type": "application/json", "User-Agent": "assist"}
        if header:
            name, _, value = header.partition(":")
            self._headers[name] = value.strip()

    def send(self, events: Sequence[Event]) -> Generator[Attempt, None, None]:
        kind = HTTPSConnection if self._address.scheme == "https" else HTTPConnection
        with closing(kind(self._address.netloc, timeout=TIMEOUT_S)) as connection:
            for event in events:
                try:
                    status = self._post(connection, event)
                except TimeoutError:
                    yield Attempt([event], f"no answer in {TIMEOUT_S:g} s")
                except (OSError, HTTPException, ValueError) as error:
                    yield Attempt([event], f"the call failed ({type(error).__name__})")
                else:
                    fault = "" if 200 <= status < 300 else f"it answered {status}"
                    yield Attempt([event], fault, hopeless=status in _REJECTED)

    def _post(self, connection: HTTPConnection, event: Event) -> int:
        target = f"{self._address.path or '/'}?{self._address.query}".removesuffix("?")
        connection.request("POST", target, json.dumps(asdict(event)).encode(), self._headers)
        response = connection.getresponse()
        response.read(MAX_ANSWER_BYTES)
        if not response.isclosed():  # The next request opens it again.
            response.close()
            connection.close()
        return response.status
