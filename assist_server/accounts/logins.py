"""Who is signed in. Logins are stored, so that they outlive a restart of the server."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from assist_common.errors import InputError
from assist_common.mission.sign_in import SignInSettings
from assist_server.accounts.users import (
    USERS_FILE,
    User,
    digest,
    read_stored,
    read_users,
    write_stored,
)

LOGINS_FILE = "logins.json"
LIFE_S = 12 * 3600
MAX_LOGINS = 20  # Of one user. A further one ends the oldest.


@dataclass(frozen=True, kw_only=True)
class Login:
    name: str
    mark: str
    expires_s: float  # Unix time.


@dataclass(frozen=True, kw_only=True)
class StoredLogins:
    version: Literal[1] = 1
    logins: dict[str, Login] = field(default_factory=dict)  # By the digest of the cookie.


@dataclass(frozen=True)
class Identity:
    name: str
    role: str
    sites: tuple[str, ...] = ()  # Those that they are limited to; none is all.
    takes_control: bool = False

    def sees(self, site: str) -> bool:
        return not self.sites or site in self.sites


class Logins:
    def __init__(
        self, folder: Path, unix_s: Callable[[], float], complain: Callable[[str], None]
    ) -> None:
        self.users: dict[str, User] = {}
        self.fault = ""  # Why the file of users cannot be read.
        self.sign_in: SignInSettings | None = None  # The mission's.
        self.folder, self._unix_s, self._complain = folder, unix_s, complain
        self._version: object = None
        self._logins: dict[str, Login] = {}
        try:
            self._logins = read_stored(StoredLogins, folder / LOGINS_FILE).logins
        except InputError as error:
            complain(f"everybody must sign in again: {error}")
        self.follow_users()

    def follow_users(self) -> None:
        """A file that cannot be read admits nobody."""
        try:
            status = (self.folder / USERS_FILE).stat()
            version: object = status.st_ino, status.st_ctime_ns, status.st_size
        except OSError:
            version = None
        if version != self._version or self.fault or version is None:
            try:
                self.users, self.fault = read_users(self.folder), ""
            except InputError as error:
                self.users, self.fault = {}, f"nobody can sign in: {error}"
            self._version = version

    def trouble(self) -> str:
        """The `fault`, as it is now."""
        self.follow_users()
        return self.fault

    def identify(self, cookie: str) -> Identity | None:
        login = self._logins.get(digest(cookie))
        if login is None or not self._holds(login):
            return None
        user = self.users[login.name]
        takes_control = user.role == "supervisor" or user.takes_control
        return Identity(login.name, user.role, user.sites, takes_control)

    def linked(self, key: str) -> str | None:
        """The user whose link has this key."""
        wanted = digest(key)
        return next((name for name, user in self.users.items() if user.link == wanted), None)

    def begin(self, name: str, user: User) -> str:
        """Returns the cookie. `user` is as it was when its password was checked."""
        cookie = secrets.token_urlsafe()
        self._logins[digest(cookie)] = Login(
            name=name, mark=user.mark, expires_s=self._unix_s() + LIFE_S
        )
        surplus = [key for key, login in self._logins.items() if login.name == name][:-MAX_LOGINS]
        now_s = self._unix_s()
        self._logins = {
            key: login
            for key, login in self._logins.items()
            if key not in surplus and now_s < login.expires_s
        }
        return cookie

    def end(self, cookie: str) -> None:
        self._logins.pop(digest(cookie), None)

    def store(self) -> None:
        """It waits for the disk, so call it from a thread, and one call at a time."""
        try:
            write_stored(StoredLogins(logins=self._logins.copy()), self.folder / LOGINS_FILE)
        except OSError as error:
            self._complain(f"{LOGINS_FILE}: {error.strerror}; a restart will undo recent logins")

    def _holds(self, login: Login) -> bool:
        user = self.users.get(login.name)
        return user is not None and user.mark == login.mark and self._unix_s() < login.expires_s
