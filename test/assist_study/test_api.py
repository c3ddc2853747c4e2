import json
import shutil
from pathlib import Path

import pytest

pytest.importorskip("statsmodels", reason="the Python API needs pandas and statsmodels")

from assist_selector.policies.fixed import Random
from assist_selector.policies.registry import make_policy
from assist_study import api

ROOT = Path(__file__).parents[2]
TABLE = api.synthesize("dropouts", operators=5, events=20)


def test_the_notebook_runs(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "__main__"}
    for cell in json.loads((ROOT / "examples/analysis.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["analysis"].answers.set_index("key").yes["1b"]
    last = names["curves"].iloc[-1]
    assert last["calmest"] < last["random"]
    assert not names["policies"]["calmest"].rates


def test_a_frame_reads_back_whatever_its_order_and_index():
    assert api.read(TABLE).equals(TABLE)
    turned = TABLE.sort_values(["event", "operator"], ascending=[False, True])
    assert api.read(turned.set_index(["event", "operator"])).equals(TABLE)


def test_an_object_a_maker_and_a_name_give_the_same_regret():
    policies = {"a": "LinUCB", "b": make_policy("linucb"), "c": lambda: make_policy("linucb")}
    found = api.evaluate(TABLE, policies | {"d": Random}, team_sizes=[3], workers=1)
    regret = found.regret.pivot(index="team", columns="policy", values="regret")
    assert regret.a.equals(regret.b) and regret.a.equals(regret.c) and not regret.a.equals(regret.d)
    assert found.curves.regret[19] == pytest.approx(regret.a.mean())
    assert found.differences.simulated.all()


def test_replay_takes_an_object_and_says_when_the_run_is_too_short(tmp_path):
    pytest.importorskip("rosbags", reason="reading bags needs rosbags")
    run = shutil.copytree(ROOT / "test/formats/v1", tmp_path / "run")
    found = api.replay(run, {"name": "random", "object": Random()}).set_index("policy")
    assert found.value["name"].tolist() == found.value["object"].tolist()
    assert found.value["recorded"] > 0
    assert set(found.verdict["object"]) == {"unknown"}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.read(TABLE.assign(duration_s=0)), "^DataFrame, as CSV: line 2: duration_s"),
        (lambda: api.analyze(TABLE.drop(columns="score")), "no column score"),
        (lambda: api.evaluate(TABLE[1:]), "missing a row"),
        (lambda: api.evaluate(TABLE, [Random()]), "label"),
        (lambda: api.evaluate(TABLE, {"mine": 3}), "appraise"),
        (lambda: api.evaluate(TABLE, teams=0), "teams"),
        (lambda: api.synthesize(events=0), "events"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(api.InputError, match=cause):
        call()
