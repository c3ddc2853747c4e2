import json
import shutil
import sqlite3
import subprocess
import sys
from collections import namedtuple
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

pytest.importorskip("rosbags", reason="reading bags needs rosbags")
pytest.importorskip("mcap", reason="writing test bags needs mcap")

from rosbags.highlevel import AnyReader
from rosbags.typesys import get_types_from_msg

from assist_bringup.cli import main
from assist_common import topics
from assist_common.errors import InputError
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.record import RecordSettings
from assist_common.records import RunInfo
from assist_data.bag import writer as bag_writer
from assist_data.bag.definitions import message_definition
from assist_data.bag.metadata import close_bag
from assist_data.bag.reader import typestore
from assist_data.bag.recorded import recorded_cameras, recorded_topics
from assist_data.bag.writer import BagWriter, Channel, RecordingError
from assist_study.replay.reproduce import reproduce
from assist_study.runs.log import read_run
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
    return Channel(f"/{topic.name}", topic.type_name, definition, topic.delivery)


CHANNELS = {topic: channel(topic) for topic in OWN}


def own_writer(folder):
    return BagWriter(folder, list(CHANNELS.values()))


def rows(messages):
    return [(CHANNELS[topic], 10 + n, data) for n, (topic, data) in enumerate(messages)]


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
    own_writer(bag).write(rows(messages))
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


def test_a_full_disk_pauses_recording_and_keeps_the_rest(tmp_path, messages, monkeypatch):
    writer = own_writer(tmp_path / "bag")
    writer.write(rows(messages)[:11])
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
        with pytest.raises(RecordingError, match="paused"):
            writer.write(rows(messages)[11:])
    writer._db.execute("PRAGMA max_page_count = 1")  # SQLite itself now finds the disk full.
    with pytest.raises(RecordingError, match="full"):
        writer.write([(CHANNELS[OWN[0]], 0, bytes(bag_writer.RESERVE_BYTES // 100))])
    writer.close()
    assert len(read_run(tmp_path / "bag").decisions) == 5


@pytest.mark.parametrize("dropped", OWN, ids=lambda topic: topic.name)
def test_a_missing_topic_is_named(tmp_path, messages, dropped, capsys):
    bag = write_bag(tmp_path / "bag", [item for item in messages if item[0] is not dropped])
    assert main(["replay", str(bag)]) == 2
    assert f"/{dropped.name}" in capsys.readouterr().err


def test_a_newer_format_and_two_runs_are_refused(tmp_path, messages):
    newer = (topics.RUN_INFO, serialized(RunInfo(format_version=2)) + b"more fields")
    with pytest.raises(InputError, match="newer format 2"):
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
    assert names(bag=False) == set()
