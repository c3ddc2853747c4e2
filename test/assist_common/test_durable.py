"""Files that are replaced whole, and whose they are."""

import os

import pytest

from assist_common.durable import open_for_owner, replace_file

SERVICE = 4321


@pytest.fixture
def folder(tmp_path):
    if os.geteuid():
        pytest.skip("needs root, to write in another user's folder")
    (folder := tmp_path / "state").mkdir()
    os.chown(folder, SERVICE, SERVICE)
    return folder


def test_a_draft_that_was_left_behind_does_not_make_a_secret_public(tmp_path):
    (tmp_path / ".secret.tmp").touch(0o644)
    replace_file(tmp_path / "secret", b"key", mode=0o600)
    assert (tmp_path / "secret").stat().st_mode & 0o777 == 0o600


def test_what_root_writes_belongs_to_the_folders_owner(folder):
    replace_file(folder / "whole", b"")
    open(folder / "log", "ab", opener=open_for_owner).close()
    assert {(p.stat().st_uid, p.stat().st_gid) for p in folder.iterdir()} == {(SERVICE, SERVICE)}


def test_root_gives_away_no_file_that_a_link_names(folder, tmp_path):
    (own := tmp_path / "own").write_text("root's")
    for name in ("log", ".whole.tmp"):
        (folder / name).symlink_to(own)
    with pytest.raises(OSError, match="symbolic links"):
        open_for_owner(folder / "log", os.O_WRONLY)
    replace_file(folder / "whole", b"")
    assert (own.stat().st_uid, own.read_text()) == (0, "root's")
