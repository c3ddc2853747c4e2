"""Real processes, but neither ROS nor Gazebo."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from assist_bringup.processes.domain import private_domain
from assist_bringup.processes.overseer import Overseer
from assist_bringup.processes.process_list import Life, Process, Stage
from assist_bringup.processes.route import private_route
from assist_bringup.processes.running import write_results
from assist_bringup.processes.tree import MARK, marked_processes
from assist_common.terminal import say
from support.selector_bench import Bench

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="runs need Linux")
IDLE = "while :; do sleep 0.05; done"


def shell(name, script, **options):
    return Process(name=name, part="part", command=("sh", "-c", script), **options)


def run(folder, *processes, stops=()):
    environment = {**os.environ, "D": str(folder)}
    route = private_route(Path(sys.executable), environment)
    return Overseer(processes, route, folder, say, hang_limit_s=1.0).run(stops)


def survivors(folder):
    return [pid for pid, env in marked_processes() if env.get("D") == str(folder)]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_stages_stop_in_order(tmp_path):
    def listener(stage):
        script = f"trap 'sleep 0.{3 - stage}; echo {stage:d} >> $D/order; exit' TERM"
        quiet = "touch $D/up$$; mkfifo $D/fifo$$; read _ <> $D/fifo$$"
        return shell(stage.name, f"{script}; {quiet}", stage=stage)

    stages = [Stage.SIMULATOR, Stage.COMMANDERS, Stage.LISTENERS, Stage.ROUTERS]
    last = shell("last", "until [ $(ls $D | grep -c fifo) = 4 ]; do :; done", life=Life.DECISIVE)
    assert run(tmp_path, *map(listener, stages), last) == 0
    assert (tmp_path / "order").read_text().split() == ["0", "1", "2", "3"]


def test_a_killed_process_comes_back(tmp_path):
    victim = shell(
        "victim", f"echo >> $D/starts; [ $(wc -l < $D/starts) = 3 ] && {IDLE}; kill -9 $$"
    )
    last = shell("last", 'until [ "$(wc -l < $D/starts)" = 3 ]; do :; done', life=Life.DECISIVE)
    assert run(tmp_path, victim, last) == 0


def test_a_dead_simulator_fails_the_run_and_its_last_words_are_shown(tmp_path, capsys):
    simulator = shell("simulator", r"printf '\033[1;31mout of \033[0mmemory'", life=Life.VITAL)
    assert run(tmp_path, shell("node", f"setsid sleep 600 & {IDLE}"), simulator) == 1
    assert "out of memory" in capsys.readouterr().err
    assert not survivors(tmp_path)


def test_a_stopped_simulator_fails_the_run(tmp_path, capsys):
    assert run(tmp_path, shell("simulator", "kill -STOP $$", life=Life.VITAL)) == 1
    assert "simulator hung" in capsys.readouterr().err
    assert not survivors(tmp_path)


def test_a_signal_is_the_exit_status(tmp_path):
    assert run(tmp_path, shell("node", IDLE), stops=[signal.SIGTERM]) == 143
    assert not survivors(tmp_path)


def test_a_process_that_will_not_stop_is_killed(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("assist_bringup.processes.tree.GRACE_S", 0.2)
    deaf = shell("deaf", f"trap '' TERM; touch $D/up; {IDLE}")
    run(tmp_path, deaf, shell("last", "until [ -e $D/up ]; do :; done", life=Life.DECISIVE))
    assert "deaf did not stop" in capsys.readouterr().err
    assert not survivors(tmp_path)


def test_a_missing_program_ends_those_already_started(tmp_path, capsys):
    absent = Process(name="absent", part="part", command=("no-such-program",))
    assert run(tmp_path, shell("node", IDLE), absent) == 1
    assert "cannot start absent" in capsys.readouterr().err
    assert not survivors(tmp_path)


def test_a_killed_runner_leaves_nothing_and_spares_strangers(tmp_path):
    script = (
        "import sys; from pathlib import Path; from test_runner import *\n"
        "run(Path(sys.argv[1]), shell('node', 'setsid sleep 600 & touch $D/up; sleep 600'))"
    )
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    stranger = subprocess.Popen(["sleep", "600"], env={**os.environ, MARK: "another:0"})
    runner = subprocess.Popen(
        [sys.executable, "-c", script, tmp_path], env={**os.environ, "PYTHONPATH": path}
    )
    try:
        wait_for(lambda: (tmp_path / "up").exists() and (tmp_path / "pids.json").exists())
        assert json.loads((tmp_path / "pids.json").read_text())["node"] in survivors(tmp_path)
        runner.kill()
        wait_for(lambda: not survivors(tmp_path))
        assert stranger.poll() is None
    finally:
        for process in (stranger, runner):
            process.kill()
            process.wait()


def test_two_runs_never_share_a_domain():
    with private_domain() as first, private_domain() as second:
        assert first != second


def test_a_start_that_failed_claims_no_results(tmp_path, capsys):
    Bench(tmp_path).selector.journal.close()
    (tmp_path / "track.csv").write_text("time_s,rover,x_m,y_m,mode\n1.00,r,0.00,0.00,autonomy\n")
    write_results(tmp_path, 1)
    assert (tmp_path / "journal.sqlite").exists() and not (tmp_path / "report.html").exists()
    assert not capsys.readouterr().err
