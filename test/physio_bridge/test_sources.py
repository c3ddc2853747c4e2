import sys
import time
from array import array
from dataclasses import replace
from types import SimpleNamespace

import pytest

from assist_common.errors import AssistError, InputError
from assist_common.mission.file import default_mission_path, read_mission, write_mission
from assist_common.mission.sources import Source
from assist_common.mission.team import Operator
from assist_common.settings import parse
from physio_bridge.sources.base import Now
from physio_bridge.sources.check import check_sources, open_feeds
from physio_bridge.sources.replay import ReplayFeed
from physio_bridge.sources.topic import TopicFeed


def mission_with(*sources):
    operator = Operator(id="p01", sources=tuple(parse(Source, source) for source in sources))
    return replace(read_mission(default_mission_path()), operators=(operator,))


def test_every_kind_survives_writing_and_reading(tmp_path):
    mission = mission_with(
        {"kind": "lsl", "stream": "GSR", "channel": 0, "signal": "gsr", "unit": "kΩ"},
        {"kind": "Bluetooth", "address": "10:20:30:40:50:59"},
        {"kind": "topic", "topic": "/crew/awake", "field": "a.b[1]", "signal": "awake_h"},
        {"kind": "recording", "path": "a.csv", "columns": {"gsr": 2}, "units": {"gsr": "kohm"}},
        {"kind": "recording", "path": "a.csv", "also": ["gsr_phasic_us"]},
    )
    write_mission(mission, tmp_path / "mission.yaml")
    assert read_mission(tmp_path / "mission.yaml") == mission


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"kind": "lsl", "signal": "rr"}, "stream: missing"),
        ({"kind": "lsl", "stream": "a", "signal": "gsr"}, "unit: missing.*kohm"),
        ({"kind": "topic", "topic": "a", "signal": "rr", "unit": "bpm"}, "not a unit"),
        ({"kind": "topic", "topic": "a b", "signal": "x"}, "topic name"),
        ({"kind": "bluetooth", "address": "a", "path": "b"}, "path: not a key"),
        ({"kind": "recording", "path": "a", "units": {"time": "weeks"}}, "not a unit"),
        ({"kind": "recording", "path": "a", "units": {"gsrr": "uS"}}, "did you mean gsr"),
        ({"kind": "recording", "path": "a", "units": {"gsr": "mS"}}, "not a unit"),
    ],
)
def test_bad_settings_name_their_key(source, message):
    with pytest.raises(InputError, match=message):
        parse(Source, source)


def test_the_check_reads_recordings(tmp_path):
    mission = mission_with({"kind": "recording", "path": str(tmp_path / "rr.txt"), "start_s": 5})
    with pytest.raises(InputError, match=r"operators\[0\].sources\[0\]: .*rr.txt: No such"):
        check_sources(mission)
    (tmp_path / "rr.txt").write_text("800\n" * 3)
    with pytest.raises(InputError, match="lower start_s"):
        check_sources(mission)
    (tmp_path / "rr.txt").write_text("800\n" * 30)
    assert "only ms fits" in check_sources(mission)[0]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "bleak", None)
    mission = mission_with({"kind": "bluetooth", "address": "strap"})
    with pytest.raises(AssistError, match="pip install bleak"):
        check_sources(mission)
    assert "pip install bleak" in open_feeds(mission.operators[0], 0)["bluetooth_1"].problem


def test_a_recording_follows_the_mission_clock(tmp_path):
    (tmp_path / "a.csv").write_text("time_s,awake\n" + "".join(f"{n},{n}\n" for n in range(300)))
    source = Source(
        kind="recording", path=tmp_path / "a.csv", columns={"awake": "awake"}, start_s=10
    )
    feed, deadline = ReplayFeed(source, 1000.0), time.monotonic() + 60
    while not (first := feed.poll(Now(1002, 0))):
        assert time.monotonic() < deadline
        feed.join()

    def played(mission_s):
        return feed.poll(Now(mission_s, 0))[0].values.tolist()

    assert first[0].values.tolist() == [10, 11, 12] and first[0].times_s[-1] == 1002
    assert played(1002) == [] and played(1004) == [13, 14]
    assert played(1200) == list(range(121, 211))
    feed.rewind()
    assert played(1001) == [10, 11] and not feed.problem
    assert played(2000) == [] and "ended" in feed.problem


class Message(SimpleNamespace):
    def get_fields_and_field_types(self):
        return vars(self)


def topic(**settings):
    return TopicFeed(Source(kind="topic", topic="/t", signal="gsr", unit="kohm", **settings))


@pytest.mark.parametrize(
    ("settings", "message", "times_s", "values"),
    [
        ({}, Message(data=500), [9], [2]),
        ({"field": "a.b[1]"}, Message(a=Message(b=[1.0, 250.0])), [9], [4]),
        ({"rate_hz": 4}, Message(data=array("f", [500, 250])), [8.75, 9], [2, 4]),
    ],
)
def test_a_topics_field_is_converted(settings, message, times_s, values):
    feed = topic(**settings)
    feed.receive(message, 9.0)
    (track,) = feed.poll(Now(0, 9))
    assert (track.times_s.tolist(), track.values.tolist()) == (times_s, values)


@pytest.mark.parametrize(
    "message", [Message(x=1), Message(data="5", x=1), Message(data=["a"], x=1)]
)
def test_a_wrong_field_lists_the_real_ones(message):
    feed = topic()
    feed.receive(message, 9.0)
    assert feed.poll(Now(0, 9)) == [] and feed.problem.endswith("x")
