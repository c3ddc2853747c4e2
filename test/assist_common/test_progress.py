import re
import sys
import time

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


def test_a_step_shows_its_time_until_it_ends(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with step("thinking"):
        while not re.search("thinking 00:0[1-9]", capsys.readouterr().err):
            time.sleep(0.1)
    assert capsys.readouterr().err.endswith(" \r")
