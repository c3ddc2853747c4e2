"""The stops in a run's or a service's folder, whether or not it is running."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from assist_common.mission.model import Mission
from assist_common.records import Instruction, Release, Reply, Stop
from assist_common.states import Answer, Cause
from assist_common.stops.book import StopBook
from assist_common.stops.file import (
    INBOX_FILE,
    SELECTOR_FILE,
    inbox_lock,
    read_or_stop_all,
    write_book,
)
from assist_common.stops.rules import SUPERVISOR
from assist_common.stops.sites import scope_of


def stops_in(folder: Path, rovers: Iterable[str]) -> StopBook:
    """All that its processes and commands have stored. An old folder's are in its journal."""
    book, rovers = StopBook(), list(rovers)
    if not (folder / SELECTOR_FILE).exists():
        from assist_selector.journal import FILE_NAME, read_journal  # It would slow `assist stop`.

        if (folder / FILE_NAME).exists():
            for number, entry in enumerate(read_journal(folder / FILE_NAME), start=1):
                enter(book, entry, number, rovers)
    for path in sorted(folder.glob("stops*.json")):
        book.merge(read_or_stop_all(path))
    return book


def leave_in_inbox(folder: Path, news: StopBook) -> None:
    """For the selector, which takes them within a moment, or else at its next start."""
    with inbox_lock(folder, wait_s=3.0):
        book = read_or_stop_all(folder / INBOX_FILE)
        book.merge(news)
        write_book(folder / INBOX_FILE, book)


def carry_over(mission: Mission, folder: Path) -> None:
    """A real robot is where the `start_from` folder left it. A simulated rover is made afresh."""
    real = {rover.id for rover in mission.rovers if rover.external}
    if real and (start := mission.start_from):
        held = stops_in(start if start.is_dir() else start.parent, real).held.values()
        scopes = {"", *real, *(scope_of(site.id) for site in mission.sites)}
        leave_in_inbox(folder, StopBook(stop for stop in held if stop.rover in scopes))


def enter(book: StopBook, entry: object, number: int, rovers: Iterable[str]) -> None:
    """What a journal's entry does to the stops.

    Version 1 had instructions to stop and resume. Version 2 kept a call's note apart from its stop.
    """
    match entry:
        case Stop():
            book.add(entry)
        case Release():
            book.merge(StopBook(lifted=entry.stops))
        case Instruction(action="stop"):
            owner = entry.sender or SUPERVISOR
            for rover in [entry.rover] if entry.rover else rovers:
                book.add(Stop(stamp_s=entry.stamp_s, owner=owner, rover=rover, number=number))
        case Instruction(action="resume"):
            book.merge(
                StopBook(lifted=(s for s in book.held.values() if entry.rover in ("", s.rover)))
            )
        case Reply(answer=Answer.ON_SITE):
            for key, stop in book.held.items():
                if (stop.rover, stop.stamp_s, stop.cause) == (entry.rover, entry.stamp_s, ""):
                    book.held[key] = replace(stop, cause=Cause.ON_SITE, reason=entry.note)
