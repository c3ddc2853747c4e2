"""Dials the gateway, with TLS and through a proxy, and says in words why it could not."""

import asyncio
import hashlib
import json
import secrets
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

import assist_robot.agent.account as stored
from assist_common.errors import InputError
from assist_common.link import wire
from assist_common.link.codec import encode
from assist_common.link.wire import Denial, DeniedError, Trade
from assist_common.settings import Name, parse
from assist_common.terminal import printable
from assist_common.waiting import within

UNREACHED, MISTAKEN = "unreached", "mistaken"  # With those of `Denial`, why a dial fails.
ENROL_S = 60.0
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)


class Dialler:
    """Nothing is stored of a `server` or a `ca` until it has worked."""

    def __init__(self, folder: Path, server: str = "", ca: Path | None = None) -> None:
        self.folder, self.account = folder, stored.read_account(folder)
        if not (server or self.account.server):
            raise InputError("give --server, the address of the service's console")
        self.server = stored.server_url(server or self.account.server)
        kept = folder / stored.CA_FILE
        self._ca = ca or (kept if kept.exists() else None)
        self._agent = secrets.token_hex(16)
        self._proxy = _proxy_for(self.server)
        if ca:
            stored.tls_context(ca)

    @property
    def robot(self) -> str:
        return self.account.robot or ""

    async def enrol(self, code: str) -> None:
        """Trade the code, unless that has been done. Raises `InputError`."""
        if code and _digest(code) != self.account.code:
            try:
                await self._trade(code, code=_digest(code))
            except DeniedError as error:
                raise InputError(str(error)) from None
        elif not self.account.credential:
            raise InputError(
                f"{self.folder}: holds no credential; give --code, which assist robot add prints"
            )

    async def rotate(self) -> None:
        await self._trade(self.account.credential, code=self.account.code)

    def note_revoked(self) -> None:
        """It is never shown again, since a service that is restored from a backup would take it."""
        self.account = replace(self.account, revoked=True, draft="", draft_for="")
        with suppress(InputError):
            self._store()

    @property
    def was_rotating(self) -> bool:
        """The service may have taken a new credential, and its answer been lost."""
        return self.account.draft_for == _digest(self.account.credential)

    async def dial(self, session: aiohttp.ClientSession, route: str, limit_s: float) -> Any:
        """A WebSocket. Raises `DeniedError`."""
        if self.account.revoked:
            why = f"{wire.REVOKED}; add {self.robot} again, for a new code"
            raise DeniedError(Denial.CREDENTIAL, why)
        headers = {
            wire.AGENT_HEADER: self._agent,
            "Authorization": f"Bearer {self.account.credential}",
        }
        with self._in_words():
            dialling = session.ws_connect(
                self.server + route, max_msg_size=wire.MAX_MESSAGE_BYTES, **self._options(headers)
            )
            return await within(limit_s, dialling)

    def remember(self) -> None:
        if self._ca:
            stored.store(self.folder / stored.CA_FILE, self._ca.read_bytes())
            self._ca = self.folder / stored.CA_FILE
        self._store(server=self.server)

    async def _trade(self, proof: str, code: str) -> None:
        if self.account.draft_for != _digest(proof):
            self._store(draft=secrets.token_urlsafe(32), draft_for=_digest(proof))
        body = encode(Trade(proof=proof, credential=_digest(self.account.draft)))
        with self._in_words():
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(ENROL_S)) as session,
                session.post(
                    self.server + wire.ENROL_ROUTE,
                    data=body,
                    allow_redirects=False,
                    **self._options({}),
                ) as answer,
            ):
                try:
                    robot = parse(Name, json.loads(await answer.read())["robot"])
                except (ValueError, LookupError, TypeError, InputError):
                    raise self._denial(answer.status, answer.headers) from None
        spent = {"draft": "", "draft_for": "", "revoked": False}
        self._store(robot=robot, credential=self.account.draft, code=code, **spent)
        self.remember()

    def _store(self, **changes: Any) -> None:
        stored.write_account(self.folder, account := replace(self.account, **changes))
        self.account = account

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return stored.tls_context(self._ca)

    def _options(self, headers: dict[str, str]) -> dict[str, Any]:
        return {
            "headers": {wire.VERSION_HEADER: str(wire.VERSION), **headers},
            "proxy": self._proxy,
            **({"ssl": self._tls} if self.server.startswith("https") else {}),
        }

    def _denial(self, status: int, headers: Any) -> DeniedError:
        if headers and (code := headers.get(wire.REFUSAL_HEADER)):
            reason = printable(headers.get(wire.REASON_HEADER, ""))[:500]
            return DeniedError(code if code in list(Denial) else MISTAKEN, reason)
        if status in _TRY_AGAIN:
            return DeniedError(UNREACHED, f"{self.server} answers {status}; is the service up?")
        return DeniedError(
            MISTAKEN,
            f"{self.server} answers {status}, so it is no service that takes agents; check the "
            "address, and that a proxy before it passes WebSockets on",
        )

    @contextmanager
    def _in_words(self) -> Iterator[None]:
        server = self.server
        try:
            yield
        except aiohttp.ClientConnectorCertificateError as error:
            cause = getattr(error.certificate_error, "verify_message", "unknown")
            raise DeniedError(
                MISTAKEN,
                f"the certificate of {server} does not verify ({cause.rstrip('.')}); check the "
                "address and this machine's date, or give your own authority's with --ca FILE",
            ) from None
        except aiohttp.ClientSSLError:
            why = f"{server} does not speak TLS; check the port, and the service's --web-cert"
            raise DeniedError(MISTAKEN, why) from None
        except (aiohttp.ClientHttpProxyError, aiohttp.ClientProxyConnectionError) as error:
            cause = getattr(error, "status", None) or "no connection"
            why = f"the proxy does not pass {server} on ({cause}); check https_proxy"
            raise DeniedError(UNREACHED, why) from None
        except aiohttp.ClientResponseError as error:
            raise self._denial(error.status, error.headers) from None
        except (aiohttp.ClientError, OSError, UnicodeError, asyncio.TimeoutError) as error:
            cause = getattr(getattr(error, "os_error", error), "strerror", "") or "no answer"
            why = f"{server} cannot be reached ({cause}); check the address and the network"
            raise DeniedError(UNREACHED, why) from None


def _proxy_for(server: str) -> str | None:
    """As `https_proxy` and `no_proxy` say. What is not encrypted never leaves this machine."""
    parts, proxies = urlsplit(server), getproxies()
    proxy = proxies.get("https") or proxies.get("all")
    if parts.scheme == "http" or not proxy or proxy_bypass(parts.netloc):
        return None
    if "://" in proxy and not proxy.startswith("http://"):
        raise InputError("https_proxy: only an HTTP proxy will do, such as http://proxy:3128")
    return proxy if "://" in proxy else f"http://{proxy}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
