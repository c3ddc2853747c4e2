import json
import math
import time
from dataclasses import replace

import pytest

from assist_common.errors import InputError, RefusedError
from assist_common.mission.model import Mission
from assist_common.records import (
    Board,
    HelpRequest,
    Link,
    Links,
    Outcome,
    Safety,
    Stop,
    Stops,
    Ticket,
)
from assist_common.sensors import Battery
from assist_common.settings import parse, unparse
from assist_common.states import Cause, Ending, TicketState
from assist_server.alerts.escalator import NEWS_S, START_S, Escalator
from assist_server.alerts.events import Memory
from support.samples import sample

ALIVE = Safety(rover="cart", has_odometry=True)


def mission(webhook="http://127.0.0.1/hook"):
    team = {"rovers": [{"id": "cart", "external": True}], "operators": [{"id": "ana"}]}
    return parse(Mission, {**team, "escalation": {"after_s": 60, "webhook": webhook}})


def board(stamp_s, state=TicketState.QUEUED):
    request = HelpRequest(stamp_s=-1e6, id="r1", rover="cart", reason="<!channel> stuck")
    return Board(stamp_s=stamp_s, tickets=(Ticket(request=request, state=state),))


def restarted(escalator, clock=time.monotonic):
    memory = parse(Memory, json.loads(json.dumps(unparse(escalator.memory))))
    return Escalator(escalator.mission, memory, clock)


class Site:
    """An escalator on a clock of the test's own."""

    def __init__(self, mission):
        self.now_s = 0.0
        self.escalator = Escalator(mission, Memory(), lambda: self.now_s)

    def restart(self):
        self.escalator = restarted(self.escalator, lambda: self.now_s)

    def spend(self, seconds, board=Board(), safety=ALIVE, **state):  # noqa: B008
        """Returns the alerts on show at the end."""
        for _ in range(seconds):
            self.now_s += 1
            if board:
                self.escalator.hear_board(replace(board, stamp_s=self.now_s))
            if safety:
                self.escalator.hear_safety(safety)
            self.escalator.tick(self.now_s, **state)
        return set(self.escalator.alerts)

    @property
    def sent(self):
        return [event.event for event in self.escalator.unsent]


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ({"safety": replace(ALIVE, silent_s=11)}, "cart silent"),
        ({"safety": replace(ALIVE, silent_s=11, stops=(Stop(),))}, "cart silent"),
        ({"safety": Safety(rover="cart", silent_s=-1)}, "cart silent"),
        ({"safety": None}, "cart silent"),
        ({"board": None}, "selector_down"),
        ({"board": Board(frozen=True)}, "journal_unwritable"),
        ({"board": Board(damage="3 entries are lost")}, "journal_damaged"),
        ({"disk": "the disk is full"}, "disk_full"),
        ({"trouble": "no sign of life from the runner"}, "process_down"),
    ],
)
def test_a_fault_is_shown_by_default_and_sent_once_each_time_over_restarts(fault, name):
    plain, site = Site(replace(mission(), escalation=None)), Site(mission())
    for each in (plain, site):
        assert not each.spend(60)
        assert each.spend(11, **fault) == {name}
        each.restart()
        assert each.spend(int(START_S) + 3, **fault) == {name}
        assert not each.spend(1)
        assert each.spend(11, **fault) == {name}
    assert (plain.sent, site.sent) == ([], [name.split()[-1]] * 2)


def test_nothing_is_raised_for_a_slow_start_our_own_stall_or_a_robot_with_nothing_to_say():
    site = Site(mission())
    site.spend(int(START_S), board=None, safety=None, trouble="starting")
    site.spend(5)
    site.now_s += 3600
    site.spend(1, board=None, safety=None)
    site.spend(30, board=board(0), safety=Safety(rover="cart", silent_s=500))
    assert not site.sent
    assert site.spend(11, safety=None) == {"cart silent"}
    site.escalator.reload(replace(mission(), rovers=(replace(mission().rovers[0], id="tug"),)))
    assert not site.spend(1)


def test_a_stop_that_nobody_pressed_is_an_alert_with_its_note_until_it_is_released():
    note = "<!channel> A strap is round the wheel"
    call = Stop(owner="ana", rover="cart", origin="a", number=1, cause=Cause.ON_SITE, reason=note)
    others = [Stop(rover="cart", cause=cause) for cause in (Cause.EXPIRED, Cause.PRESSED)]
    site = Site(mission())
    site.escalator.hear_outcome(Outcome(id=1, rover="cart", request_id="r4", ending="on_site"), 0)
    for _ in range(2):
        site.escalator.hear_stops(Stops(stops=(call, *others, Stop(cause=Cause.LOST))))
        assert site.spend(1200) == {"cart on_site", "cart held", "held"}
        site.restart()
        site.spend(1)
    first = site.escalator.unsent[0]
    assert (first.request_id, first.operator, first.reason) == ("r4", "ana", note)
    assert "A strap is round the wheel" in first.text and "<" not in first.text
    site.escalator.hear_stops(Stops(stops=(replace(call, origin="b"),)))
    assert site.spend(1) == {"cart on_site"}
    assert site.sent == ["on_site", "held", "held", "on_site"]


def test_the_last_releases_unsent_events_are_kept(tmp_path):
    stored = json.loads((sample("v3_service", tmp_path / "s") / "escalation.json").read_text())
    kept = unparse(Escalator(mission(), parse(Memory, stored), time.monotonic).memory)["unsent"]
    assert kept and [new | old for new, old in zip(kept, stored["unsent"], strict=True)] == kept


def test_a_long_wait_is_told_once_however_often_the_process_restarts():
    escalator = Escalator(mission(), Memory(), time.monotonic)
    for stamp_s in range(1000, 1200, 10):
        escalator = restarted(escalator)
        escalator.hear_board(board(stamp_s))
        assert bool(escalator.alerts) == len(escalator.unsent) == (stamp_s >= 1060)
    (event,) = escalator.unsent
    assert (event.text, event.reason) == ("cart has waited 60 s for help", "<!channel> stuck")
    escalator.hear_board(board(1200, TicketState.LEASED))
    assert not escalator.alerts
    escalator.hear_board(Board(stamp_s=1201))
    assert not escalator.memory.waits


def test_a_clock_that_goes_back_does_not_put_off_the_alert():
    escalator = Escalator(mission(None), Memory(), time.monotonic)
    for stamp_s in (5000, 0, 60):
        escalator.hear_board(board(stamp_s))
    assert escalator.alerts and not escalator.unsent


def test_only_fresh_expiries_are_told():
    endings = [Ending.EXPIRED, Ending.RECOVERED, Ending.EXPIRED, "on_site", Ending.TIMEOUT]
    outcomes = [
        Outcome(id=n, rover="cart", ending=e, stamp_s=1e5) for n, e in enumerate(endings, 1)
    ]
    outcomes[0] = replace(outcomes[0], stamp_s=1e5 - NEWS_S)
    escalator = Escalator(mission(), Memory(), time.monotonic)
    for outcome in outcomes:
        escalator.hear_outcome(outcome, 1e5)
    escalator.tick(1e5)
    escalator = restarted(escalator)
    assert list(escalator.alerts) == ["cart expired"]
    for outcome in outcomes:
        escalator.hear_outcome(outcome, 1e5)
    assert [event.event for event in escalator.unsent] == ["expired"]
    escalator.hear_outcome(Outcome(id=9, rover="cart", ending=Ending.RECOVERED), 1e5)
    assert not escalator.alerts


def test_an_alert_has_the_site_the_place_the_note_the_operator_and_a_link():
    site = {"id": "north", "name": "North <hall>", "time_zone": "Asia/Tokyo"}
    robot = {"id": "cart", "external": True, "site": "north"}
    fleet = parse(Mission, unparse(mission()) | {"sites": [site], "rovers": [robot]})
    escalator = Escalator(fleet, Memory(), time.monotonic, "https://assist.example")
    request = HelpRequest(id="r4", rover="cart", task_type="docking", position=(3.0, -4.0))
    escalator.hear_board(Board(tickets=(Ticket(request=request),)))
    escalator.hear_board(Board())
    call = Stop(owner="ana", rover="cart", cause=Cause.ON_SITE, reason="A strap")
    escalator.hear_stops(Stops(stops=(call,)))
    escalator.tick(1_800_000_000.0)
    (event,) = escalator.unsent
    assert event.text == "cart at North  hall  needs someone on site: A strap"
    assert (event.site, event.position, event.request_id) == ("north", (3.0, -4.0), "r4")
    assert (event.note, event.operator) == ("A strap", "ana")
    assert event.time == "2027-01-15 17:00:00+09:00"
    assert event.link == "https://assist.example/#fleet/cart"


def test_a_battery_that_wavers_about_the_limit_is_told_once_until_it_is_charged():
    robot = replace(mission().rovers[0], battery_topic="/battery")
    site = Site(replace(mission(), rovers=(robot,)))

    def hear(share, charging=False):
        site.escalator.hear_battery(Battery(share, 24.0, charging), "cart")
        return bool(site.escalator.alerts)

    shares = 0.5, 0.16, 0.14, 0.17, math.nan, 0.13
    assert [*map(hear, shares)] == [False, False, True, True, True, True]
    site.restart()
    assert (hear(0.17), hear(0.05, charging=True), hear(0.17)) == (True, False, False)
    assert hear(0.05) and site.sent == ["low_battery"] * 2


def test_a_second_agent_with_a_robots_credential_is_told_once():
    site = Site(mission())
    for address, shown in (("10.0.0.9", True), ("10.0.0.9", True), ("", False)):
        site.escalator.hear_links(Links(links=(Link(rover="cart", duplicate=address),)))
        assert bool(site.escalator.alerts) == shown
    assert site.sent == ["duplicate"]


def test_an_acknowledgement_outlives_a_restart_but_not_its_alert():
    site = Site(mission())
    site.spend(5)
    site.spend(12, safety=None)
    site.escalator.acknowledge("silent", "cart", "sam")
    site.restart()
    assert site.spend(int(START_S) + 3, safety=None) == {"cart silent"}
    assert site.escalator.acknowledged == {"cart silent": "sam"}
    site.spend(2)
    with pytest.raises(RefusedError, match="has ended"):
        site.escalator.acknowledge("silent", "cart", "sam")
    assert site.spend(12, safety=None) and not site.escalator.acknowledged


@pytest.mark.parametrize(
    "address", ["file:///secret", "http://", "secret", "http://a:secret@b/", "http://a:secret/"]
)
def test_a_bad_address_is_refused_and_not_repeated(address):
    with pytest.raises(InputError, match=r"escalation\.webhook") as error:
        mission(address)
    assert "secret" not in str(error.value)
