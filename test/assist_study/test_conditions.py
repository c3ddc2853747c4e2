"""A study's own conditions, from its file to its analysis."""

import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_common.errors import InputError
from assist_common.resources import resource
from assist_common.yaml_file import read_settings
from assist_data.table import Row, read_table, write_table
from assist_study.protocol.drawing import draw_team, orders, under
from assist_study.protocol.model import Study
from support.study_rig import Sitting, short_study

BASE = "trials: 4\nblock_size: 1\nbaseline_s: 1\ngap_s: 1\ntask_types: [grasping]\n"
TWO = """
practice_trials: 1
conditions:
  limit:
    short: {help: {recovery_limit_s: 30}, instructions: Be quick.}
    long: {}
  delay:
    none: {}
    0.5: {operators: {link_delay_s: 0.25}}
"""
EXAMPLE = read_settings(Study, resource("config", "study_mode_delay.yaml"))


def test_each_condition_comes_equally_often_in_each_place_and_after_each_other():
    teams = [draw_team(EXAMPLE, f"s{n}", simulated=False, order=n) for n in range(orders(EXAMPLE))]
    rows = [[tuple(each.values()) for each in team.conditions] for team in teams]
    assert len(rows) == 4 and all(len(set(place)) == 4 for place in zip(*rows, strict=True))
    assert list(Counter(pair for row in rows for pair in pairwise(row)).values()) == [1] * 12


def test_each_period_has_its_keys_its_practice_and_its_columns(tmp_path):
    study, protocol = short_study(tmp_path, TWO, BASE)
    sittings = [Sitting(study, protocol, "a").run() for _ in range(4)]
    assert main(["export", str(study), "--out", str(tmp_path / "t.csv")]) == 0
    rows = read_table(tmp_path / "t.csv").rows
    assert len({(r.details["condition_limit"], r.details["condition_delay"]) for r in rows}) == 4
    for sitting, row in zip(sittings, rows, strict=True):
        short, mission = row.details["condition_limit"] == "short", sitting.mission
        assert mission.help.recovery_limit_s == (30 if short else 150)
        assert any("Be quick." in briefing.text for briefing in sitting.briefings) == short
        delay_s = {"none": 0, "0.5": 0.25}[row.details["condition_delay"]]
        assert mission.operators[0].link_delay_s == delay_s
        assert [name.partition("_")[0] for name in sitting.starts] == ["practice", "trial"]
        assert any("Practice is over" in briefing.text for briefing in sitting.briefings)
    assert not any("incidents" in row.details for row in rows)
    assert "condition_limit,factor," in (tmp_path / "t_codebook.csv").read_text()


def test_a_team_has_each_policy_under_each_condition(tmp_path):
    more = "team: {size: 2, policies: [adaptive, random]}\nconditions: {x: {a: {}, b: {seed: 1}}}"
    study, protocol = short_study(tmp_path, more, BASE)
    parts = [Sitting(study, protocol, "t").run().part for _ in range(4)]
    assert len({(part.policy, part.condition["x"]) for part in parts}) == 4


def test_on_another_site_the_trials_are_staged_again(tmp_path):
    text = BASE.replace("grasping", "navigation")
    study, protocol = short_study(tmp_path, "conditions: {x: {a: {site: {seed: 5}}, b: {}}}", text)
    first, second = (Sitting(study, protocol, name) for name in "ab")
    assert under(protocol, first.team, first.mission).trials != protocol.trials
    assert under(protocol, second.team, second.mission) == protocol


@pytest.mark.parametrize(
    ("level", "message"),
    [
        ("{help: {mode: [path]}}", r"conditions.x.a.help.mode: unknown key; did you mean modes"),
        ("{operators: {link_delay_s: 99}}", "link_delay_s: expected a number from 0 to 60"),
        ("{operators: {link_delay_s: 1.3}}", "set help.drive_round_trip_s to 3.6"),
        ("{operators: [{id: b}]}", "expected keys with values"),
        ("{record: {raw_physiology: true}}", "subjects consent to it once"),
        ("{seed: 2}", "conditions.y.c.seed: .* conditions.x.a sets it too"),
    ],
)
def test_a_bad_level_is_refused_before_anybody_sits(tmp_path, level, message):
    more = "conditions: {x: {a: LEVEL, b: {}}, y: {c: {seed: 1}, d: {}}}".replace("LEVEL", level)
    with pytest.raises(InputError, match=message):
        short_study(tmp_path, more, BASE)


def made_up_rows(order_of):
    """A path takes 20 s less of a person's time, and delay slows only driving."""
    rng = np.random.default_rng(0)
    for subject in range(12):
        team = draw_team(EXAMPLE, f"s{subject}", simulated=True, order=order_of(subject))
        for trial in range(24):
            mode, delay = team.conditions[trial // 6].values()
            slow = 15 * (mode == "drive" and delay != "0 s")
            duration_s = 40 + subject + slow + rng.normal(0, 2)
            row = Row(str(trial), team.id, "navigation", 1, 1, duration_s, simulated=True)
            human_s = str(duration_s - 20 * (mode == "path"))
            details = {"human_s": human_s, "condition_mode": mode, "condition_delay": delay}
            yield replace(row, details=details)


@pytest.mark.parametrize("balanced", [True, False])
def test_the_analysis_reports_each_factor_and_their_crossing(tmp_path, capsys, balanced):
    pytest.importorskip("statsmodels")
    write_table(tmp_path / "t.csv", made_up_rows(lambda subject: subject % 4 if balanced else 0))
    assert main(["analyze", str(tmp_path / "t.csv"), "--outcome", "human_s", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["conditions"]
    assert list(found["answers"]) == ["mode", "delay", "mode:delay"]
    start = "Yes" if balanced else "This table cannot say"
    assert all(answer.startswith(start) for answer in found["answers"].values())
    means = [cell["means"]["human_s"] for cell in found["cells"]]
    assert means == pytest.approx([45.5, 60.5, 25.5, 25.5], abs=0.7)
