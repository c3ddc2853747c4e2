import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import InputError
from assist_data.column_names import Reading
from assist_data.table import MAX_ROWS, Row, read_table, write_table
from assist_study.evaluation.grid import DROP_EVENTS, DROP_OPERATORS, grid_of

CLEAN = """event,operator,task_type,difficulty,score,duration_s,workload
2,a,grasping,1,0.5,10,0.25
2,b,grasping,1,1,20,
10,a,navigation,3,0,40,0.75
10,b,navigation,3,0.8,1234.5,0.5
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_table(tmp_path / "t.csv")

    return read


def test_a_blank_indicator_is_absent(read):
    assert read(CLEAN).rows[:2] == (
        Row("2", "a", "grasping", 1, 0.5, 10, {"workload": 0.25}),
        Row("2", "b", "grasping", 1, 1, 20, {}),
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Study 4\n\n" + CLEAN.replace(",", ";").replace(".", ",") + ";;;;;;\n",
        CLEAN.replace("task_type", "Task Type").replace("duration_s", "Duration (s)"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("10,a", "10.0,a").replace("20,", "20,NA"),
        CLEAN + "Total,,,,2.3,1304.5,\n",
        "\n".join(CLEAN.splitlines()[i] for i in (0, 3, 1, 4, 2)),
        "\n".join(f"{i or ''},{line}" for i, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_tables_as_spreadsheets_save_them(read, text):
    assert read(text).rows == read(CLEAN).rows


def test_a_text_column_is_ignored_with_a_notice(read):
    table = read(CLEAN.replace("\n", ",notes\n"))
    assert table.indicators == ("workload",)
    assert "notes" in table.notices[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2,b", "2,a", "line 3.*duplicate of line 2"),
        (",20,", ",0,", "line 3: duration_s is 0"),
        (",20,", ",-3,", "line 3: duration_s is -3"),
        (",20,", ",,", "line 3: duration_s is blank"),
        (",0.8,", ",-0.8,", "line 5: score"),
        ("0.75", "high", "line 4: workload is 'high'"),
        ("10,b", "10,B", "line 5: operator 'B' is 'b' on line 3"),
        ("b,navigation", "b,grasping", "line 5.*grasping.*but.*navigation"),
        ("score", "points", "line 1: no column score"),
        ("workload", "Score", "score appears 2 times"),
        (CLEAN, "", "is empty"),
    ],
)
def test_bad_rows_are_named(read, old, new, message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        read(CLEAN.replace(old, new))


@given(
    st.text(min_size=1) | st.text("=@'\" \r1,5", min_size=1) | st.sampled_from(["score", "block"]),
    st.floats(0, 1e9),
    st.floats(1e-9, 1e9),
    st.floats(-1e9, 1e9).filter(lambda value: not value.is_integer()),
    st.booleans(),
)
def test_round_trip(tmp_path_factory, name, score, duration_s, value, simulated):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    rows = (
        Row("1", name, name, 2, score, duration_s, {name: value}, simulated, 0, {"block": "3"}),
    )
    write_table(path, rows)
    assert read_table(path).rows == rows
    assert "\n1,=" not in path.read_text()
    with pytest.raises(InputError):
        write_table(path, rows)


RATES = [71, 64, 88, 93, 75, 80]


def with_column(name, cells, separator=","):
    lines = [f"{n},a,dock,1,0.5,1{n},{cell}" for n, cell in enumerate(cells, 1)]
    return "\n".join([CLEAN.partition("workload")[0] + name, *lines]).replace(",", separator)


@pytest.mark.parametrize("code", [999, -99, 9999])
def test_a_code_for_missing_is_left_out_with_a_notice(read, code):
    table = read(with_column("heart_rate_bpm", [*RATES, 99, code]))
    assert [row.indicators.get("heart_rate_bpm") for row in table.rows] == [*RATES, 99, None]
    assert f"hold {code}," in table.notices[0]
    assert read(with_column("rmssd_ms", [850, 999, 1020])).notices == ()


def test_a_code_for_missing_in_a_result_is_refused(read):
    text = with_column("heart_rate_bpm", RATES).replace("0.5,11,", "0.5,999,")
    with pytest.raises(InputError, match=r"duration_s that hold 999.*999\.001"):
        read(text)
    assert read(text.replace("999", "999.001")).rows[0].duration_s == 999.001


def test_a_result_is_never_an_indicator(read):
    assert read(with_column("Productivity", RATES)).indicators == ()


def test_true_and_false_are_two_levels(read):
    table = read(with_column("workload", ["TRUE", "FALSE", "NA"]))
    assert [row.indicators for row in table.rows] == [{"workload": 1}, {"workload": 0}, {}]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("n", range(6)), ("X", [4, 9, 2]), ("block", RATES), ("questionnaire_tlx", RATES)],
)
def test_what_numbers_or_describes_a_row_is_no_indicator(read, name, cells):
    table = read(with_column(name, cells))
    assert table.indicators == ()
    assert table.notices or table.rows[0].details == {name: "71"}


@pytest.mark.parametrize("separator", "\t ,")
def test_the_row_names_of_r_are_skipped(read, separator):
    header, *lines = with_column("heart_rate_bpm", RATES, separator).splitlines()
    named = [f'"{n}"{separator}{line}' for n, line in enumerate(lines, 7)]
    assert read("\n".join([header, *named])).rows == read(with_column("heart_rate_bpm", RATES)).rows


def test_a_decimal_comma_in_every_row_is_not_taken_for_row_names(read):
    with pytest.raises(InputError, match="8 cells under 7"):
        read(with_column("heart_rate_bpm", [f"{rate},5" for rate in RATES]))


def test_too_many_rows_are_refused_before_any_is_read(read):
    with pytest.raises(InputError, match="past the limit"):
        read(CLEAN.replace("0.5", "bad") + "x\n" * (MAX_ROWS - 3))


def test_gaps_are_named_or_left_out(read):
    table = read(CLEAN + "11,a,grasping,1,1,5,\n")
    with pytest.raises(InputError, match="line 6: event '11' is missing a row for operator 'b'"):
        grid_of(table)
    grid, (notice,) = grid_of(table, DROP_EVENTS)
    assert grid.events == ("2", "10") and "'11'" in notice
    grid, (notice,) = grid_of(table, DROP_OPERATORS)
    assert grid.operators == ("a",) and "'b'" in notice


def test_real_people(shared_data):
    named = Reading(indicators=("prev6_accuracy", "prev6_rt_s"))
    grid, _ = grid_of(read_table(shared_data / "cogbeacon" / "table.csv", named))
    assert grid.indicators.shape == (240, 16, 2)
    assert not grid.simulated
