"""Erasing one person from a service's folder."""

import fcntl
import os
from collections import Counter

import pytest

from assist_bringup.cli import main
from assist_bringup.service.folder import Marker, write_marker
from assist_common import records as r
from assist_common.errors import AssistError, InputError
from assist_common.mission.enrolled import enrol
from assist_common.mission.file import read_mission, write_mission
from assist_common.mission.team import Rover
from assist_common.states import Action, Cause
from assist_common.stops.book import new_stop
from assist_learning.memory.entries import Entry, Stored, read_memory, write_memory
from assist_selector import journal
from assist_selector.entries import Relearned
from assist_selector.stored_stops import stops_in
from assist_server.audit.log import Audit
from assist_server.care import erase as erasing
from assist_server.care.anonymous import Anonymiser
from support.samples import all_records, sample
from support.selector_bench import Bench, make_mission

pytest.importorskip("rosbags", reason="erasing from bags needs rosbags")


def erase(name, folder):
    return main(["erase", name, "--state", str(folder)])


def holding(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [
        path.name
        for path in files
        if text.encode() in path.read_bytes() + bytes(path.name, "utf-8")
    ]


def outcomes(folder):
    entries = journal.read_journal(folder / journal.FILE_NAME)
    return [(e.operator, e.rover, e.ending, e.score) for e in entries if isinstance(e, r.Outcome)]


def recorded(folder):
    return all_records(next(folder.glob("bags/*")))


@pytest.mark.parametrize("release", ["v2", "v3_service"])
def test_an_earlier_releases_folder_keeps_its_counts_and_loses_the_name(release, tmp_path):
    folder = sample(release, tmp_path / "state")
    before, stops, bag = outcomes(folder), stops_in(folder, []).held, recorded(folder)
    name = next(each for each, *_ in before if each)
    assert erase(name.upper(), folder) == 0
    assert holding(folder, f'"{name}"' if len(name) < 4 else name) == []
    assert outcomes(folder) == [
        ("former_1" if who == name else who, *rest) for who, *rest in before
    ]
    assert len(stops_in(folder, []).held) == len(stops)
    kept = [e for e in bag if not (isinstance(e, r.Indicators) and e.operator == name)]
    assert Counter(map(type, recorded(folder))) == Counter(map(type, kept))
    assert main(["report", str(folder), "--out", str(tmp_path / "report")]) == 0


@pytest.fixture
def folder(tmp_path):
    """Two people with heart rates. One's id is a word of the product, and part of the other's."""
    people = [{"id": "accept", "name": "Tëst Person"}, "accept_b"]
    bench = Bench(tmp_path, mission := make_mission(people))
    write_marker(tmp_path, Marker())
    write_mission(mission, tmp_path / "mission.yaml")
    for n in range(12):
        for name, value in (("accept", 71.125), ("accept_b", 93.375)):
            beat = r.Indicator(name="heart_rate_bpm", value=value)
            heard = r.Indicators(stamp_s=bench.now_s, operator=name, indicators=(beat,))
            bench.selector.hear_indicators(name, heard)
        bench.recover(f"q{n}", reason="Ask tëst person, or accept_b")
    bench.selector.journal.close()
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/console_accept.log").write_text("accept sat down; accept_b accepted\n")
    return tmp_path


def test_physiology_goes_and_what_was_learned_of_others_stays(folder):
    before = outcomes(folder)
    assert holding(folder, "71.125")
    assert erase("accept", folder) == 0
    assert not holding(folder, "71.125") and not holding(folder, "st person")
    assert holding(folder, "93.375") == [journal.FILE_NAME]
    assert {who for who, *_ in outcomes(folder)} == {"former_1", "accept_b"}
    log = (folder / "logs/console_former_1.log").read_text()
    assert log == "former_1 sat down; accept_b accepted\n"
    assert journal.read_kind(folder / journal.FILE_NAME, Relearned)[-1].lessons == len(before)

    (fresh := folder / "fresh").mkdir()
    bench = Bench(fresh, read_mission(folder / "mission.yaml"))
    bench.folder = folder
    bench.restart(after_s=1000, service=True)
    assert bench.selector.state.lessons == len(before)
    assert bench.recover("next").operator == "accept_b"


def test_a_supervisors_orders_and_a_stop_that_a_robot_reported_lose_the_name(tmp_path):
    bench = Bench(tmp_path, mission := make_mission(["leaver", "other"]))
    write_marker(tmp_path, Marker())
    write_mission(mission, tmp_path / "mission.yaml")
    order = r.Instruction(action=Action.PAUSE, sender="leaver (supervisor)", name="leaver")
    bench.selector.hear_instruction(order)
    bench.selector.stops.hear_stop(new_stop("r1/leaver", "r1", Cause.PRESSED, ""))
    bench.selector.journal.close()
    assert erase("leaver", tmp_path) == 0
    assert holding(tmp_path, "leaver") == []
    assert [stop.owner for stop in stops_in(tmp_path, []).held.values()] == ["r1/former_1"]


def test_the_site_memory_loses_the_name_and_a_robot_that_was_added_keeps_its_own(folder):
    enrol(folder, Rover(id="accept_cart", remote=True))
    Audit(folder, print).note("robot_add", "accept", robot="accept_cart")
    spot = Entry(frame="accept_cart", text="Tëst Person parked accept_cart here")
    write_memory(Stored(entries=(spot,)), folder)
    assert erase("accept", folder) == 0
    (spot,) = read_memory(folder).entries
    assert (spot.frame, spot.text) == ("accept_cart", "former_1 parked accept_cart here")
    assert Audit(folder, print).last("robot_add")["robot"] == "accept_cart"


def test_an_erasure_that_is_cut_short_is_finished_under_the_same_label(folder, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(AssistError, match="NOT finished"):
        patch.setattr(erasing, "_rewrite", lambda path, _: path.mkdir())
        erasing.erase(folder, erasing.find_leaver(folder, "accept"))
    with pytest.raises(InputError, match="the erasure of accept was cut short"):
        erasing.find_leaver(folder, "accept_b")
    for name in ("accept", "accept_b"):
        erasing.erase(folder, erasing.find_leaver(folder, name))
    assert {who for who, *_ in outcomes(folder)} == {"former_1", "former_2"}
    assert not holding(folder, "accept_b")


def test_an_unknown_name_or_a_running_service_erases_nothing(folder, capsys):
    before = outcomes(folder)
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    assert erase("accept", folder) == 2
    assert "stop it, erase" in capsys.readouterr().err
    os.close(lock)
    for name in ("acept", "supervisor"):
        with pytest.raises(InputError, match=f"called '{name}'; check the id$"):
            erasing.find_leaver(folder, name)
    assert outcomes(folder) == before


def test_starting_lessons_lose_the_name_and_the_readings():
    lessons = '[{"situation":{"candidates":{"a":{"gsr_us":4.5},"b":{"gsr_us":2}}},"operator":"a"}]'
    cleaned = Anonymiser("a", "x", (), ["b"]).clean({"prior_lessons": lessons})
    expected = '[{"situation":{"candidates":{"x":{},"b":{"gsr_us":2}}},"operator":"x"}]'
    assert cleaned == {"prior_lessons": expected}
