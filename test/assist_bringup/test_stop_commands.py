import json

import pytest

from assist_bringup.cli import main
from assist_bringup.commands import stops
from assist_common.errors import InputError
from assist_common.mission.file import read_mission
from assist_common.mission.safety import refuse_unsafe
from assist_selector.stored_stops import stops_in
from support.samples import sample
from support.selector_bench import Bench, make_mission, stop

MISSION = "{rovers: [{id: r1, external: true}, {id: r2, external: true}], operators: [{id: a}]}"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Its selector runs whenever a command waits."""
    (tmp_path / "mission.yaml").write_text(MISSION)
    bench = Bench(tmp_path, read_mission(tmp_path / "mission.yaml"))
    monkeypatch.setattr(stops.time, "sleep", lambda _: bench.wait(0.1))
    return bench


def command(bench, *words):
    return main([*words, "--state", str(bench.folder)])


def test_lifting_stop_all_leaves_a_robots_own_stop(bench, capsys):
    assert command(bench, "stop", "r2", "--reason", "smoke\x1b[2J") == command(bench, "stop") == 0
    assert bench.board.halted == ("r1", "r2")
    assert command(bench, "release", "r1") == 2
    capsys.readouterr()
    assert command(bench, "release") == 0
    assert capsys.readouterr().out.splitlines() == [
        "Lifted: all robots, by supervisor",
        "Stopped: r2, by supervisor: smoke [2J",
    ]
    assert (bench.board.halted, command(bench, "release")) == (("r2",), 2)
    assert command(bench, "release", "r2") == command(bench, "release", "r2") == 0
    assert bench.board.halted == ()


def test_one_of_several_stops_must_be_chosen(bench, capsys):
    for owner in ("a", "plc", "fire panel"):
        stop(bench.selector, "r1", owner)
    assert command(bench, "release", "r1") == 2
    assert "r1, by fire panel" in capsys.readouterr().err
    assert command(bench, "release", "r1", "--owner", "a", "--json") == 0
    assert [s["owner"] for s in json.loads(capsys.readouterr().out)["stops"]] == [
        "plc",
        "fire panel",
    ]
    assert (command(bench, "release", "r1", "--every"), bench.board.halted) == (0, ())


@pytest.mark.parametrize("robot", ["r11", ""])
def test_a_name_that_is_no_robots_is_refused(bench, capsys, robot):
    assert command(bench, "stop", robot) == 2
    assert "there is no robot" in capsys.readouterr().err
    assert bench.board.halted == ()


def test_a_stop_made_while_the_service_is_down_holds_from_its_start(bench, monkeypatch, capsys):
    monkeypatch.setattr(stops, "WAIT_S", 0)
    assert command(bench, "stop", "r1") == 0
    assert "not running" in capsys.readouterr().err
    bench.restart()
    assert bench.board.halted == ("r1",)


def test_the_stops_of_a_released_services_folder_have_their_note(tmp_path):
    book = stops_in(sample("v3_service", tmp_path / "state"), [])
    assert {stop.rover for stop in book.held.values()} == {"lift", "mule", "tug"}
    assert [(s.cause, s.reason) for s in book.holding("lift")] == [
        ("on_site", "A strap is wound round the left wheel")
    ]


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"operators": ["Supervisor"]}, "could lift anybody's stop"),
        ({"rovers": [{"id": n, "cmd_vel_topic": "/cmd_vel"} for n in "ab"]}, "of a and the cmd"),
        ({"rovers": [{"id": n, "autonomy_topic": "nav"} for n in "ab"]}, "nav is both"),
        ({"rovers": ["a", {"id": "b", "autonomy_topic": "/a/cmd_vel"}]}, "autonomy_topic of b"),
    ],
)
def test_a_mission_that_could_move_the_wrong_robot_is_refused(keys, why):
    with pytest.raises(InputError, match=why):
        refuse_unsafe(make_mission(**keys))
