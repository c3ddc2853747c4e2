"""The routes by which people sign in and out."""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, astuple, dataclass
from functools import partial
from typing import Annotated, TypeVar

from aiohttp import web

from assist_common.errors import AssistError, InputError
from assist_common.settings import Range, parse
from assist_server.accounts.access import Endpoint, network_of
from assist_server.accounts.guessing import Line, Throttle, proof_in, with_proof
from assist_server.accounts.logins import LIFE_S, Identity, Logins
from assist_server.accounts.provider import Attempt, Provider, ProviderDownError
from assist_server.accounts.users import MAX_PASSWORD, USERS_FILE, User, is_password
from assist_server.audit.log import Audit

REST_S = 0.5  # Of a line, after a wrong password.
CALLBACK = "/oidc/callback"
ATTEMPT_S = 600  # To sign in at the provider.
MAX_ASKING = 4  # Calls to the provider at one time.
T = TypeVar("T")
KNOWN_S = 365 * 24 * 3600
_UNREADABLE = (
    f"The server cannot read its {USERS_FILE}, so nobody can sign in. Your password is not at "
    "fault. Tell whoever runs the server: its log has the cause."
)
_NO_USERS = "This server has no users. Whoever runs it can add one with assist user add."


@dataclass(frozen=True, kw_only=True)
class Credentials:
    name: Annotated[str, Range(0, 64)]
    password: Annotated[str, Range(0, MAX_PASSWORD)]


def refusal(kind: type[web.HTTPException], text: str, **headers: str) -> web.HTTPException:
    return kind(text=json.dumps({"error": text}), content_type="application/json", headers=headers)


def _see(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})


class LoginRoutes:
    """Passwords are checked one at a time, on a thread that leaves the seats' alone.

    Browsers that a user has signed in from have a line of their own.
    """

    def __init__(self, endpoint: Endpoint, logins: Logins, audit: Audit) -> None:
        self._endpoint, self._logins, self._audit = endpoint, logins, audit
        self._cookie = f"assist_{endpoint.address.rpartition(':')[2]}"  # Browsers ignore the port.
        self._known = f"{self._cookie}_known"
        self._attempt = f"{self._cookie}_attempt"
        self._provider_turns = asyncio.Semaphore(MAX_ASKING)
        self._throttle = Throttle(time.monotonic)
        self._thread = ThreadPoolExecutor(1)
        self._known_line, self._line = Line(self._throttle), Line(self._throttle)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/login", self._who),
            web.post("/api/login", self._login),
            web.post("/api/logout", self._logout),
            web.get("/enter/{key}", self._enter, allow_head=False),
            web.get("/oidc/start", self._start, allow_head=False),
            web.get(CALLBACK, self._callback, allow_head=False),
        ]

    def cookie(self, request: web.Request) -> str:
        return request.cookies.get(self._cookie, "")

    def identify(self, request: web.Request) -> Identity | None:
        self._logins.follow_users()
        return self._logins.identify(self.cookie(request))

    def admit(self, request: web.Request) -> Identity:
        if (you := self.identify(request)) is None:
            if self._logins.fault:
                raise refusal(web.HTTPServiceUnavailable, _UNREADABLE)
            raise refusal(web.HTTPUnauthorized, "Sign in first.")
        return you

    async def _who(self, request: web.Request) -> web.Response:
        you = self.identify(request)
        fault = {"error": _UNREADABLE} if self._logins.fault else {}
        provider = {"provider": True} if self._logins.sign_in else {}
        return web.json_response({"you": you and asdict(you), **provider, **fault})

    async def _login(self, request: web.Request) -> web.Response:
        try:
            given = parse(Credentials, json.loads(await request.read()))
        except (InputError, ValueError, RecursionError):
            raise refusal(web.HTTPBadRequest, "Expected a name and a password, in JSON.") from None
        # A client that hangs up must not escape the count of failures.
        name, user = await asyncio.shield(self._check(request, given))
        response = web.json_response({"you": {"name": name, "role": user.role}})
        known = with_proof(request.cookies.get(self._known, ""), user)
        self._set(response, self._known, known, KNOWN_S)
        return await self._begin(request, response, name, user)

    async def _check(self, request: web.Request, given: Credentials) -> tuple[str, User]:
        typed, address = given.name.strip().lower(), self.address(request)
        proof = proof_in(request.cookies.get(self._known, ""), self._named(typed)[1])
        source, line = (proof, self._known_line) if proof else (network_of(address), self._line)
        self._refuse_if_throttled(typed, source)
        if not await line.enter(source):
            raise refusal(web.HTTPTooManyRequests, "The server is busy. Try again in a moment.")
        rest_s = 0.0
        try:
            self._refuse_if_throttled(typed, source)
            name, user = self._named(typed)
            right = await asyncio.wrap_future(
                self._thread.submit(is_password, user, given.password)
            )
            if right and user:
                return name, user
            rest_s = REST_S
            self._throttle.fail(typed, source)
            # An unknown name is left out, as it may be a password in the wrong box.
            self._audit.note("login_failed", name, address=address)
            raise refusal(web.HTTPUnauthorized, "Wrong name or password.")
        except AssistError as error:
            raise refusal(web.HTTPServiceUnavailable, str(error)) from None
        finally:
            line.leave(rest_s)

    def _named(self, typed: str) -> tuple[str, User | None]:
        self._logins.follow_users()
        if not (users := self._logins.users):
            text = _UNREADABLE if self._logins.fault else _NO_USERS
            raise refusal(web.HTTPServiceUnavailable, text)
        name = next((name for name in users if name.lower() == typed), "")
        return name, users.get(name)

    def _refuse_if_throttled(self, typed: str, source: str) -> None:
        if wait_s := self._throttle.wait_s(typed, source):
            text = f"Too many wrong passwords from here. Try again in {wait_s} s."
            raise refusal(web.HTTPTooManyRequests, text, **{"Retry-After": str(wait_s)})

    async def _enter(self, request: web.Request) -> web.Response:
        self._logins.follow_users()
        name = self._logins.linked(request.match_info["key"])
        response = _see("/" if name else "/#expired")
        if name is None:
            return response
        return await self._begin(request, response, name, self._logins.users[name])

    async def _start(self, request: web.Request) -> web.Response:
        attempt = Attempt.new()
        response = _see(await self._ask(request, Provider.address, attempt))
        response.set_cookie(  # Lax, as the browser comes back from another site.
            self._attempt,
            ".".join(astuple(attempt)),
            max_age=ATTEMPT_S,
            path=CALLBACK,
            httponly=True,
            samesite="Lax",
            secure=self._endpoint.encrypted or None,
        )
        return response

    async def _callback(self, request: web.Request) -> web.Response:
        held = request.cookies.get(self._attempt, "").split(".")
        if len(held) != 3 or held[0] != request.query.get("state"):
            return _see("/#again")
        if not (code := request.query.get("code")):
            return _see("/#refused")
        admit = partial(Provider.admit, code=code, folder=self._logins.folder)
        name, user = await self._ask(request, admit, Attempt(*held))
        self._logins.follow_users()
        (response := _see("/")).del_cookie(self._attempt, path=CALLBACK)
        return await self._begin(request, response, name, user)

    async def _ask(
        self, request: web.Request, ask: Callable[[Provider, Attempt, str], T], attempt: Attempt
    ) -> T:
        """The person is told the kind of failure, and the audit log its cause."""
        if not (settings := self._logins.sign_in):
            raise web.HTTPNotFound
        if self._provider_turns.locked():
            raise web.HTTPSeeOther("/#provider")
        callback = (self._endpoint.proxy or f"{request.scheme}://{request.host}") + CALLBACK
        await self._provider_turns.acquire()
        asking = asyncio.create_task(asyncio.to_thread(ask, Provider(settings), attempt, callback))
        asking.add_done_callback(lambda _: self._provider_turns.release())
        try:
            return await asyncio.shield(asking)
        except AssistError as error:
            self._audit.note("login_failed", "", address=self.address(request), cause=str(error))
            down = isinstance(error, ProviderDownError)
            raise web.HTTPSeeOther("/#provider" if down else "/#refused") from None

    async def _begin(
        self, request: web.Request, response: web.Response, name: str, user: User
    ) -> web.Response:
        self._logins.end(self.cookie(request))
        self._set(response, self._cookie, self._logins.begin(name, user), LIFE_S)
        self._audit.note("login", name, role=user.role, address=self.address(request))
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

    def _set(self, response: web.Response, name: str, value: str, life_s: int) -> None:
        secure = self._endpoint.encrypted or None
        response.set_cookie(
            name, value, max_age=life_s, httponly=True, samesite="Strict", secure=secure
        )

    def address(self, request: web.Request) -> str:
        """Behind a proxy, the last forwarded address is the only one that the proxy vouches for."""
        forwarded = request.headers.getall("X-Forwarded-For", []) if self._endpoint.proxy else []
        return ",".join(forwarded).rpartition(",")[2].strip()[:64] or request.remote or ""
