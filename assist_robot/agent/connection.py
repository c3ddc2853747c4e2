"""Keeps an agent's two connections up."""

import asyncio
import math
import random
import time
from collections.abc import Callable
from contextlib import suppress

import aiohttp

from assist_common.errors import InputError
from assist_common.link import wire
from assist_common.link.socket_line import SocketLine
from assist_common.link.wire import Denial, DeniedError, Echo
from assist_common.terminal import printable
from assist_robot.agent.dialler import MISTAKEN, UNREACHED, Dialler
from assist_robot.agent.uplink import Uplink

FIRST_WAIT_S, LONGEST_WAIT_S = 0.25, 10.0
SHORTEST_DIAL_S, LONGEST_DIAL_S = 5.0, 80.0
STEADY_S = 2.0  # A connection that lasted so long was a success.
RIVAL_S = 30.0  # The connection of an agent that has died is gone by then.
TAKING_UP_S = 5.0  # A service needs a moment for a robot that has just been added.
_FINAL = (MISTAKEN, Denial.VERSION, Denial.CREDENTIAL)


class Backoff:
    """Each wait is random, so that a fleet does not dial all at once, and longer than the last."""

    def __init__(self) -> None:
        self._most_s = FIRST_WAIT_S

    def wait_s(self, lasted_s: float) -> float:
        grown_s = min(1.5 * self._most_s, LONGEST_WAIT_S)
        self._most_s = FIRST_WAIT_S if lasted_s > STEADY_S else grown_s
        return random.uniform(self._most_s / 4, self._most_s)


class Connection:
    """Until it has been let in once, what only a person can mend raises `InputError`.

    From then on it never gives up, since the router must go on holding the robot.
    """

    def __init__(self, dialler: Dialler, uplink: Uplink, log: Callable[[str], object]) -> None:
        self.connected = False
        self._dialler, self._uplink, self._log = dialler, uplink, log
        self._ever = False
        self._said, self._started_s = "", time.monotonic()
        self._dial_s = 3 * SHORTEST_DIAL_S
        self._rival_s = math.inf
        self._video_wanted = asyncio.Event()
        self._rotation: asyncio.Task[None] | None = None
        uplink.video.on_wanted, uplink.on_echo = self._video_wanted.set, self._hear_echo

    async def run(self) -> None:
        timeout = aiohttp.ClientTimeout()
        connector = aiohttp.TCPConnector(use_dns_cache=False, force_close=True)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            backoff = Backoff()
            while True:
                lasted_s = 0.0
                try:
                    lasted_s = await self._connect(session)
                except DeniedError as error:
                    await self._denied(error)
                await asyncio.sleep(backoff.wait_s(lasted_s))

    async def _connect(self, session: aiohttp.ClientSession) -> float:
        """Returns how long the connection lasted."""
        dialler, uplink, began_s = self._dialler, self._uplink, time.monotonic()
        try:
            socket = await dialler.dial(session, wire.CONTROL_ROUTE, self._dial_s)
        finally:
            took_s = time.monotonic() - began_s
            self._dial_s = min(max(2 * took_s + 1, SHORTEST_DIAL_S), LONGEST_DIAL_S)
        uplink.connect(line := SocketLine(socket, math.inf), took_s)
        video, reason = asyncio.create_task(self._carry_video(session)), "the agent is ending"
        try:
            if not self._ever:
                dialler.remember()
            self.connected = self._ever = True
            self._say(f"connected to {dialler.server} as {dialler.robot}")
            reason = await line.run(uplink.hear)
            if reason == wire.REVOKED:
                uplink.rest()
                dialler.note_revoked()
            self._say(f"the link is down ({printable(reason)}); dialling again")
        finally:
            self.connected = False
            video.cancel()
            uplink.disconnect()
            await line.part(reason)
        return time.monotonic() - began_s - took_s

    async def _carry_video(self, session: aiohttp.ClientSession) -> None:
        backoff, video = Backoff(), self._uplink.video
        while await self._video_wanted.wait():
            began_s = math.inf
            with suppress(DeniedError):
                socket = await self._dialler.dial(session, wire.VIDEO_ROUTE, self._dial_s)
                video.connect(line := SocketLine(socket, math.inf, items=1))
                began_s = time.monotonic()
                try:
                    await line.run(video.hear)
                finally:
                    video.disconnect()
                    await line.part("no video is wanted")
            self._video_wanted.clear()
            await asyncio.sleep(backoff.wait_s(time.monotonic() - began_s))

    async def _denied(self, error: DeniedError) -> None:
        dialler, now_s = self._dialler, time.monotonic()
        if str(error).startswith(wire.REVOKED):
            dialler.note_revoked()
        if error.code == Denial.CREDENTIAL and dialler.was_rotating:
            try:
                await dialler.rotate()
                return
            except DeniedError as again:
                error = error if again.code == Denial.CODE else again
        if error.code == Denial.CREDENTIAL:
            self._uplink.rest()
        self._rival_s = min(self._rival_s, now_s) if error.code == Denial.DUPLICATE else math.inf
        untried = error.code == UNREACHED and dialler.server != dialler.account.server
        if not self._ever and (error.code in _FINAL or untried or now_s - self._rival_s > RIVAL_S):
            raise InputError(str(error))
        if error.code != Denial.LATER or now_s - self._started_s > TAKING_UP_S:
            self._say(str(error) if dialler.account.revoked else f"{error}. Trying again")

    def _hear_echo(self, echo: Echo) -> None:
        idle = self._rotation is None or self._rotation.done()
        if echo.rotate and idle and not self._uplink.busy:
            self._rotation = asyncio.create_task(self._rotate())

    async def _rotate(self) -> None:
        try:
            await self._dialler.rotate()
            self._say("the credential has been rotated")
        except (DeniedError, InputError) as error:
            self._say(f"the credential could not be rotated: {error}")
        await asyncio.sleep(LONGEST_WAIT_S)

    def _say(self, text: str) -> None:
        if text != self._said:
            self._said = text
            self._log(text)
