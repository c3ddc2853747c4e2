import math
import time

import numpy as np
import pytest

from assist_common.errors import InputError
from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.sources import Source
from assist_common.mission.team import Operator
from assist_common.records import Briefing, Samples
from assist_common.states import Phase
from physio_bridge.baseline import Baselines
from physio_bridge.consent import objection
from physio_bridge.physiology import Physiology
from physio_bridge.signals import USUAL, evenly
from physio_bridge.sources.base import Feed, Now
from physio_bridge.sources.check import open_feeds
from physio_bridge.state import State, read_state, write_state


class Bench:
    def __init__(self, known=None, simulated=None, **feeds):
        self.baselines = Baselines(known)
        self.physiology = Physiology(
            Operator(id="a", simulated=simulated), feeds, 15.0, self.baselines
        )
        self.time_s = 0

    def second(self, *samples):
        self.time_s += 1
        for each in samples:
            self.physiology.receive(each, self.time_s)
        now = Now(self.time_s, 5000 + self.time_s)
        self.raw = self.physiology.poll(now)
        found = {indicator.name: indicator for indicator in self.physiology.read(now).indicators}
        self.health = self.physiology.health(now)
        return found

    def rest(self, seconds, bpm):
        for _ in range(seconds):
            found = self.second(Samples(signal="heart_rate_bpm", values=(bpm,)))
        return found["heart_rate_bpm"]


class Steady(Feed):
    def __init__(self, bpm):
        super().__init__("heart_rate_bpm")
        self.bpm = bpm

    def poll(self, now):
        if self.bpm is None:
            raise OSError("unplugged")
        return [evenly("heart_rate_bpm", now.steady_s, np.array([self.bpm]), 0)]


def test_with_no_sensor_every_built_in_is_explicitly_missing():
    found = Bench().second()
    assert {"heart_rate_bpm", "rmssd_ms", "gsr_us"} <= set(found)
    assert all(each.missing and each.note == "no sensor" for each in found.values())


@pytest.mark.parametrize(
    ("keys", "further"),
    [
        ({}, set()),
        ({"also": ("gsr_phasic_us", "pupil_mm")}, {"gsr_phasic_us", "pupil_mm"}),
        ({"columns": {"breathing_wave": "resp"}}, {"breathing_rate_per_min"}),
    ],
)
def test_a_policy_is_sent_no_further_indicator_unasked(tmp_path, keys, further):
    rows = "".join(f"{n / 4},2,{n % 9},4\n" for n in range(40))
    (tmp_path / "a.csv").write_text("time_s,gsr_us,resp,pupil_mm\n" + rows)
    source = Source(kind="recording", path=tmp_path / "a.csv", **keys)
    feeds = open_feeds(Operator(id="a", sources=(source,)), 0)
    bench, deadline_s = Bench(**feeds), time.monotonic() + 60
    while not feeds["recording_1"].poll(Now(0, 0)) and time.monotonic() < deadline_s:
        time.sleep(0.01)
    found = bench.second(Samples(signal="gsr_us", values=(1.0,)))
    assert found["gsr_us"].value == 2 and set(found) - set(USUAL) == further


def test_duplicate_and_late_messages_change_nothing():
    clean, noisy = Bench(), Bench()
    beats = [
        Samples(stamp_s=n + 1, signal="rr_ms", values=(980 + 40 * (n % 2),)) for n in range(40)
    ]
    for n, beat in enumerate(beats):
        expected, found = clean.second(beat), noisy.second(beat, beat, beats[n // 2])
    assert found["rmssd_ms"].value == 40 and repr(found) == repr(expected)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"stamp_s": 1.7e9}, "use_sim_time"),
        ({"period_s": math.nan}, "period_s"),
        ({"values": (0.5,) * 10_001}, "limit"),
        ({"signal": "<b>"}, "name"),
    ],
)
def test_bad_messages_are_named_and_do_no_lasting_harm(fields, problem):
    bench, good = Bench(), {"signal": "workload", "values": (0.5,)}
    assert "workload" not in bench.second(Samples(**good | fields))
    assert problem in bench.health["samples"]
    assert bench.second(Samples(**good))["workload"].value == 0.5


def test_a_flood_of_names_is_bounded():
    assert len(Bench().second(*(Samples(signal=f"n{n}", values=(1,)) for n in range(500)))) == 69


def test_a_mission_clock_reset_drops_history_but_not_live_sensors():
    bench = Bench(strap=Steady(70.0))
    bench.time_s = 100
    bench.second(Samples(signal="workload", values=(0.9,)))
    bench.time_s = 0
    found = bench.second()
    assert "workload" not in found and found["heart_rate_bpm"].value == 70
    assert bench.second(Samples(signal="workload", values=(0.1,)))["workload"].value == 0.1


def test_a_failing_source_is_shown_and_the_next_takes_over():
    first = Steady(70.0)
    bench = Bench(first=first, second=Steady(72.0))
    assert bench.second()["heart_rate_bpm"].value == 70
    first.bpm = None
    for _ in range(12):
        found = bench.second()
    assert found["heart_rate_bpm"].value == 72
    assert "unplugged" in bench.health["first"] and not bench.health["second"]


def test_a_simulated_body_never_fills_in_for_a_source():
    made_up = [Samples(signal=name, values=(90,)) for name in ("heart_rate_bpm", "gsr_us")]
    found = Bench(simulated=SimulatedSettings(), strap=Steady(0.0)).second(*made_up)
    assert found["heart_rate_bpm"].missing and found["gsr_us"].value == 90
    assert Bench(simulated=SimulatedSettings(), unopened=Feed()).second(*made_up)["gsr_us"].missing


def test_only_a_lasting_dropout_is_a_fault():
    bench = Bench(strap=Steady(0.0))
    healths = [bench.second() and bench.health["strap"] for _ in range(12)]
    assert not healths[5] and "impossible" in healths[-1]


def test_raw_signals_are_on_the_mission_clock_and_not_read_back():
    bench = Bench(strap=Steady(70.0))
    bench.second()
    assert bench.raw == [Samples(stamp_s=1, signal="strap/heart_rate_bpm", values=(70,))]
    assert len(bench.second(*bench.raw)) == 5 and not bench.health["samples"]


def test_the_baseline_is_from_the_first_quiet_minutes():
    bench = Bench()
    bench.physiology.busy = True
    assert math.isnan(bench.rest(100, 110).baseline)
    bench.physiology.busy = False
    assert math.isnan(bench.rest(20, 60).baseline)
    assert bench.rest(160, 60).baseline == 60
    assert bench.rest(400, 90).baseline == 60


def test_baselines_of_the_departed_and_old_ones_are_forgotten_and_measured_afresh():
    bench = Bench()
    bench.rest(200, 60)
    bench.baselines.retain({"a"}, time.time() - 100)
    assert bench.rest(40, 90).baseline == 60
    bench.baselines.retain({"a"}, time.time() + 100)
    assert bench.rest(40, 90).baseline == 90
    bench.baselines.retain({"b"}, 0.0)
    assert bench.baselines.known == {}


def test_the_state_is_its_owners_alone(tmp_path):
    write_state(State(0.0), tmp_path / "state.json")
    assert (tmp_path / "state.json").stat().st_mode & 0o777 == 0o600


def test_a_subject_is_sensed_only_between_consent_and_the_end_while_present():
    briefings = {None: None} | {phase: Briefing(phase=phase) for phase in Phase}
    sensed = {phase for phase, briefing in briefings.items() if not objection(briefing, "free")}
    between = {"instructions", "baseline", "practice", "trial", "questionnaire"}
    assert sensed == {*between, "break", "interval"}
    assert all(objection(briefing, "absent") for briefing in briefings.values())


def test_what_arrives_while_sensing_is_suspended_is_never_used():
    bench = Bench(strap=Steady(70))
    bench.second()
    bench.physiology.suspend("no consent")
    found = bench.second(Samples(signal="heart_rate_bpm", values=(80,)))
    assert ({each.note for each in found.values()}, bench.raw) == ({"no consent"}, [])
    bench.physiology.sense({})
    assert bench.second()["heart_rate_bpm"].missing


def test_a_studys_baseline_phase_replaces_it():
    bench = Bench()
    bench.rest(40, 80)
    for phase, step, bpm in (("baseline", 2, 62), ("trial", 3, 99), ("break", 4, 90)):
        bench.physiology.briefing = Briefing(phase=phase, step=step)
        assert bench.rest(60, bpm).baseline == 62


@pytest.mark.parametrize("briefing", [None, Briefing(phase="baseline", step=2)])
def test_a_restart_keeps_the_baseline(tmp_path, briefing):
    before = Bench()
    before.physiology.briefing = briefing
    before.rest(60, 60)
    write_state(State(0.0, before.baselines.known), tmp_path / "state.json")
    after = Bench(read_state(tmp_path / "state.json").baselines)
    after.physiology.briefing = briefing
    assert after.rest(1, 95).baseline == 60
    assert after.rest(50 if briefing else 200, 95).baseline == 60


@pytest.mark.parametrize(
    ("text", "cause"), [('{"version": 3}', "newer"), ("{", "cannot"), ('{"version": 1}', "missing")]
)
def test_a_state_file_that_cannot_be_used_is_named(tmp_path, text, cause):
    (tmp_path / "state.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_state(tmp_path / "state.json")
