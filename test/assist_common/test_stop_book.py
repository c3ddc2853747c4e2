from dataclasses import replace

import pytest

from assist_common.errors import RefusedError
from assist_common.records import Order, Stop
from assist_common.stops.book import MAX_HELD, MAX_NAME, StopBook

STOP = Stop(stamp_s=10.0, owner="a", rover="r1", origin="panel", number=2)


def test_only_a_later_stop_of_a_series_is_news():
    book = StopBook()
    assert [book.add(replace(STOP, number=n)) for n in (2, 2, 1, 3)] == [True, False, False, True]
    book.lift(STOP)
    assert [stop.number for stop in book.holding("r1")] == [3]
    book.lift(replace(STOP, number=3))
    assert not book.add(replace(STOP, number=3))
    assert book.holding("r1") == []


def test_a_stop_ordered_after_a_release_holds():
    book = StopBook()
    book.lift(book.ordered(Order(action="stop"), 1.0))
    assert book.add(book.ordered(Order(action="stop"), 2.0))


def test_a_limit_never_refuses_a_stop_of_a_rover_that_could_move():
    book = StopBook(replace(STOP, origin=str(n)) for n in range(MAX_HELD - 1))
    with pytest.raises(RefusedError, match="limit"):
        book.add(replace(STOP, owner="x" * (MAX_NAME + 1)))
    assert book.add(replace(STOP, owner="x" * MAX_NAME))
    with pytest.raises(RefusedError, match="limit"):
        book.add(STOP)
    assert book.add(replace(STOP, origin="0", number=3))
    assert book.add(replace(STOP, rover="r2"))


def test_an_unstamped_stop_is_not_judged_by_its_owners_clock():
    book = StopBook()
    book.add(book.ordered(Order(action="stop", sender="a"), 10.0))
    book.add(stop := book.ordered(Order(stamp_s=900.0, action="stop", sender="a"), 11.0))
    assert book.objection(Order(stamp_s=901.0, action="resume", sender="a"), stop, 12.0)
