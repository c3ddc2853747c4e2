"""What tells one request from all others. Each robot chooses its ids for itself."""

from typing import NamedTuple, Protocol

from assist_common.records import HelpRequest


class RequestKey(NamedTuple):
    rover: str
    id: str


class AboutRequest(Protocol):
    @property
    def rover(self) -> str: ...
    @property
    def request_id(self) -> str: ...


def key_of(record: HelpRequest | AboutRequest) -> RequestKey:
    name = record.id if isinstance(record, HelpRequest) else record.request_id
    return RequestKey(record.rover, name)
