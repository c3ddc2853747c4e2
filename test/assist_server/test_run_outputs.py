import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from matplotlib.image import imsave

from assist_bringup.cli import main
from assist_common.topics import Delivery
from assist_data.bag.channel import Channel, Message
from assist_data.bag.writer import BagWriter
from assist_data.table import read_table
from assist_server.runs.log import read_run
from assist_server.runs.outputs import write_run_outputs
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
    writer = BagWriter(tmp_path / "bag", [channel])
    writer.write([Message(channel, 1, b"")])
    writer.leave()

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
    assert html.count("<img") == 4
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


@pytest.mark.parametrize("command", ["report", "export"])
def test_a_damaged_journal_with_no_bag_gives_what_is_left_and_exits_1(tmp_path, capsys, command):
    run, out = scripted_run(tmp_path / "run", 12), tmp_path / "out"
    with closing(sqlite3.connect(run / "journal.sqlite")) as journal, journal:
        last = "SELECT max(number) FROM entries WHERE kind = 'Outcome'"
        journal.execute(f"UPDATE entries SET crc = 0 WHERE number = ({last})")
    assert main([command, str(run), "--out", str(out)]) == 1
    assert out.exists() and "damaged" in capsys.readouterr().out


def test_runs_are_exported_one_after_another_and_none_twice(tmp_path, capsys):
    first, second = (scripted_run(tmp_path / str(seed), 4, seed=seed) for seed in (1, 2))
    command = ["export", str(first), str(second), str(first / "journal.sqlite"), "--json"]
    command += ["--out", str(tmp_path / "table.csv")]
    assert main(command) == 0
    assert "same run" in json.loads(capsys.readouterr().out)["notes"][0]
    assert [row.event for row in read_table(tmp_path / "table.csv").rows] == list("12345678")
    assert main(command) == 2
