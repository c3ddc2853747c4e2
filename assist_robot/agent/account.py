"""What an agent keeps in its folder to be let in: `credential.json`, and a private CA's file."""

import fcntl
import json
import ssl
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import IO, Literal
from urllib.parse import urlsplit

from assist_common.durable import open_for_owner, replace_file
from assist_common.errors import InputError
from assist_common.settings import Name, parse, unparse

ACCOUNT_FILE, CA_FILE = "credential.json", "ca.pem"
_SCHEMES = {"https": "https", "wss": "https", "http": "http", "ws": "http"}


@dataclass(frozen=True, kw_only=True)
class Account:
    """A new credential is stored before the service hears of it, so no crash can lose it."""

    version: Literal[1] = 1
    server: str = ""
    robot: Name | None = None
    credential: str = ""
    code: str = ""  # The digest of the code that was used, so that its command can be run again.
    draft: str = ""
    draft_for: str = ""  # The digest of the code or the credential that `draft` is traded for.
    revoked: bool = False


def claim_folder(folder: Path) -> IO[str]:
    """Held until the result is closed, or the process ends."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = open(folder / ".agent.lock", "a", opener=open_for_owner)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; choose another folder") from None
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(f"{folder}: another agent is using it; stop that one") from None
    return lock


def read_account(folder: Path) -> Account:
    path = folder / ACCOUNT_FILE
    try:
        return parse(Account, json.loads(path.read_bytes()))
    except FileNotFoundError:
        return Account()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; its owner must run the agent") from None
    except (InputError, ValueError, RecursionError) as error:
        cure = "restore the file, or delete it and give a new --code"
        raise InputError(f"{path}: {error!s:.200}; {cure}") from None


def write_account(folder: Path, account: Account) -> None:
    store(folder / ACCOUNT_FILE, json.dumps(unparse(account), indent=1).encode())


def store(path: Path, content: bytes) -> None:
    """An unchanged file is left alone, so that an agent can start on a full disk."""
    try:
        if not (path.exists() and path.read_bytes() == content):
            replace_file(path, content, 0o600)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the folder and its disk") from None


def server_url(given: str) -> str:
    """The address of the service's console, with no path."""
    wrong = f"--server: expected an address such as https://assist.example, found {given!r:.70}"
    try:
        parts = urlsplit(given.strip())
        fits = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        raise InputError(wrong) from None
    if not fits or parts.username or parts.path.strip("/") or parts.query or " " in parts.netloc:
        raise InputError(wrong)
    if _SCHEMES[parts.scheme] == "http" and not is_loopback(parts.hostname or ""):
        raise InputError(
            f"--server: {given} would carry the credential and every command unencrypted, which "
            "is allowed only to this machine; use https"
        )
    return f"{_SCHEMES[parts.scheme]}://{parts.netloc}"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def tls_context(ca: Path | None) -> ssl.SSLContext:
    """With a `ca`, no other authority is trusted."""
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        cause = "no certificate in it" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"--ca: {ca}: {cause}; give the CA's certificate, as PEM") from None
