"""A connection to the service's NATS server, which is made again whenever it ends."""

import asyncio
import logging
import ssl
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from assist_common.link.codec import encode
from assist_common.link.wire import MAX_ITEMS_A_MESSAGE, Item
from assist_common.optional import require
from assist_common.waiting import within
from assist_server.cluster.broker import MAX_PAYLOAD_BYTES, TLS_NAME, context_of

REDIAL_S, PATIENCE_S = 0.5, 3.0
MAX_BACKLOG_BYTES = 2**25
_BATCH_BYTES = MAX_PAYLOAD_BYTES // 32
Hear = Callable[[Any], Awaitable[None]]  # It is given nats-py's message.


def _is_no_noise(record: logging.LogRecord) -> bool:
    """nats-py turns a plain stream into TLS, and asyncio warns of that whenever one ends."""
    return "eof_received()" not in record.getMessage()


class Trunk:
    """What is sent in one turn of the loop goes as one message, and is dropped while it is down."""

    def __init__(
        self, address: str, key: Path, sender: str, subject: str, hearers: Mapping[str, Hear]
    ) -> None:
        self.fault = f"{address} has not answered yet"
        self._nats, self._tls = require("nats", "A gateway's bus", "nats-py"), context_of(key)
        self._address, self._sender, self._subject = address, sender, subject
        self._hearers = hearers
        self._failures = OSError, asyncio.TimeoutError, self._nats.errors.Error
        logging.getLogger("asyncio").addFilter(_is_no_noise)
        self._client: Any = None
        self._waiting: list[bytes] = []
        self._backlog = 0
        self._writer: asyncio.Task[None] | None = None
        self._loop = asyncio.get_event_loop()
        self._keeper = self._loop.create_task(self._keep())

    def send(self, name: str, record: object) -> None:
        """A `record` of None says that the topic's publisher has ended."""
        if self._client and self._backlog < MAX_BACKLOG_BYTES:
            data = b"" if record is None else encode(record)
            self._waiting.append(item := Item(time.monotonic(), name, data).packed())
            self._backlog += len(item)
            self.beat()

    def beat(self) -> None:
        """Send a message, even one with no record in it."""
        if self._client and self._writer is None:
            self._writer = self._loop.create_task(self._write(self._client))

    async def ask(self, subject: str, data: bytes) -> bytes | None:
        """None if no answer came."""
        with suppress(*self._failures):
            if self._client:
                return bytes((await self._client.request(subject, data, PATIENCE_S)).data)
        return None

    async def close(self) -> None:
        await asyncio.sleep(0.05)  # For the last words to leave.
        self._keeper.cancel()
        await asyncio.wait([self._keeper], timeout=1.0)

    async def _keep(self) -> None:
        while True:
            client = self._nats.NATS()
            try:
                await self._serve(client)
            except self._failures as error:
                self.fault = f"{self._address}: {self._words(error)}"
            finally:
                self._client, self._waiting, self._backlog = None, [], 0
                with suppress(*self._failures):
                    await within(REDIAL_S, client.close())
            await asyncio.sleep(REDIAL_S)

    async def _serve(self, client: Any) -> None:
        async def note(error: Exception) -> None:
            """One of the connection is raised too. Any other is a hearer's."""
            if not isinstance(error, self._failures):
                traceback.print_exception(error)

        await client.connect(
            f"tls://{self._address}",
            tls=self._tls,
            tls_hostname=TLS_NAME,
            allow_reconnect=False,  # It would send old commands once it is back.
            max_reconnect_attempts=1,
            connect_timeout=PATIENCE_S,
            ping_interval=1,
            max_outstanding_pings=3,
            error_cb=note,
        )
        for subject, hear in self._hearers.items():
            await client.subscribe(subject, cb=hear)
        self._client, self.fault = client, ""
        while client.is_connected:
            await asyncio.sleep(0.1)
        raise ConnectionError("the connection ended")

    def _words(self, error: Exception) -> str:
        if isinstance(error, ssl.SSLError | self._nats.errors.SecureConnWantedError):
            return "it is not the bus of this key; copy bus.key from the service's folder again"
        return getattr(error, "strerror", "") or str(error) or "no answer"

    async def _write(self, client: Any) -> None:
        try:
            while client is self._client:
                head = Item(time.monotonic(), self._sender).packed()
                count, size, most = 0, 0, min(len(self._waiting), MAX_ITEMS_A_MESSAGE - 1)
                while count < most and size < _BATCH_BYTES:
                    count, size = count + 1, size + len(self._waiting[count])
                batch, self._waiting = self._waiting[:count], self._waiting[count:]
                self._backlog -= size
                with suppress(*self._failures):
                    await client.publish(self._subject, b"".join([head, *batch]))
                if not self._waiting:
                    break
        finally:
            self._writer = None
