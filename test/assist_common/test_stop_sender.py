import pytest

from assist_common.records import Receipt, Release, Safety, Stop, Stops
from assist_common.stops.sender import StopSender

THEIRS = Stop(stamp_s=5.0, owner="supervisor", origin="elsewhere", number=7)


class Panel:
    def __init__(self):
        self.sent, self.steady_s = [], 100.0
        self.sender = StopSender("a", self.sent.append, lambda: self.steady_s)

    def stop(self, rover="r1"):
        self.sender.stop(rover, 10.0)
        return self.sender.unstored[-1]

    def after(self, seconds):
        """What it sends."""
        self.sent.clear()
        self.steady_s += seconds
        self.sender.tick()
        return self.sent

    def router_says(self, *stops, **more):
        self.sender.hear_safety(Safety(**{"rover": "r1", "knows_stops": True, **more}, stops=stops))


@pytest.fixture
def panel():
    return Panel()


def test_a_stop_is_repeated_until_it_is_stored(panel):
    panel.stop()
    other, again = panel.stop("r2"), panel.stop()
    assert (other.number, again.number) == (2, 3)
    assert panel.after(0.01) == []
    panel.router_says(again)
    assert panel.after(0.1) == [other, again]
    panel.sender.hear_stops(Stops(stops=(again,)))
    assert panel.after(0.1) == [other]


def test_a_release_is_repeated_until_it_is_stored_and_names_only_its_own(panel):
    first, second, kept = panel.stop(), panel.stop("r2"), panel.stop("r3")
    panel.sender.release([first, THEIRS], 11.0)
    panel.sender.release([second], 12.0)
    assert panel.after(0.1) == [kept, Release(stamp_s=12.0, sender="a", stops=(first, second))]
    panel.sender.hear_stops(Stops(stops=(kept,), lifted=(first,)))
    assert [release.stops for release in panel.after(0.1)] == [(second,)]


def test_a_stop_that_the_supervisor_lifted_is_not_repeated(panel):
    lifted, other = panel.stop(), panel.stop("r2")
    panel.sender.hear_stops(Stops(lifted=(lifted,)))
    assert panel.after(0.1) == [other]


def test_only_a_routers_recent_word_confirms_a_stop(panel):
    stop = panel.stop()
    assert not panel.sender.confirmed("r1")
    panel.router_says()
    assert not panel.sender.confirmed("r1")
    panel.router_says(stop)
    panel.after(2.9)
    assert panel.sender.confirmed("r1")
    panel.after(0.2)
    assert not panel.sender.confirmed("r1")


def test_what_is_in_force_is_the_latest_of_each_series_oldest_first(panel):
    panel.router_says(panel.stop(), THEIRS)
    latest = panel.stop()
    panel.stop("r2")
    assert panel.sender.in_force(["r1"]) == [THEIRS, latest]


def test_a_stop_that_was_refused_is_not_repeated(panel):
    refused, other = panel.stop("gone"), panel.stop()
    panel.sender.hear_receipt(Receipt(id=f"{refused.origin}/1", refusal="no such robot"))
    assert panel.after(0.1) == [other]


def test_a_release_that_is_not_answered_is_given_up_and_a_stop_never_is(panel):
    released, kept = panel.stop(), panel.stop("r2")
    panel.sender.release([released], 11.0)
    assert len(panel.after(2.9)) == 2
    assert panel.after(0.2) == [kept]
