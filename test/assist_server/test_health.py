import pytest

from assist_common.records import Board
from teleop_ui.supervisor.overview import Overview

Health = pytest.importorskip("assist_server.health").Health


def test_health_needs_a_fresh_board_a_sound_journal_and_every_check_but_no_robot():
    now_s, trouble = 0.0, ""
    overview = Overview(print, lambda: now_s)
    health = Health(overview, lambda: "", lambda: trouble)
    assert not health.ok
    for board in (Board(frozen=True), Board(damage="entry 7 cannot be read")):
        overview.hear(board)
        assert not health.ok
    overview.hear(Board(halted=("cart",)))
    assert health.ok
    trouble = "no sign of life from the runner"
    assert not health.ok
    now_s, trouble = 3.5, ""
    assert [metric.samples[0].value for metric in health.collect()] == [0]
