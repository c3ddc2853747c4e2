from dataclasses import replace

from assist_common.pose import Pose
from assist_common.records import (
    Board,
    Command,
    HelpRequest,
    Member,
    Presence,
    Reply,
    Roster,
    Safety,
    Stops,
    Ticket,
)
from assist_common.stops.book import StopBook
from assist_robot.router import Router
from assist_robot.selector_link import SelectorLink
from support.selector_bench import make_mission
from teleop_ui.operator.seat import Seat


def board(state, operator="a", **fields):
    request = HelpRequest(id="q", rover="r2")
    return Board(
        tickets=(Ticket(request=request, state=state, operator=operator, lease_id=4, **fields),)
    )


class Rig:
    def __init__(self, delay_s=0.0):
        self.now_s, self.wire = 10.0, []
        self.seat = Seat("a", lambda: self.now_s, lambda record, _: self.wire.append(record))
        operator = Member(id="a", link_delay_s=delay_s)
        self.seat.hear(Roster(operators=(operator,), rovers=("r1", "r2")))
        self.seat.tick(self.now_s)

    def wait(self, seconds):
        self.now_s += seconds
        self.seat.tick(self.now_s)

    def sent(self, kind):
        return [record for record in self.wire if isinstance(record, kind)]


def test_commands_need_the_lease():
    rig = Rig()
    rig.seat.hear(board("leased", "b"))
    rig.seat.command(Command(drive=1))
    assert rig.sent(Command) == []


def test_an_answer_repeats_until_the_board_shows_it():
    rig = Rig()
    rig.seat.hear(board("offered"))
    rig.seat.accept()
    rig.seat.decline()
    rig.wait(1)
    rig.seat.hear(board("leased"))
    rig.wait(1)
    assert [(reply.answer, reply.lease_id) for reply in rig.sent(Reply)] == [("accept", 4)] * 2
    assert rig.seat.in_control
    assert rig.seat.rover == "r2"


def test_handing_back_ends_with_a_zero():
    rig = Rig()
    rig.seat.hear(board("leased"))
    rig.seat.command(Command(drive=1))
    rig.seat.finish()
    rig.seat.command(Command(drive=1))
    assert [(c.sequence, c.drive) for c in rig.sent(Command)] == [(1, 1), (2, 0)]


def test_the_link_delays_both_ways():
    rig = Rig(delay_s=2.0)
    rig.seat.hear(board("leased"))
    rig.seat.hear(Pose(x_m=3.0), "r2")
    rig.wait(1.5)
    assert rig.seat.ticket is None
    rig.wait(0.5)
    assert rig.seat.view.pose.x_m == 3
    rig.seat.command(Command(drive=1))
    rig.wait(1.5)
    assert rig.sent(Command) == []
    rig.wait(0.5)
    assert [command.stamp_s for command in rig.sent(Command)] == [12]


def test_the_echoes_show_the_far_ends_the_whole_round_trip():
    rig = Rig(delay_s=2.0)
    rig.seat.hear(replace(board("leased"), clock_s=500.0))
    rig.seat.hear(Safety(clock_s=70.0), "r2")
    rig.wait(2)
    rig.wait(1)
    rig.seat.command(Command(drive=1))
    rig.wait(2)  # So both clocks have gone on by 5 s.
    assert 505 - rig.sent(Presence)[-1].echo_s == 75 - rig.sent(Command)[-1].echo_s == 4


def test_a_delayed_stream_drives_without_a_gap_and_its_end_stops_the_rover():
    rig = Rig(delay_s=5.0)
    mission = make_mission(
        operators=[{"id": "a", "link_delay_s": 5}], rovers=[{"id": "r2", "cameras": []}]
    )
    link = SelectorLink(StopBook(), 0.0)
    router = Router(mission, "r2", link, lambda _: None)
    rig.seat.hear(board("leased"))
    rig.wait(5)
    moving_s = []
    for step in range(240):  # Two seconds of driving, then the console dies.
        if step < 40:
            rig.seat.command(Command(drive=1))
        rig.wire.clear()
        rig.wait(0.05)
        link.tick(rig.now_s)
        link.hear_stops(Stops(answered=(link.nonce,), serial=step + 1))
        link.hear_board(replace(board("leased", round_trip_s=10), serial=step + 1))
        for command in rig.sent(Command):
            router.hear_command(command, from_autonomy=False, now_s=rig.now_s, steady_s=rig.now_s)
        router.tick(rig.now_s, rig.now_s)
        moving_s += [rig.now_s - 15] * router.moving
    assert 4.99 < moving_s[0] < 5.1
    assert 6.95 < moving_s[-1] < 6.95 + 0.3
    assert len(moving_s) == round((moving_s[-1] - moving_s[0]) / 0.05) + 1
