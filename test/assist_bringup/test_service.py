"""A service's folder, reloads and bounds, with no ROS."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from assist_bringup.processes import logs, track
from assist_bringup.processes.overseer import Overseer
from assist_bringup.processes.process_list import Process
from assist_bringup.processes.route import private_route
from assist_bringup.processes.running import FOLDER_VARIABLE
from assist_bringup.processes.tree import MARK
from assist_bringup.service.service import Service
from assist_common.errors import InputError
from assist_common.mission.file import read_mission
from assist_common.pose import Pose
from assist_server.accounts.access import Endpoint
from support.samples import sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="services need Linux")
FLEET = """
rovers: [{id: a, external: true}, {id: b, external: true}, {id: c, external: true}]
operators: [{id: ana}]
"""
GOALS = "goals: [{tasks: [{subtasks: [{type: navigation}]}]}]"


@pytest.fixture
def serve(tmp_path):
    def serve(text=FLEET, **options):
        (tmp_path / "fleet.yaml").write_text(text)
        paths = tmp_path / "fleet.yaml", tmp_path / "state"
        return Service(*paths, check_sources=lambda _: [], tell=print, **options)

    before = signal.getsignal(signal.SIGHUP)
    yield serve
    signal.signal(signal.SIGHUP, before)


def reload(service, text):
    (service.folder.parent / "fleet.yaml").write_text(text)
    signal.raise_signal(signal.SIGHUP)
    return service.poll()


@pytest.mark.parametrize(
    ("only", "routers"),
    [
        ((), {"control_router": "*"}),
        (("a",), {"control_router_a": None}),
        (("a", "c", "selector"), {"control_router": "a,c"}),
        (("selector",), {}),
    ],
)
def test_external_rovers_share_one_router(serve, only, routers):
    found = [p for p in serve(only=only).prepare({}) if p.node == "control_router"]
    assert {p.name: p.parameters.get("rovers") for p in found} == routers


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("operators: ]", "line 1"),
        (FLEET + "policy: random", "policy: differs.*start_from"),
        (FLEET + "name: Other", "name: cannot change live.*restart"),
        (FLEET.replace("ana", "ben"), "ana would be dropped.*removed: .ana."),
        (FLEET.replace("ana", "ana}, {id: supervisor"), "anybody's stop"),
        (FLEET + "recoveries: 3", "does not end"),
        (FLEET.replace("a, external: true", "a") + GOALS, "external: true"),
    ],
)
def test_a_refused_reload_changes_nothing(serve, text, words):
    service = serve()
    before = service.mission
    with pytest.raises(InputError, match=f"fleet.yaml: .*{words}"):
        reload(service, text)
    assert service.mission == before == read_mission(service.folder / "mission.yaml")
    assert service.poll() is None
    assert reload(service, FLEET.replace("ana", "ben") + "removed: [ana]")
    assert read_mission(service.folder / "mission.yaml").operators[0].id == "ben"


LONG = """operators:
  - id: ana
  - id: ben
escalation:
  webhook: https://alerts.example/secret
rovers:
  - external: true
    id: a
  - external: true
    id: b
    max_speed_mps: 0.2
help:
  offer_timeout_s: 5
"""


def test_a_file_cut_off_at_any_byte_changes_nothing(serve):
    service = serve(LONG)
    before = service.mission
    for end in range(len(LONG) - 1):
        with pytest.raises(InputError):
            reload(service, LONG[:end])
    assert service.mission == before == read_mission(service.folder / "mission.yaml")
    reload(service, LONG.partition("help")[0] + "# end")
    assert service.mission.help.offer_timeout_s == 20


def test_a_reload_says_all_that_changed_but_keeps_the_secret(serve, capsys):
    service = serve(LONG)
    new = LONG.replace("id: a\n", "id: c\n").replace("0.2", "0.3").replace("/secret", "/secret2")
    for _ in range(2):
        reload(service, new.replace("  - id: ben\n", "") + "removed: [a, ben]")
    assert capsys.readouterr().out.splitlines() == [
        "the mission was reloaded: REMOVED robot a; added robot c; rovers.b.max_speed_mps: "
        "0.2 -> 0.3; REMOVED operator ben; escalation.webhook: changed",
        "the mission was reloaded: nothing changed",
    ]
    for file in service.folder.iterdir():
        assert b"secret" not in file.read_bytes() or not file.stat().st_mode & 0o077


def test_a_restart_drops_nobody_and_says_what_changed(serve, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("fcntl.flock", lambda *_: None)  # This process holds each earlier claim.
    (serve(LONG).folder / "journal.sqlite").touch()
    with pytest.raises(InputError, match="rovers: b would be dropped"):
        serve(LONG.partition("id: a\n")[0] + "id: a\n")
    with pytest.raises(InputError, match="cut off"):
        serve(LONG.partition("    max_speed")[0])
    serve(LONG.replace(": 5", ": 6"))
    assert "stored mission: help.offer_timeout_s: 5.0 -> 6.0\n" in capsys.readouterr().out


def test_a_folder_of_the_last_release_is_carried_on_and_closed(serve, tmp_path, capsys):
    stored = sample("v3_service", tmp_path / "state") / "mission.yaml"
    text = stored.read_text()
    assert "policy_settings: {}" in text
    stored.write_text(text.replace("policy_settings: {}", "policy_settings: {revision: 2}"))
    serve(text.replace("  on_expiry: resume\n", ""))
    assert "rovers.cart.on_expiry: resume -> hold" in capsys.readouterr().out
    assert not stored.parent.stat().st_mode & 0o077


def test_a_folder_in_use_or_a_runs_is_refused(serve, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state" / "journal.sqlite").touch()
    with pytest.raises(InputError, match="not a service's"):
        serve()
    (tmp_path / "state").rename(tmp_path / "run")
    service = serve()
    assert (service.folder / "metrics.token").stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="another service"):
        serve(FLEET.replace("ana", "ben"))
    assert read_mission(service.folder / "mission.yaml") == service.mission


def test_what_a_killed_service_left_is_ended_and_strangers_are_spared(serve, tmp_path):
    def sleeper(folder):
        marks = {MARK: f"{tmp_path}{folder}:0:15", FOLDER_VARIABLE: str(tmp_path / folder)}
        script = ["sh", "-c", "echo; read _"]
        child = subprocess.Popen(script, env=os.environ | marks, stdin=-1, stdout=-1)
        child.stdout.readline()
        return child

    with sleeper("state") as left, sleeper("other") as stranger:
        serve()
        assert (left.wait(30), stranger.poll()) == (-signal.SIGTERM, None)


def test_a_busy_port_is_refused(serve):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match="in use"):
        serve(web=Endpoint(str(busy.getsockname()[1])))


def test_systemd_is_told_that_the_runner_lives(serve, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        systemd.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", f"@{systemd.getsockname()[1:].decode()}")
        serve().poll()
        assert systemd.recv(100).split() == [b"READY=1", b"WATCHDOG=1"]


def test_a_reload_starts_and_ends_processes_and_a_missing_program_is_borne(tmp_path):
    def idle(name):
        script = f"trap 'touch {name}.ended; exit' TERM; touch {name}; while :; do sleep 0.05; done"
        return Process(name=name, part="part", command=("sh", "-c", f"cd {tmp_path}; {script}"))

    def poll():
        assert time.monotonic() < deadline_s
        if (tmp_path / "new").exists() and (tmp_path / "old.ended").exists():
            assert not (tmp_path / "kept.ended").exists()
            stops.append(signal.SIGTERM)
        return [idle("kept"), idle("new")] if (tmp_path / "old").exists() else None

    stops, told, deadline_s = [], [], time.monotonic() + 60
    absent = Process(name="absent", part="part", command=("no-such-program",))
    processes, route = (
        [idle("kept"), idle("old"), absent],
        private_route(sys.executable, os.environ),
    )
    assert Overseer(processes, route, tmp_path, told.append, reload=poll).run(stops) == 0
    assert "cannot start absent" in told[0]


def test_logs_and_tracks_stay_bounded_and_keep_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_LOG_BYTES", 1000)
    monkeypatch.setattr(track, "MAX_BYTES", 1000)
    rows, log = track.Track(tmp_path, bounded=True), tmp_path / "node.log"
    with log.open("ab", buffering=0) as writer:
        for second in range(300):
            writer.write(f"line {second}\n".encode())
            logs.bound_log(log)
            rows.add(second, "cart", Pose(x_m=min(second, 200)), "autonomy")
            assert all(file.stat().st_size <= 1000 for file in tmp_path.iterdir())
    assert log.read_text().endswith("line 299\n")
    header, *lines = (tmp_path / "track.csv").read_text().splitlines()
    assert header.startswith("time_s") and all(line.count(",") == 4 for line in lines)
    assert [line[:3] for line in lines[-5:]] == ["199", "200", "230", "260", "290"]
