"""The bridge's node, with real LSL outlets and ROS topics."""

import json
import sys
import time
import uuid
from collections import deque

import numpy as np
import pytest

from assist_common import topics
from assist_common.records import HelpRequest, Presence, Samples
from physio_bridge.markers import offer_of, read_offer
from support.made_up_signals import beat_times, wave

MISSION = "rovers: [{id: rover_1, external: true}]\n"
LOCAL_LSL = "[multicast]\nResolveScope = machine\n[ports]\nIPv6 = disable\n"
OUTLET = """
import sys, time, pylsl
info = pylsl.StreamInfo(sys.argv[1], "GSR", 2, 128, "float32", "")
info.set_channel_labels(["PPG", "GSR"])
info.set_channel_units(["mV", "kOhms"])
outlet = pylsl.StreamOutlet(info)
unix = pylsl.StreamOutlet(pylsl.StreamInfo(sys.argv[1] + "_unix", "", 1, 8, "float32", ""))
while True:
    outlet.push_chunk([[1700.0, float(sys.argv[2])]] * 16)
    unix.push_sample([2.0], time.time())
    time.sleep(0.125)
"""
ECG_AND_MARKERS = """
import sys, time, numpy, pylsl
outlet = pylsl.StreamOutlet(pylsl.StreamInfo(sys.argv[1], "ECG", 1, 125, "float32", ""))
inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "assist_markers_p01")[0])
inlet.open_stream()
start_s = time.monotonic()
for n, chunk in enumerate(numpy.load(sys.argv[2]).reshape(-1, 25, 1), start=1):
    time.sleep(max(start_s + n / 5 - time.monotonic(), 0))
    outlet.push_chunk(chunk.tolist())
    for (text,) in inlet.pull_chunk()[0]:
        print(text, flush=True)
"""


def latest(heard, name):
    return next((i for each in heard[-1:] for i in each.indicators if i.name == name), None)


def wait_for_value(ros, heard, name, value):
    ros.wait_until(lambda: (i := latest(heard, name)) and i.value == pytest.approx(value), name)


def wait_for_warning(ros, diagnostics, part, text):
    def found():
        statuses = (status for array in diagnostics[-3:] for status in array.status)
        return any(
            s.name.endswith(part) and text in s.message and s.level == s.WARN for s in statuses
        )

    ros.wait_until(found, f"{part}: {text}")


def ask_p01(ros):
    """Returns the decision. Nobody answers the offer."""
    decisions = ros.listen(topics.DECISIONS)
    ask, attend = ros.publisher(topics.REQUESTS), ros.publisher(topics.PRESENCE)
    ros.node.create_timer(0.5, lambda: attend(Presence(operator="p01", available=True)))
    ros.node.create_timer(0.5, lambda: ask(HelpRequest(id="a", rover="rover_1", task_type="dock")))
    return ros.wait_until(lambda: decisions and decisions[0], "a decision")


def test_an_lsl_stream_reaches_decisions_and_is_found_again(ros, tmp_path):
    pytest.importorskip("pylsl", reason="needs pylsl")
    (tmp_path / "lsl.cfg").write_text(LOCAL_LSL)
    local, name = {"LSLAPICFG": str(tmp_path / "lsl.cfg")}, f"skin_{uuid.uuid4().hex}"
    source = f"kind: lsl, stream: {name}, signal: gsr"
    mission = f"""{MISSION}help: {{offer_timeout_s: 1}}
record: {{raw_physiology: true}}
operators:
      - {{id: p01, sources: [{{{source}, channel: GSR, unit: kohm}}]}}
      - {{id: p02, sources: [{{{source}, channel: 1, unit: uS}}, {{{source}, unit: uS}}]}}
      - {{id: p03, sources: [{{kind: lsl, stream: {name}_unix, signal: gsr, unit: uS}}]}}
    """
    heard, raw = ros.listen(topics.INDICATORS.of("p01")), ros.listen(topics.SAMPLES.of("p01"))
    diagnostics = ros.listen(topics.DIAGNOSTICS)
    bridge = ros.start_node("physio_bridge", mission, env=local)
    ros.start_node("selector", mission)
    wait_for_warning(ros, diagnostics, "p01/lsl_1", "no LSL stream")
    outlet = ros.start([sys.executable, "-c", OUTLET, name, 500], env=local)
    wait_for_value(ros, heard, "gsr_us", 2)
    ros.wait_until(lambda: raw and latest(heard, "gsr_us").age_s < 2, "fresh raw samples")
    assert raw[-1].signal == "lsl_1/gsr_us"
    wait_for_warning(ros, diagnostics, "p02/lsl_1", "its unit is kOhms")
    wait_for_warning(ros, diagnostics, "p02/lsl_2", "'PPG', 'GSR'")
    wait_for_warning(ros, diagnostics, "p03/lsl_1", "stamp with local_clock()")
    outlet.process.kill()
    ros.wait_until(lambda: "LSL stream" in latest(heard, "gsr_us").note, "the loss")
    ros.start([sys.executable, "-c", OUTLET, name, 250], env=local)
    wait_for_value(ros, heard, "gsr_us", 4)
    (seen,) = ask_p01(ros).candidates
    assert seen.indicator_values[seen.indicator_names.index("gsr_us")] == 4
    bridge.process.terminate()
    assert ros.wait_for_exit(bridge) == 0 and "Traceback" not in bridge.output


def test_topics_and_samples_reach_indicators_and_raw_signals_are_not_sent_unasked(ros):
    from geometry_msgs.msg import Twist
    from std_msgs.msg import Float32

    from assist_common.ros.bus import qos_of

    mission = """operators:
  - id: p01
    sources:
      - {kind: topic, topic: /crew/awake, signal: hours_awake, hold_s: 600}
      - {kind: topic, topic: /suit, field: linear.y, signal: gsr, unit: Mohm}
      - {kind: topic, topic: /suit, field: linear.w, signal: other}
      - {kind: topic, topic: /absent, signal: rr, unit: ms}
"""
    ros.node.create_publisher(Float32, "/crew/awake", qos_of(topics.BOARD, reading=False)).publish(
        Float32(data=7.5)
    )
    suit, message = (
        ros.node.create_publisher(Twist, "/suit", qos_of(topics.MOBILITY, reading=False)),
        Twist(),
    )
    message.linear.y = 0.25
    send = ros.publisher(topics.SAMPLES.of("p01"))
    ros.node.create_timer(0.1, lambda: suit.publish(message))
    ros.node.create_timer(0.5, lambda: send(Samples(signal="workload", values=(0.5,))))
    heard, raw = ros.listen(topics.INDICATORS.of("p01")), ros.listen(topics.SAMPLES.of("p01"))
    diagnostics = ros.listen(topics.DIAGNOSTICS)
    ros.start_node("physio_bridge", MISSION + mission)
    for name, value in (("hours_awake", 7.5), ("gsr_us", 4), ("workload", 0.5)):
        wait_for_value(ros, heard, name, value)
    wait_for_warning(ros, diagnostics, "p01/topic_3", "x, y, z")
    wait_for_warning(ros, diagnostics, "p01/topic_4", "nothing publishes /absent")
    assert {samples.signal for samples in raw} == {"workload"}


def test_raw_waves_give_the_heart_and_offers_are_marked(ros, tmp_path):
    pytest.importorskip("pylsl", reason="needs pylsl")
    from std_msgs.msg import Float32MultiArray

    (tmp_path / "lsl.cfg").write_text(LOCAL_LSL)
    local, name = {"LSLAPICFG": str(tmp_path / "lsl.cfg")}, f"ecg_{uuid.uuid4().hex}"
    mission = f"""{MISSION}help: {{offer_timeout_s: 1}}
record: {{raw_physiology: true}}
operators:
      - {{id: p01, sources: [{{kind: lsl, stream: {name}, signal: ecg}}, {{kind: markers}}]}}
      - {{id: p02, sources: [{{kind: topic, topic: /pulse, signal: ppg, rate_hz: 50}}]}}
    """
    np.save(tmp_path / "ecg.npy", wave("ecg", beat_times(200, 120), 200, 125)[1])
    chunks = deque(wave("ppg", beat_times(400, 100), 400, 50)[1].reshape(-1, 5).tolist())
    pulse = ros.node.create_publisher(Float32MultiArray, "/pulse", 10)
    heard = {
        bpm: ros.listen(topics.INDICATORS.of(who)) for who, bpm in (("p01", 120), ("p02", 100))
    }
    ros.start_node("physio_bridge", mission, env=local)
    ros.start_node("selector", mission)
    lab = ros.start([sys.executable, "-c", ECG_AND_MARKERS, name, tmp_path / "ecg.npy"], env=local)
    end_s = time.monotonic() + len(chunks) / 10

    def send_what_is_due():
        while len(chunks) > 10 * (end_s - time.monotonic()):
            pulse.publish(Float32MultiArray(data=chunks.popleft()))

    ros.node.create_timer(0.05, send_what_is_due)

    def has_rate(bpm):
        found = latest(heard[bpm], "heart_rate_bpm")
        return found and found.value == pytest.approx(bpm, rel=0.03)

    for bpm in heard:
        ros.wait_until(lambda bpm=bpm: has_rate(bpm), f"{bpm} bpm")

    def markers(event):
        texts = [line for line in lab.output.split("\n")[:-1] if line.startswith("{")]
        return [text for text in texts if json.loads(text)["event"] == event]

    decision = ask_p01(ros)
    ros.wait_until(lambda: markers("offer") and markers("outcome"), "markers")
    assert read_offer(markers("offer")[0]) == offer_of(decision)
