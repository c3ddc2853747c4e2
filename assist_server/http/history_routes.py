"""The routes of the History tab."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from aiohttp import web

from assist_common.errors import AssistError
from assist_server.history import LAST, History, NotFoundError
from assist_server.http.login_routes import refusal
from assist_server.http.viewer import Admit, Viewer, image


class HistoryRoutes:
    def __init__(self, admit: Admit, history: History) -> None:
        self._admit, self._history = admit, history
        self._disk = ThreadPoolExecutor(1)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/history", self._closed),
            web.get("/api/history/{number:[0-9]{1,15}}", self._request),
            web.get("/api/history/{number:[0-9]{1,15}}/frames/{index:[0-9]{1,6}}", self._frame),
        ]

    async def _closed(self, request: web.Request) -> web.Response:
        viewer, given = self._admit(request), request.query.get("before", "")
        before = int(given) if given.isdecimal() and len(given) < 16 else LAST
        read = partial(self._history.closed, viewer.roster, before, request.query.get("filter", ""))
        return viewer.json(await self._read(viewer, read))

    async def _request(self, request: web.Request) -> web.Response:
        viewer, number = self._admit(request), int(request.match_info["number"])
        reasons = viewer.you.role == "supervisor"
        read = partial(self._history.request, viewer.roster, number, reasons=reasons)
        return viewer.json(await self._read(viewer, read))

    async def _frame(self, request: web.Request) -> web.Response:
        number, index = (int(request.match_info[key]) for key in ("number", "index"))
        read = partial(self._history.frame, number, index)
        return image(await self._read(self._admit(request), read))

    async def _read(self, viewer: Viewer, read: Callable[[], Any]) -> Any:
        if viewer.you.role == "operator" or viewer.you.sites:
            raise refusal(web.HTTPForbidden, "The history is for supervisors and viewers.")
        try:
            return await asyncio.wrap_future(self._disk.submit(read))
        except NotFoundError as error:
            raise refusal(web.HTTPNotFound, str(error)) from None
        except AssistError as error:
            raise refusal(web.HTTPServiceUnavailable, str(error)) from None
