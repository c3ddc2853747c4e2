"""requests.sqlite: the rows and their indexes. It is a cache, and can be deleted at any time."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from assist_common.durable import open_for_owner
from assist_selector.journal import files_of
from assist_server.ledger.request import Request
from assist_server.ledger.selection import Selection, terms_of

FILE_NAME = "requests.sqlite"
VERSION = 2
LAST = 2**63 - 1
_HOUR_S = 3600.0
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS requests (number INTEGER PRIMARY KEY, {", ".join(Request._fields[1:])});
CREATE INDEX IF NOT EXISTS open_ids ON requests (id) WHERE closed = 0;
CREATE INDEX IF NOT EXISTS open_leases ON requests (lease) WHERE closed = 0;
CREATE INDEX IF NOT EXISTS without_site ON requests (robot) WHERE site = '';
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
    body, content='', detail=none, columnsize=0, tokenize=ascii
);
CREATE VIRTUAL TABLE IF NOT EXISTS uses USING fts5vocab(terms, instance);
CREATE TABLE IF NOT EXISTS hours (hour PRIMARY KEY, first, last) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS totals (
    site, robot, task, requests, wait_s, downtime_s, human_s, first,
    PRIMARY KEY (site, robot, task)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks (number INTEGER PRIMARY KEY, latest_s, body);
CREATE INDEX IF NOT EXISTS mark_times ON marks (latest_s);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_PUT = f"REPLACE INTO requests VALUES ({', '.join('?' * len(Request._fields))})"
_COUNT = """
INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (site, robot, task) DO UPDATE SET
requests = requests + excluded.requests, wait_s = wait_s + excluded.wait_s,
downtime_s = downtime_s + excluded.downtime_s, human_s = human_s + excluded.human_s
"""
_DATE = """
INSERT INTO hours VALUES (?, ?, ?) ON CONFLICT (hour) DO UPDATE SET
first = min(first, excluded.first), last = max(last, excluded.last)
"""


class Total(NamedTuple):
    """Of the closed requests."""

    site: str
    robot: str
    task: str
    requests: int
    wait_s: float
    downtime_s: float
    human_s: float


class Store:
    """Without a path, it lasts only until it is closed. One thread may use it at a time."""

    def __init__(self, path: Path | None, timeout_s: float = 5.0) -> None:
        if path and not path.exists():  # Closing a file that SQLite has open would drop its locks.
            for leftover in files_of(path)[1:]:
                leftover.unlink(missing_ok=True)
            os.close(open_for_owner(path, os.O_CREAT | os.O_WRONLY))
        self.database = database = sqlite3.connect(
            path or "", timeout_s, isolation_level=None, check_same_thread=False
        )
        try:
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("PRAGMA secure_delete = ON")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if not version:
                database.execute("PRAGMA journal_mode = WAL")
                database.executescript(_SCHEMA)
            elif version != VERSION:
                raise sqlite3.DatabaseError("it is of another release")
        except sqlite3.Error:
            database.close()
            raise

    def close(self) -> None:
        self.database.close()

    def put(self, row: Request, old: Request | None) -> None:
        """`old` is the row as it is stored, if it is."""
        execute, terms = self.database.execute, terms_of(row)
        before = old and terms_of(old)
        if before and before != terms:
            query = "INSERT INTO terms (terms, rowid, body) VALUES ('delete', ?, ?)"
            execute(query, (row.number, before))
        if before != terms:
            execute("INSERT INTO terms (rowid, body) VALUES (?, ?)", (row.number, terms))
        execute(_PUT, row)
        execute(_DATE, (row.asked_s // _HOUR_S, row.number, row.number))
        for each, sign in ((old, -1), (row, 1)):
            if each and each.closed:
                sums = (sign * n for n in (1, each.wait_s, each.downtime_s, each.human_s))
                execute(_COUNT, (each.site, each.robot, each.task, *sums, each.number))

    def drop(self, row: Request) -> None:
        """The totals go on counting it."""
        query = "INSERT INTO terms (terms, rowid, body) VALUES ('delete', ?, ?)"
        self.database.execute(query, (row.number, terms_of(row)))
        self.database.execute("DELETE FROM requests WHERE number = ?", (row.number,))

    def where(self, clause: str, *values: object) -> list[Request]:
        rows = self.database.execute(f"SELECT * FROM requests WHERE {clause}", values)
        return [*map(Request._make, rows)]

    def select(
        self,
        selection: Selection,
        *,
        after: int = 0,
        before: int = LAST,
        newest_first: bool = False,
    ) -> Iterator[Request]:
        """Rows are read as they are taken, and none is looked at unless its terms match."""
        period = selection.widest
        hours = (period.since_s / _HOUR_S - 1, period.until_s / _HOUR_S)
        query = "SELECT min(first), max(last) FROM hours WHERE hour BETWEEN ? AND ?"
        first, last = self.database.execute(query, hours).fetchone()
        if first is None:
            return
        query = "SELECT * FROM requests WHERE number BETWEEN :first AND :last ORDER BY number"
        if match := selection.match(self._completions):
            query = """
                SELECT requests.* FROM terms CROSS JOIN requests ON number = terms.rowid
                WHERE terms MATCH :match AND terms.rowid BETWEEN :first AND :last
                ORDER BY terms.rowid
            """
        given = {"first": max(first, after + 1), "last": min(last, before - 1), "match": match}
        rows = self.database.execute(query + (" DESC" if newest_first else ""), given)
        for row in map(Request._make, rows):
            if selection.in_period(row.site, row.asked_s):
                yield row

    def _completions(self, prefix: str) -> Iterator[str]:
        least, query = prefix, "SELECT term FROM uses WHERE term >= ? LIMIT 1"
        while (found := self.database.execute(query, (least,)).fetchall()) and (
            found[0][0].startswith(prefix)
        ):
            yield found[0][0]
            least = f"{found[0][0]}!"

    def kinds(self) -> list[tuple[str, str]]:
        """Each site with each task type that it has had."""
        return self.database.execute("SELECT DISTINCT site, task FROM totals").fetchall()

    def totals(self) -> list[Total]:
        """In the order in which each first came."""
        query = f"SELECT {', '.join(Total._fields)} FROM totals WHERE requests ORDER BY first"
        return [*map(Total._make, self.database.execute(query))]


def discard(folder: Path) -> None:
    """Whoever uses it next builds it again from the journal."""
    for file in files_of(folder / FILE_NAME):
        file.unlink(missing_ok=True)
