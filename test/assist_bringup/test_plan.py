from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from assist_bringup.cli import main
from assist_bringup.launching.arguments import ARGUMENTS, Arguments, read_arguments
from assist_bringup.processes.loading import USER, Changes, load_mission
from assist_bringup.processes.lockstep import can_step
from assist_bringup.processes.nodes import NODES
from assist_bringup.processes.plan import prepare_run
from assist_bringup.processes.process_list import only, process_list
from assist_common.errors import InputError
from assist_common.mission.file import default_mission_path
from assist_common.mission.team import Rover

SAMPLE = default_mission_path().read_text()


def names(processes):
    return {process.name for process in processes}


def test_every_node_names_a_module():
    assert all(find_spec(place.partition(":")[0]) for place in NODES.values())


def test_an_external_rover_gets_only_a_router_and_the_wall_clock():
    mission = replace(load_mission(None, Changes()), rovers=(Rover(id="cart", external=True),))
    processes = process_list(mission, Path("out"))
    assert names(p for p in processes if p.part == "rover") == {"control_router_cart"}
    assert not any(process.parameters["use_sim_time"] for process in processes)


@pytest.mark.parametrize(
    ("changes", "stepped"), [({}, True), ({"rovers": 3}, True), ({"seat": USER.id}, False)]
)
def test_only_a_run_with_nothing_real_in_it_goes_in_lockstep(tmp_path, changes, stepped):
    mission = load_mission(None, Changes(**changes))
    started = names(prepare_run(mission, tmp_path, may_step=True))
    assert (started == {"simulator", "nodes", "recorder"}) == stepped
    assert not can_step(replace(mission, rovers=(*mission.rovers, Rover(id="c", external=True))))


def test_the_parts_cover_the_list():
    processes = process_list(load_mission(None, Changes(rovers=2)), Path("out"))
    parts = ["rover", "selector", "physio", "operators", "recorder"]
    assert only(processes, parts) == processes
    with_selector = {"selector", "escalation", "site_memory", "mission_watch"}
    assert names(only(processes, ["selector"])) == with_selector
    assert all("rover_1" not in name for name in names(only(processes, ["rover_2"])))


def test_more_rovers_take_free_ids_and_the_settings_of_the_last(tmp_path):
    path = tmp_path / "mission.yaml"
    path.write_text(SAMPLE.replace("id: rover_1", "id: rover_2\n    priority: 3"))
    rovers = load_mission(path, Changes(rovers=3)).rovers
    assert [(r.id, r.priority) for r in rovers] == [(f"rover_{n}", 3) for n in (2, 3, 4)]


def test_the_user_is_seated_as_one_more_operator():
    before, after = load_mission(None, Changes()), load_mission(None, Changes(seat=USER.id))
    assert after.operators == (*before.operators, USER)
    assert USER.simulated is None
    with pytest.raises(InputError, match="sim_a is not a human"):
        load_mission(None, Changes(seat="sim_a"))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (SAMPLE + "polcy: random\n", [], "polcy"),
        (SAMPLE + "policy_settings: {no_such: 1}\n", [], "no_such"),
        (SAMPLE + "start_from: absent.csv\n", [], "start_from"),
        (SAMPLE.replace("to: habitat", "to: moon"), [], "moon"),
        (SAMPLE, ["--policy", "linucv"], "linucb"),
        (SAMPLE, ["--rovers", "0"], "rovers"),
        (SAMPLE, ["--rovers", "100"], "rovers"),
        (SAMPLE, ["--seed", "-1"], "seed"),
        (SAMPLE, ["--recoveries", "-1"], "recoveries"),
        (SAMPLE, ["--speed", "nan"], "--speed"),
        (SAMPLE, ["--network"], "--domain"),
        (SAMPLE, ["--domain", "233"], "--domain"),
        (SAMPLE, ["--domain", "3", "--only", "selecter"], "selector"),
        (SAMPLE, ["--operator", "you"], "--operator"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_bad_input_is_refused_before_anything_is_made(
    text, options, expected, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("ASSIST_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "mission.yaml"
    path.write_text(text)
    assert main(["run", str(path), "--headless", "--out", str(tmp_path / "out"), *options]) == 2
    assert expected in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [path]


def test_launch_defaults_are_the_defaults():
    assert read_arguments({name: text for name, (text, _) in ARGUMENTS.items()}) == Arguments()


def test_launch_arguments_are_read_from_text():
    given = read_arguments({"gui": "False", "record": "1", "seed": "0", "namespace": "/a/b_1"})
    assert given == Arguments(gui=False, record=True, seed=0, namespace="/a/b_1")


@pytest.mark.parametrize(
    ("name", "text"), [("gui", "maybe"), ("rovers", "two"), ("speed", "0"), ("namespace", "a b")]
)
def test_a_bad_launch_argument_is_named(name, text):
    with pytest.raises(InputError, match=f"^{name}: expected"):
        read_arguments({name: text})
