"""What `assist run --web` starts, and whom its link signs in."""

import re

import pytest

from assist_bringup.cli import main
from assist_bringup.processes import running
from assist_common.mission.file import read_mission
from assist_server.accounts.logins import Logins
from support.browser import spare_port


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Returns the exit status, and the nodes that would have been started."""
    nodes, mission = {}, tmp_path / "mission.yaml"
    mission.write_text("rovers: [{id: cart, external: true}]\noperators: [{id: pat}]")
    monkeypatch.setattr(running, "runtime_for", lambda mission: None)
    monkeypatch.setattr(
        running, "run_processes", lambda all, *_, **__: nodes.update({p.node: p for p in all}) or 0
    )
    return lambda *more: (main(["run", str(mission), "--out", str(tmp_path / "out"), *more]), nodes)


@pytest.mark.parametrize(
    ("options", "name", "seated"),
    [
        ([], "you", True),
        (["--operator", "pat"], "pat", True),
        (["--headless"], "supervisor", False),
    ],
)
def test_the_link_is_for_whoever_started_the_run(run, tmp_path, options, name, seated):
    status, nodes = run("--web", str(spare_port()), *options)
    assert (status, "web" in nodes, "console" in nodes) == (0, True, False)
    key = re.search(r"http://127.0.0.1:\d+/enter/(\S+)", " ".join(nodes["web"].greeting))[1]
    assert Logins(tmp_path / "out", float, print).linked(key) == name
    operators = read_mission(tmp_path / "out" / "mission.yaml").operators
    assert (name in [each.id for each in operators]) == seated


def test_an_open_address_is_refused_before_anything_is_written(run, tmp_path):
    assert run("--web", f"0.0.0.0:{spare_port()}") == (2, {})
    assert not (tmp_path / "out").exists()
