"""Stops, alarms and signs of life, in both panels."""

from dataclasses import replace

import pytest

from assist_common import records as r
from assist_server.metrics import Metrics
from support.panel_rig import ConsoleRig, FleetRig, OverviewRig
from teleop_ui.operator.status import status_of
from teleop_ui.supervisor import fleet, summary

STOP_ALL = r.Stop(stamp_s=65.0, owner="supervisor", origin="s", number=1)
ALARM = "/teleop also publishes cmd_vel"


@pytest.fixture
def rig():
    return ConsoleRig()


@pytest.fixture
def watch():
    return OverviewRig()


def test_a_stop_repeats_until_stored_and_reads_stopped_only_once_confirmed(rig):
    rig.lease()
    rig.console.press("key", "up")
    rig.console.press("escape", "stop")
    rig.console.press("other", "up")
    assert rig.command.drive == 0
    rig.wait(1)
    (stop,) = set(rig.of(r.Stop))
    assert len(rig.of(r.Stop)) > 2
    assert status_of(rig.console).title == "STOP NOT CONFIRMED: r1"
    rig.hold(stop, stored=False)
    assert status_of(rig.console).title == "STOPPED: r1"
    assert status_of(rig.console).detail.startswith("pat stopped r1 at 1:42 (not yet stored). YOU")
    rig.hold(stop)
    rig.sent.clear()
    rig.wait(1)
    assert status_of(rig.console).detail.startswith("pat stopped r1 at 1:42. YOU")
    assert not rig.of(r.Stop)
    rig.console.press("other", "up")
    rig.tap("release")
    rig.hold()
    assert (rig.of(r.Release)[0].stops, rig.command.drive) == ((stop,), 0)


def test_a_router_that_falls_silent_confirms_nothing(rig):
    rig.hold(STOP_ALL)
    rig.safety = None
    rig.wait(3.2)
    assert status_of(rig.console).title == "STOP NOT CONFIRMED: r1"


def test_an_operator_cannot_release_the_supervisors_stop(rig):
    rig.hold(STOP_ALL)
    status = status_of(rig.console)
    assert status.detail.startswith("The supervisor stopped all robots at 1:05.")
    rig.tap("release")
    assert (status.actions, rig.of(r.Release)) == ((), [])


def test_a_stop_crosses_the_link_with_no_selector_and_a_clock_that_stands_still():
    rig = ConsoleRig(link_delay_s=2.0)
    rig.connected = False
    rig.wait(6)
    rig.console.press("escape", "stop")
    rig.wait(1.9, speed=0)
    assert not rig.of(r.Stop)
    rig.wait(0.2, speed=0)
    rig.safety = replace(rig.safety, stops=(rig.of(r.Stop)[0],))
    rig.wait(2.2, speed=0)
    status = status_of(rig.console)
    assert (status.title, status.actions) == ("STOPPED: r1", ())
    assert "No word from the selector" in status.detail


def test_closing_the_console_does_not_lose_a_stop_on_its_way():
    rig = ConsoleRig(link_delay_s=2.0)
    rig.console.press("escape", "stop")
    rig.console.close()
    assert rig.of(r.Stop)


def test_an_own_stop_on_another_rover_comes_into_view(rig):
    rig.stops = r.Stops(stops=(r.Stop(owner="pat", rover="r2", number=1),))
    rig.wait(0.1)
    assert (rig.seat.rover, status_of(rig.console).actions) == ("r2", ("release",))


def test_the_supervisor_stops_while_the_selector_is_down_but_can_lift_nothing(watch):
    watch.steady_s += 10
    watch.view.stop_all()
    watch.steady_s += 1
    watch.view.tick()
    stop, repeat = watch.orders
    watch.report(stops=(stop,))
    status = summary.headline(watch.view)
    assert (repeat, status.title, status.actions) == (stop, "STOPPED: r1", ())
    assert "not yet stored" in status.detail
    assert not any(line.release for line in fleet.Listing(watch.view).lines())


def test_an_alarm_outranks_a_stop_and_an_offer_in_both_panels(rig, watch):
    rig.offer()
    rig.safety = replace(rig.safety, alarms=(ALARM,))
    rig.wait()
    assert "accept" in status_of(rig.console).actions
    rig.hold(STOP_ALL)
    watch.report(stops=(STOP_ALL,), alarms=(ALARM,))
    for status in (status_of(rig.console), summary.headline(watch.view)):
        assert status.alarm
        assert ALARM in status.detail
        assert "STOPPED" not in status.title + status.detail
    assert "STOPPED" not in str([*fleet.Listing(watch.view).lines()])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"silent_s": 12.0}, "the robot is silent for 0:12"),
        ({"silent_s": -1.0}, "the robot has never been heard"),
        ({"knows_stops": False}, "its router waits for the selector"),
        ({"cut_off": True}, "its router is cut off from the selector"),
    ],
)
def test_a_robot_that_is_not_at_work_never_reads_as_under_autonomy(rig, watch, change, said):
    rig.safety = replace(rig.safety, **change)
    rig.wait()
    watch.report(**change)
    assert status_of(rig.console).title == summary.headline(watch.view).detail == f"r1: {said}"
    assert next(fleet.Listing(watch.view).lines()).aside == said


def test_silence_under_an_operator_is_a_fault_only_of_a_robot_with_odometry(rig):
    rig.safety = replace(rig.safety, silent_s=12.0, has_camera=False)
    rig.lease()
    assert status_of(rig.console).tone == "good"
    rig.safety = replace(rig.safety, has_odometry=True)
    rig.wait()
    assert "silent" in status_of(rig.console).detail


def test_the_metrics_count_as_autonomous_only_a_robot_that_is():
    rig = FleetRig(6)
    rig.steady_s += 4
    rig.view.hear(rig.view.board)
    rig.report("cart_1")
    rig.report("cart_2", silent_s=4.0)
    rig.report("cart_3", silent_s=-1.0)
    rig.report("cart_4", cut_off=True)
    rig.report("cart_5", "halted", stops=(replace(STOP_ALL, rover="cart_5"),))
    (robots,) = (each for each in Metrics(rig.view).collect() if each.name == "assist_rovers")
    counts = {each.labels["mode"]: each.value for each in robots.samples if each.value}
    assert counts == {"autonomy": 1, "silent": 2, "unserved": 1, "halted": 1, "unknown": 1}


def test_no_robot_reads_as_at_work_while_the_selector_is_down_or_cannot_write(watch):
    watch.view.hear(replace(watch.view.board, frozen=True))
    watch.report("halted")
    assert fleet.rows(watch.view)[0].state == "held: the selector cannot write its journal"
    watch.steady_s += 4
    watch.report()
    assert fleet.rows(watch.view)[0].state == "unserved: no word from the selector"


def test_an_order_that_was_stored_twice_is_shown_once_and_released_whole(watch):
    copies = STOP_ALL, replace(STOP_ALL, origin="router")
    watch.report(stops=copies)
    status = summary.headline(watch.view)
    watch.view.act("resume", status)
    assert (status.detail.count("stopped"), watch.orders[-1].stops) == (1, copies)
