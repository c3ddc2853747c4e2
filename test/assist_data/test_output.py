import subprocess
import sys
from pathlib import Path

import pytest

from assist_common.errors import InputError
from assist_data.output import make_private, new_file, new_folder, numbered_folder, result_folder
from support.samples import sample


def test_earlier_results_are_kept(tmp_path):
    path = new_folder(tmp_path / "a" / "b") / "result.txt"
    with new_file(path) as file:
        file.write("first")
    with pytest.raises(InputError, match="earlier results"):
        new_folder(path.parent)
    with pytest.raises(InputError, match="exists"), new_file(path):
        pass
    with pytest.raises(InputError, match="another output folder"):
        new_folder(path)
    assert path.read_text() == "first"


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(KeyboardInterrupt), new_file(tmp_path / "half") as file:
        file.write("half")
        raise KeyboardInterrupt
    assert not (tmp_path / "half").exists()


def test_numbered_folders_differ(tmp_path):
    names = [numbered_folder(tmp_path / "runs", "run").name for _ in range(2)]
    assert names == ["run_001", "run_002"]


def write_results(out, meanwhile=lambda: None):
    with result_folder(out, "results") as folder:
        (folder.draft / "figures").mkdir()
        (folder.draft / "report.html").write_text("whole")
        meanwhile()
    return folder.path


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("out", [None, Path("new"), Path()])
def test_ctrl_c_leaves_nothing_in_the_way(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write_results(out, interrupt)
    assert not list(tmp_path.iterdir())
    path = write_results(out)
    assert path == (out or Path("results_001"))
    assert sorted(entry.name for entry in path.iterdir()) == ["figures", "report.html"]


def test_ctrl_c_between_two_moves_takes_the_first_back(tmp_path, monkeypatch):
    steps, rename = iter([lambda: None, interrupt]), Path.rename
    monkeypatch.setattr(Path, "rename", lambda *paths: next(steps, list)() or rename(*paths))
    with pytest.raises(KeyboardInterrupt):
        write_results(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_killed_command_can_be_given_again(tmp_path):
    program = f"""
import os, pathlib, assist_data.output as output
with output.result_folder(pathlib.Path({str(tmp_path)!r}), "") as folder:
    (folder.draft / "report.html").write_text("half")
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert (write_results(tmp_path) / "report.html").read_text() == "whole"


def test_what_another_wrote_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="meanwhile"):
        write_results(tmp_path, lambda: (tmp_path / "report.html").write_text("theirs"))
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["theirs"]


def test_a_folder_of_the_last_release_is_closed_and_a_strangers_file_is_left_alone(tmp_path):
    folder = sample("v3_service", tmp_path / "state")
    (folder / "notes.txt").touch()
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    make_private(folder)
    readable = {path.name for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077}
    assert "notes.txt" in readable
    assert readable <= {"notes.txt", "ros.env", "service.json", ".users.lock"}
