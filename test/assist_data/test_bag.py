import json
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import namedtuple
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

pytest.importorskip("rosbags", reason="reading bags needs rosbags")
pytest.importorskip("mcap", reason="writing test bags needs mcap")

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from assist_bringup.cli import main
from assist_common import topics
from assist_common.errors import InputError
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.record import RecordSettings
from assist_common.records import FORMAT_VERSION, RunInfo, Stop, Stops
from assist_common.ros.definitions import message_definition
from assist_data.bag.channel import Channel, Message, Rank, rank_of
from assist_data.bag.codec import typestore
from assist_data.bag.disk_budget import left_out, size_of
from assist_data.bag.metadata import close_bag
from assist_data.bag.reader import BagReader
from assist_data.bag.recorded import recorded_cameras, recorded_topics
from assist_data.bag.writer import BagWriter, RecordingError
from assist_server.runs.log import read_run
from assist_study.replay.reproduce import reproduce
from support.foreign_bags import published, serialized, write_bag
from support.scripted_runs import scripted_run

STORAGES = ("sqlite3", "mcap", "mcap-zstd", "mcap-lz4")
OWN = (topics.RUN_INFO, topics.DECISIONS, topics.OUTCOMES)
COUNT = 40


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return scripted_run(tmp_path_factory.mktemp("run"), COUNT, policy="linucb")


@pytest.fixture(scope="module")
def messages(run):
    return published(run)


def replayed(path, capsys):
    assert main(["replay", str(path), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def channel(topic):
    definition = typestore().generate_msgdef(topic.type_name, ros_version=2)[0]
    return Channel(f"/{topic.name}", topic.type_name, definition, topic.delivery, rank_of(topic))


CHANNELS = {topic: channel(topic) for topic in OWN}


def own_writer(folder):
    return BagWriter(folder, list(CHANNELS.values()))


def rows(messages):
    return [Message(CHANNELS[topic], 10 + n, data) for n, (topic, data) in enumerate(messages)]


@pytest.mark.parametrize(
    "variant",
    [
        *({"storage": storage} for storage in STORAGES),
        {"version": 8},
        {"prefix": "/team"},
        {"compression": "FILE"},
        {"compression": "MESSAGE"},
        {"storage": "mcap", "compression": "FILE"},
    ],
    ids=str,
)
def test_every_kind_of_bag_replays(tmp_path, messages, variant, capsys):
    result = replayed(write_bag(tmp_path / "bag", messages, **variant), capsys)
    assert (result["decisions"], result["reproduced"], result["notes"]) == (COUNT, COUNT, [])


def test_a_humble_bag_has_no_definitions_and_is_left_untouched(tmp_path, messages, capsys):
    bag = write_bag(tmp_path / "bag", messages).rename(tmp_path / "what? 100%")
    (file,) = bag.glob("*.db3")
    with sqlite3.connect(file) as db:
        db.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;")
    before = {path: path.read_bytes() for path in bag.iterdir()}
    for path in (bag, file, bag / "metadata.yaml"):
        assert replayed(path, capsys)["reproduced"] == COUNT
    assert {path: path.read_bytes() for path in bag.iterdir()} == before


@pytest.fixture(scope="module", params=STORAGES)
def whole(request, tmp_path_factory, messages):
    bag = write_bag(tmp_path_factory.mktemp("whole") / "bag", messages, request.param)
    (file,) = (path for path in bag.iterdir() if path.suffix != ".yaml")
    return file


@settings(max_examples=15)
@given(share=st.floats(0, 0.99))
@example(share=0.578125)
def test_a_file_cut_anywhere_gives_true_decisions_or_a_message(whole, tmp_path_factory, share):
    cut = tmp_path_factory.mktemp("cut") / whole.name
    cut.write_bytes(whole.read_bytes()[: int(share * whole.stat().st_size)])
    try:
        log = read_run(cut.parent)
        result = reproduce(log)
    except InputError as error:
        assert "/assist/" in str(error)
        assert share < 0.7
    else:
        assert any("tail is lost" in note for note in log.notes)
        assert result.reproduced == result.decisions
        assert result.decisions > 0 or share < 0.7


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_a_recorder_killed_in_the_middle_of_a_write(tmp_path, messages, mode, capsys):
    bag = tmp_path / "bag"
    writer = own_writer(bag)
    writer.write(rows(messages))
    writer.leave()
    killed = f"""
import os, sqlite3
db = sqlite3.connect({str(bag / "bag_0.db3")!r})
db.executescript('''PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1;
    DELETE FROM messages WHERE id > 21;
    BEGIN; UPDATE messages SET data = zeroblob(100000);''')
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == -9
    result = replayed(bag, capsys)
    assert result["decisions"] == result["reproduced"] == 10
    assert "tail is lost" in result["notes"][0]
    close_bag(bag)
    with AnyReader([bag]) as reader:
        assert reader.message_count == 21


def test_restarts_make_splits_that_rosbags_opens_with_no_types_given(tmp_path, messages, capsys):
    bag = tmp_path / "bag"
    for end in range(7, len(messages) + 7, 7):  # Each start hears the latched history again.
        writer = own_writer(bag)
        writer.write(rows(messages[:end]))
        writer.leave()
    with closing(sqlite3.connect(bag / "bag_5.db3")) as history:  # A reader must not cost a split.
        history.execute("SELECT count(*) FROM messages").fetchall()
        writer.close()
    listing = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert listing["relative_file_paths"] == [f"bag_{n}.db3" for n in range(12)]
    with AnyReader([bag]) as reader:
        read = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
        assert {c.ext.offered_qos_profiles[0].durability.name for c in reader.connections} == {
            "TRANSIENT_LOCAL"
        }
    assert len(read) == listing["message_count"]
    assert read[-1].id == COUNT
    assert replayed(bag, capsys)["reproduced"] == COUNT
    (bag / "bag_3.db3").unlink()
    assert replayed(bag, capsys)["notes"] == ["bag_3.db3 is missing from the bag."]


def test_a_nearly_full_disk_still_gets_what_was_decided(tmp_path, messages, monkeypatch):
    bag, odometry = tmp_path / "bag", channel(topics.ODOM.of("r1"))
    writer = own_writer(bag)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
        writer.write([*rows(messages), Message(odometry, 0, b"left out")])
        assert "100 MB of the disk" in writer.problem
    writer.write([Message(odometry, 0, b"kept")])
    assert not writer.problem
    writer._db.execute("PRAGMA max_page_count = 1")  # SQLite itself now finds the disk full.
    with pytest.raises(RecordingError, match="full"):
        writer.write([Message(odometry, 0, bytes(10**6))])
    writer.close()
    log = read_run(bag)
    assert len(log.decisions) == COUNT and "100 MB of the disk" in log.notes[0]
    assert stored(bag, odometry) == [b"kept"]


def stored(bag, channel):
    found = BagReader(bag).messages(lambda kind: kind == channel.type_name)
    return [message.data for message in found if message.data]


def test_at_its_bound_a_bag_loses_video_then_streams_and_never_a_decision(tmp_path, messages):
    bag, bound = tmp_path / "bag", 10**7
    camera, odometry, stops = map(channel, (topics.CAMERA, topics.ODOM, topics.STOPS))
    stops = replace(stops, gist=lambda data: data[12:])
    writer, held = BagWriter(bag, (), max_bytes=bound), (Stop(rover="r1"),)
    for number, row in enumerate(rows(messages)):
        state = serialized(Stops(stamp_s=number, stops=held if number > 75 else ()))
        streams = [
            Message(camera, 0, bytes(200_000)),
            Message(odometry, 0, bytes(50_000)),
            Message(stops, 0, state),
        ]
        writer.write([row, *streams])
        assert size_of(bag) < bound
    writer.close()
    assert 25 < len(stored(bag, camera)) < len(stored(bag, odometry)) < 70
    log = read_run(bag)
    assert len(log.recoveries()) == COUNT
    assert log.notes == left_out(bag) and "no video" in log.notes[0] and "only" in log.notes[1]
    kept = list(BagReader(bag, [topics.STOPS]).records())
    assert [each.stamp_s for each in kept if each.stamp_s > 70] == [76] and kept[-1].stops == held


def test_all_that_rebuilds_a_journal_is_the_last_to_go():
    needed = (*OWN, topics.REQUESTS, topics.REPLIES, topics.RESPONSES, topics.SCORES, topics.STOPS)
    assert {rank_of(topic) for topic in (*needed, topics.STOP, topics.RELEASE)} == {Rank.EVENT}


@pytest.mark.parametrize("compression", [None, "MESSAGE"])
@pytest.mark.parametrize("bad", ["x''", "substr(data, 1, 30)", "zeroblob(300)", "'text'"])
def test_a_bad_message_costs_only_itself(tmp_path, messages, bad, compression):
    bag = write_bag(tmp_path / "bag", messages, compression=compression)
    with sqlite3.connect(bag / "bag.db3") as db:
        db.execute(f"UPDATE messages SET data = {bad} WHERE id = 4")
    log = read_run(bag)
    assert (len(log.decisions), len(log.outcomes)) == (COUNT - 1, COUNT)
    assert log.notes == [
        "bag.db3: 1 of the messages on /assist/decisions cannot be read; the others were."
    ]


@pytest.mark.parametrize("storage", ["sqlite3", "mcap-lz4"])
def test_a_bad_page_or_chunk_costs_only_its_own_messages(tmp_path, messages, storage):
    bag = write_bag(tmp_path / "bag", messages, storage)
    (file,) = (path for path in bag.iterdir() if path.suffix != ".yaml")
    data = bytearray(file.read_bytes())
    if storage == "sqlite3":
        at = data.index(messages[COUNT][1]) // 4096 * 4096
    else:
        at = [found.start() for found in re.finditer(b"\x04\x22\x4d\x18", data)][3] + 200
    data[at : at + 8] = b"\xff" * 8
    file.write_bytes(data)
    reader = BagReader(bag, OWN)
    read = [serialized(record) for record in reader.records()]
    assert len(messages) - 20 < len(read) < len(messages) and read[-1] == messages[-1][1]
    (note,) = reader.notes
    assert "the others were" in note
    assert storage != "sqlite3" or f": {len(messages) - len(read)} of its messages" in note


def test_a_message_is_read_by_the_definition_in_its_bag(tmp_path):
    earlier = "string gone\nstring rover\nuint64 number"
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(earlier, kind := topics.STOP.type_name))
    data = store.serialize_cdr(store.types[kind]("dropped since", "r7", 3), kind)
    writer = BagWriter(tmp_path / "bag", ())
    writer.write([Message(replace(channel(topics.STOP), definition=earlier), 0, bytes(data))])
    writer.close()
    assert [*BagReader(tmp_path / "bag", [topics.STOP]).records()] == [Stop(rover="r7", number=3)]


@pytest.mark.parametrize("dropped", OWN, ids=lambda topic: topic.name)
def test_a_missing_topic_is_named(tmp_path, messages, dropped, capsys):
    bag = write_bag(tmp_path / "bag", [item for item in messages if item[0] is not dropped])
    assert main(["replay", str(bag)]) == 2
    assert f"/{dropped.name}" in capsys.readouterr().err


def test_a_newer_format_and_two_runs_are_refused(tmp_path, messages):
    newer = (
        topics.RUN_INFO,
        serialized(RunInfo(format_version=FORMAT_VERSION + 1)) + b"more fields",
    )
    with pytest.raises(InputError, match=f"newer format {FORMAT_VERSION + 1}"):
        read_run(write_bag(tmp_path / "newer", [newer, *messages]))
    other = published(scripted_run(tmp_path / "other", 5, seed=3))
    with pytest.raises(InputError, match="two runs"):
        read_run(write_bag(tmp_path / "both", messages + other))


@pytest.mark.parametrize("prefix", ["", "/team"])
def test_a_bag_of_every_topic_is_one_mission(tmp_path, messages, prefix):
    seats = [(topics.QUESTION.of(name), b"not read") for name in ("ana", "ben")]
    bag = write_bag(tmp_path / "all", seats + messages, prefix=prefix)
    log = read_run(bag)
    assert (len(log.decisions), log.notes) == (COUNT, [])
    other = (replace(topics.DECISIONS, name="other/assist/decisions"), b"")
    with pytest.raises(InputError, match="two missions"):
        read_run(write_bag(tmp_path / "two", [*messages, other], prefix=prefix))


def test_the_bag_stands_in_for_a_damaged_journal(tmp_path, run, messages):
    copy = Path(shutil.copytree(run, tmp_path / "run"))
    write_bag(copy / "bag", messages)
    with sqlite3.connect(copy / "journal.sqlite") as db:
        db.execute("UPDATE entries SET crc = 0 WHERE number = 20")
    log = read_run(copy)
    assert reproduce(log).reproduced == COUNT
    assert "damaged" in log.notes[0]


def test_definitions_are_rebuilt_from_field_types():
    known = {
        "a/msg/Outer": {"parts": "sequence<a/Inner, 4>", "one": "a/Inner", "name": "string<9>"},
        "a/msg/Inner": {"grid": "double[36]", "level": "octet", "flags": "sequence<boolean>"},
    }
    by_hand = {
        **get_types_from_msg("Inner[] parts\nInner one\nstring name", "a/msg/Outer"),
        **get_types_from_msg("float64[36] grid\nbyte level\nbool[] flags", "a/msg/Inner"),
    }
    assert (
        get_types_from_msg(message_definition("a/msg/Outer", known.get), "a/msg/Outer") == by_hand
    )


def test_the_record_section_chooses_the_topics():
    def names(**record):
        mission = replace(read_mission(default_mission_path()), record=RecordSettings(**record))
        cameras = [topic for _, topic in recorded_cameras(mission)]
        return {topic.name for topic in (*recorded_topics(mission), *cameras)}

    assert names(camera=True) - names(camera=False) == {"rover_1/camera/image_raw"}
    private = names(raw_physiology=True) - names(raw_physiology=False)
    assert {name.rpartition("/")[2] for name in private} == {"samples"}
    assert names() == names(raw_physiology=False)
    assert names(bag=False) == set()
