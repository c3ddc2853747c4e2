import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.records import Board, Command, HelpRequest, Order, Ticket
from assist_rover.router import Drive, Router, ToolMotion
from support.selector_bench import make_mission

MISSION = make_mission(operators=["a", {"id": "far", "link_delay_s": 5}])
STOP = [Drive(), ToolMotion()]


def board(state=None, operator="a", lease_id=1, **fields):
    request = HelpRequest(id="q", rover="r1")
    ticket = Ticket(request=request, state=state, operator=operator, lease_id=lease_id)
    return Board(tickets=(ticket,) if state else (), **fields)


class Rig:
    def __init__(self, first=None):
        self.sent, self.steady_s, self.now_s = [], 0.0, 50.0
        self.router = Router(MISSION, "r1", 0.0, self.sent.append)
        if first:
            self.hear(first)

    def result(self):
        sent, self.sent[:] = list(self.sent), []
        return sent

    def hear(self, news):
        hear = self.router.hear_board if isinstance(news, Board) else self.router.hear_order
        hear(news, self.steady_s)
        return self.result()

    def command(self, sender="a", **fields):
        self.problem = self.router.hear_command(
            Command(**{"sender": sender, "lease_id": 1, "drive": 1.0, **fields}),
            from_autonomy=sender == "autonomy",
            now_s=self.now_s,
            steady_s=self.steady_s,
        )
        return self.result()

    def wait(self, seconds):
        self.steady_s += seconds
        self.router.tick(self.now_s, self.steady_s)
        return self.result()


@pytest.fixture
def rig():
    return Rig(board("leased"))


def test_only_the_lease_holder_has_any_effect(rig):
    assert rig.command() == [Drive(0.8, 0)]
    assert rig.command("far", drive=0.0) == rig.command("autonomy") == []
    assert rig.command(lease_id=2) == rig.command("stranger") == []
    assert "not in the mission" in rig.problem


@pytest.mark.parametrize(
    "news",
    [
        board(),
        board("scoring"),
        board("queued"),
        board("leased", "far", 2),
        board("leased", halted=("r1",)),
        Order(action="stop"),
        Order(action="stop", rover="r1"),
    ],
)
def test_every_change_of_control_sends_a_zero(rig, news):
    rig.command()
    assert rig.hear(news) == STOP
    assert rig.command() == []


def test_autonomy_drives_only_with_no_request_open_and_no_pause():
    rig = Rig()
    assert rig.command("autonomy") == []
    rig.wait(1)
    assert rig.command("autonomy") == [Drive(0.8, 0)]
    for news in (board("offered"), board(paused=True)):
        assert rig.hear(news) == STOP
        assert rig.command("autonomy") == []


def test_silence_stops_the_rover_once(rig):
    rig.command(tool_x=1.0)
    assert rig.wait(0.2) == []
    assert rig.wait(0.05) == STOP
    assert rig.router.state().stale
    assert rig.wait(1) == []


def test_age_is_that_of_the_input_not_of_the_message(rig):
    rig.command(input_age_s=0.2)
    assert rig.wait(0.05) == STOP
    assert rig.command(input_age_s=0.3) == STOP


def test_duplicates_do_not_keep_it_moving_but_a_restarted_sender_is_heard(rig):
    rig.command(sequence=50)
    rig.wait(0.2)
    assert rig.command(sequence=50) == rig.command(sequence=49) == []
    assert rig.wait(0.05) == STOP
    rig.wait(1)
    assert rig.command(sequence=50) == []
    assert rig.command(sequence=1) == [Drive(0.8, 0)]


def test_lateness_allows_for_the_link_delay():
    rig = Rig(board("leased", "far"))
    assert rig.command("far", stamp_s=rig.now_s - 8) == []
    assert "late" in rig.problem
    assert rig.command("far", stamp_s=rig.now_s - 5) == [Drive(0.8, 0)]
    assert rig.wait(0.25) == STOP


def test_a_lease_ends_when_the_selector_cannot_be_heard(rig):
    assert rig.wait(5.1) == STOP
    assert rig.command() == rig.command("autonomy") == []
    rig.hear(board("leased"))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_stop_outlasts_a_selector_that_never_heard_it(rig):
    rig.hear(Order(action="stop", rover="r1"))
    rig.hear(board("leased"))
    assert rig.command() == []
    rig.hear(Order(action="resume", rover="r1"))
    assert rig.command() == [Drive(0.8, 0)]


def test_a_clock_reset_drops_the_lease(rig):
    rig.command()
    rig.now_s = 1.0
    assert rig.wait(0.01)[-2:] == STOP
    rig.hear(board("leased"))
    assert rig.command() == []
    rig.hear(board("leased", lease_id=2))
    assert rig.command(lease_id=2) == [Drive(0.8, 0)]


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(), st.floats(0, 0.3)), max_size=12))
def test_whatever_comes_in_the_output_is_finite_limited_and_stops(steps):
    rig, drives = Rig(board("leased")), [Drive()]
    for drive, turn, age_s, pause_s in [*steps, (math.nan, 0, 0, 0.25)]:
        sent = rig.command(drive=drive, turn=turn, input_age_s=age_s) + rig.wait(pause_s)
        drives += [output for output in sent if isinstance(output, Drive)]
    assert all(abs(d.speed_mps) <= 0.8 and abs(d.turn_rps) <= 0.8 for d in drives)
    assert drives[-1] == Drive()
