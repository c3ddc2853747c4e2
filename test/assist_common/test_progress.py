import sys

from assist_common.progress import shown, step


def work():
    with step("thinking"):
        return [*shown(range(3), "reading", "rows")]


def test_progress_is_shown_on_a_terminal_and_nowhere_else(capsys, monkeypatch):
    assert work() == [0, 1, 2] and capsys.readouterr() == ("", "")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert work() == [0, 1, 2]
    out, err = capsys.readouterr()
    assert not out and "thinking" in err and "reading" in err and "0/3" in err
