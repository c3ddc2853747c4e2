"""A WebSocket as a line. What is sent in one turn of the loop goes as one message."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from assist_common.link.codec import FormatError
from assist_common.link.wire import MAX_ITEMS_A_MESSAGE, MAX_MESSAGE_BYTES
from assist_common.waiting import within

CLOSE_S = 0.5
MAX_BACKLOG_BYTES = 2**22
BURST_S = 2.0
_LEAST_BYTES = 1024  # What an item counts as, however short.


class SocketLine:
    """`socket` is aiohttp's, of either end. Past `bytes_per_s`, the other end is made to wait."""

    def __init__(self, socket: Any, bytes_per_s: float, items: int = MAX_ITEMS_A_MESSAGE) -> None:
        self._socket, self._bytes_per_s, self._items = socket, bytes_per_s, items
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[str] = self._loop.create_future()
        self._waiting: list[bytes] = []
        self._backlog = 0
        self._writer: asyncio.Task[None] | None = None

    def send(self, data: bytes) -> None:
        self._waiting.append(data)
        self._backlog += len(data)
        if self._backlog > MAX_BACKLOG_BYTES:
            self.close("the other end does not read")
        elif self._writer is None:
            self._writer = self._loop.create_task(self._write())

    def close(self, reason: str) -> None:
        if not self._ended.done():
            self._ended.set_result(reason)

    async def run(self, hear: Callable[[bytes], int]) -> str:
        """`hear` returns how many items a message held. This returns why it ended; call `part`."""
        reader = self._loop.create_task(self._read(hear))
        reader.add_done_callback(lambda _: self.close("the connection ended"))
        try:
            reason = await self._ended
            if reader.done():
                reader.result()
            return reason
        finally:
            reader.cancel()

    async def part(self, reason: str) -> None:
        """Tell the other end why, if it still listens."""
        if self._writer:
            self._writer.cancel()
        words = reason.encode("ascii", "replace")[:120]
        with suppress(OSError, asyncio.TimeoutError):
            await within(CLOSE_S, self._socket.close(message=words))

    async def _read(self, hear: Callable[[bytes], int]) -> None:
        paid_s = 0.0
        while isinstance((message := await self._socket.receive()).data, bytes):
            if self._ended.done():
                return
            try:
                items = hear(message.data)
            except FormatError as error:
                self.close(f"a message cannot be read: {error}")
                return
            now_s = time.monotonic()
            paid_s = max(paid_s, now_s - BURST_S)
            paid_s += max(len(message.data), max(items, 1) * _LEAST_BYTES) / self._bytes_per_s
            if paid_s > now_s:
                await asyncio.sleep(paid_s - now_s)
        self.close(message.extra or "the connection ended")

    async def _write(self) -> None:
        try:
            while self._waiting and not self._ended.done():
                count = self._items if self._backlog < MAX_MESSAGE_BYTES // 8 else 1
                batch, self._waiting = b"".join(self._waiting[:count]), self._waiting[count:]
                await self._socket.send_bytes(batch)
                self._backlog -= len(batch)
        except OSError:
            self.close("the connection ended")
        self._writer = None
