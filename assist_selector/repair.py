"""Put a rebuilt journal in the place of a damaged one, and keep the damaged one aside."""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from assist_common.durable import replace_file
from assist_common.records import RunInfo
from assist_selector import journal, snapshot
from assist_selector.entries import Entry, Relearned
from assist_selector.journal import Journal, JournalWriteError, files_of
from assist_selector.policies.registry import revision_of
from assist_selector.progress import read_progress, write_progress
from assist_selector.salvage import salvage

ASIDE = "damaged_journal_"  # How the name of each folder that holds one begins.
_REPORT = "report.txt"


def rebuild(path: Path, fault: str, new_info: Callable[[], RunInfo]) -> None:
    """Does nothing in a folder that shows no sign of use. A kill at any point loses no more."""
    folder, rescued = path.parent, rescue_path(path)
    found = salvage(rescued if rescued.exists() and not path.exists() else path, fault)
    marked, cached = read_progress(folder).entries, folder / snapshot.FILE_NAME
    if not (found.entries or marked or cached.exists() or fault.startswith("is damaged")):
        return
    entries: list[Entry] = [*found.entries, found.repair]
    if not isinstance(info := entries[0], RunInfo):
        entries.insert(0, info := new_info())
    if found.lessons_changed:
        relearned = Relearned(
            stamp_s=found.repair.stamp_s,
            revision=revision_of(info.policy),
            decisions=found.repair.decisions,
            lessons=found.repair.lessons,
            reason="the journal was damaged, and may lack some of what the policy had learned",
        )
        entries.append(relearned)
    draft = path.with_name(f".{path.name}.new")
    try:
        for file in (*files_of(draft), cached):
            file.unlink(missing_ok=True)
        with closing(Journal(draft)) as rebuilt:
            rebuilt.append(*entries, undated_s=journal.oldest_reading_s(path))
        _keep_aside(path, found.repair.report)
        draft.replace(path)
        write_progress(folder, replace(read_progress(folder), entries=len(entries), damage=""))
        rescued.unlink(missing_ok=True)
    except OSError as error:
        raise JournalWriteError(
            f"{path} {fault}, and cannot be rebuilt ({error.strerror}); free some disk space"
        ) from None


def rescue_path(path: Path) -> Path:
    """Where a selector copies a journal that is deleted while it has it open."""
    return path.with_name(f".{path.name}.rescued")


def damage(folder: Path) -> str:
    """What the supervisor is told of the latest repair, until its folder is taken away."""
    for report in sorted(folder.glob(f"{ASIDE}*/{_REPORT}"), reverse=True):
        return (
            f"The selector rebuilt its journal. {report.read_text(errors='replace').strip()} "
            f"Remove {report.parent} to clear this alarm."
        )
    return ""


def delete_damaged_files(folder: Path, before_s: float) -> None:
    """Physiology cannot be erased from them, so they go whole. Their reports stay."""
    for file in folder.glob(f"{ASIDE}*/{journal.FILE_NAME}*"):
        if file.stat().st_mtime < before_s:
            file.unlink()


def _keep_aside(path: Path, report: str) -> None:
    prefix = ASIDE + time.strftime("%Y%m%dT%H%M%SZ_", time.gmtime())
    aside = Path(tempfile.mkdtemp(prefix=prefix, dir=path.parent))
    for file in filter(Path.exists, files_of(path)):
        shutil.copyfile(file, aside / file.name)
    replace_file(aside / _REPORT, f"{report}\n".encode())
    for file in files_of(path)[1:]:  # They would be taken for the new journal's.
        file.unlink(missing_ok=True)
