"""Erase those who withdraw, and those who never consented."""

import shutil
from collections.abc import Collection
from pathlib import Path

from assist_common.durable import replace_file
from assist_common.errors import AssistError, InputError
from assist_study.protocol import folder
from assist_study.protocol.model import Protocol


def find(out: Path, name: str) -> Path:
    """The folder of a subject, or of their team. No near name is offered, as erasing is final."""
    if not (out / folder.PROTOCOL).exists():
        raise InputError(f"{out}: is not a study's folder; give the --out of assist study")
    protocol = folder.read_protocol(out)
    homes = {mark.parent.name.lower(): mark.parent for mark in out.glob(f"*/{folder.ERASED}")}
    for home in folder.subject_folders(out):
        members = folder.read_team(home, protocol).members
        homes |= {each.lower(): home for each in (home.name, *(member.id for member in members))}
    if name.lower() not in homes:
        raise InputError(f"{out}: has no subject {name!r:.70}; check the id against its folders")
    return homes[name.lower()]


def erase(home: Path) -> None:
    with folder.locked(home.parent, wait=True), folder.locked(home, wait=False) as held:
        if not held:
            raise InputError(f"{home}: is sitting now; end that sitting first")
        empty(home)


def sweep(out: Path, protocol: Protocol) -> None:
    """Finish what a kill cut short. The caller holds the study's lock."""
    marked = [mark.parent for mark in out.glob(f"*/{folder.ERASED}")]
    for home in marked + [h for h in folder.subject_folders(out) if lacks_consent(h, protocol)]:
        with folder.locked(home, wait=False) as held:
            if held:
                empty(home)


def lacks_consent(home: Path, protocol: Protocol) -> bool:
    """Whether people have sat without agreeing to the study's consent text."""
    team, runs = folder.read_team(home, protocol), folder.sittings(home)
    asked = protocol.study.consent and runs and not team.simulated
    return bool(asked) and not folder.progress_in(runs).consented(team)


def empty(home: Path, spare: Collection[Path] = ()) -> None:
    """The mark comes first: from then on nothing reads the folder, and `sweep` finishes this."""
    try:
        replace_file(home / folder.ERASED, b"")
        _delete_within(home, {home / folder.ERASED, *spare})
    except OSError as error:
        raise AssistError(f"{error.filename}: {error.strerror}; the erasure is NOT done") from None


def _delete_within(parent: Path, spare: set[Path]) -> None:
    for path in set(parent.iterdir()) - spare:
        if any(each.parent == path for each in spare):
            _delete_within(path, spare)
        elif path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
