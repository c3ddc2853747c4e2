import math

import pytest

from assist_common.client.asker import Asker, Result
from assist_rover.nav2.escort import End, Escort, Settings


class Trip:
    def __init__(self):
        self.calls, self.askers, self.sent = [], [], []
        self.now_s = 100.0
        self.escort = Escort(Settings(rover="cart"), (9.0, 0.0), self)
        self.wait(0)

    def navigate(self):
        self.calls.append("navigate")

    def halt(self):
        self.calls.append("halt")

    def ask(self, ask):
        self.askers.append(Asker(ask, self.sent.append))
        return self.askers[-1]

    def score(self, score):
        self.calls.append("withdrawn" if score.withdrawn else (score.lease_id, score.score))

    def wait(self, seconds, free=True):
        self.now_s += seconds
        self.escort.tick(self.now_s, free)

    def abort(self):
        self.escort.hear_end(End.ABORTED, "gave up")

    def helped(self, ending="finished", note=""):
        self.wait(50, free=False)
        asker, lease_id = self.askers[-1], len(self.askers)
        asker.result = Result(
            ending=ending, request_id=asker.request.id, lease_id=lease_id, note=note
        )
        self.wait(0, free=False)
        self.wait(0)


@pytest.fixture
def trip():
    return Trip()


def test_an_aborted_goal_is_sent_again_and_its_success_is_the_score(trip):
    trip.escort.hear_position((1.0, 2.0))
    trip.abort()
    request = trip.askers[0].request
    assert (request.reason, request.goal, request.position) == ("gave up", (9, 0), (1, 2))
    trip.helped()
    trip.escort.hear_end(End.SUCCEEDED, "")
    assert (trip.calls, trip.escort.end) == (["navigate", "navigate", (1, 1.0)], End.SUCCEEDED)


def test_slow_progress_is_no_stall_but_jitter_is(trip):
    for step in range(10):
        trip.escort.hear_position((0.3 * step, 0.0))
        trip.wait(20)
    assert not trip.askers
    for x_m in (2.8, 2.6, math.nan):
        trip.escort.hear_position((x_m, 0.0))
        trip.wait(4)
    assert trip.calls == ["navigate", "halt"]
    assert trip.askers[0].request.reason == "moved less than 0.25 m in 30 s"


def test_a_robot_under_a_stop_has_not_failed(trip):
    trip.wait(1, free=False)
    trip.wait(1000, free=False)
    trip.wait(1)
    trip.wait(29)
    assert (trip.calls, trip.askers) == (["navigate", "halt", "navigate"], [])


def test_it_gives_up_after_three_requests_that_did_not_get_it_clear(trip):
    trip.abort()
    trip.helped()
    trip.escort.hear_position((0.0, 0.0))
    trip.escort.hear_position((2.5, 0.0))
    for _ in range(3):
        trip.abort()
        trip.helped("out_of_time")
    trip.abort()
    assert [c for c in trip.calls if c != "navigate"] == [(1, 1.0), (2, 0.0), (3, 0.0), (4, 0.0)]
    assert (trip.escort.end, trip.escort.why) == ("aborted", "gave up, after 3 requests for help")


@pytest.mark.parametrize("ending", ["on_site", "expired", "refused"])
def test_with_no_help_the_goal_is_aborted(trip, ending):
    trip.abort()
    trip.helped(ending, "a flat tyre")
    assert (trip.calls, trip.escort.end) == (["navigate"], End.ABORTED)
    assert trip.escort.why == f"its request ended as {ending}: a flat tyre"


def test_a_cancelled_goal_withdraws_its_request(trip):
    trip.abort()
    trip.escort.drop(End.CANCELED, "")
    assert trip.sent[-1].withdrawn


def test_help_for_a_cancelled_goal_is_not_scored(trip):
    trip.abort()
    trip.helped()
    trip.escort.drop(End.CANCELED, "")
    trip.wait(100)
    assert trip.calls == ["navigate", "navigate", "halt", "withdrawn"]
