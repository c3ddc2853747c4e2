import pytest

from assist_common.errors import InputError
from assist_data.output import new_file, new_folder, numbered_folder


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
