"""A backup as a service's folder again."""

import errno
import json
import os
import shutil
import time
import zipfile
import zlib
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.progress import shown
from assist_common.records import Instruction, Stop
from assist_common.settings import parse
from assist_common.states import Action, Cause
from assist_common.stops.book import StopBook, new_stop
from assist_common.stops.rules import SUPERVISOR
from assist_data.bag.metadata import close_bag
from assist_data.output import make_private, result_folder
from assist_selector.journal import FILE_NAME as JOURNAL
from assist_selector.journal import Journal, read_journal
from assist_selector.salvage import bags_in
from assist_selector.stored_stops import leave_in_inbox
from assist_server.care.backup import CONTENTS, Contents

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Restored:
    made: str  # When the backup was.
    files: int


def restore(backup: Path, folder: Path) -> Restored:
    """The folder gets all of the backup, or nothing."""
    if not backup.is_file():
        raise InputError(f"{backup}: no such file; give one that assist backup wrote")
    if folder.is_dir() and any(folder.glob("[!.]*")):
        raise InputError(
            f"{folder}: is in use; restore into a new folder, or end its service and move it away"
        )
    with result_folder(folder, "") as result:
        try:
            contents = _unpack(backup, result.draft)
        except (*_UNREADABLE, InputError) as error:
            raise InputError(
                f"{backup}: is damaged, or no backup of this release ({error!s:.150}); "
                "nothing was restored, so try another"
            ) from None
        made = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(contents.made_s))
        _hold_robots(result.draft, made)
        _forbid_apprentice(result.draft / JOURNAL)
        make_private(result.draft)
        if os.geteuid() == 0:  # As under sudo, into a folder that systemd made for the service.
            owner = folder.stat()
            for path in result.draft.rglob("*"):
                os.chown(path, owner.st_uid, owner.st_gid)
    make_private(folder)
    return Restored(made, len(contents.written_s))


def _unpack(backup: Path, folder: Path) -> Contents:
    """zipfile checks each file's CRC, and keeps every name inside the folder."""
    with zipfile.ZipFile(backup) as archive:
        contents = parse(Contents, json.loads(archive.read(CONTENTS)))
        members = [archive.getinfo(name) for name in contents.written_s]
        if sum(member.file_size for member in members) > shutil.disk_usage(folder).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        written_s = {
            Path(archive.extract(member, folder)): contents.written_s[member.filename]
            for member in shown(members, "restoring", "files")
        }
    for bag in bags_in(folder):  # One was still being written.
        close_bag(bag)
    for path, time_s in written_s.items():
        path.chmod(0o600)
        os.utime(path, (time_s, time_s))
    os.sync()
    return contents


def _hold_robots(folder: Path, made: str) -> None:
    """A later stop is lost with the old folder. Even an agent has it only if it was online."""
    reason = f"restored from a backup of {made}, which lacks any later stop. Check each robot"
    leave_in_inbox(folder, StopBook([new_stop(SUPERVISOR, "", Cause.PRESSED, reason)]))


def _forbid_apprentice(path: Path) -> None:
    """Its leave to move a robot without approval may have been taken back since."""
    allowed: set[tuple[str, str]] = set()
    latest_s = 0.0
    for entry in shown(
        read_journal(path) if path.exists() else (), "reading the journal", "entries"
    ):
        latest_s = latest_s if isinstance(entry, Stop) else entry.stamp_s
        if isinstance(entry, Instruction) and entry.action == Action.ALLOW_APPRENTICE:
            allowed.add((entry.rover, entry.task_type))
        elif isinstance(entry, Instruction) and entry.action == Action.FORBID_APPRENTICE:
            allowed.discard((entry.rover, entry.task_type))
    if allowed:
        order = Instruction(stamp_s=latest_s, sender=SUPERVISOR, action=Action.FORBID_APPRENTICE)
        with closing(Journal(path)) as journal:
            journal.append(
                *(replace(order, rover=r, task_type=task) for r, task in sorted(allowed))
            )
