"""Folders in the user's cache that are either complete or made again.

`./assist` imports this before any library is installed, so it uses the standard library only.
It does so for every command, so it loads little of that.
"""

import fcntl
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from assist_common.errors import AssistError
from assist_common.terminal import say

PINS = Path(__file__).with_name("pins")
_STAMP = ".complete"


def is_complete(folder: Path) -> bool:
    return (folder / _STAMP).exists()


class Build:
    """The sole right to fill `folder`."""

    def __init__(self, folder: Path, lock: int) -> None:
        self.folder, self.lock = folder, lock

    @property
    def downloads(self) -> Path:
        """Outlives an interruption, and is deleted once the folder is complete."""
        return self.folder.with_suffix(".downloads")

    def run(
        self, what: str, command: Sequence[str | Path], env: Mapping[str, str] | None = None
    ) -> None:
        """Run one step, with its output in a log and its latest line on the terminal.

        The step inherits the lock, so one that outlives us still keeps a second set-up out.
        """
        import subprocess

        say(what)
        log_path = self.folder.with_suffix(".log")
        with (
            log_path.open("a", encoding="utf-8") as log,
            subprocess.Popen(
                command,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[self.lock],
                text=True,
                errors="replace",
            ) as step,
        ):
            last = ""
            for line in step.stdout or ():
                log.write(line)
                last = line.strip() or last
                _show_progress(last)
        _show_progress("")
        if step.returncode:
            raise AssistError(
                f"{what} failed: {last}\nThe whole output is in {log_path}. "
                "Check the network and free space, then run the command again."
            )


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r\x1b[K{line:.{width}}", end="", file=sys.stderr, flush=True)


def complete(folder: Path, fill: Callable[[Build], None]) -> Path:
    """Return `folder`, having first filled it from empty unless an earlier call finished."""
    if is_complete(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say(f"waiting for another set-up to finish {folder.name}")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_complete(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(build := Build(folder, lock.fileno()))
                shutil.rmtree(build.downloads, ignore_errors=True)
                (folder / _STAMP).touch()
    except OSError as error:
        raise AssistError(
            f"cannot prepare {folder}: {error}; set ASSIST_CACHE to a writable folder with room"
        ) from None
    return folder
