"""The physiology bridge on its topics."""

import time
from types import SimpleNamespace

import pytest

from assist_common import topics
from assist_common.mission.file import read_mission
from assist_common.records import Briefing, Member, Roster, Samples

ROBOT = "rovers: [{id: rover_1, external: true}]\n"


def mission(rig, *operators):
    file = rig.folder / "mission.yaml"
    file.write_text(f"{ROBOT}operators: [{', '.join(operators)}]")
    return read_mission(file)


def latest(heard, name):
    return next((i for each in heard[-1:] for i in each.indicators if i.name == name), None)


def test_a_subjects_sensor_is_open_only_after_consent_and_while_they_are_there(rig):
    source = "{kind: topic, topic: /strap, signal: heart_rate, unit: bpm}"
    strap = rig.publisher(topics.Topic("/strap", "std_msgs/msg/Float32", topics.Delivery.STREAM))
    rig.bus.every(0.2, lambda: strap(SimpleNamespace(data=70.0)))
    brief, roster = rig.publisher(topics.BRIEFING.of("p01")), rig.publisher(topics.ROSTER)
    heard = rig.listen(topics.INDICATORS.of("p01"))

    def stays_closed(why):
        heard.clear()
        rig.wait_until(lambda: sum(why in each.indicators[0].note for each in heard) > 2, why)
        assert not rig.bus.listeners("/strap")

    brief(Briefing(phase="consent"))
    roster(Roster(operators=(Member(id="p01", state="free"),)))
    rig.start_node("physio_bridge", mission(rig, f"{{id: p01, sources: [{source}]}}"), study=True)
    stays_closed("until consent")
    brief(Briefing(phase="instructions"))
    rig.wait_until(lambda: (rate := latest(heard, "heart_rate_bpm")) and rate.value == 70)
    roster(Roster(operators=(Member(id="p01", state="absent"),)))
    stays_closed("absent")


def test_a_killed_bridge_carries_on_with_its_recording(rig):
    (rig.folder / "a.csv").write_text("time_s,at_s\n" + "".join(f"{n},{n}\n" for n in range(900)))
    plan = mission(
        rig, "{id: p01, sources: [{kind: recording, path: a.csv, columns: {at_s: at_s}}]}"
    )
    heard = rig.listen(topics.INDICATORS.of("p01"))

    def started_s():
        time.sleep(0.002)  # A thread reads the recording, and simulated time would outrun it.
        at = latest(heard, "at_s")
        return at and not at.missing and heard[-1].stamp_s - at.age_s - at.value

    bridge = rig.start_node("physio_bridge", plan)
    first_s = rig.wait_until(lambda: (rig.out / "physio_state.json").exists() and started_s())
    bridge.bus.close()
    rig.wait(20)
    heard.clear()
    rig.start_node("physio_bridge", plan)
    assert rig.wait_until(started_s) == pytest.approx(first_s, abs=0.01)


def test_a_reload_keeps_the_sensors_of_those_who_stay(rig):
    heard = {who: rig.listen(topics.INDICATORS.of(who)) for who in ("p01", "p02", "p03")}
    send = rig.publisher(topics.SAMPLES.of("p01"))
    bridge = rig.start_node("physio_bridge", mission(rig, "{id: p01}", "{id: p02}"), service=True)
    send(Samples(signal="workload", values=(0.5,)))
    rig.wait_until(lambda: latest(heard["p01"], "workload"), "the sample")
    bridge.reload(mission(rig, "{id: p01}", "{id: p03}"))
    rig.wait_until(lambda: len(heard["p03"]) >= 2, "the new operator")
    assert latest(heard["p01"], "workload").value == 0.5
    assert heard["p02"][-1].stamp_s < heard["p03"][0].stamp_s
