import csv
import json
from dataclasses import replace
from datetime import time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import InputError
from assist_data.cells import split_unit, written_s
from assist_data.column_names import INDICATORS, Reading
from assist_data.table import Row, read_table, write_table
from physio_bridge.signals import PHYSIOLOGY
from support.samples import SAMPLES

LOG = Reading(needs=("duration_s",), is_log=True, drop_blank=True)
PSYCHOPY = Reading(
    columns={"event": "stimulus", "operator": "participant", "task_type": "condition"}
    | {"difficulty": "level", "score": "resp.corr", "duration_s": "resp.rt"}
)
TRIALS = list(csv.DictReader((SAMPLES / "psychopy_trials.csv").open(encoding="utf-8-sig")))


def log(tmp_path, text, reading=LOG):
    (tmp_path / "log.csv").write_text(text)
    return read_table(tmp_path / "log.csv", reading)


@pytest.mark.parametrize("name", ["log.csv", "log.xlsx", "clock_durations.csv"])
def test_a_fleets_log_is_read_as_it_is(name):
    if name.endswith("xlsx"):
        pytest.importorskip("openpyxl")
    table = read_table(SAMPLES / f"intervention_{name}", LOG)
    assert table.rows == read_table(SAMPLES / "intervention_clean.csv", LOG).rows
    assert len(table.rows) == 58 and table.operators == ("op1", "op2", "op3")
    assert sum(row.duration_s for row in table.rows) == 58 * 120


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Duration (min)", "2.5"),
        ("handlingTimeMs", "150000"),
        ("Time spent", "2m 30s"),
        ("Duration", "PT2M30S"),
        ("Duration", "0 days 00:02:30"),
        ("Duration (mm:ss)", "02:30"),
    ],
)
def test_a_duration_is_taken_where_its_unit_is_plain(tmp_path, name, cell):
    assert log(tmp_path, f"Pilot,{name}\nann,{cell}\n").rows[0].duration_s == 150


@pytest.mark.parametrize(
    "text",
    ["Duration\nann,2.5", "Duration\nann,02:30", "Time\nann,09:02:30", "Wait time (s)\nann,3"],
)
def test_a_doubtful_duration_is_not(tmp_path, text):
    with pytest.raises(InputError, match="no column duration_s among 'Pilot'"):
        log(tmp_path, f"Pilot,{text}\n")


def test_a_date_of_resolution_is_no_score(tmp_path):
    table = log(tmp_path, "Agent,Resolved,Duration\nann,2026-01-02,0:01:00\n,,0:02:00\nbo,,0:00:00")
    assert [(row.operator, row.score) for row in table.rows] == [("ann", 1), ("unnamed", 1)]
    assert "every attempt counts as a success" in str(table.notices)


@given(st.integers(0, 999), st.integers(0, 59), st.integers(0, 59))
def test_written_durations(hours, minutes, seconds):
    total_s = 3600 * hours + 60 * minutes + seconds
    forms = f"{hours}:{minutes:02}:{seconds:02}", f"{hours}h {minutes}min {seconds}s"
    assert {written_s(f, None) for f in (*forms, str(timedelta(seconds=total_s)))} == {total_s}
    assert written_s(f"{hours}:{minutes:02}", split_unit("Took (hh:mm)")[1]) == total_s - seconds


def test_a_column_from_after_the_attempt_is_no_indicator_unless_named():
    table = read_table(SAMPLES / "psychopy_renamed.csv")
    assert table.indicators == () and not any(row.indicators for row in table.rows)
    assert "trial.stopped" in table.notices[0]
    named = read_table(SAMPLES / "psychopy_renamed.csv", Reading(indicators=("trial.started",)))
    assert named.rows[0].indicators == {"trial_started": 5}
    assert set(PHYSIOLOGY) < INDICATORS


def test_our_export_declares_its_indicators_and_none_that_is_added(tmp_path):
    write_table(tmp_path / "t.csv", [Row("1", "ann", "dock", 1, 1, 5, {"caffeine": 2.0})])
    header, row = (tmp_path / "t.csv").read_text().splitlines()
    assert log(tmp_path, f"{header},errors\n{row},3\n", Reading()).indicators == ("caffeine",)


def as_folder(folder):
    for person in {row["participant"] for row in TRIALS}:
        with (folder / f"{person}.csv").open("w") as file:
            names = [name for name in TRIALS[0] if name != "participant"]
            writer = csv.DictWriter(file, names, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(row for row in TRIALS if row["participant"] == person)
    (folder / "p1.log").write_text("started")
    return folder


def as_workbook(folder):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes on the study", "by Ann"])
    for person in sorted({row["participant"] for row in TRIALS}):
        tab = book.create_sheet(person)
        for row in [[person], [], list(TRIALS[0])]:
            tab.append(row)
        for row in TRIALS:
            if row["participant"] == person and row["resp.rt"]:
                tab.append(list((row | {"resp.rt": float(row["resp.rt"])}).values()))
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def as_json(text, suffix=".json"):
    return lambda folder: (path := folder / f"t{suffix}", path.write_text(text))[0]


@pytest.mark.parametrize(
    "save",
    [
        as_folder,
        as_workbook,
        as_json(json.dumps(TRIALS)),
        as_json(json.dumps({"study": "x", "trials": TRIALS})),
        as_json(json.dumps({k: dict(enumerate(r[k] or None for r in TRIALS)) for k in TRIALS[0]})),
        as_json("\n".join(map(json.dumps, TRIALS)) + "\n", ".jsonl"),
    ],
)
def test_every_form_of_a_table_gives_the_same_rows(tmp_path, save):
    expected = read_table(SAMPLES / "psychopy_trials.csv", PSYCHOPY)
    assert (len(expected.operators), len(expected.events()), len(expected.rows)) == (4, 12, 48)
    columns = {k: v for k, v in PSYCHOPY.columns.items() if k != "operator" or save != as_folder}
    assert read_table(save(tmp_path), replace(PSYCHOPY, columns=columns)).rows == expected.rows


def test_a_workbooks_own_times_are_durations(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [("Agent", "Duration"), ("a", time(0, 2, 23)), ("b", timedelta(hours=25))]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert [row.duration_s for row in read_table(tmp_path / "t.xlsx", LOG).rows] == [143, 90_000]


def test_a_fault_in_a_folder_names_its_file(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("event,operator,score,duration_s\n1,ann,1,5\n")
    with pytest.raises(InputError, match=r"b\.csv: line 2: .* duplicate of .*a\.csv: line 2"):
        read_table(tmp_path)
