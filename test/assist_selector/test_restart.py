"""What a selector comes back with: from a snapshot, an older journal, or a policy that failed."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from assist_common.errors import InputError
from assist_common.mission.file import read_mission
from assist_common.records import Instruction, Outcome
from assist_selector import snapshot, startup
from assist_selector.journal import FILE_NAME, Journal, read_journal
from assist_selector.policies.base import Appraisal, Situation
from assist_selector.policies.fixed import Random
from support.selector_bench import Bench, make_mission, stop

PROBE = Situation("navigation", 1.0, {"a": {}, "b": {}})


def keep_snapshot(bench):
    snapshot.write_snapshot(bench.folder, bench.selector.state, bench.selector.journal.mark())


def described(bench):
    return repr((asdict(bench.selector.state.policy.appraise(PROBE)), bench.board))


@pytest.fixture
def entries_read(monkeypatch):
    read = []

    def counting(path, after):
        for entry in read_journal(path, after):
            read.append(entry)
            yield entry

    monkeypatch.setattr(startup, "read_journal", counting)
    return read


@pytest.mark.parametrize("policy", ["adaptive", "linucb", "kl_ucb", "random"])
def test_a_restart_reads_only_what_came_after_the_snapshot(tmp_path, entries_read, policy):
    bench = Bench(tmp_path, policy=policy, rovers=["r1", "r2"])
    for number in range(8):
        bench.recover(f"q{number}", seconds=5 + number)
    stop(bench.selector, "r2")
    bench.ask("open")
    keep_snapshot(bench)
    bench.reply("accept")
    before = described(bench)
    bench.restart()
    assert (described(bench), len(entries_read)) == (before, 1)


@pytest.mark.parametrize("fault", ["cut", "other code", "ahead of the journal"])
def test_a_snapshot_that_does_not_fit_is_passed_over(tmp_path, entries_read, monkeypatch, fault):
    bench = Bench(tmp_path)
    bench.recover("q")
    keep_snapshot(bench)
    path = tmp_path / snapshot.FILE_NAME
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:-1])
    elif fault == "other code":
        monkeypatch.setattr(snapshot, "_code", lambda _: b"newer")
    else:
        snapshot.write_snapshot(tmp_path, bench.selector.state, (5, 0))
    bench.restart()
    assert (len(entries_read), bench.selector.state.lessons) == (5, 1)


def test_a_journal_of_version_1_resumes_with_its_stops(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "formats" / "v1", tmp_path / "run")
    before = list(read_journal(run / FILE_NAME))
    mission = read_mission(run / "mission.yaml")
    first = mission.rovers[0]
    mission = replace(mission, rovers=(first, replace(first, id="other")))
    orders = [
        Instruction(action="pause"),
        Instruction(action="resume"),
        Instruction(action="stop", sender="supervisor"),
        Instruction(action="resume", sender="anybody", rover="other"),
    ]
    Journal(run / FILE_NAME).append(*orders)
    bench = Bench(run, mission)
    assert (bench.board.halted, bench.board.paused) == ((first.id,), False)
    assert bench.board.recoveries == 6
    assert list(read_journal(run / FILE_NAME))[:-1] == before + orders  # Then the new revision.


def test_a_service_may_change_its_operators_and_rovers_but_not_its_policy(tmp_path):
    bench = Bench(tmp_path, operators=["a"], rovers=["r1", "r2"])
    bench.recover("done")
    bench.ask("offered")
    bench.ask("queued", "r2")
    bench.selector.hear_instruction(Instruction(action="pause"))
    bench.mission, bench.present = make_mission(operators=["b"], name="Later"), {"b": True}
    bench.restart(service=True)
    bench.wait(1)
    assert [o.ending for o in bench.outcomes[-2:]] == ["revoked", "withdrawn"]
    bench.selector.hear_instruction(Instruction(action="unpause"))
    bench.wait(0)
    assert bench.decisions[-1].operator == "b"
    bench.mission = replace(bench.mission, policy="random")
    with pytest.raises(InputError, match="its policy was 'linucb'"):
        bench.restart(service=True)


class Broken(Random):
    method = ""
    learned = 0

    def appraise(self, situation):
        if self.method == "appraise":
            raise KeyError("sensor")
        return Appraisal([0], [0], [2]) if self.method == "shape" else super().appraise(situation)

    def explain(self, situation, operator):
        return 1 / (self.method != "explain")

    def learn(self, lesson):
        self.learned += 1 // (self.method != "learn")


@pytest.mark.parametrize("method", ["learn", "appraise", "shape", "explain"])
def test_a_plug_in_that_raises_is_named_and_requests_flow(tmp_path, monkeypatch, method):
    monkeypatch.setattr(startup, "make_policy", lambda *_: Broken())
    monkeypatch.setattr(Broken, "method", method)
    bench = Bench(tmp_path, policy="mine")
    bench.recover("q1")
    bench.restart()
    bench.recover("q2")
    assert "policy mine" in bench.selector.state.policy.fault
    assert "Broken" in bench.selector.state.policy.fault
    assert (bench.decisions[-1].method == "fallback") == (method in ("appraise", "shape"))
    stored = [e for e in read_journal(tmp_path / FILE_NAME) if isinstance(e, Outcome)]
    assert [(o.ending, o.lesson) for o in stored] == [("recovered", 1), ("recovered", 2)]
    monkeypatch.setattr(Broken, "method", "")
    bench.restart()
    assert (bench.selector.state.policy.fault, bench.selector.state.policy.policy.learned) == (
        "",
        2,
    )
