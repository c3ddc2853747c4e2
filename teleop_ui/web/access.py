"""Where the server listens, and who may read it."""

import hmac
import re
import socket
from ipaddress import ip_address
from pathlib import Path

from assist_common.errors import InputError

DEFAULT_ADDRESS = "127.0.0.1:8080"
TOKEN_FILE = "metrics.token"
_ADDRESS = re.compile(
    r"(?:(?:\[(?P<v6>[0-9a-fA-F:.]+)\]|(?P<host>[\w.-]*)):)?(?P<port>\d{1,5})", re.A
)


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


def bears_token(authorization: str, folder: Path) -> bool:
    """The file is read each time, so a new token needs no restart."""
    scheme, _, given = authorization.partition(" ")
    try:
        token = (folder / TOKEN_FILE).read_bytes().strip()
    except OSError:
        return False
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token)
    return scheme.lower() == "bearer" and bool(token) and matches


def describe_address(address: str) -> str:
    """A line for the user. Raises if the address cannot be listened on."""
    with listen_on(address) as listener:
        host, port = listener.getsockname()[:2]
    reach = "" if ip_address(host).is_loopback else ", open to the network and not encrypted"
    shown = f"[{host}]" if ":" in host else host
    return f"/healthz and /metrics are at http://{shown}:{port}{reach}"
