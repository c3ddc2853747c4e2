"""Where the server listens, and who may reach it."""

import hmac
import re
import socket
import ssl
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from pathlib import Path

from assist_common.errors import InputError

DEFAULT_ADDRESS = "127.0.0.1:8080"
TOKEN_FILE = "metrics.token"
_ADDRESS = re.compile(
    r"(?:(?:\[(?P<v6>[0-9a-fA-F:.]+)\]|(?P<host>[\w.-]*)):)?(?P<port>\d{1,5})", re.A
)
_PUBLIC = re.compile(r"(https://(?:[a-z0-9.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})??)(?::443)?/?", re.A)
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.A)


@dataclass(frozen=True)
class Endpoint:
    """Where the server listens. The fields are its node's parameters.

    `proxy` is the address that browsers use.
    """

    address: str
    cert: str = ""
    key: str = ""
    proxy: str = ""

    @property
    def encrypted(self) -> bool:
        return bool(self.cert or self.proxy)

    def tls(self) -> ssl.SSLContext | None:
        if not self.cert:
            return None
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            context.load_cert_chain(self.cert, self.key or None, password="")
        except OSError as error:
            cause = "no certificate with its key" if isinstance(error, ssl.SSLError) else None
            raise InputError(
                f"web: {', '.join(filter(None, [self.cert, self.key]))}: {cause or error.strerror}"
                "; give a PEM certificate, and its key without a passphrase"
            ) from None
        return context

    def listen(self) -> socket.socket:
        listener = listen_on(self.address)
        if not (self.encrypted or ip_address(listener.getsockname()[0]).is_loopback):
            listener.close()
            raise InputError(
                f"web: {self.address} is open to the network, where passwords need TLS; give "
                "--web-cert and --web-key, or --web-proxy if a proxy provides it "
                "(in a launch, web_cert, web_key and web_proxy)"
            )
        return listener

    def url(self) -> str:
        """What to open in a browser. Raises if the server could not start."""
        self.tls()
        with self.listen() as listener:
            host, port = listener.getsockname()[:2]
        return self._url(host, port)

    @property
    def link(self) -> str:
        """As `url`, but unchecked, so also while the server runs."""
        host, _, port = self.address.rpartition(":")
        return self._url(host.strip("[]") or "127.0.0.1", port)

    def _url(self, host: str, port: int | str) -> str:
        host = socket.gethostname() if host in ("0.0.0.0", "::") else host
        shown = f"[{host}]" if ":" in host else host
        return self.proxy or f"{'https' if self.cert else 'http'}://{shown}:{port}"

    def admits(self, origin: str, host: str) -> bool:
        """Whether a page from `origin` is ours. Without TLS, a name could be rebound to us."""
        if self.proxy:
            return origin == self.proxy
        if self.cert:
            return origin == f"https://{host}"
        return origin == f"http://{host}" and bool(_LOOPBACK.fullmatch(host))


def endpoint_of(address: str, cert: str = "", key: str = "", proxy: str = "") -> Endpoint | None:
    """From a user's options, where empty means not given."""
    if not address:
        if cert or key or proxy:
            raise InputError("web: a certificate, a key or a proxy needs --web too (or web:=)")
        return None
    if key and not cert:
        raise InputError("web: the key needs its certificate; give --web-cert (or web_cert:=)")
    public = _PUBLIC.fullmatch(proxy.lower())
    if proxy and not public:
        raise InputError(
            "web: expected the proxy's address with no path, such as https://assist.example, "
            f"found {proxy!r:.60}"
        )
    cert, key = (str(Path(path).expanduser().absolute()) if path else "" for path in (cert, key))
    return Endpoint(address, cert, key, public[1] if public else "")


def listen_on(address: str) -> socket.socket:
    """`address` is HOST:PORT, or PORT alone for loopback."""
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"]) < 2**16:
        raise InputError(
            f"web: expected HOST:PORT, such as {DEFAULT_ADDRESS}, found {address!r:.60}"
        )
    family = socket.AF_INET6 if found["v6"] else socket.AF_INET
    host = found["v6"] or found["host"] or "127.0.0.1"
    try:
        return socket.create_server((host, int(found["port"])), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"web: {address}: {cause}; choose another address or port") from None


def network_of(address: str) -> str:
    """What counts as one address. With IPv6, anybody has a whole /64 to choose from."""
    try:
        found = IPv6Address(address.strip())
    except ValueError:
        return address.strip()[:64]
    return str(found.ipv4_mapped or found.packed[:8].hex())


def bears_token(authorization: str, folder: Path) -> bool:
    """The file is read each time, so a new token needs no restart."""
    scheme, _, given = authorization.partition(" ")
    try:
        token = (folder / TOKEN_FILE).read_bytes().strip()
    except OSError:
        return False
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token)
    return scheme.lower() == "bearer" and bool(token) and matches
