"""Which robots may join, as `credentials.json` in a service's folder holds it.

It holds only digests. A robot draws its own credential, which the service never stores.
"""

import fcntl
import secrets
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from assist_common.durable import open_for_owner
from assist_common.errors import InputError
from assist_common.link.wire import Denial, DeniedError
from assist_common.mission.enrolled import enrol, read_enrolled, read_fleet, unenrol, with_enrolled
from assist_common.mission.safety import refuse_unsafe
from assist_common.mission.team import Rover
from assist_common.settings import Name, parse, suggest
from assist_server.accounts.users import digest, read_stored, write_stored

CREDENTIALS_FILE = "credentials.json"
ADDRESS_FILE = "address.txt"  # Where the service last said that its console is.
CODE_LIFE_S = 15 * 60
_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ0123456789"  # None that is easily misread. 16 hold 80 bits.


@dataclass(frozen=True, kw_only=True)
class Entry:
    credential: str = ""
    code: str = ""  # What the credential was, or may be, traded for.
    code_expires_s: float = 0.0
    code_used: bool = False
    rotate: bool = False  # Its agent is to draw a new credential.
    revoked: bool = False

    def standing(self, now_s: float) -> str:
        if self.revoked:
            return "revoked"
        if self.credential:
            return "rotating" if self.rotate else "enrolled"
        return "invited" if now_s < self.code_expires_s else "expired"


@dataclass(frozen=True, kw_only=True)
class Credentials:
    version: Literal[1] = 1
    robots: dict[Name, Entry] = field(default_factory=dict)


@dataclass(frozen=True)
class Invitation:
    name: str
    code: str
    expires_s: float

    def command(self, server_url: str) -> str:
        """The line to paste on the robot."""
        server = shlex.quote(server_url)
        return f"assist agent --server {server} --code {self.code} --state ~/assist-{self.name}"


def read_credentials(folder: Path) -> dict[str, Entry]:
    return read_stored(Credentials, folder / CREDENTIALS_FILE).robots


@contextmanager
def editing_credentials(folder: Path) -> Iterator[dict[str, Entry]]:
    """What is left in the dictionary is stored. Editors take turns."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with open(folder / ".credentials.lock", "a", opener=open_for_owner) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield (robots := read_credentials(folder))
            write_stored(Credentials(robots=robots), folder / CREDENTIALS_FILE)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; check the folder and your rights") from None


def add_robot(folder: Path, name: str, site: str = "") -> Invitation:
    """A robot that has joined before keeps its credential until the new code is used."""
    wanted = parse(Rover, {"id": name, "remote": True, "site": site or None})
    code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
    invitation = Invitation(name, code, time.time() + CODE_LIFE_S)
    with editing_credentials(folder) as robots:
        if twin := next((n for n in robots if n != name and n.lower() == name.lower()), None):
            raise InputError(f"{folder}: there is a robot {twin} already; choose another name")
        known = next((rover for rover in read_enrolled(folder) if rover.id == name), wanted)
        rover = replace(known, site=site or known.site)
        if (mission := folder / "mission.yaml").exists():
            refuse_unsafe(with_enrolled(read_fleet(mission), (rover,)))
        enrol(folder, rover)
        before = robots.get(name, Entry())
        robots[name] = Entry(
            credential="" if before.revoked else before.credential,
            code=_digest_of_code(code),
            code_expires_s=invitation.expires_s,
        )
    return invitation


def revoke_robot(folder: Path, name: str) -> None:
    """The digest stays, so that its agent can be told what has happened."""
    with editing_credentials(folder) as robots:
        robots[name] = Entry(credential=_entry(robots, name, folder).credential, revoked=True)
    unenrol(folder, name)


def rotate_robot(folder: Path, name: str) -> None:
    with editing_credentials(folder) as robots:
        entry = _entry(robots, name, folder)
        if entry.revoked or not entry.credential:
            raise InputError(f"{name} has no credential to rotate; use assist robot add {name}")
        robots[name] = replace(entry, rotate=True)


def traded(robots: dict[str, Entry], proof: str, credential: str, now_s: float) -> str:
    """Give `credential`, a digest, to the robot whose code or rotating credential `proof` is.

    Returns its name. An agent that missed the answer may ask again.
    """
    code, old = _digest_of_code(proof), digest(proof)
    for name, entry in robots.items():
        if entry.credential == credential:
            if entry.revoked or entry.code != code:
                raise DeniedError(Denial.CODE, "that credential cannot be used again")
            return name
    for name, entry in robots.items():
        cure = f"make a new one with: assist robot add {name}"
        if entry.code == code and entry.code_used:
            raise DeniedError(Denial.CODE, f"the code has been used; {cure}")
        if entry.code == code and now_s >= entry.code_expires_s:
            raise DeniedError(Denial.CODE, f"the code has expired; {cure}")
        if entry.code == code or (entry.rotate and entry.credential == old):
            robots[name] = Entry(credential=credential, code=code, code_used=True)
            return name
    raise DeniedError(
        Denial.CODE, "the service knows no such code; copy it again, or use assist robot add"
    )


def _digest_of_code(code: str) -> str:
    return digest("".join(filter(str.isalnum, code)).upper())


def _entry(robots: dict[str, Entry], name: str, folder: Path) -> Entry:
    if name not in robots:
        cure = suggest(name, robots) if robots else "none has been added"
        raise InputError(f"{folder}: there is no robot {name!r:.70} that comes by agent; {cure}")
    return robots[name]
