from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import InputError
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.mission.file import default_mission_path, read_mission, write_mission
from assist_common.mission.model import MAX_ROBOTS, Mission
from assist_common.mission.team import Rover
from assist_common.settings import parse, unparse

BASE = "rovers: [{id: r, external: true}]\noperators: [{id: a}]\n"
DEFAULT = read_mission(default_mission_path())


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mission.yaml"
    path.write_bytes(text.encode(encoding))
    return read_mission(path)


def test_a_written_mission_reads_back_the_same(tmp_path):
    write_mission(DEFAULT, tmp_path / "copy.yaml")
    assert read_mission(tmp_path / "copy.yaml") == DEFAULT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "polcy: random", "polcy: unknown key; did you mean policy"),
        (BASE + "help: {offer_timeout_s: -1}", "help.offer_timeout_s: expected a number from"),
        (BASE + "help: {offer_timeout_s: .nan}", "help.offer_timeout_s: expected a number"),
        (BASE + "seed: 1.5", "seed: expected a whole number"),
        (BASE + "seed: 1\nseed: 2", "line 4: seed is given twice"),
        (BASE + "version: 2", "version: expected one of 1"),
        (BASE + "goals: [{tasks: [{}]}]", r"goals\[0\].tasks\[0\].subtasks: missing"),
        (
            "operators: [{id: a}]\ngoals: [{tasks: [&t {subtasks: [&s {type: drilling}"
            + ", *s" * 99
            + "]}"
            + ", *t" * 10
            + "]}]",
            "goals: 1100 subtasks are past the limit",
        ),
        (BASE + "help:\n\toffer_timeout_s: 1", "line 4: .*no tabs"),
        (BASE + "name: " + "[" * 5000, "limit of 20 levels"),
        (BASE + "name: &a [*a]", "limit"),
        (BASE + "name: !!python/object/apply:os.getcwd []", "line 3"),
        ("operators: [{id: a}]", "goals: missing"),
        ("operators: [{id: a}, {id: a}]", "the id a is used 2 times"),
        ("operators: [{id: a/b}]", r"operators\[0\].id: expected up to 64 letters"),
        ("operators: [{id: autonomy}]", r"operators\[0\].id: autonomy stands for"),
        ("", "top level: expected keys"),
        ("#" * 1_000_001, "larger than the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_is_refused_naming_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=f"mission.yaml: .*{message}"):
        read(tmp_path, text)


def test_aliases_cannot_blow_up(tmp_path):
    lines = ["a0: &a0 [1, 1]"] + [f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 40)]
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, "\n".join(lines))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_and_people_type_them(tmp_path, encoding):
    text = (BASE + "Name: Café\nhelp: {Offer_Timeout_s: 1e1}\nstart_from: x.csv").replace(
        "\n", "\r\n"
    )
    mission = read(tmp_path, text, encoding)
    assert (mission.name, mission.help.offer_timeout_s) == ("Café", 10)
    assert mission.start_from == tmp_path / "x.csv"


JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5) | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@given(st.data(), JUNK)
def test_any_value_anywhere_is_either_taken_whole_or_refused(data, junk):
    node = document = unparse(DEFAULT)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.booleans())):
            break
        node = node[key]
    node[key] = junk
    try:
        mission = parse(Mission, document)
    except InputError as error:
        assert ": " in str(error)
    else:
        again = parse(Mission, yaml.safe_load(yaml.safe_dump(unparse(mission), sort_keys=False)))
        assert repr(again) == repr(mission)


def test_the_largest_fleet_of_agents_is_read_back(tmp_path):
    rovers = [{"id": f"cart_{number}", "remote": True} for number in range(MAX_ROBOTS)]
    team = {"rovers": rovers, "operators": [{"id": "ana"}]}
    write_mission(mission := parse(Mission, team), tmp_path / "mission.yaml")
    assert read_mission(tmp_path / "mission.yaml") == mission


def test_an_apprentice_gives_each_simulated_rover_a_scanner():
    rovers = Rover(id="mars"), Rover(id="cart", external=True)
    mission = replace(DEFAULT, rovers=rovers, apprentice=ApprenticeSettings())
    assert [rover.scan_topic for rover in mission.rovers] == ["mars/scan", None]
