"""Rations connections that have not signed in, as they share a thread with every STOP."""

import asyncio
import logging
import re
import resource
import selectors
import socket
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from aiohttp import web
from aiohttp.http import HttpProcessingError

from assist_server.accounts.access import Endpoint, network_of

MAX_STRANGERS, RUSH_PLACES = 256, 128
LIFE_S = 30.0  # A robot's TLS handshake takes several round trips, each of which may be seconds.
MAX_BYTES, MIN_READ_BYTES = 16384, 512  # A shorter read counts as that much.
TURN_S = 0.002
ACCEPTS_A_TURN, BACKLOG = 16, 4096
RUSH_S = 0.1  # For so long after a stranger has signed in, newcomers wait, and push nobody out.
EARNED_TURNS, MAX_EARNED_TURNS = 4, 32  # By signing in, so that a whole fleet can come at once.
MAX_FAMILIAR, FAMILIAR_PLACES = 1000, 16
_BUFFER_BYTES = 2**18  # More than the kernel holds for a socket that has read little.
_FORWARDED = re.compile(rb"^x-forwarded-for:(.*)", re.I | re.M)


@dataclass
class _Stranger:
    connection: socket.socket
    network: str
    since_s: float
    bytes_left: int = MAX_BYTES
    heard: bool = False
    served: bool = False  # From then on, a transport owns the socket.

    def unread(self) -> bytes:
        try:
            return self.connection.recv(MAX_BYTES + 1, socket.MSG_PEEK)
        except OSError:
            return b""


class Door(selectors.DefaultSelector):
    """The selector of the server's `loop`, which decides whose bytes the loop gets to see.

    Those of people who have signed in are seen at once. Of all other connections, one is read in
    each turn, and addresses take turns. An address is familiar once somebody signed in has used it.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__()
        self._tls, self.listener = endpoint.tls(), endpoint.listen()
        self.endpoint = endpoint
        self._strangers: dict[int, _Stranger] = {}  # By descriptor, the oldest first.
        self._familiar: dict[str, None] = {}
        self._turns: dict[str, int] = {}  # Each address's last.
        self._turn, self._turn_s = 0, 0.0
        self._rush_until_s, self._earned = 0.0, 0
        self._starting: set[asyncio.Task[None]] = set()
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # The usual 1,024 is no fleet's.
        self.loop = asyncio.SelectorEventLoop(self)

    def serve(self, application: web.Application) -> None:
        """Requests are answered while the loop runs."""
        logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
        runner = web.AppRunner(
            application, access_log=None, auto_decompress=False, lingering_time=0
        )
        self.loop.run_until_complete(runner.setup())
        self.open(cast(web.Server, runner.server))

    def address_of(self, request: web.Request) -> str:
        """Behind a proxy, the last forwarded address is the only one that the proxy vouches for."""
        forwarded = request.headers.getall("X-Forwarded-For", []) if self.endpoint.proxy else []
        return ",".join(forwarded).rpartition(",")[2].strip()[:64] or request.remote or ""

    def admit(self, request: web.Request) -> None:
        """It has signed in."""
        if request.transport:
            self.welcome(request.transport, self.address_of(request))

    def open(self, protocol: Callable[[], asyncio.Protocol]) -> None:
        self._protocol = protocol
        self.listener.setblocking(False)
        self.listener.listen(BACKLOG)
        self.loop.add_reader(self.listener, self._accept)

    def welcome(self, transport: asyncio.BaseTransport, address: str) -> None:
        """Somebody who has signed in uses this connection."""
        connection = transport.get_extra_info("socket")
        if connection and self._strangers.pop(connection.fileno(), None):
            self._rush_until_s = time.monotonic() + RUSH_S
            self._earned = min(self._earned + EARNED_TURNS, MAX_EARNED_TURNS)
        self._familiar[network_of(address)] = None
        if len(self._familiar) > MAX_FAMILIAR:
            del self._familiar[next(iter(self._familiar))]

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self._expire()
        events = super().select(timeout)
        rationed = {*self._strangers, self.listener.fileno()}
        ready = {key.fd for key, mask in events if mask & selectors.EVENT_READ} & rationed
        if ready and (wait_s := self._turn_s - time.monotonic()) <= 0:
            ready -= {self.listener.fileno(), self._choose(ready)}
            while ready and self._earned:
                self._earned -= 1
                ready -= {self._choose(ready)}
        elif ready and len(ready) == len(events) and timeout != 0:
            time.sleep(wait_s)
        return [(key, mask) for key, mask in events if key.fd not in ready]

    def _choose(self, ready: set[int]) -> int | None:
        """Whose turn it is. Every second one is kept for familiar addresses."""
        self._turn, self._turn_s = self._turn + 1, time.monotonic() + TURN_S
        waiting = {fd: each for fd, each in reversed(self._strangers.items()) if fd in ready}
        for stranger in waiting.values():
            if self.endpoint.proxy and not stranger.heard:
                head = stranger.unread().partition(b"\r\n\r\n")[0]
                forwarded = b",".join(_FORWARDED.findall(head)).decode("latin-1")
                stranger.network, stranger.heard = network_of(forwarded.split(",")[-1]), True
        familiar = [fd for fd, each in waiting.items() if each.network in self._familiar]
        among = familiar if familiar and self._turn % 2 else [*waiting]
        if not among:
            return None
        fd = min(among, key=lambda fd: self._turns.get(waiting[fd].network, 0))
        stranger = waiting[fd]
        self._turns[stranger.network] = self._turn
        if stranger.served:
            stranger.bytes_left -= max(len(stranger.unread()), MIN_READ_BYTES)
        if stranger.bytes_left < 0:
            self._drop(fd)
            return None
        return fd

    def _accept(self) -> None:
        if len(self._strangers) >= RUSH_PLACES and time.monotonic() < self._rush_until_s:
            return
        self._make_room()
        for _ in range(ACCEPTS_A_TURN):
            try:
                connection, peer = self.listener.accept()
            except OSError:
                return
            connection.setblocking(False)
            stranger = _Stranger(connection, network_of(peer[0]), time.monotonic())
            self._strangers.pop(connection.fileno(), None)
            self._strangers[connection.fileno()] = stranger
            self.loop.add_reader(connection, self._serve, stranger)

    def _make_room(self) -> None:
        """The address that holds the most places loses its oldest."""
        held: Counter[str] = Counter()
        excess = {}
        for fd, each in reversed(self._strangers.items()):
            held[each.network] += 1
            spared = FAMILIAR_PLACES if each.network in self._familiar else 0
            excess[fd] = held[each.network] - spared
        for fd in sorted(excess, key=excess.__getitem__)[MAX_STRANGERS - ACCEPTS_A_TURN :]:
            self._drop(fd)
        self._turns = {network: turn for network, turn in self._turns.items() if network in held}

    def _serve(self, stranger: _Stranger) -> None:
        """Only a connection that has spoken, and whose turn has come, costs a transport."""

        async def start() -> None:
            with suppress(OSError):
                await self.loop.connect_accepted_socket(
                    self._protocol, stranger.connection, ssl=self._tls
                )

        self.loop.remove_reader(stranger.connection)
        stranger.served = True
        self._starting.add(task := self.loop.create_task(start()))
        task.add_done_callback(self._starting.discard)

    def _expire(self) -> None:
        self._strangers = {fd: s for fd, s in self._strangers.items() if s.connection.fileno() >= 0}
        for fd, oldest in [*self._strangers.items()][:1]:
            if time.monotonic() - oldest.since_s > LIFE_S:
                self._drop(fd)

    def _drop(self, fd: int) -> None:
        stranger = self._strangers.pop(fd)
        if stranger.served:  # Its transport then finds nothing to read, and closes it.
            with suppress(OSError):
                stranger.connection.shutdown(socket.SHUT_RDWR)
                stranger.connection.recv(_BUFFER_BYTES)
        else:
            self.loop.remove_reader(stranger.connection)
            stranger.connection.close()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Strangers must not fill the log, and a malformed request may hold a link's key."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError | ConnectionError)
