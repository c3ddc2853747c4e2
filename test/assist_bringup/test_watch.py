from assist_bringup.processes.watch import Watch
from assist_common.records import HelpRequest, Plan
from support.selector_bench import Bench, make_mission


def test_a_line_for_the_failure_the_choice_and_the_outcome_each_once(tmp_path):
    bench = Bench(tmp_path, operators=[{"id": "a", "simulated": {}}], recoveries=1)
    watch = Watch(bench.mission)
    request = HelpRequest(id="q", rover="r1", task_type="navigation", reason="stuck\x1b[2J\nok")
    outcome = bench.recover("q")
    lines = []
    for _ in range(2):
        lines += watch.hear_request(request) + watch.hear_decision(bench.decisions[0])
        lines += watch.hear_outcome(outcome)
    failure, choice, result = lines
    assert failure.endswith("FAILED navigation (difficulty 0): stuck [2J ok")
    assert f"asks a (simulated), chance 100%: {bench.decisions[0].why}" in choice
    assert "RECOVERED by a (simulated): score 1.00 in 10.0 s, reward 0.1000 [1 of 1]" in result
    assert (watch.over, watch.fault) == (True, "")


def test_the_run_ends_with_the_last_rover_and_a_fault_is_a_failure():
    watch = Watch(make_mission(rovers=["r1", "r2"]))
    watch.hear_plan(Plan(rover="r1", fault="overturned"))
    assert not watch.over
    watch.hear_plan(Plan(rover="r2", finished=True))
    assert (watch.over, watch.fault) == (True, "r1: overturned")
