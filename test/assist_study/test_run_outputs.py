import json

import numpy as np
import pytest
from matplotlib.image import imsave

from assist_bringup.cli import main
from assist_common import records as r
from assist_common.topics import Delivery
from assist_data.bag.writer import BagWriter, Channel
from assist_data.table import read_table
from assist_study.runs.log import RunLog, read_run
from assist_study.runs.outputs import write_run_outputs
from assist_study.runs.report.ground import Track
from assist_study.runs.report.times import RoverTime, Times
from support.scripted_runs import scripted_run


def test_a_run_gets_its_table_report_and_closed_bag(tmp_path):
    scripted_run(tmp_path, 12, unruly=True, name="<script>$x^{$")
    imsave(tmp_path / "site.png", np.zeros((4, 4)))
    (tmp_path / "site.json").write_text('{"version": 1, "size_m": 80}')
    track = (
        "time_s,rover,x_m,y_m,mode\n1000,rover_1,0,0,autonomy\n1001,rover_1,1,1,operator\n1002,ro"
    )
    (tmp_path / "track.csv").write_text(track)
    channel = Channel("/a", "std_msgs/msg/Empty", "", Delivery.EVENTS)
    BagWriter(tmp_path / "bag", [channel]).write([(channel, 1, b"")])

    assert "did not close the bag" in write_run_outputs(tmp_path)[0]
    assert (tmp_path / "bag" / "metadata.yaml").exists()
    log, rows = read_run(tmp_path), read_table(tmp_path).rows
    assert len(log.outcomes) > len(rows) == 12
    for row, (decision, outcome) in zip(rows, log.recoveries(), strict=True):
        (chosen,) = (c for c in decision.candidates if c.operator == row.operator)
        assert row.productivity == pytest.approx(outcome.reward)
        assert row.indicators == {"workload": chosen.indicator_values[0]}
        assert row.simulated
    html = (tmp_path / "report.html").read_text()
    assert html.count("<img") == 3
    assert "<script" not in html
    assert "Simulated people" in html
    assert "reassigned by hand" in html

    (tmp_path / "report.html").write_text("from the middle of the run")
    assert write_run_outputs(tmp_path) == []
    assert "Each choice" in (tmp_path / "report.html").read_text()


def test_a_run_with_no_recoveries(tmp_path):
    write_run_outputs(scripted_run(tmp_path, 0))
    assert read_table(tmp_path).rows == ()
    assert "Nobody was asked" in (tmp_path / "report.html").read_text()


def test_a_rovers_time_is_shared_out(tmp_path):
    log = RunLog(tmp_path, r.RunInfo(sim_time=True))
    first, second = {"request_id": "a", "rover": "r"}, {"request_id": "b", "rover": "r"}
    log.add(
        [
            r.HelpRequest(stamp_s=10, id="a", rover="r"),
            r.Decision(stamp_s=12, id=1, **first),
            r.Outcome(stamp_s=15, id=1, decision_id=1, duration_s=3, pickup_s=3, **first),
            r.Decision(stamp_s=15, id=2, **first),
            r.Outcome(
                stamp_s=40, id=2, decision_id=2, duration_s=25, pickup_s=5, final=True, **first
            ),
            r.HelpRequest(stamp_s=90, id="b", rover="r"),
            r.Decision(stamp_s=90, id=3, **second),
            r.Reply(stamp_s=93, lease_id=3, answer="accept"),
        ]
    )
    time_s = np.arange(101.0)
    held = (time_s >= 50) & (time_s < 58) | (time_s == 11)
    times = Times(log, {"r": Track(time_s, time_s, time_s, held, held)})
    assert times.of_rover("r") == RoverTime(2, 52, 10 + 3, 20 + 7, 8)
    stop = r.Stop(stamp_s=30, owner="ann", origin="console")
    log.add([stop, r.Release(stamp_s=45, sender="ann", stops=(stop,))])
    assert Times(log, {}).of_rover("r") == RoverTime(2, 55, 10 + 3, 20, 5)


def test_runs_are_exported_one_after_another_and_none_twice(tmp_path, capsys):
    first, second = (scripted_run(tmp_path / str(seed), 4, seed=seed) for seed in (1, 2))
    command = ["export", str(first), str(second), str(first / "journal.sqlite"), "--json"]
    command += ["--out", str(tmp_path / "table.csv")]
    assert main(command) == 0
    assert "same run" in json.loads(capsys.readouterr().out)["notes"][0]
    assert [row.event for row in read_table(tmp_path / "table.csv").rows] == list("12345678")
    assert main(command) == 2
