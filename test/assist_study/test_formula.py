from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("patsy", reason="--formula needs patsy")

from assist_common.errors import InputError
from assist_study.analysis.formula import parse_formula

COLUMNS = ["score", "größe", "5k", *"abcdefghijklm"]


def test_it_expands_as_r_does():
    formula = parse_formula("log(Score) ~ a * within( größe ) + 5k / b - a + (1|operator)", COLUMNS)
    assert str(formula) == (
        "log(score) ~ within(größe) + 5k + a:within(größe) + 5k:b + (1 | operator)"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("scor ~ a", "did you mean score"),
        ("score ~ print(a)", "no function 'print'"),
        ("score ~ open('made', 'w')", "cannot use"),
        ("score ~ a + (a | operator)", "only random term"),
        ("score ~ a - 1", "intercept"),
        ("a + b", "expected an outcome"),
        ("score ~ a b", "expected an outcome"),
        ("score ~ " + "*".join("abcdefg"), "64 terms"),
        ("score ~ " + "+".join("abcdefghijklm"), "12 variables"),
        ("score ~ " + "*".join(["(a+b+c+d+e+f+g+h+i+j+k)"] * 20), "limit"),
        ("score ~ " + "+" * 480 + "a", "limit"),
        ("score ~ " + "a+" * 600 + "a", "1000 characters"),
    ],
)
def test_what_cannot_be_used_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_formula(text, COLUMNS)


@given(st.lists(st.sampled_from([*"ab1~+-*:/() ", "log(a)", "practice", " + c"]), max_size=9))
def test_any_text_is_refused_or_reads_back(words):
    formula = None
    with suppress(InputError):
        formula = parse_formula("score ~ " + "".join(words), COLUMNS)
    if formula and formula.terms:
        assert parse_formula(str(formula), COLUMNS) == formula
