import os
import re
import shutil
import sqlite3
import struct
import time
from contextlib import closing

import pytest

from assist_common import topics
from assist_common.mission.record import RecordSettings
from assist_common.topics import Delivery
from assist_data.bag.channel import Channel, Message
from assist_data.bag.reader import BagReader
from assist_data.bag.rotation import RotatingBags, tidy
from assist_data.bag.writer import RecordingError
from support.samples import sample

STATE = Channel("/state", "a/msg/A", "", Delivery.STATE)
STREAM = Channel("/stream", "a/msg/B", "", Delivery.STREAM)


def stored(bag):
    (file,) = bag.glob("*.db3")
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as db:
        return [data for (data,) in db.execute("SELECT data FROM messages ORDER BY id")]


def record(folder, *payloads, **settings):
    bags = RotatingBags(folder, [STATE, STREAM], RecordSettings(**settings))
    bags.write([Message(STREAM, 1, payload) for payload in payloads])
    return bags


def test_the_disk_stays_bounded_and_each_bag_begins_with_the_latched_state(tmp_path):
    bags = record(tmp_path, max_disk_gb=0.01)
    bags.write([Message(STATE, 1, b"latched")])
    frames = [bytes([number]) * 100_000 for number in range(150)]
    for number, frame in enumerate(frames):
        bags.write([Message(STREAM, 2 + number, frame)])
        bags._thread.submit(int).result()
        assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) < 1e7
    bags.close()
    kept = [stored(bag) for bag in sorted(tmp_path.iterdir())]
    assert {messages[0] for messages in kept} == {b"latched"}
    newest = [data for messages in kept for data in messages[1:]]
    assert 60 < len(newest) < 80 and newest == frames[-len(newest) :]
    assert len(list(tmp_path.glob("*/metadata.yaml"))) == len(kept)
    assert len(bags.crowded_out) == int(min(tmp_path.iterdir()).name[:6]) - 1 > 0


def test_a_restart_closes_what_a_power_cut_left_and_deletes_only_its_own_old_bags(tmp_path):
    live, folder = tmp_path / "live", tmp_path / "bags"
    record(live, b"old").close()
    bags = record(live, b"cut off")
    bags._thread.submit(int).result()
    shutil.copytree(live, folder)
    bags.close()
    old, cut = sorted(folder.iterdir())
    with next(cut.glob("*-wal")).open("ab") as log:
        log.write(os.urandom(5000))
    (noise := folder / "000007_20990101T000000Z").mkdir()
    (noise / "a_0.db3").write_bytes(os.urandom(5000))
    os.utime(next(old.glob("*.db3")), (0, time.time() - 15 * 86_400))
    shutil.copytree(old, folder / "keep_this")
    record(folder, b"new").close()
    assert not old.exists() and stored(folder / "keep_this") == [b"old"]
    assert stored(cut) == [b"cut off"] and (cut / "metadata.yaml").exists()
    assert stored(next(folder.glob("000008_*"))) == [b"new"]


def test_time_and_new_topics_each_begin_a_bag(tmp_path):
    bags = record(tmp_path, b"first")
    bags.follow([STATE, STREAM], RecordSettings(rotate_s=0))
    bags.write([Message(STATE, 2, b"gone")])
    bags.follow([STATE, STREAM], RecordSettings())
    bags.write([Message(STREAM, 3, b"second")])
    bags.follow([STREAM], RecordSettings())
    bags.write([Message(STREAM, 4, b"third")])
    bags.close()
    contents = [stored(bag) for bag in sorted(tmp_path.iterdir())]
    assert contents == [[b"first", b"gone"], [b"gone", b"second"], [b"third"]]


def test_a_bag_that_cannot_be_deleted_is_reported(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "000001_20200101T000000Z").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(RecordingError, match="cannot be closed or deleted"):
        record(tmp_path, b"new").close()


def test_a_bag_that_outlasts_physiology_keeps_all_else(tmp_path):
    pytest.importorskip("rosbags", reason="erasing from decisions needs rosbags")
    folder = sample("v3_service", tmp_path / "service") / "bags"
    (file,) = folder.glob("*/*.db3")

    def decisions():
        reader = BagReader(file.parent, [topics.DECISIONS])
        found = [*reader.records()]
        assert not reader.notes
        return found

    before = decisions()
    values = {v for d in before for each in d.candidates for v in each.indicator_values}
    for age_days, erased in ((29, False), (31, True), (32, True)):
        os.utime(file, (0, written_s := time.time() - age_days * 86_400))
        tidy(folder, 2, RecordSettings(keep_days=90))
        left = {value for value in values if struct.pack("d", value) in file.read_bytes()}
        assert values and left == (set() if erased else values)
        assert file.stat().st_mtime == pytest.approx(written_s, abs=1)
    assert [(d.id, d.why) for d in decisions()] == [(d.id, d.why) for d in before]
    assert not re.search("Indicators|Samples", (file.parent / "metadata.yaml").read_text())
