"""The store in a folder, kept in step with the journal by whoever uses it."""

import math
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from assist_common.errors import AssistError
from assist_selector import journal
from assist_selector.entries import Entry, Expired
from assist_server.ledger.folding import fold, give_sites, identity_of, last_mark
from assist_server.ledger.request import Request
from assist_server.ledger.store import FILE_NAME, Store, discard


class Ledger:
    """Several processes may each have one. A store that is damaged or stale is begun again.

    `timeout_s` is how long to wait for another that is writing.
    """

    def __init__(self, folder: Path, timeout_s: float = 5.0) -> None:
        self._folder, self._timeout_s = folder, timeout_s
        self.journal = folder / journal.FILE_NAME
        self._store: Store | None = None
        self._inode = 0
        self._homes: Mapping[str, str] = {}

    def close(self) -> None:
        if self._store:
            self._store.close()
        self._store, self._homes = None, {}

    @contextmanager
    def opened(self) -> Iterator[Store]:
        path = self._folder / FILE_NAME
        try:
            if self._store is None or not path.exists() or path.stat().st_ino != self._inode:
                self.close()
                self._store = Store(path, self._timeout_s)
                self._inode = path.stat().st_ino
            yield self._store
        except (sqlite3.Error, OSError) as error:
            if type(error) is sqlite3.DatabaseError:  # Python has no finer name for corruption.
                self._begin_again()
                raise AssistError(f"{path}: {error}; it is being built again") from None
            raise AssistError(f"{path}: cannot be used ({error})") from None

    def update(self, homes: Mapping[str, str], budget_s: float = math.inf) -> bool:
        """Returns whether it has caught up. `homes` has the site of each robot that has one."""
        end_s = time.perf_counter() + budget_s

        def has_time() -> bool:
            return time.perf_counter() < end_s

        if not self.journal.exists():
            return True
        with self.opened() as store:
            mark, expired = last_mark(store), self._expired(store)
        found = [identity_of(each) for each in journal.read_back(self.journal, mark.number, 1)]
        if mark.number and found != [mark.identity]:
            self._begin_again()
        elif homes == self._homes and not (expired or any(self._entries_after(mark.number))):
            return True
        with self.opened() as store, store.database as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if "locked" in str(error):
                    return False
                raise
            after = last_mark(store).number
            entries = enumerate(self._entries_after(after), after + 1)
            if not fold(store, entries, has_time):
                return False
            if homes != self._homes and not give_sites(store, homes, has_time):
                return False
            while row := self._expired(store):
                store.drop(row)
                if not has_time():
                    return False
        self._homes = homes
        return True

    def _entries_after(self, number: int) -> Iterator[Entry]:
        return journal.read_journal(self.journal, number)

    def _expired(self, store: Store) -> Request | None:
        """The oldest closed request, if the journal has let it go."""
        for row in store.where("closed ORDER BY number LIMIT 1"):
            if any(isinstance(e, Expired) for e in journal.read_back(self.journal, row.number, 1)):
                return row
        return None

    def _begin_again(self) -> None:
        self.close()
        discard(self._folder)
