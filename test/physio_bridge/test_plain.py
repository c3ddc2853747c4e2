import pytest

from physio_bridge.recordings.plain import Plain


def test_dates_are_read_as_unix_time():
    times_s, values = Plain("1970-01-02T00:00:01.5,7\n", ",", 2).by_numpy([0, 1], 0)
    assert (times_s.tolist(), values.tolist()) == ([86_401.5], [7])


@pytest.mark.parametrize(
    ("text", "separator"), [("2024-01-31T10:00:00+02:00,7\n", ","), ("\n\n", " ")]
)
def test_what_numpy_would_warn_of_is_left_to_be_read_row_by_row(text, separator, recwarn):
    assert Plain(text, separator, 2).by_numpy([0, 1], 0) is None
    assert not recwarn
