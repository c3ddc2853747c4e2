"""Past requests: a list of them, one with its course and video, and all as CSV.

Every call reads the disk, so one thread is to make them all.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from assist_common.errors import AssistError
from assist_common.records import Decision, HelpRequest, Outcome, Reply, Roster
from assist_common.request_key import key_of
from assist_common.states import QUESTION_KINDS, Answer, Ending
from assist_selector import journal
from assist_selector.progress import read_progress
from assist_server import failures_page
from assist_server.history_video import Decode, Videos
from assist_server.ledger import table
from assist_server.ledger.folding import last_mark
from assist_server.ledger.ledger import Ledger
from assist_server.ledger.query import NotFoundError, Reader
from assist_server.ledger.request import Request
from assist_server.ledger.store import LAST, Store, Total
from assist_server.period import WHOLE, Period, is_date
from teleop_ui import words
from teleop_ui.screen.parts import Line
from teleop_ui.words import Tone

PAGE = 50
MAX_RANKED = 100_000
CHUNK = 200  # Rows of CSV that are made at once.
CATCH_UP_S = 0.05
MAX_ENTRIES = 200_000  # Looked through, from a request's end back to its start.
Step = HelpRequest | Decision | Reply | Outcome
Query = Mapping[str, str]


class History:
    def __init__(self, folder: Path, decode: Decode) -> None:
        self._folder = folder
        self._ledger = Ledger(folder, timeout_s=CATCH_UP_S)
        self._videos = Videos(folder, decode)

    def closed(self, reader: Reader, query: Query) -> dict[str, Any]:
        """The newest first. `older` is the `before` of the next page, or 0."""
        notice, given = self._catch_up(), query.get("before", "")
        before = int(given) if given.isdecimal() and len(given) < 16 else LAST
        with self._ledger.opened() as store:
            selection = reader.selection(query, store.kinds())
            found = store.select(selection, before=before, newest_first=True)
            rows = [*islice((row for row in found if row.closed), PAGE + 1)]
            shared = _shared(store, reader, notice)
        return {
            "requests": [_summary(row, reader) for row in rows[:PAGE]],
            "older": rows[PAGE - 1].number if rows[PAGE:] else 0,
            **shared,
        }

    def request(self, reader: Reader, number: int, *, reasons: bool) -> dict[str, Any]:
        row = self._row(reader, number)
        course = self._course(row)
        asks = (each for each in course if isinstance(each, HelpRequest))
        ask = next((each for each in asks if each.kind in QUESTION_KINDS), None)
        frames_s, picture = [], None
        no_video = "No video of this request was recorded, or it has been deleted."
        try:
            frames_s = self._videos.times_s(row)
            picture = self._videos.picture(row) if ask else None
        except AssistError as error:
            no_video = f"The video cannot be shown: {error}"
        return {
            **_summary(row, reader),
            "facts": _facts(row, reader),
            "question": ask and _question(ask, row.answer, picture),
            "lines": [*_lines(course, row, reader, reasons=reasons)],
            "frames_s": frames_s,
            "no_video": no_video,
        }

    def frame(self, reader: Reader, number: int, index: int) -> bytes:
        return self._videos.frame(self._row(reader, number), index)

    def csv(self, reader: Reader, query: Query) -> Iterator[bytes]:
        """In pieces, between which other calls can be made. A refusal comes before the first."""
        if notice := self._catch_up():
            raise AssistError(f"{notice} Try again later.")
        with self._ledger.opened() as store:
            selection, after = reader.selection(query, store.kinds()), 0
        yield table.HEADER.encode("utf-8-sig")  # Excel takes it for UTF-8 only by that mark.
        while True:
            with self._ledger.opened() as store:
                rows = [*islice(store.select(selection, after=after), CHUNK)]
            if not rows:
                return
            after = rows[-1].number
            yield table.lines_of(rows, reader.zones).encode(errors="replace")

    def failures(self, reader: Reader, query: Query, now_s: float) -> dict[str, Any]:
        """A simulator's clock has no dates, so there the period is the whole run."""
        notice = self._catch_up()
        with self._ledger.opened() as store:
            selection = reader.selection(query, store.kinds())
            if not is_date((mark := last_mark(store)).latest_s):
                selection = replace(selection, period=WHOLE, site_periods={})
            wanted = selection.widest
            span = Period(wanted.clip(mark.first_s), wanted.clip(max(now_s, mark.latest_s)))
            rows = [*islice(store.select(selection, newest_first=True), MAX_RANKED)][::-1]
            if len(rows) == MAX_RANKED:
                span = Period(span.clip(rows[0].asked_s), span.until_s)
                notice += f" Only the latest {MAX_RANKED:,} requests are ranked; a report has all."
            view = failures_page.view(rows, span, reader)
            return view | _shared(store, reader, notice.strip())

    def totals(self) -> list[Total] | None:
        """None while they are not known in full."""
        try:
            if self._catch_up():
                return None
            with self._ledger.opened() as store:
                return store.totals()
        except AssistError:
            return None

    def _catch_up(self) -> str:
        """What the reader must be told of requests that are lacking."""
        if not self._ledger.journal.exists():
            raise NotFoundError("The history is on the selector's host, once the selector runs.")
        try:
            if self._ledger.update({}, CATCH_UP_S):
                return ""
        except journal.JournalDamagedError:
            return (
                "The journal is damaged, so the latest requests are lacking until it is repaired."
            )
        with self._ledger.opened() as store:
            read = last_mark(store).number
        entries = read_progress(self._folder).entries
        share = f" ({read / entries:.0%} so far)" if read < entries else ""
        return f"The journal is still being read{share}, so the latest requests are lacking."

    def _row(self, reader: Reader, number: int) -> Request:
        query = "number = ? AND closed", number
        with self._ledger.opened() as store:
            found = store.where(*query)
        if not found:
            self._catch_up()
            with self._ledger.opened() as store:
                found = store.where(*query)
        if not (found and reader.sees(found[0].site)):
            raise NotFoundError("There is no such request.")
        return found[0]

    def _course(self, row: Request) -> list[Step]:
        most = min(row.closed - row.number + 1, MAX_ENTRIES)
        found: list[Step] = []
        leases = set()
        for entry in [*journal.read_back(self._ledger.journal, row.closed, most)][::-1]:
            if isinstance(entry, HelpRequest) and key_of(entry) == row.key:
                found = [entry]
            elif isinstance(entry, Decision | Outcome) and key_of(entry) == row.key:
                found.append(entry)
                leases |= {entry.id} if isinstance(entry, Decision) else set()
            elif isinstance(entry, Reply) and entry.lease_id in leases:
                found.append(entry)
        return found


def _shared(store: Store, reader: Reader, notice: str) -> dict[str, Any]:
    dated = (latest_s := last_mark(store).latest_s) < 0 or is_date(latest_s)  # Or none yet.
    return {"choices": reader.choices(store.kinds()), "dated": dated, "notice": notice}


def _question(ask: HelpRequest, answer: str, picture: bytes | None) -> dict[str, object]:
    choices = [
        Line("✓", choice, "the answer", "good") if choice == answer else Line("○", choice)
        for choice in ask.choices or ([answer] if answer else [])
    ]
    return {"text": ask.reason, "choices": choices, "picture": picture}


def _verdict(ending: str, reply: str = "") -> tuple[str, Tone]:
    if ending == Ending.RECOVERED or (ending, reply) == (Ending.UNSCORED, Answer.ANSWERED):
        return "✓", "good"
    if (ending, reply) == (Ending.UNSCORED, Answer.FINISHED):
        return "✓", "plain"
    failed = ending in (Ending.INCOMPLETE, Ending.EXPIRED, Ending.ON_SITE)
    return ("✕", "bad") if failed else ("○", "plain")


def _named(roster: Roster, operator: str, *, simulated: bool) -> str:
    """One who has left the mission keeps their label."""
    name = words.named(roster, operator)
    return f"{name} (simulated)" if simulated and name == operator else name


def _summary(row: Request, reader: Reader) -> dict[str, object]:
    sign, tone = _verdict(row.ending, row.reply)
    return {
        "number": row.number,
        "title": f"{row.robot}: {words.spoken(row.task)}",
        "site": reader.site_name(row.site),
        "reason": row.reason,
        "who": _named(reader.roster, row.operator, simulated=row.simulated) or "nobody",
        "when": reader.when(row.asked_s, row.site),
        "sign": sign,
        "tone": tone,
        "ending": row.done,
    }


def _facts(row: Request, reader: Reader) -> list[tuple[str, str]]:
    place = () if row.x_m is None or row.y_m is None else (row.x_m, row.y_m)
    facts = {
        "Asked": reader.when(row.asked_s, row.site),
        "Site": reader.site_name(row.site),
        "Place": words.point(place),
        "Mode": words.sentence(row.mode),
        "Wait": failures_page.duration(row.wait_s),
        "Human time": failures_page.duration(row.human_s),
        "Downtime": failures_page.duration(row.downtime_s),
    }
    return [(name, value) for name, value in facts.items() if value]


def _lines(course: list[Step], row: Request, reader: Reader, *, reasons: bool) -> Iterator[Line]:
    expects_score = True
    for entry in course:
        when = reader.when(entry.stamp_s, row.site, dated=False)
        if isinstance(entry, HelpRequest):
            expects_score = not entry.scores_later or entry.score_within_s > 0
            what = f"Opened by {entry.opened_by}" if entry.opened_by else "Asked for help"
            yield Line("!", f"{what}: {entry.reason}".removesuffix(": "), when, "warn")
        elif isinstance(entry, Decision):
            name = _named(reader.roster, entry.operator, simulated=entry.simulated)
            yield Line("▶", f"Offered to {name}", when, "info")
            if reasons:
                yield Line("", f"Why ({entry.method}): {entry.why}")
        elif isinstance(entry, Reply):
            if text := _told(entry):
                yield Line("●", text, when, "info")
        else:
            text = row._replace(reply="").done
            if not entry.final:
                text = words.sentence(words.ending(entry))
            elif entry.ending == Ending.UNSCORED and not expects_score:
                text = "Closed; the robot promised no score"
            sign, tone = _verdict(entry.ending)
            yield Line(sign, text, when, tone)


def _told(reply: Reply) -> str:
    if reply.answer == Answer.ACCEPT:
        return "Accepted"
    if reply.answer in (Answer.FINISH, Answer.FINISHED):
        return "Handed back"
    if reply.note:
        return f"Note: {reply.note}"
    if reply.path.points:
        return "Gave a path"
    return f"Answered: {words.answer(reply)}" if reply.answer == Answer.ANSWERED else ""
