"""The routes by which people sign in and out."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Annotated

from aiohttp import web

from assist_common.errors import AssistError, InputError
from assist_common.settings import Range, parse
from teleop_ui.web.access import Endpoint
from teleop_ui.web.audit import Audit
from teleop_ui.web.logins import LIFE_S, Identity, Logins, Throttle
from teleop_ui.web.users import MAX_PASSWORD, User, is_password

MAX_WAITING = 100


@dataclass(frozen=True, kw_only=True)
class Credentials:
    name: Annotated[str, Range(0, 64)]
    password: Annotated[str, Range(0, MAX_PASSWORD)]


def refusal(kind: type[web.HTTPException], text: str, **headers: str) -> web.HTTPException:
    return kind(text=json.dumps({"error": text}), content_type="application/json", headers=headers)


class LoginRoutes:
    """Passwords are checked one at a time, on a thread that leaves the seats' alone."""

    def __init__(self, endpoint: Endpoint, logins: Logins, audit: Audit) -> None:
        self._endpoint, self._logins, self._audit = endpoint, logins, audit
        self._cookie = f"assist_{endpoint.address.rpartition(':')[2]}"  # Browsers ignore the port.
        self._throttle = Throttle(time.monotonic)
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._waiting = 0

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/login", self._who),
            web.post("/api/login", self._login),
            web.post("/api/logout", self._logout),
            web.get("/enter/{key}", self._enter, allow_head=False),
        ]

    def cookie(self, request: web.Request) -> str:
        return request.cookies.get(self._cookie, "")

    def identify(self, request: web.Request) -> Identity | None:
        self._logins.follow_users()
        return self._logins.identify(self.cookie(request))

    def admit(self, request: web.Request) -> Identity:
        if (you := self.identify(request)) is None:
            raise refusal(web.HTTPUnauthorized, "Sign in first.")
        return you

    async def _who(self, request: web.Request) -> web.Response:
        you = self.identify(request)
        return web.json_response({"you": you and asdict(you)})

    async def _login(self, request: web.Request) -> web.Response:
        try:
            given = parse(Credentials, json.loads(await request.read()))
        except (InputError, ValueError, RecursionError):
            raise refusal(web.HTTPBadRequest, "Expected a name and a password, in JSON.") from None
        if self._waiting >= MAX_WAITING:
            raise refusal(web.HTTPTooManyRequests, "The server is busy. Try again in a moment.")
        self._waiting += 1
        try:  # A client that hangs up must not escape the count of failures.
            name, user = await asyncio.shield(self._check(given, self._address(request)))
        finally:
            self._waiting -= 1
        response = web.json_response({"you": {"name": name, "role": user.role}})
        return await self._begin(request, response, name, user)

    async def _check(self, given: Credentials, address: str) -> tuple[str, User]:
        async with self._turn:
            typed = given.name.strip().lower()
            if wait_s := self._throttle.wait_s(typed, address):
                text = f"Too many wrong passwords. Try again in {wait_s} s."
                raise refusal(web.HTTPTooManyRequests, text, **{"Retry-After": str(wait_s)})
            self._logins.follow_users()
            users = self._logins.users
            name = next((name for name in users if name.lower() == typed), "")
            try:
                right = await asyncio.wrap_future(
                    self._thread.submit(is_password, users.get(name), given.password)
                )
            except AssistError as error:
                raise refusal(web.HTTPServiceUnavailable, str(error)) from None
            if not right:  # An unknown name is left out, as it may be a password in the wrong box.
                self._throttle.fail(typed, address)
                self._audit.note("login_failed", name, address=address)
                raise refusal(web.HTTPUnauthorized, "Wrong name or password.")
            return name, users[name]

    async def _enter(self, request: web.Request) -> web.Response:
        self._logins.follow_users()
        name = self._logins.linked(request.match_info["key"])
        response = web.Response(status=303, headers={"Location": "/" if name else "/#expired"})
        if name is None:
            return response
        return await self._begin(request, response, name, self._logins.users[name])

    async def _begin(
        self, request: web.Request, response: web.Response, name: str, user: User
    ) -> web.Response:
        self._logins.end(self.cookie(request))
        response.set_cookie(
            self._cookie,
            self._logins.begin(name, user),
            max_age=LIFE_S,
            httponly=True,
            samesite="Strict",
            secure=self._endpoint.encrypted or None,
        )
        self._audit.note("login", name, role=user.role, address=self._address(request))
        await asyncio.wrap_future(self._thread.submit(self._logins.store))
        return response

    async def _logout(self, request: web.Request) -> web.Response:
        if you := self.identify(request):
            self._logins.end(self.cookie(request))
            self._audit.note("logout", you.name)
            await asyncio.wrap_future(self._thread.submit(self._logins.store))
        response = web.json_response({"you": None})
        response.del_cookie(self._cookie)
        return response

    def _address(self, request: web.Request) -> str:
        """Behind a proxy, the last forwarded address is the only one that the proxy vouches for."""
        forwarded = request.headers.getall("X-Forwarded-For", []) if self._endpoint.proxy else []
        return ",".join(forwarded).rpartition(",")[2].strip()[:64] or request.remote or ""
