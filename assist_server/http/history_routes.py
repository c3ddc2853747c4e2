"""The routes of the History and Failures tabs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from aiohttp import web

from assist_common.errors import AssistError
from assist_common.records import Roster
from assist_common.sensors import Backdrop, terrain_of
from assist_server.history import History
from assist_server.http.login_routes import refusal
from assist_server.http.viewer import Admit, Viewer, image
from assist_server.ledger.query import BadFilterError, NotFoundError, Reader
from assist_server.metrics import counters_text
from teleop_ui.supervisor.overview import MAX_MAPPED

T = TypeVar("T")
MAP_WAIT_S = 3.0
_LOOK_S = 0.1


class HistoryRoutes:
    def __init__(self, admit: Admit, history: History) -> None:
        self._admit, self._history = admit, history
        self._disk = ThreadPoolExecutor(1)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/history", self._closed),
            web.get("/api/history/requests.csv", self._download, allow_head=False),
            web.get("/api/history/{number:[0-9]{1,15}}", self._request),
            web.get("/api/history/{number:[0-9]{1,15}}/frames/{index:[0-9]{1,6}}", self._frame),
            web.get("/api/failures", self._failures),
            web.get("/api/failures/map", self._map),
        ]

    async def counters(self, roster: Roster) -> bytes:
        """The part of /metrics that is read from the disk."""
        return await self._read(lambda: counters_text(self._history.totals(), roster))

    async def _closed(self, request: web.Request) -> web.Response:
        viewer, reader = self._reader(request)
        return viewer.json(await self._read(partial(self._history.closed, reader, request.query)))

    async def _download(self, request: web.Request) -> web.StreamResponse:
        """After a fault half way, the connection is cut, so that no short file passes for whole."""
        pieces = self._history.csv(self._reader(request)[1], request.query)
        piece = await self._read(pieces.__next__)
        response = web.StreamResponse()
        response.content_type, response.charset = "text/csv", "utf-8"
        response.headers["Content-Disposition"] = 'attachment; filename="requests.csv"'
        await response.prepare(request)
        while piece:
            await response.write(piece)
            piece = await asyncio.wrap_future(self._disk.submit(next, pieces, b""))
        return response

    async def _request(self, request: web.Request) -> web.Response:
        (viewer, reader), number = self._reader(request), int(request.match_info["number"])
        reasons = viewer.you.role == "supervisor"
        read = partial(self._history.request, reader, number, reasons=reasons)
        return viewer.json(await self._read(read))

    async def _frame(self, request: web.Request) -> web.Response:
        number, index = (int(request.match_info[key]) for key in ("number", "index"))
        reader = self._reader(request)[1]
        return image(await self._read(partial(self._history.frame, reader, number, index)))

    async def _failures(self, request: web.Request) -> web.Response:
        viewer, reader = self._reader(request)
        now_s = viewer.outlook.overview().now_s
        read = partial(self._history.failures, reader, request.query, now_s)
        return viewer.json(await self._read(read))

    async def _map(self, request: web.Request) -> web.Response:
        """A robot's map is heard only while somebody looks at it, so this may have to wait."""
        viewer, site = self._reader(request)[0], request.query.get("site", "")
        robots = [each for each in viewer.roster.robots if each.site == site]
        if any(each.simulated for each in robots):
            return viewer.json({"map": terrain_of(viewer.outlook.overview().site)})
        mapped = [each for each in robots if each.map_topic][:MAX_MAPPED]
        if not site and len({each.map_topic for each in mapped}) > 1:  # They may be of two places.
            mapped = []
        for _ in range(round(MAP_WAIT_S / _LOOK_S) if mapped else 0):
            overview = viewer.outlook.overview()
            overview.watch(each.id for each in mapped)
            for each in mapped:
                if isinstance(found := overview.maps.get(each.map_topic), Backdrop):
                    return viewer.json({"map": found})
            await asyncio.sleep(_LOOK_S)
        return viewer.json({"map": None})

    def _reader(self, request: web.Request) -> tuple[Viewer, Reader]:
        viewer = self._admit(request)
        if viewer.you.role == "operator":
            raise refusal(web.HTTPForbidden, "The history is for supervisors and viewers.")
        return viewer, Reader(viewer.roster, viewer.you.sites)

    async def _read(self, read: Callable[[], T]) -> T:
        try:
            return await asyncio.wrap_future(self._disk.submit(read))
        except NotFoundError as error:
            raise refusal(web.HTTPNotFound, str(error)) from None
        except BadFilterError as error:
            raise refusal(web.HTTPBadRequest, str(error)) from None
        except AssistError as error:
            raise refusal(web.HTTPServiceUnavailable, str(error)) from None
