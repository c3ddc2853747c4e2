import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_common.errors import InputError
from assist_data.delimited import as_text, column_key, first_lines, from_text, to_number


def sheet(text):
    return next(line for line in first_lines(Path("x.csv"), text) if line.header == ("a", "b"))


def numbers(text):
    found = sheet(text)
    return [[found.number(cell, line, "c") for cell in cells] for line, cells in found.rows()]


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,2\n",
        "a;b\n1,5;2",
        'a,b\n"1,5", 2\n',
        "a\tb\t\n1.5\t2\t\n",
        'sep=;\nMy "study, day 1\n\na;b\n;\n# a note\n1.5;2\n---;---\n',
        "a|b\n\N{FULLWIDTH DIGIT ONE}.5|2\n",
    ],
)
def test_spellings_of_one_sheet(text):
    assert numbers(text) == [[1.5, 2]]


def test_other_cells_settle_what_a_comma_means():
    assert numbers("a;b\n1,234;0,5") == [[1.234, 0.5]]
    assert numbers("a;b\n1.234;1,234.5") == [[1.234, 1234.5]]


@pytest.mark.parametrize("text", ["a;b\n1,234;2", "a;b\n1.234;0,5", "a;b\n1,234;0.5"])
def test_a_mark_that_may_be_for_thousands_is_refused(text):
    with pytest.raises(InputError, match=r"line 2.*thousands"):
        numbers(text)


def test_unquoted_decimal_commas_do_not_shift_columns():
    with pytest.raises(InputError, match="line 2: 3 cells under 2"):
        numbers("a,b\n1,5,2")


def test_a_line_of_too_many_cells_is_refused():
    with pytest.raises(InputError, match="line 2: over the limit of 1,000,000 cells"):
        numbers("a,b\n" + "," * 1_000_001)


@pytest.mark.parametrize("cell", ["inf", "1_0", "12 s", "#DIV/0!", "1,2,3"])
def test_text_is_no_number(cell):
    assert to_number(cell) is None


@pytest.mark.parametrize("cell", ["", "NA", "nan", "#N/A"])
def test_blanks(cell):
    assert math.isnan(to_number(cell))


def test_a_stray_quote_does_not_swallow_the_rows_below():
    with pytest.raises(InputError, match="line 3: a quote is not closed"):
        list(sheet('a,b\n1,2\n1,"note\n' + "1,2\n" * 30).rows())


def test_column_keys():
    assert {column_key(name) for name in ("Duration (s)", " DURATION_S", "duration s")} == {
        "duration_s"
    }


@given(st.text("=+-@ab"))
def test_text_never_becomes_a_formula(text):
    assert not as_text(text).startswith(tuple("=+-@"))
    assert from_text(as_text(text)) == text


@given(st.text('ab,;"\n1.\0 ', max_size=40))
def test_any_text_is_read_or_refused(text):
    try:
        assert all(len(row) == 2 for row in numbers("a,b\n" + text))
    except InputError as error:
        assert str(error).startswith("x.csv: line")
