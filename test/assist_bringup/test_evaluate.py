import csv
import json
from collections import defaultdict
from dataclasses import replace

import pytest

from assist_bringup.cli import main
from assist_data.report.page import Page
from assist_data.table import read_table, write_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "t.csv"
    options = ["--cohort", "specialists", "--operators", "6", "--events", "30"]
    assert main(["synthesize", *options, "--out", str(path)]) == 0
    return path


def evaluate(table, out, *options):
    return main(["evaluate", str(table), "--out", str(out), *map(str, options)])


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_summary_follows_from_the_files_and_the_seed(table, tmp_path, capsys):
    assert evaluate(table, tmp_path / "a", "--team-size", 3, "--teams", 10, "--json") == 0
    summary = json.loads(capsys.readouterr().out)
    reward = {(row.event, row.operator): row.productivity for row in read_table(table).rows}
    teams, lost = defaultdict(list), defaultdict(float)
    for row in rows(tmp_path / "a/teams.csv"):
        teams[row["team"]].append(row["operator"])
    choices = rows(tmp_path / "a/choices.csv")
    for row in choices:
        offered = {name: reward[row["event"], name] for name in teams[row["team"]]}
        lost[row["policy"]] += (max(offered.values()) - offered[row["operator"]]) / len(teams)
    assert len(choices) == 7 * 10 * 30
    assert {k: v["mean"] for k, v in summary["sizes"][0]["regret"].items()} == pytest.approx(lost)
    assert summary["simulated"] and len(summary["sharing"]) == 1
    assert "imulated" in (tmp_path / "a/report.html").read_text()

    options = ["--team-size", 3, "--teams", 10, "--policy", "LinUCB", "--workers", 1]
    evaluate(table, tmp_path / "b", *options)
    assert rows(tmp_path / "b/choices.csv") == [r for r in choices if r["policy"] == "linucb"]


def test_one_worker_and_two_write_the_same_files_with_names_kept_as_text(table, tmp_path):
    given = read_table(table).rows
    odd = [replace(row, event=f'{row.event}, "a"', operator=f"={row.operator}") for row in given]
    write_table(source := tmp_path / "odd.csv", odd)
    files = []
    for workers in (1, 2):
        out, options = tmp_path / str(workers), ["--team-size", 3, "--teams", 10]
        assert evaluate(source, out, *options, "--policy", "linucb", "--workers", workers) == 0
        files.append({path.name: path.read_bytes() for path in out.rglob("*.*")})
    assert files[0] == files[1] and "figure_5.svg" in files[0]
    choices = rows(out / "choices.csv")
    assert {row["event"] for row in choices} == {row.event for row in odd}
    assert {row["operator"] for row in choices} == {f"'{row.operator}" for row in odd}


def test_a_static_table_with_the_whole_pool_as_one_team(table, tmp_path):
    settings = tmp_path / "s.yaml"
    settings.write_text("static: {table: {navigation: sim_02, grasping: [sim_03, sim_01]}}")
    options = ["--policy", "static", "--policy", "random", "--settings", settings]
    assert evaluate(table, tmp_path / "a", *options, "--team-size", 6) == 0
    types = {row.event: row.task_type for row in read_table(table).rows}
    asked = {(types[r["event"]], r["operator"]) for r in rows(tmp_path / "a/choices.csv")[:30]}
    assert {pair for pair in asked if pair[0] != "sample_handling"} == {
        ("navigation", "sim_02"),
        ("grasping", "sim_03"),
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--team-size", 7], "--team-size 7 is larger than the pool of 6"),
        (["--team-size", 1], "--team-size"),
        (["--teams", 0], "--teams"),
        (["--seed", -1], "--seed"),
        (["--workers", 0], "--workers"),
        (["--workers", 2, "--scheduler", "tcp://127.0.0.1:1"], "leave it out"),
        (["--policy", "linusb"], "did you mean linucb"),
        (["--policy", "static"], "--settings"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(table, tmp_path, capsys, options, message):
    assert evaluate(table, tmp_path / "a", *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "a").exists()


def test_nothing_is_overwritten(table):
    before = table.read_text()
    assert main(["synthesize", "--out", str(table)]) == 2
    assert evaluate(table, table.parent) == 2
    assert table.read_text() == before


def test_ctrl_c_while_the_report_is_drawn_leaves_nothing(table, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Page, "draw", interrupt)
    assert evaluate(table, tmp_path / "a", "--policy", "random", "--workers", 1) == 130
    assert not (tmp_path / "a").exists()
