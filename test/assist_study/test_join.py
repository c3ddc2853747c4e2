import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_common import records as r
from assist_data.table import read_table
from assist_selector.journal import Journal
from assist_study.protocol.enrolment import enrol, open_study
from assist_study.protocol.model import subtask_id
from physio_bridge.markers import MarkerSender
from support.made_up_signals import write_xdf

rosbag2 = pytest.importorskip("rosbags.rosbag2", reason="needs rosbags")

BEGAN_S = 1_750_000_000  # 2025-06-15T15:06:40Z
OFFERS_S = (100, 230, 400)  # From then. The mission's clock runs slower.
TIMES_S = np.arange(0, 500, 0.25)
# Before each offer the level is its trial's number, and from the offer on it is far off.
LEVELS_US = np.select([(s - 60 < TIMES_S) & (s > TIMES_S) for s in OFFERS_S], [1.0, 2.0, 3.0], 50)


@pytest.fixture(autouse=True)
def markers(tmp_path, monkeypatch):
    """A study of two subjects with a sitting each. Returns the markers of p01's."""
    from support.foreign_bags import TOPICS, serialized, typestore

    monkeypatch.chdir(tmp_path)
    Path("short.yaml").write_text("trials: 6\nblock_size: 2\nlevels: [0, 0.02, 0.04]\n")
    protocol, sent = open_study(Path("study"), Path("short.yaml")), []
    outlet = SimpleNamespace(push_sample=sent.extend)
    lsl = SimpleNamespace(
        StreamInfo=lambda *_: None, StreamOutlet=lambda _: outlet, IRREGULAR_RATE=0
    )
    sender = MarkerSender(lsl, "p01")
    sender.since_s = 0
    for name in ("p01", "p02"):
        enrol(Path("study"), protocol, name, simulated=False)
        (sitting := Path("study", name, "sitting_001")).mkdir()
        journal = Journal(sitting / "journal.sqlite")
        with rosbag2.Writer(sitting / "bag", version=9) as bag:
            links = {
                kind: bag.add_connection(f"/{topic.name}", topic.type_name, typestore=typestore())
                for kind, topic in TOPICS.items()
            }
            for n, at_s in enumerate(OFFERS_S, start=1):
                case = {"id": n, "request_id": str(n), "operator": name, "task_type": "dock"}
                live = r.Candidate(
                    operator=name, indicator_names=("gsr_us", "own"), indicator_values=(9, 7)
                )
                decision = r.Decision(**case, stamp_s=at_s / 2, candidates=(live,))
                result = {"ending": "recovered", "score": 1.0, "duration_s": 10.0, "lesson": n}
                outcome = r.Outcome(**case, **result, decision_id=n, stamp_s=at_s / 2 + 10)
                journal.append(
                    r.HelpRequest(id=str(n), subtask_id=subtask_id(n - 1)), decision, outcome
                )
                for record, unix_s in ((decision, BEGAN_S + at_s), (outcome, BEGAN_S + at_s + 20)):
                    bag.write(links[type(record)], unix_s * 10**9, serialized(record))
                sender.offer(decision)
        journal.close()
    assert len(sent) == 3
    return sent


def write_log(stamps, name="a.csv"):
    rows = "".join(f"{stamp},{level}\n" for stamp, level in zip(stamps, LEVELS_US, strict=True))
    Path(name).write_text("time_s,gsr_us\n" + rows)


def local_stamps(ahead_s):
    return np.datetime64(BEGAN_S + ahead_s, "s") + (1000 * TIMES_S).astype("m8[ms]")


def joined(capsys, *arguments):
    assert main(["join", "study", *arguments, "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    rows = read_table(Path(summary["table"])).rows
    assert all(row.indicators["own"] == 7 and "attention" in row.indicators for row in rows)
    assert [row.indicators["gsr_us"] for row in rows if row.operator == "p02"] == [9] * 3
    return summary, [row.indicators.get("gsr_us") for row in rows if row.operator == "p01"]


@pytest.mark.parametrize(
    ("stamps", "options"),
    [
        (BEGAN_S - 40 + TIMES_S, ["--offset-s", "5", "--offset-s", "p01=-40"]),
        (local_stamps(7230), ["--offset-s", "a.csv=30", "--utc-offset-h", "2"]),
        (TIMES_S, ["--start", "2025-06-15T17:06:40+02:00"]),
    ],
)
def test_by_clock_each_trial_gets_what_came_before_its_offer(capsys, stamps, options):
    write_log(stamps)
    summary, levels = joined(capsys, "p01=a.csv", *options)
    assert levels == [1, 2, 3] and summary["recordings"][0]["coverage"]["gsr_us"] == 3
    assert (
        "gsr_us: 3 of 3"
        in Path(summary["report"]).with_name("report_files").joinpath("figure_1.svg").read_text()
    )


def test_by_markers_and_a_trial_without_one_is_blank(capsys, markers):
    pytest.importorskip("pyxdf", reason="needs pyxdf")
    cues = ("cues", "", "", [7000.0, 7100.0, 7400.0], ["{", markers[0], markers[2]])
    write_xdf(Path("a.xdf"), [("skin", "EDA", "uS", 7000 + TIMES_S, LEVELS_US), cues])
    summary, levels = joined(capsys, "p01=a.xdf")
    assert levels == [1, None, 3] and "1 of 3 trials have no marker" in summary["notes"][0]
    assert summary["recordings"][0]["start"] == "2025-06-15T15:06:40.000+00:00"
    assert (
        main(["join", "study", "p02=a.xdf"]) == 2 and "another subject" in capsys.readouterr().err
    )


def test_a_minutes_value_counts_only_once_the_minute_is_over(capsys):
    rows = "".join(f"{BEGAN_S + 60 * n},{n + 1}\n" for n in range(9))
    Path("a.csv").write_text("timestamp_unix,eda_scl_usiemens\n" + rows)
    assert joined(capsys, "p01=a.csv", "--offset-s", "0")[1] == [1, 3, 6]


@pytest.mark.parametrize(
    ("stamps", "arguments", "message"),
    [
        (BEGAN_S + TIMES_S, ["p01=a.csv"], "--offset-s 0"),
        (BEGAN_S + TIMES_S, ["p01=a.csv", "--offset-s", "3600"], "none of the offers"),
        (local_stamps(0), ["p01=a.csv", "--offset-s", "0"], "--utc-offset-h"),
        (TIMES_S, ["p01=a.csv", "--offset-s", "0"], "--start"),
        (TIMES_S, ["p01=a.csv", "--start", "2025-06-15T15:06:40"], r"+01:00"),
        (TIMES_S, ["p01=a.csv", "--offset-s", "p1=3"], "name a joined subject"),
        (TIMES_S, ["p01=a.csv", "--offset-s", "nan"], "write seconds"),
        (TIMES_S, ["a.csv"], "p01, p02"),
    ],
)
def test_nothing_about_a_clock_is_guessed(capsys, stamps, arguments, message):
    write_log(stamps)
    assert main(["join", "study", *arguments]) == 2
    assert message in capsys.readouterr().err and not Path("join_001").exists()
