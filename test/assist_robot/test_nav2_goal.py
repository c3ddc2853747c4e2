import math

import pytest

from assist_robot.nav2.goal import End, HelpedGoal, Settings
from assist_selector.client.asker import Asker, HelpResult


class Trip:
    def __init__(self):
        self.calls, self.askers, self.sent = [], [], []
        self.now_s, self.halting = 100.0, False
        self.goal = HelpedGoal(Settings(rover="cart"), (9.0, 0.0), self)
        self.wait(0)

    def is_halting(self):
        return self.halting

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
        self.goal.tick(self.now_s, free)

    def abort(self, code=0):
        self.goal.hear_end(End.ABORTED, "gave up", code)

    def helped(self, ending="finished", note=""):
        self.wait(50, free=False)
        asker, lease_id = self.askers[-1], len(self.askers)
        asker.result = HelpResult(
            ending=ending, request_id=asker.request.id, lease_id=lease_id, note=note
        )
        self.wait(0, free=False)
        self.wait(0)


@pytest.fixture
def trip():
    return Trip()


def test_an_aborted_goal_is_sent_again_and_its_success_is_the_score(trip):
    trip.goal.hear_position((1.0, 2.0))
    trip.abort()
    request = trip.askers[0].request
    assert (request.reason, request.goal, request.position) == ("gave up", (9, 0), (1, 2))
    trip.helped()
    trip.goal.hear_end(End.SUCCEEDED, "")
    assert (trip.calls, trip.goal.end) == (["navigate", "navigate", (1, 1.0)], End.SUCCEEDED)


def test_slow_progress_is_no_stall_but_jitter_is(trip):
    for step in range(10):
        trip.goal.hear_position((0.3 * step, 0.0))
        trip.wait(20)
    assert not trip.askers
    for x_m in (2.8, 2.6, math.nan):
        trip.goal.hear_position((x_m, 0.0))
        trip.wait(4)
    assert trip.calls == ["navigate", "halt"]
    assert trip.askers[0].request.reason == "moved less than 0.25 m in 30 s"


def test_a_robot_under_a_stop_has_not_failed(trip):
    trip.wait(1, free=False)
    trip.wait(1000, free=False)
    trip.wait(1)
    trip.wait(29)
    assert (trip.calls, trip.askers) == (["navigate", "halt", "navigate"], [])


def test_a_goal_that_every_help_fails_on_is_given_up_and_blames_nobody(trip):
    trip.abort()
    trip.helped()
    trip.goal.hear_position((0.0, 0.0))
    trip.goal.hear_position((2.5, 0.0))
    for _ in range(3):
        trip.abort()
        trip.helped("out_of_time")
    trip.abort()
    assert [c for c in trip.calls if c != "navigate"] == [(1, 1.0), *["withdrawn"] * 3]
    assert (trip.goal.end, trip.goal.why) == ("aborted", "gave up, after 3 requests for help")


@pytest.mark.parametrize("ending", ["on_site", "expired", "refused"])
def test_with_no_help_the_goal_is_aborted(trip, ending):
    trip.abort()
    trip.helped(ending, "a flat tyre")
    assert (trip.calls, trip.goal.end) == (["navigate"], End.ABORTED)
    assert trip.goal.why == f"gave up; its request ended as {ending}: a flat tyre"


def test_a_cancelled_goal_withdraws_its_request(trip):
    trip.abort()
    trip.goal.drop(End.CANCELED, "")
    assert trip.sent[-1].withdrawn


def test_help_for_a_cancelled_goal_is_not_scored(trip):
    trip.abort()
    trip.helped()
    trip.goal.drop(End.CANCELED, "")
    trip.wait(100)
    assert trip.calls == ["navigate", "navigate", "halt", "withdrawn"]


def test_failed_help_scores_0_once_later_help_has_worked(trip):
    for _ in range(2):
        trip.abort()
        trip.helped()
    assert trip.calls == ["navigate"] * 3
    trip.goal.hear_end(End.SUCCEEDED, "")
    assert trip.calls[3:] == [(1, 0.0), (2, 1.0)]


@pytest.mark.parametrize("code", [101, 201, 204, 206, 304, 306])
def test_an_impossible_goal_calls_nobody_and_blames_nobody(trip, code):
    trip.abort(105)
    trip.helped()
    trip.abort(code)
    assert (len(trip.askers), trip.calls[2:]) == (1, ["withdrawn"])
    assert (trip.goal.end, trip.goal.code) == (End.ABORTED, code)
    assert trip.goal.why.endswith(f"(code {code})")


def test_the_operator_and_the_caller_get_nav2s_code(trip):
    trip.abort(205)
    assert trip.askers[0].request.reason == "gave up: the robot is in an obstacle (code 205)"
    trip.helped("expired")
    assert (trip.goal.end, trip.goal.code) == (End.ABORTED, 205)


def test_no_goal_is_sent_while_nav2_is_cancelling_one(trip):
    trip.wait(1, free=False)
    trip.halting = True
    trip.wait(1)
    assert trip.calls == ["navigate", "halt"]
    trip.halting = False
    trip.wait(0)
    assert trip.calls == ["navigate", "halt", "navigate"]
