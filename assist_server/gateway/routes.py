"""The gateway: the routes that agents dial. They run on the thread of its bus."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from aiohttp import web

from assist_common.bus.base import Bus
from assist_common.link import wire
from assist_common.link.codec import FormatError, decode
from assist_common.link.crossings import UP, Care
from assist_common.link.socket_line import SocketLine
from assist_common.link.wire import Denial, DeniedError, Item, Trade, items_of
from assist_common.stops.book import StopBook
from assist_server.accounts.users import digest
from assist_server.gateway.registry import Admission, Admissions, News, Traded
from assist_server.gateway.session import UNFIT
from assist_server.gateway.switchboard import Switchboard
from assist_server.gateway.vetting import vetted

FOLLOW_S = 0.2
CONTROL_BYTES_PER_S, VIDEO_BYTES_PER_S = 500_000, 2_500_000
VIDEO_IDLE_S = 60.0
_STATUSES = {Denial.VERSION: 400, Denial.DUPLICATE: 409, Denial.LATER: 503}


class Folder(Protocol):
    """A `Registry`, here or on another machine."""

    async def admissions(self, known: Admissions) -> Admissions: ...

    async def trade(self, trade: Trade) -> Traded: ...

    async def tell(self, news: News) -> str: ...


class Gateway:
    """`welcome` is told of each connection that has signed in."""

    def __init__(
        self,
        bus: Bus,
        registry: Folder,
        welcome: Callable[[web.Request], object],
        address_of: Callable[[web.Request], str],
    ) -> None:
        self._bus, self._registry = bus.branch(), registry
        self._welcome, self._address_of = welcome, address_of
        self.switchboard = Switchboard(self._bus)
        self._known = Admissions()
        self._robots: dict[str, Admission] = {}  # By the digest of the credential.
        self._lines: dict[SocketLine, str] = {}  # With the digest that each has shown.
        self._videos: dict[str, SocketLine] = {}
        self._unstored = ""
        self._following: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._bus.every(FOLLOW_S, self._follow)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(wire.CONTROL_ROUTE, self._control, allow_head=False),
            web.get(wire.VIDEO_ROUTE, self._video, allow_head=False),
            web.post(wire.ENROL_ROUTE, self._enrol),
        ]

    def close(self) -> None:
        self.switchboard.close()
        for line in self._lines:
            line.close("the gateway is ending")
        self._bus.close()

    def _follow(self) -> None:
        self._read()
        if self._following is None or self._following.done():
            self._following = asyncio.get_event_loop().create_task(self._store())

    def _read(self) -> asyncio.Task[None]:
        if self._reading is None or self._reading.done():
            self._reading = asyncio.get_event_loop().create_task(self._read_admissions())
        return self._reading

    async def _read_admissions(self) -> None:
        board = self.switchboard
        found = await self._registry.admissions(self._known)
        board.fault = found.fault or self._unstored
        if found.version != self._known.version:
            self._robots = {each.credential: each for each in found.robots}
            board.rotating = {each.name for each in found.robots if each.rotate}
            board.view.book.merge(StopBook(lifted=found.lifted))
            for line, credential in self._lines.items():
                if not self._is_valid(credential):
                    known = credential in self._robots
                    line.close(wire.REVOKED if known else "the credential has been replaced")
        self._known = Admissions(version=found.version, fault=found.fault)

    def _is_valid(self, credential: str) -> bool:
        return credential in self._robots and not self._robots[credential].revoked

    async def _store(self) -> None:
        if (news := self.switchboard.take_news()) != News():
            self._unstored = await self._registry.tell(news)
            if self._unstored:
                await asyncio.sleep(5.0)
                self.switchboard.keep(news.entries)

    async def _identify(self, request: web.Request) -> str:
        _check_version(request)
        if (credential := _credential(request)) not in self._robots:
            await asyncio.shield(self._read())
        if (found := self._robots.get(credential)) is None:
            if self._known.fault:
                raise DeniedError(Denial.LATER, "the service cannot read its credentials")
            why = "the service does not know this credential; add the robot again, for a new code"
            raise DeniedError(Denial.CREDENTIAL, why)
        if found.revoked:
            why = f"{wire.REVOKED}; add {found.name} again, for a new code"
            raise DeniedError(Denial.CREDENTIAL, why)
        return found.name

    async def _enrol(self, request: web.Request) -> web.Response:
        try:
            _check_version(request)
            trade = decode(Trade, await request.read())
            if not re.fullmatch("[0-9a-f]{64}", trade.credential):
                raise FormatError
        except FormatError:
            return _refusal(DeniedError(Denial.CODE, "expected a code and a credential's digest"))
        except DeniedError as error:
            return _refusal(error)
        traded = await self._registry.trade(replace(trade, address=self._address_of(request)))
        if traded.denial:
            return _refusal(DeniedError(traded.denial, traded.reason))
        for _ in range(2):  # One that is under way may be older than the trade.
            await asyncio.shield(self._read())
        return web.json_response({"robot": traded.name})

    async def _control(self, request: web.Request) -> web.StreamResponse:
        board, address = self.switchboard, self._address_of(request)
        try:
            robot = await self._identify(request)
            board.admit(robot, _agent(request), address)
        except DeniedError as error:
            return _refusal(error)
        socket = await self._upgrade(request)
        line = SocketLine(socket, CONTROL_BYTES_PER_S)
        with suppress(DeniedError):  # Another was quicker.
            session = board.open(robot, _agent(request), address, line)
            await self._serve(request, line, session.hear, partial(board.drop, session))
        return socket

    async def _video(self, request: web.Request) -> web.StreamResponse:
        try:
            robot = await self._identify(request)
            self.switchboard.admit(robot, _agent(request), self._address_of(request))
        except DeniedError as error:
            return _refusal(error)
        socket, bus = await self._upgrade(request), self._bus.branch()
        if earlier := self._videos.get(robot):
            earlier.close("the agent has dialled again")
        line = self._videos[robot] = SocketLine(socket, VIDEO_BYTES_PER_S)
        idle = bus.every(VIDEO_IDLE_S, partial(line.close, "no video has come"))
        carried = {name: each for name, each in UP.items() if each.care is Care.VIDEO}
        senders = {name: bus.publisher(each.topic.of(robot)) for name, each in carried.items()}

        def hear(message: bytes) -> int:
            idle.reset()
            for item in (items := items_of(message)):
                if item.name not in carried:
                    raise FormatError(f"{item.name!r:.40} is no video")
                line.send(Item(item.sent_s, wire.RECEIPT).packed())
                record = vetted(decode(carried[item.name].kind, item.data), robot, bus.now_s())
                with suppress(*UNFIT):
                    senders[item.name](record)
            return len(items)

        def end(_: str) -> None:
            bus.close()
            if self._videos.get(robot) is line:
                del self._videos[robot]

        await self._serve(request, line, hear, end)
        return socket

    async def _upgrade(self, request: web.Request) -> web.WebSocketResponse:
        self._welcome(request)
        socket = web.WebSocketResponse(compress=False, max_msg_size=wire.MAX_MESSAGE_BYTES)
        await socket.prepare(request)
        return socket

    async def _serve(
        self,
        request: web.Request,
        line: SocketLine,
        hear: Callable[[bytes], int],
        end: Callable[[str], None],
    ) -> None:
        reason, transport = "the connection ended", request.transport
        self._lines[line] = _credential(request)
        try:
            if self._is_valid(self._lines[line]):  # It may have ended during the upgrade.
                reason = await line.run(hear)
        finally:
            del self._lines[line]
            end(reason)
        await line.part(reason)
        if transport:  # A peer that reads nothing would keep it open for ever.
            transport.abort()


def _credential(request: web.Request) -> str:
    return digest(request.headers.get("Authorization", "").removeprefix("Bearer "))


def _agent(request: web.Request) -> str:
    """Others may see it, and still cannot pass for that agent."""
    return digest(request.headers.get(wire.AGENT_HEADER, ""))[:16]


def _check_version(request: web.Request) -> None:
    if (given := request.headers.get(wire.VERSION_HEADER, "")) != str(wire.VERSION):
        theirs = f"version {given}" if re.fullmatch("[0-9]{1,6}", given) else "no known version"
        raise DeniedError(
            Denial.VERSION,
            f"the agent speaks {theirs} of the link, and the service version {wire.VERSION}; "
            "install the same release of assist on both",
        )


def _refusal(error: DeniedError) -> web.Response:
    """A WebSocket client is shown only the headers."""
    reason = json.dumps(str(error))[1:-1]
    headers = {wire.REFUSAL_HEADER: str(error.code), wire.REASON_HEADER: reason}
    status = _STATUSES.get(Denial(error.code), 401)
    return web.json_response({"error": str(error)}, status=status, headers=headers)
