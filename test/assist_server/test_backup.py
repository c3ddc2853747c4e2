"""Backups of a service's folder, and their return."""

import json
import random
import threading
import zipfile

import pytest

from assist_bringup.cli import main
from assist_bringup.service.folder import Marker, write_marker
from assist_common.mission.file import write_mission
from assist_common.records import Instruction, Link, Links
from assist_selector import journal
from assist_selector.progress import Progress, write_progress
from assist_selector.salvage import fault_of
from assist_selector.stored_stops import stops_in
from support.samples import all_records, sample
from support.selector_bench import Bench, make_mission, stop


def assist(*arguments):
    return main(list(map(str, arguments)))


def entries(folder):
    return list(journal.read_journal(folder / journal.FILE_NAME))


def service(folder, mission):
    folder.mkdir()
    write_marker(folder, Marker())
    write_mission(mission, folder / "mission.yaml")
    return Bench(folder, mission)


@pytest.fixture
def old(tmp_path):
    return sample("v3_service", tmp_path / "old")


@pytest.fixture
def backup(old, tmp_path):
    assert assist("backup", "--state", old, "--out", tmp_path / "a.zip") == 0
    return tmp_path / "a.zip"


def test_an_earlier_releases_folder_comes_back_whole_with_its_robots_held(old, backup, tmp_path):
    new = tmp_path / "new"
    assert assist("restore", backup, "--state", new) == 0
    assert entries(new) == entries(old)
    for name in ("users.json", "mission.yaml", "audit.jsonl", "track.csv", "escalation.json"):
        assert (new / name).read_bytes() == (old / name).read_bytes()
    before, after = (set(stops_in(each, []).held.values()) for each in (old, new))
    (added,) = after - before
    assert before < after and added.rover == "" and "restored from a backup" in added.reason
    assert not (new / "logins.json").exists()
    assert not [path for path in (backup, new, *new.rglob("*")) if path.stat().st_mode & 0o077]
    (old_bag,), (new_bag,) = (each.glob("bags/*/*.db3") for each in (old, new))
    assert new_bag.stat().st_mtime == pytest.approx(old_bag.stat().st_mtime)
    pytest.importorskip("rosbags")
    assert repr(all_records(new_bag.parent)) == repr(all_records(old_bag.parent))  # They hold NaN.


def test_each_backup_of_a_busy_service_is_one_moment_of_it(tmp_path):
    folder, ready, done = tmp_path / "live", threading.Event(), threading.Event()
    mission = make_mission(rovers=[{"id": "r1", "remote": True}, {"id": "r2", "remote": True}])

    def work():
        bench = service(folder, mission)
        stop(bench.selector, "r2")
        while not done.is_set():
            bench.selector.hear_links(Links(links=(Link(rover="r1", connected=True),)))
            bench.recover(f"q{len(bench.outcomes)}")
            write_progress(folder, Progress(entries=bench.selector.journal.mark().number))
            ready.set()
        bench.selector.journal.close()

    (worker := threading.Thread(target=work)).start()
    try:
        assert ready.wait(30)
        codes = [
            assist("backup", "--state", folder, "--out", tmp_path / f"{n}.zip") for n in range(4)
        ]
    finally:
        done.set()
        worker.join()
    assert codes == [0] * 4
    for n in range(4):
        assert assist("restore", tmp_path / f"{n}.zip", "--state", tmp_path / str(n)) == 0
        assert not fault_of(tmp_path / str(n) / journal.FILE_NAME)
        restored = entries(tmp_path / str(n))
        assert restored == entries(folder)[: len(restored)]
        state = Bench(tmp_path / str(n), mission).selector.state
        assert state.lessons > 0 and {s.rover for s in state.stops.held.values()} == {"", "r2"}


def test_a_damaged_backup_restores_nothing_or_all_that_was_backed_up(backup, tmp_path, capsys):
    whole, rng, new = backup.read_bytes(), random.Random(1), tmp_path / "new"
    with zipfile.ZipFile(backup) as archive:
        track, middle = archive.read("track.csv"), archive.getinfo("journal.sqlite").header_offset
    places = [middle + 200, *(rng.randrange(len(whole)) for _ in range(20))]
    flipped = (whole[:n] + bytes([whole[n] ^ 16]) + whole[n + 1 :] for n in places)
    refused = 0
    for n, damaged in enumerate([b"", whole[:-30], whole[: len(whole) // 2], *flipped]):
        backup.write_bytes(damaged)
        if assist("restore", backup, "--state", new / str(n)) == 2:
            refused += 1
            assert "nothing was restored" in capsys.readouterr().err
            assert not (new / str(n)).exists()
        else:
            assert (new / str(n) / "track.csv").read_bytes() == track
    assert refused > 20


def test_a_backup_of_a_later_format_is_refused(tmp_path, capsys):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("backup.json", json.dumps({"version": 2}))
    assert assist("restore", tmp_path / "a.zip", "--state", tmp_path / "new") == 2
    assert "version" in capsys.readouterr().err


def test_nothing_is_overwritten(old, backup, tmp_path, capsys):
    stored, before = backup.read_bytes(), entries(old)
    for arguments, cause in [
        (("restore", backup, "--state", old), "is in use"),
        (("backup", "--state", old, "--out", backup), "exists already"),
        (("backup", "--state", old, "--out", old / "b.zip"), "inside the folder"),
        (("backup", "--state", tmp_path, "--out", tmp_path / "b.zip"), "not a service's folder"),
    ]:
        assert assist(*arguments) == 2
        assert cause in capsys.readouterr().err
    assert (backup.read_bytes(), entries(old)) == (stored, before)


def test_a_damaged_journal_is_not_backed_up_in_silence(old, tmp_path, capsys):
    path = old / journal.FILE_NAME
    path.write_bytes(path.read_bytes().replace(b'"score"', b'"scorn"'))
    assert assist("backup", "--state", old, "--out", tmp_path / "a.zip") == 2
    assert "is damaged" in capsys.readouterr().err
    assert [each.name for each in tmp_path.iterdir()] == ["old"]


def test_a_restore_assumes_that_an_offline_robot_was_stopped_and_its_apprentice_forbidden(tmp_path):
    mission = make_mission(rovers=[{"id": "r1", "remote": True}], apprentice={})
    bench = service(tmp_path / "old", mission)
    allow = Instruction(action="allow_apprentice", rover="r1", task_type="navigation")
    bench.selector.hear_instruction(allow)
    assert bench.selector.state.trust.record("r1", "navigation").allowed
    assert assist("backup", "--state", bench.folder, "--out", tmp_path / "a.zip") == 0
    stop(bench.selector, "r1")
    assert assist("restore", tmp_path / "a.zip", "--state", tmp_path / "new") == 0
    restored = Bench(tmp_path / "new", mission)
    assert restored.board.halted == ("r1",)
    assert not restored.selector.state.trust.record("r1", "navigation").allowed
