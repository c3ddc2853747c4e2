"""Fold the journal's entries into the store, going on from where it left off."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace

from assist_common.convert import from_mapping
from assist_common.records import Decision, HelpRequest, Instruction, Outcome, Release, Reply, Stop
from assist_common.request_key import RequestKey, key_of
from assist_common.states import Cause
from assist_selector.entries import Entry, Expired, Repair
from assist_server.ledger import request
from assist_server.ledger.request import Request
from assist_server.ledger.selection import Selection
from assist_server.ledger.stops import StopLog
from assist_server.ledger.store import LAST, Store
from assist_server.period import WHOLE, Period

MARK_EVERY = 500  # Entries.
MOVED_AT_ONCE = 200
_SAME_S = 0.001


@dataclass(frozen=True, kw_only=True)
class Mark:
    """How things stood after one entry, so that a reader can begin with the next."""

    number: int = 0
    identity: str = ""
    first_s: float = math.inf  # The earliest and the latest stamp of requests' entries so far.
    latest_s: float = -math.inf
    lessons: int = 0
    oldest_open: int = 0  # The number of the oldest request that was open, or of the next entry.
    stops: tuple[Stop, ...] = ()


def identity_of(entry: Entry) -> str:
    """What no erasing changes."""
    return f"{type(entry).__name__} {entry.stamp_s!r}"


def last_mark(store: Store, *, below: int = LAST) -> Mark:
    return _mark(store, "number < ? ORDER BY number DESC", below)


def mark_before(store: Store, time_s: float) -> Mark:
    """One that comes before every request that was open at this time, or was made later."""
    earlier = _mark(store, "latest_s < ? ORDER BY latest_s DESC", time_s)
    return last_mark(store, below=earlier.oldest_open)


def _mark(store: Store, clause: str, value: float) -> Mark:
    found = store.database.execute(f"SELECT body FROM marks WHERE {clause} LIMIT 1", (value,))
    return next((from_mapping(Mark, json.loads(body)) for (body,) in found), Mark())


def fold(store: Store, entries: Iterable[tuple[int, Entry]], has_time: Callable[[], bool]) -> bool:
    """`entries` are those after the last mark, by number. Returns whether it took them all."""
    batch = _Batch(store)
    for number, entry in entries:
        batch.add(number, entry)
        if not has_time():
            batch.store()
            return False
        if not number % MARK_EVERY:
            batch.store()
    batch.store()
    return True


def give_sites(store: Store, homes: Mapping[str, str], has_time: Callable[[], bool]) -> bool:
    """Requests from before a robot had a site go to its first. Returns whether all have gone."""
    for robot, home in homes.items():
        while rows := store.where("site = '' AND robot = ? LIMIT ?", robot, MOVED_AT_ONCE):
            query = "SELECT site FROM totals WHERE robot = ? AND site != '' ORDER BY first LIMIT 1"
            (site,) = store.database.execute(query, (robot,)).fetchone() or (home,)
            for row in rows:
                store.put(row._replace(site=site), row)
            if not has_time():
                return False
    return True


class _Batch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._mark = mark = last_mark(store)
        self._last: tuple[int, Entry] | None = None
        self._first_s, self._latest_s, self._lessons = mark.first_s, mark.latest_s, mark.lessons
        self._stops = StopLog(WHOLE)
        self._stops.held = [*mark.stops]
        self._rows: dict[int, Request] = {}  # Those that have changed.
        self._stored: dict[int, Request] = {}
        self._numbers: dict[RequestKey | int, int] = {}  # By request, and by lease.

    def add(self, number: int, entry: Entry) -> None:
        self._last = number, entry
        if isinstance(entry, HelpRequest | Decision | Reply | Outcome):
            self._first_s = min(self._first_s, entry.stamp_s)
            self._latest_s = max(self._latest_s, entry.stamp_s)
        match entry:
            case HelpRequest():  # A journal of version 2 has some twice, the second time in full.
                known = self._open(key_of(entry))
                self._keep(request.opened(known.number if known else number, entry))
            case Decision():
                self._keep(request.offered(self._about(number, entry), entry))
            case Reply():
                if entry.lease_id and (row := self._open(entry.lease_id)):
                    self._keep(request.replied(row, entry))
            case Outcome():
                self._lessons = entry.lesson or self._lessons
                self._keep(request.ended(self._about(number, entry), number, entry))
            case Stop() | Release() | Instruction():
                self._stops.add(entry)
                while self._stops.lifted:
                    lifted = self._stops.lifted.pop()
                    self._add_hold(lifted.stop, lifted.lifted_s)
            case Expired():
                self._lessons = entry.outcome.lesson or self._lessons
            case Repair():
                self._put_rows()
                for row in self._store.where("closed = 0"):
                    if entry.drops(row.key):
                        self._stored[row.number] = row
                        self._keep(row._replace(closed=number, ending=request.DROPPED))

    def store(self) -> None:
        if self._last is None:
            return
        self._put_rows()
        (number, entry), self._last = self._last, None
        execute = self._store.database.execute
        query = "SELECT min(number) FROM requests INDEXED BY open_ids WHERE closed = 0"
        if self._mark.number % MARK_EVERY:
            execute("DELETE FROM marks WHERE number = ?", (self._mark.number,))
        self._mark = replace(
            self._mark,
            number=number,
            identity=identity_of(entry),
            first_s=self._first_s,
            latest_s=self._latest_s,
            lessons=self._lessons,
            oldest_open=execute(query).fetchone()[0] or number + 1,
            stops=tuple(self._stops.held),
        )
        body = json.dumps(asdict(self._mark))
        execute("INSERT INTO marks VALUES (?, ?, ?)", (number, self._latest_s, body))

    def _put_rows(self) -> None:
        for number, row in sorted(self._rows.items()):
            self._store.put(row, self._stored.get(number))
        self._rows, self._stored, self._numbers = {}, {}, {}

    def _keep(self, row: Request) -> None:
        self._rows[row.number] = row
        self._numbers[row.key] = self._numbers[row.lease] = row.number

    def _open(self, key: RequestKey | int) -> Request | None:
        """The open request with this key, or this lease."""
        if key not in self._numbers:
            which = ("lease = ?", key) if isinstance(key, int) else ("+robot = ? AND id = ?", *key)
            for row in self._store.where(f"closed = 0 AND {which[0]} LIMIT 1", *which[1:]):
                self._stored[row.number] = row
                self._keep(self._rows.get(row.number, row))
        found = self._rows.get(self._numbers.get(key, 0))
        return found if found and not found.closed and key in (found.key, found.lease) else None

    def _about(self, number: int, entry: Decision | Outcome) -> Request:
        """A repaired journal may lack the request itself."""
        lacking = number, entry.request_id, entry.rover, entry.task_type, entry.stamp_s
        return self._open(key_of(entry)) or Request(*lacking)

    def _add_hold(self, stop: Stop, lifted_s: float) -> None:
        """A robot that a request's end left stopped was down until it was released."""
        if stop.cause not in (Cause.ON_SITE, Cause.EXPIRED):
            return
        self._put_rows()
        own = Selection(
            robot=stop.rover, ending=stop.cause, period=Period(until_s=stop.stamp_s + _SAME_S)
        )
        for row in self._store.select(own, newest_first=True):
            if row.ended_s is not None and abs(row.ended_s - stop.stamp_s) < _SAME_S:
                held_s = max(lifted_s - stop.stamp_s, 0.0)
                self._stored[row.number] = row
                self._keep(row._replace(downtime_s=row.downtime_s + held_s))
                return
