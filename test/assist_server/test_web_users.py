"""`assist user`, logins, the audit log, and what a page is told."""

import io
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assist_bringup.cli import main
from assist_server.accounts.logins import LIFE_S, MAX_LOGINS, Identity, Logins
from assist_server.accounts.users import is_password, read_users
from assist_server.audit import log as audit
from support.web_rig import put
from teleop_ui.web.changes import Pictures, changes, plain

pytest.importorskip("argon2")
SAMPLE = Path(__file__).parents[1] / "formats" / "web_v1"


@pytest.fixture
def user(tmp_path, monkeypatch):
    def user(*arguments, typed=b"correct horse\n"):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return main(["user", *arguments, "--state", str(tmp_path / "state"), "--password-stdin"])

    assert user("add", "pat", "--role", "operator") == 0
    return user


def test_users_are_added_listed_changed_and_removed(user, tmp_path, capsys):
    folder = tmp_path / "state"
    assert user("add", "sam", "--role", "viewer") == 0
    assert (
        user("passwd", "sam", "--role", "supervisor", typed="\ufeffse\u0301same ouvre\r\n".encode())
        == 0
    )
    assert is_password(read_users(folder)["sam"], "s\u00e9same ouvre")
    assert not is_password(read_users(folder)["sam"], "correct horse")
    assert user("remove", "pat") == user("list", "--json") == 0
    assert json.loads(capsys.readouterr().out) == {"users": [{"name": "sam", "role": "supervisor"}]}
    assert {path.stat().st_mode & 0o777 for path in folder.glob("[ua]*")} == {0o600}
    assert len((folder / audit.AUDIT_FILE).read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        ("add PAT --role viewer", None, "pat is a user already"),
        ("add sam", None, "needs --role"),
        ("add --role viewer", None, "needs a name"),
        ("add <b> --role viewer", None, "letters, digits"),
        ("add supervisor --role operator", None, "can lift any stop"),
        ("add sam --role viewer", b"short\n", "8 to 256 characters, found 5"),
        ("add sam --role viewer", b"\xff" * 9, "not UTF-8"),
        ("passwd pta", None, "did you mean pat"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(user, tmp_path, capsys, arguments, typed, cause):
    before = read_users(tmp_path / "state")
    assert user(*arguments.split(), typed=typed or b"correct horse") == 2
    assert cause in capsys.readouterr().err
    assert read_users(tmp_path / "state") == before


def test_a_login_outlives_a_restart_but_not_its_time_or_a_new_password(user, tmp_path):
    now_s = [0.0]

    def restart():
        return Logins(tmp_path / "state", lambda: now_s[0], print)

    logins = restart()
    oldest, *_, cookie = (logins.begin("pat", logins.users["pat"]) for _ in range(MAX_LOGINS + 1))
    logins.store()
    assert (restart().identify(cookie), restart().identify(oldest)) == (
        Identity("pat", "operator"),
        None,
    )
    now_s[0] = LIFE_S
    assert restart().identify(cookie) is None
    now_s[0] = 0.0
    user("passwd", "pat")
    logins.follow_users()
    assert logins.identify(cookie) is None


def test_a_damaged_file_of_users_admits_nobody_and_is_left_alone(user, tmp_path, capsys):
    path = tmp_path / "state" / "users.json"
    logins = Logins(path.parent, lambda: 0.0, pytest.fail)
    cookie = logins.begin("pat", logins.users["pat"])
    path.write_text("{")
    logins.follow_users()
    assert logins.identify(cookie) is None and "users.json" in logins.fault
    assert (user("add", "sam", "--role", "viewer"), path.read_text()) == (2, "{")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to write in another user's folder")
def test_root_leaves_files_that_the_service_can_read(user, tmp_path):
    shutil.rmtree(folder := tmp_path / "state")
    folder.mkdir()
    os.chown(folder, 4321, 4321)
    assert user("add", "sam", "--role", "viewer") == 0
    assert {(p.stat().st_uid, p.stat().st_mode & 0o777) for p in folder.iterdir()} == {
        (4321, 0o600)
    }


def test_the_first_stored_format_still_opens(tmp_path):
    logins = Logins(shutil.copytree(SAMPLE, tmp_path / "state"), lambda: 0.0, pytest.fail)
    assert logins.identify("sample") == Identity("pat", "operator")
    assert is_password(logins.users["pat"], "correct horse")
    audit.Audit(tmp_path / "state", pytest.fail).note("login", "pat", role="operator", address="")
    old, new = map(json.loads, (tmp_path / "state" / audit.AUDIT_FILE).read_text().splitlines())
    assert old.keys() <= new.keys()


def test_the_audit_log_is_bounded_keeps_text_on_one_line_and_says_what_it_lost(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(audit, "MAX_BYTES", 10)
    complaints = []
    for number in range(15):
        audit.Audit(tmp_path, complaints.append).note("passed", "pat", note=f"{number}\n{{}}")
    notes = [json.loads(path.read_text())["note"] for path in sorted(tmp_path.iterdir())]
    assert notes == [f"{number}\n{{}}" for number in range(14, 5, -1)]
    audit.Audit(tmp_path / "gone", complaints.append).note("stop", "pat")
    assert len(complaints) == 1 and '"event": "stop"' in complaints[0]


@dataclass(frozen=True)
class Pair:
    left: object
    right: object


VIEWS = st.recursive(
    st.none() | st.sampled_from([True, 1, 0.5, float("inf"), "a", b"png"]),
    lambda inner: (
        st.lists(inner, max_size=2).map(tuple)
        | st.dictionaries(st.sampled_from("ab"), inner)
        | st.builds(Pair, inner, inner)
    ),
    max_leaves=6,
)


@given(st.lists(VIEWS, min_size=2, max_size=4))
def test_the_changes_turn_each_view_into_the_next(views):
    pictures, shown, last = Pictures(), None, None
    for view in views:
        told = json.dumps(plain([*changes(last, view)], pictures), allow_nan=False)
        for place, value in json.loads(told):
            shown = put(shown, place, value)
        assert shown == plain(view, pictures)
        last = view
