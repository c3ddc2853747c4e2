import os
import sys
import time

import psutil
import pytest

from assist_bringup.processes.alarms import ERROR, OK, REMEMBERED_S, WARN, Alarms
from assist_bringup.processes.liveness import LOOK_S, SLOW_S, Activity, HangTimer
from assist_bringup.processes.overseer import Overseer
from assist_bringup.processes.process_list import Life, Process
from assist_bringup.processes.route import Route
from assist_common.pulse import FRESH_S, MAX_BYTES, PULSE_VARIABLE, Pulse, Report, Sign

linux = pytest.mark.skipif(sys.platform != "linux", reason="runs need Linux")


def time_to_alarm_s(state, *, core_share=0.0, heard=True, expected=True):
    timer = HangTimer(10.0)
    if heard:
        timer.hear()
    for step in range(1, 4000):
        timer.wait(LOOK_S, Activity(state, step * LOOK_S * core_share), expected=expected)
        if timer.hung:
            return step * LOOK_S
    return None


@pytest.mark.parametrize(
    ("state", "options", "after_s"),
    [
        ("sleeping", {}, 10),
        ("stopped", {}, 10),
        ("stopped", {"heard": False}, 10),
        ("stopped", {"expected": False}, 10),
        ("running", {"core_share": 1.0}, 10),
        ("running", {"core_share": 0.05}, 200),
        ("running", {"core_share": 1.0, "heard": False}, None),
        ("disk-sleep", {}, SLOW_S),
        ("sleeping", {"heard": False}, SLOW_S),
        ("sleeping", {"expected": False}, None),
    ],
)
def test_how_long_silence_is_borne(state, options, after_s):
    assert time_to_alarm_s(state, **options) == pytest.approx(after_s, abs=2 * LOOK_S)


def test_a_suspended_machine_and_a_closed_panel_are_no_hang():
    timer = HangTimer(1.0)
    timer.hear()
    timer.wait(3600.0, Activity("sleeping"))
    assert not timer.hung
    timer.hear(Sign.RESTING)
    for _ in range(1000):
        timer.wait(LOOK_S, Activity("sleeping"))
    assert not timer.hung


def test_an_error_is_published_before_it_fades():
    def levels(now_s):
        return [alarm.level for alarm in alarms.due(now_s)]

    alarms = Alarms()
    alarms.sound("selector", ERROR, "hung")
    alarms.recovered("selector", 0.0)
    assert (levels(0.0), levels(0.1), levels(1e3)) == ([ERROR], [], [ERROR])
    alarms.recovered("selector", 1e3)
    assert [levels(1e3 + s) for s in (2, REMEMBERED_S + 1, 1e3)] == [[WARN], [OK], []]


def test_any_number_of_alarms_fits_a_datagram():
    alarms = Alarms()
    for number in range(500):
        alarms.sound(f"{number:090}", ERROR, "\x00\U0001f916\udc80" * 1000)
    assert len(Report(0.0, ("x" * 90,) * 10, alarms.due(0.0)).encode()) < MAX_BYTES


class Watched:
    """An overseer of real, sleeping processes, for which the test sends the pulses."""

    def __init__(self, monkeypatch):
        self.now_s, self.told = 1.0, []
        self.pulses = {}
        monkeypatch.setattr(time, "monotonic", lambda: self.now_s)
        monkeypatch.setattr("assist_bringup.processes.liveness.SLOW_S", 30.0)
        processes = [
            Process(name="simulator", part="rover", command=("sleep", "600"), life=Life.VITAL),
            Process(name="bridge", part="rover", node="gz_bridge"),
            Process(name="selector", part="selector", node="selector"),
        ]
        route = Route(lambda _: ["sleep", "600"], os.environ)
        self.overseer = Overseer(processes, route, None, self.told.append, hang_limit_s=2.0)
        self.overseer.step()
        self.children = dict(self.overseer.children)
        for name, child in self.children.items():
            monkeypatch.setenv(PULSE_VARIABLE, child.address)
            self.pulses[name] = Pulse()
        started = [psutil.Process(child.popen.pid) for child in self.children.values()]
        while any((each.name(), each.status()) != ("sleep", "sleeping") for each in started):
            time.sleep(0.05)  # On a busy machine they take a while to start.

    def spend(self, time_s, *alive, simulator=True):
        """Returns the alarms that were passed on meanwhile."""
        alarms = {}
        for _ in range(int(time_s / LOOK_S)):
            self.now_s += LOOK_S
            for name in alive:
                self.pulses[name].send(Sign.ALIVE)
                alarms |= {alarm.name: alarm.text for alarm in self.pulses[name].listen()}
            if simulator and "bridge" in alive:
                self.pulses["bridge"].send(Sign.SIMULATOR_ALIVE)
            self.overseer.step()
        return alarms

    def reap(self, name):
        self.children[name].popen.wait()
        self.overseer.step()


@pytest.fixture
def watched(monkeypatch):
    watched = Watched(monkeypatch)
    yield watched
    watched.overseer.close()
    for pulse in watched.pulses.values():
        pulse.close()


@linux
def test_health_needs_fresh_word_from_the_runner_and_of_every_process(watched):
    trouble = watched.pulses["selector"].trouble
    assert trouble() == "no sign of life from the runner"
    watched.spend(1, "selector")
    assert trouble() == "no sign of life from simulator, bridge"
    watched.spend(1, "bridge", "selector")
    assert not trouble()
    watched.now_s += FRESH_S
    assert trouble() == "no sign of life from the runner"
    watched.spend(1, "bridge", "selector")
    assert not trouble()
    watched.spend(FRESH_S + 1, "selector")
    assert "bridge" in trouble()


@linux
def test_a_stuck_bridge_is_restarted_and_the_simulator_is_not_blamed(watched):
    assert not watched.spend(60, "bridge", "selector")
    assert list(watched.spend(10, "selector")) == ["bridge"]
    watched.reap("bridge")
    assert "bridge hung" in watched.told[0]
    assert [n for n, c in watched.overseer.children.items() if c != watched.children[n]] == [
        "bridge"
    ]


@linux
def test_a_simulator_that_its_living_bridge_no_longer_hears_ends_the_run(watched):
    watched.spend(1, "bridge", "selector")
    assert "simulator hung" in watched.spend(5, "bridge", "selector", simulator=False)["simulator"]
    watched.reap("simulator")
    assert watched.overseer.ending.status == 1
