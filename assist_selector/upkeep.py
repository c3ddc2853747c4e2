"""What a running selector does for its journal: check it, mark it, and erase what is old."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from assist_common.errors import InputError
from assist_selector import repair, snapshot
from assist_selector.journal import JournalDamagedError, JournalWriteError, check
from assist_selector.physiology import DAY_S, due_s, erase
from assist_selector.progress import Progress, read_progress, write_progress
from assist_selector.retention import expire, expiry_s
from assist_selector.selector import Selector

CHECK_S = 3600.0
CHECKPOINT_S = 0.5
STEP_S = 0.004
EARLY_SHARE = 1 / 30  # Of the period. What would be due so soon goes too, so erasing is rare.


class Upkeep:
    """Both calls raise `JournalDamagedError` once the journal needs a repair.

    `complain` is told of a lesser trouble, and `on_erased` that physiology was erased.
    """

    def __init__(
        self,
        selector: Selector,
        *,
        service: bool,
        complain: Callable[[str], None],
        on_erased: Callable[[], None] = lambda: None,
    ) -> None:
        self._selector, self._service = selector, service
        self._complain, self._on_erased = complain, on_erased
        self._path = selector.journal.path
        self._folder = self._path.parent
        self._file = self._path.stat()
        self._progress = Progress()
        self._snapshot_entries = 0
        self._erasing: Iterator[None] | None = None
        self._expired_s = 0.0
        self._checkpointed = -1, 0.0  # The entries, and the machine's time.
        self._found: JournalDamagedError | None = None
        self._checked_s = selector.steady_s - CHECK_S
        self.checker = threading.Thread()

    def each_second(self) -> None:
        selector, state = self._selector, self._selector.state
        self._watch_file()
        if selector.steady_s - self._checked_s >= CHECK_S and not self.checker.is_alive():
            self._checked_s = selector.steady_s
            self.checker = threading.Thread(target=self._check, daemon=True)
            self.checker.start()
        with suppress(OSError):  # The folder was taken away as it was read.
            selector.damage = repair.damage(self._folder)
        if selector.frozen:
            return
        try:
            self._checkpoint()
            self._mark()
            if self._service and not self._erasing:
                self._erase_if_due()
        except (OSError, JournalWriteError) as error:
            self._complain(str(error))
        if state.entries - self._snapshot_entries >= snapshot.EVERY:
            self._keep_snapshot()

    def step(self) -> None:
        """Call often. It takes a few milliseconds while something is being erased."""
        if self._erasing is None or self._selector.frozen:
            return
        end_s = time.perf_counter() + STEP_S
        try:
            for _ in self._erasing:
                if time.perf_counter() >= end_s:
                    return
        except JournalWriteError as error:
            self._complain(f"what is old is not yet erased: {error}")
        else:
            self._keep_snapshot()
            self._on_erased()
        self._erasing = None

    def give_up(self, error: JournalDamagedError) -> None:
        """Make the next start repair the journal."""
        (self._folder / snapshot.FILE_NAME).unlink(missing_ok=True)
        with suppress(OSError):  # The next start's own check finds nearly all damage too.
            write_progress(self._folder, replace(read_progress(self._folder), damage=error.cause))

    def _check(self) -> None:
        try:
            check(self._path)
        except JournalDamagedError as error:
            self._found = error
        except InputError as error:
            self._complain(f"it could not be checked: {error}")

    def _watch_file(self) -> None:
        if self._found:
            raise self._found
        if not self._path.exists():
            with suppress(JournalWriteError):
                self._selector.journal.copy_to(repair.rescue_path(self._path))
            raise JournalDamagedError(self._path, "it was deleted")
        before, self._file = self._file, self._path.stat()
        if self._file.st_ino != before.st_ino or self._file.st_size < before.st_size:
            raise JournalDamagedError(self._path, "it was replaced or cut short")

    def _checkpoint(self) -> None:
        """In lockstep dozens of seconds pass in one, and most bring no entry."""
        (entries, at_s), now_s = self._checkpointed, time.monotonic()
        if entries != self._selector.state.entries or now_s - at_s > CHECKPOINT_S:
            self._selector.journal.checkpoint()
            self._checkpointed = self._selector.state.entries, now_s

    def _mark(self) -> None:
        state = self._selector.state
        progress = Progress(
            entries=self._selector.journal.mark().number,
            decisions=state.decisions,
            outcomes=state.outcomes,
            lessons=state.lessons,
            paused=state.paused,
        )
        if progress != self._progress:
            write_progress(self._folder, progress)
            self._progress = progress

    def _erase_if_due(self) -> None:
        journal = self._selector.journal
        now_s = time.time()
        before_s = due_s(self._selector.mission, now_s)
        repair.delete_damaged_files(self._folder, before_s)
        last = journal.last_relearned()
        if journal.oldest_reading_s() < before_s or (last and not last.finished):
            self._erasing = erase(self._selector, before_s + EARLY_SHARE * (now_s - before_s))
        elif (expired_s := expiry_s(self._selector.mission, now_s)) > self._expired_s + DAY_S:
            self._erasing, self._expired_s = expire(journal, expired_s), expired_s

    def _keep_snapshot(self) -> None:
        selector = self._selector
        self._snapshot_entries = selector.state.entries
        try:
            snapshot.write_snapshot(self._folder, selector.state, selector.journal.mark())
        except Exception as error:  # Pickling a plug-in can raise anything.
            self._complain(f"a restart will read the whole journal: {error!r:.200}")
