import json
from pathlib import Path

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_data.table import Row, Table
from assist_study.planning.assumptions import Assumptions, from_pilot
from assist_study.planning.power import power_curves
from assist_study.planning.subjects import simulate
from assist_study.protocol.model import Study
from assist_study.workers import Workers


@pytest.fixture
def power(tmp_path):
    (tmp_path / "study.yaml").write_text("trials: 40")
    start = ["power", str(tmp_path / "study.yaml"), "--out", str(tmp_path / "out")]
    return lambda options: main([*start, *options.split()])


def test_power_grows_with_subjects_and_only_where_there_is_an_effect(power, tmp_path, capsys):
    options = "--subjects 12 3 --effect attention=-0.4 --simulations 20 --workers 2 --json"
    assert power(options) == 0
    result = json.loads(capsys.readouterr().out)
    shares = {(p["subjects"], p["question"]): p["power"] for p in result["results"]}
    assert shares[3, "1a"] < 0.5 and shares[12, "1a"] > 0.8 and shares[12, "1b"] < 0.2
    assert (result["needed"]["1a"], result["needed"]["1b"]) == (12, None)
    assert {path.suffix for path in (tmp_path / "out/report_files").iterdir()} == {".svg", ".csv"}
    assumed = Assumptions(attention=-0.4)
    alone = power_curves(Study(trials=40), assumed, [3], simulations=20, seed=0, workers=Workers(1))
    assert [point.power for point in alone.points] == list(shares.values())[:3]


def test_a_pilot_gives_back_what_it_was_made_from():
    made = {"attention": -0.3, "workload": 0.1, "physiology": -0.08, "block_sd": 0.15}
    made |= {"noise_sd": 0.25, "operator_sd": 0.1, "missing": 0.2}
    trials = simulate(Study(), 30, Assumptions(**made), np.random.default_rng(0))
    columns = {name: values.tolist() for name, values in trials.columns.items()}
    rows = [
        Row(
            str(trials.trial[n]),
            str(who),
            *(columns[name][n] for name in ("task_type", "difficulty", "productivity")),
            1.0,
            {name: columns[name][n] for name in trials.indicators},
        )
        for n, who in enumerate(trials.operators)
    ]
    values, notices = from_pilot(Table(Path(), tuple(rows), trials.indicators))
    assert {name: values[name] for name in made} == pytest.approx(made, abs=0.035)
    assert "uncertain" in notices[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--subjects 1", "--subjects"),
        ("--subjects 5 --effect atention=1", "did you mean attention"),
        ("--subjects 5 --effect attention=10%", "NAME=NUMBER"),
        ("--subjects 5 --effect attention=nan", "attention"),
        ("--subjects 5 --effect dropout=2", "dropout"),
        ("--subjects 5 --simulations 0", "--simulations"),
        ("--subjects 5 --pilot absent.csv", "absent.csv"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(power, tmp_path, capsys, options, message):
    assert power(options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
