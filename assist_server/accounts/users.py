"""Who may sign in, as `users.json` in a run's or a service's folder holds it."""

import fcntl
import hashlib
import json
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from assist_common.durable import open_for_owner, replace_file
from assist_common.errors import InputError
from assist_common.mission.sign_in import Rights, Role
from assist_common.optional import require
from assist_common.settings import Name, parse, unparse
from assist_common.stops.rules import SUPERVISOR

T = TypeVar("T")
ROLES = get_args(Role)
USERS_FILE = "users.json"
MIN_PASSWORD, MAX_PASSWORD = 8, 256


@dataclass(frozen=True, kw_only=True)
class User(Rights):
    password: str = ""  # Its Argon2 hash.
    link: str = ""  # The digest of the key in a run's link.
    subject: str = ""  # The digest of who they are at an OpenID Connect provider.

    @property
    def mark(self) -> str:
        """Changes with anything about the user, and so ends their logins."""
        rights = (*self.sites, *(["+control"] if self.takes_control else []))
        return digest(" ".join((self.role, self.password, self.link + self.subject, *rights)))


@dataclass(frozen=True, kw_only=True)
class Users:
    version: Literal[1, 2] = 2
    users: dict[Name, User] = field(default_factory=dict)


def read_users(folder: Path) -> dict[str, User]:
    return read_stored(Users, folder / USERS_FILE).users


@contextmanager
def editing_users(folder: Path) -> Iterator[dict[str, User]]:
    """What is left in the dictionary is stored. Editors take turns."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / ".users.lock", "a", opener=open_for_owner) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield (users := read_users(folder))
            write_stored(Users(users=users), folder / USERS_FILE)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; check the folder and your rights") from None


def check_name(name: str, role: str) -> None:
    parse(Name, name, "name")
    if name == SUPERVISOR and role != "supervisor":
        raise InputError(f"name: whoever signs as {SUPERVISOR} can lift any stop; choose another")


def invite(folder: Path, url: str, name: str, role: Role) -> str:
    """Add a user who has no password, and return the link that signs them in."""
    check_name(name, role)
    key = secrets.token_urlsafe(24)
    with editing_users(folder) as users:
        users[name] = User(role=role, link=digest(key))
    return f"{url}/enter/{key}"


def digest(secret: str) -> str:
    """For secrets that we drew at random, which need no slow hash."""
    return hashlib.sha256(_bytes(secret)).hexdigest()


def hash_password(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(
            f"password: expected {MIN_PASSWORD} to {MAX_PASSWORD} characters, found {len(password)}"
        )
    return str(_hasher().hash(_bytes(password)))


def is_password(user: User | None, password: str) -> bool:
    """Takes as long for a name that nobody has."""
    try:
        _hasher().verify(user.password if user and user.password else _decoy(), _bytes(password))
    except (_argon2().exceptions.VerificationError, ValueError):
        return False
    return True


def read_stored(kind: type[T], path: Path) -> T:
    try:
        return parse(kind, json.loads(path.read_bytes()))
    except FileNotFoundError:
        return kind()
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}; its owner must be whoever runs the server"
        ) from None
    except (InputError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}; restore the file, or delete it") from None


def write_stored(value: object, path: Path) -> None:
    replace_file(path, json.dumps(unparse(value), indent=1).encode(), mode=0o600)


def _bytes(secret: str) -> bytes:
    """Keyboards differ in how they compose a letter with its accent."""
    return unicodedata.normalize("NFKC", secret).encode(errors="surrogatepass")


def _argon2() -> Any:
    return require("argon2", "A password", "argon2-cffi")


@cache
def _hasher() -> Any:
    """Argon2id on one thread, so that a login leaves a core for whoever is driving."""
    return _argon2().PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


@cache
def _decoy() -> str:
    return hash_password(secrets.token_urlsafe())
