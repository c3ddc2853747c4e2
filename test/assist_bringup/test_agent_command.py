"""`assist robot`, and what `assist agent` refuses before it starts."""

import json
import time

import pytest

from assist_bringup.cli import main
from assist_common.link.wire import DeniedError
from assist_common.mission.enrolled import read_enrolled
from assist_server.gateway import credentials


@pytest.fixture
def robot(tmp_path, capsys):
    def run(*arguments, status=0):
        assert main(["robot", *arguments, "--state", str(tmp_path), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def states(robot):
    return {each["name"]: each["state"] for each in robot("list")["robots"]}


def trade(folder, proof, credential, later_s=0):
    with credentials.editing_credentials(folder) as robots:
        return credentials.traded(robots, proof, credential, time.time() + later_s)


def test_a_robots_life(robot, tmp_path):
    (tmp_path / "address.txt").write_text("https://assist.example")
    added = robot("add", "cart")
    assert f"--server https://assist.example --code {added['code']} " in added["command"]
    assert states(robot) == {"cart": "invited"} and read_enrolled(tmp_path)[0].remote
    with pytest.raises(DeniedError, match=r"expired; .* assist robot add cart"):
        trade(tmp_path, added["code"], "a", credentials.CODE_LIFE_S)
    assert trade(tmp_path, added["code"], "a") == "cart"
    assert states(robot) == {"cart": "enrolled"}

    again = robot("add", "cart")["code"]
    assert credentials.read_credentials(tmp_path)["cart"].credential == "a"
    with pytest.raises(DeniedError, match="cannot be used again"):
        trade(tmp_path, robot("add", "tug")["code"], "a")
    robot("revoke", "cart")
    with pytest.raises(DeniedError, match="no such code"):
        trade(tmp_path, again, "b")
    assert states(robot) == {"cart": "revoked", "tug": "invited"}
    assert [rover.id for rover in read_enrolled(tmp_path)] == ["tug"]
    assert trade(tmp_path, robot("add", "cart")["code"], "b") == "cart"
    assert (tmp_path / "credentials.json").stat().st_mode & 0o077 == 0


def test_a_robot_whose_velocity_would_move_another_is_not_added(robot, tmp_path):
    other = "{id: r1, external: true, cmd_vel_topic: /cart/cmd_vel}"
    (tmp_path / "mission.yaml").write_text(f"{{rovers: [{other}], operators: [{{id: ann}}]}}")
    assert "would move the other" in robot("add", "cart", status=2)
    assert not read_enrolled(tmp_path) and not credentials.read_credentials(tmp_path)


def test_bad_input_changes_nothing(robot, tmp_path):
    robot("add", "cart")
    before = (tmp_path / "credentials.json").read_bytes()
    assert "did you mean cart" in robot("revoke", "carts", status=2)
    assert "no credential to rotate" in robot("rotate", "cart", status=2)
    assert "a robot cart already" in robot("add", "Cart", status=2)
    assert "letters" in robot("add", "../cart", status=2)
    assert "needs a name" in robot("add", status=2)
    assert "unencrypted" in robot("add", "tug", "--server", "http://assist.example", status=2)
    assert (tmp_path / "credentials.json").read_bytes() == before
    (tmp_path / "credentials.json").write_bytes(before[:30])
    assert "credentials.json" in robot("add", "tug", status=2)
    assert (tmp_path / "credentials.json").read_bytes() == before[:30]


@pytest.mark.parametrize(
    ("entry", "options", "words"),
    [
        ("{}", [], "give --server"),
        ("{}", ["--server", "https://localhost"], "give --code"),
        ("{}", ["--domain", "300"], "--domain: expected 0 to"),
        ("max_sped_mps: 1", [], "cart.yaml: max_sped_mps: unknown key; did you mean"),
        ("priority: 2", [], "the service decides that"),
        ("[{id: a}, {id: b}]", [], "expected one entry"),
    ],
)
def test_the_agent_explains_what_is_missing(tmp_path, capsys, monkeypatch, entry, options, words):
    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    (tmp_path / "cart.yaml").write_text(entry)
    assert main(["agent", str(tmp_path / "cart.yaml"), "--state", str(tmp_path), *options]) == 2
    assert words in capsys.readouterr().err
