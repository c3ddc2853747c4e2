import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from assist_bringup.runtime import environment
from assist_bringup.runtime.cache import complete, is_complete
from assist_bringup.runtime.environment import locate_runtime
from assist_common.errors import AssistError


def test_an_interrupted_folder_is_made_again_from_empty_and_from_its_downloads(tmp_path):
    def interrupted(build):
        (build.folder / "half").touch()
        build.downloads.mkdir()
        (build.downloads / "whole").touch()
        raise KeyboardInterrupt

    folder = tmp_path / "part"
    with pytest.raises(KeyboardInterrupt):
        complete(folder, interrupted)
    assert not is_complete(folder)
    complete(folder, lambda build: shutil.copy(build.downloads / "whole", build.folder))
    assert not list(tmp_path.glob("*.downloads"))
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


def test_set_ups_at_once_fill_the_folder_once(tmp_path):
    fills, together = [], threading.Barrier(4)

    def fill(build):
        fills.append(build)
        build.run("a slow step", [sys.executable, "-c", "import time; time.sleep(0.2)"])

    def set_up(_):
        together.wait()
        return is_complete(complete(tmp_path / "part", fill))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(set_up, range(4)))
    assert len(fills) == 1


def test_a_failed_step_gives_its_last_line_and_its_log(tmp_path):
    step = [sys.executable, "-c", "print('first'); exit('no route')"]
    with pytest.raises(AssistError, match=r"(?s)fetching failed: .*part\.log"):
        complete(tmp_path / "part", lambda build: build.run("fetching", step))
    assert "no route" in (tmp_path / "part.log").read_text()
    assert not is_complete(tmp_path / "part")


def test_an_unusable_cache_names_the_cure(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AssistError, match="ASSIST_CACHE"):
        complete(tmp_path / "file" / "part", print)


def test_a_changed_message_moves_the_messages_but_not_the_runtime(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "resource", lambda *_: tmp_path)
    (tmp_path / "Ping.msg").write_text("bool up")
    before = locate_runtime()
    (tmp_path / "Ping.msg").write_text("bool down")
    after = locate_runtime()
    assert after.prefix == before.prefix
    assert after.messages != before.messages


def test_a_sourced_ros_does_not_leak_into_the_runtime(monkeypatch):
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH"):
        monkeypatch.setenv(name, "/somewhere/else")
    assert "/somewhere/else" not in " ".join(locate_runtime().environment().values())


def test_a_policy_plug_in_is_carried_into_the_runtime(tmp_path, monkeypatch):
    (tmp_path / "my_policy.py").touch()
    info = tmp_path / "my_policy-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my_policy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[assist.policies]\nmine = my_policy:Mine\n")
    (info / "RECORD").write_text(f"{info.name}/entry_points.txt,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert {tmp_path / "my_policy.py", info} <= set(environment.own_code())
