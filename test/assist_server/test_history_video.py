from types import SimpleNamespace

import pytest

from assist_server import history_video
from assist_server.ledger.request import Request


@pytest.mark.parametrize(("mode", "camera"), [("drive", 0), ("arm", 2)])
def test_work_with_the_arm_is_played_from_the_wrist(tmp_path, monkeypatch, mode, camera):
    def reel(number):
        return SimpleNamespace(takes=[SimpleNamespace(shot=SimpleNamespace(time_s=2e9 + number))])

    monkeypatch.setattr(history_video, "reels_of", lambda *_: {n: reel(n) for n in (2, 0, 1)})
    row = Request(1, "q", "cart", "pick", 2e9, mode=mode)
    assert history_video.Videos(tmp_path, print).times_s(row) == [camera]
