from dataclasses import replace

import pytest

from assist_common.errors import RefusedError
from assist_common.records import Stop
from assist_common.stops.book import MAX_HELD, MAX_NAME, StopBook
from assist_common.stops.file import read_book, read_or_stop_all, write_book

STOP = Stop(stamp_s=10.0, owner="a", rover="r1", origin="panel", number=2)


def test_only_a_later_stop_of_a_series_is_news():
    book = StopBook()
    assert [book.add(replace(STOP, number=n)) for n in (2, 2, 1, 3)] == [True, False, False, True]
    book.lift(STOP)
    assert [stop.number for stop in book.holding("r1")] == [3]
    book.lift(replace(STOP, number=3))
    assert not book.add(replace(STOP, number=3))
    assert book.holding("r1") == []


def test_a_stop_with_no_number_holds_each_time_whatever_the_clock():
    book = StopBook()
    for now_s in (50.0, 50.0, 0.0, 3.0):
        stop = book.received(Stop(rover="r1"), now_s)
        assert book.add(stop) and book.holding("r1") == [stop]
        book.lift(stop)


def test_a_limit_never_refuses_a_stop_of_a_rover_that_could_move():
    book = StopBook(replace(STOP, origin=str(n)) for n in range(MAX_HELD - 1))
    with pytest.raises(RefusedError, match="limit"):
        book.add(replace(STOP, owner="x" * (MAX_NAME + 1)))
    assert book.add(replace(STOP, owner="x" * MAX_NAME))
    with pytest.raises(RefusedError, match="limit"):
        book.add(STOP)
    assert book.add(replace(STOP, origin="0", number=3))
    assert book.add(replace(STOP, rover="r2"))


def test_a_file_is_whole_while_either_copy_is(tmp_path):
    path, book = tmp_path / "stops.json", StopBook([replace(STOP, reason="a strap \u00e9")])
    write_book(path, book)
    for copy in (path, tmp_path / "stops.json.copy"):
        copy.write_bytes(copy.read_bytes().replace(b"r1", b"r2"))
        assert (read_or_stop_all(path) == book) == (copy == path)
    (lost,) = read_or_stop_all(path).holding("any robot")
    assert (lost.cause, "checksum" in lost.reason) == ("lost", True)
    assert read_or_stop_all(path).holding("any robot") == [lost]


def test_a_file_has_room_for_hundreds_of_stops_before_they_are_made(tmp_path):
    path = tmp_path / "stops.json"
    write_book(path, StopBook())
    before = path.stat()
    book = StopBook(replace(STOP, origin=f"{n:032}") for n in range(150))
    write_book(path, book)
    assert (path.stat().st_ino, path.stat().st_size) == (before.st_ino, before.st_size)
    assert read_book(path) == book
