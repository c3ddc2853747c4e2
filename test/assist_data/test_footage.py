import shutil
import sqlite3
from contextlib import closing

from assist_common import topics
from assist_common.request_key import RequestKey
from assist_data.bag import footage
from assist_data.bag.channel import Channel, Message
from assist_data.bag.writer import BagWriter
from support.samples import sample


def camera(name, *rovers):
    kind = topics.COMPRESSED_CAMERA
    return Channel(f"/recorded/{name}", kind.type_name, "", kind.delivery, view_of=rovers)


def frames(folder, rover, *span):
    return [shot.read() for shot in footage.shots_of(folder, rover, *span)]


def test_each_bag_gives_the_camera_that_the_robot_had_then(tmp_path):
    bags = {
        1: [camera("front", "cart"), camera("rear"), camera("mast", "tug")],
        2: [camera("front", "tug"), camera("mast", "cart")],
    }
    for time_s, cameras in bags.items():
        writer = BagWriter(tmp_path / "bags" / f"00000{time_s}_20270101T000000Z", cameras)
        writer.write([Message(each, time_s * 10**9, each.name[10:].encode()) for each in cameras])
        writer.close()
    assert frames(tmp_path, "cart", 0, 9) == [b"front", b"mast"]
    assert frames(tmp_path, "tug", 0, 1.5) == [b"mast"]
    assert frames(tmp_path, "mule", 0, 9) == []


def test_a_bag_of_format_1_tells_its_cameras_too(tmp_path):
    service, run = (sample(name, tmp_path / name) for name in ("v3_service", "v3_run"))
    assert len(frames(service, "cart", 0, 2e9)) > 10
    assert frames(service, "tug", 0, 2e9) == []
    assert len(frames(run, "rover_1", 0, 2e9)) == 14
    first = shutil.copytree(run, tmp_path / "without_fleet")
    with closing(sqlite3.connect(first / "bag" / "bag_0.db3")) as db, db:
        db.execute("DELETE FROM topics WHERE name = '/assist/fleet'")
    assert len(frames(first, "rover_1", 0, 2e9)) == 14


def test_a_questions_picture_is_found(tmp_path):
    service = sample("v3_service", tmp_path / "service")
    picture = footage.picture_of(service, RequestKey("cart", "q1"), 0, 2e9)
    assert picture.startswith(b"\xff\xd8") and picture.endswith(b"\xff\xd9")
    for other in (RequestKey("cart", "q"), RequestKey("tug", "q1")):
        assert footage.picture_of(service, other, 0, 2e9) == b""
        assert footage.open_span(service, other) is None
    assert footage.open_span(service, RequestKey("cart", "q1"))
