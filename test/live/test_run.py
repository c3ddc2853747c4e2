"""`assist run` itself, with real ROS 2 and, unless the rover is external, real Gazebo."""

import csv
import json
import os
import signal
import sys
import time
from functools import partial
from pathlib import Path

import pytest
import yaml

from assist_bringup.cli import main
from assist_bringup.processes.tree import marked_processes
from assist_common import topics

NO_SIMULATOR = """
rovers: [{id: cart, external: true}]
operators: [{id: %s}]
"""


def recorded(out):
    """The message count of each topic. Only a closed bag has this file."""
    info = yaml.safe_load((out / "bag" / "metadata.yaml").read_text())
    rows = info["rosbag2_bagfile_information"]["topics_with_message_count"]
    return {row["topic_metadata"]["name"]: row["message_count"] for row in rows}


def is_in_bag(text, run):
    return any(text.encode() in path.read_bytes() for path in (run.out / "bag").glob("*.db3*"))


def wait_until_recording(ros, run):
    roster = ros.listen(topics.ROSTER)
    ros.wait_until(lambda: roster and list((run.out / "bag").glob("*.db3")), "the recorder")
    return roster


def check_bag(out, recoveries, capsys):
    """Every message can be read, the bag gives the table, and nothing live would hear it."""
    from rosbags.highlevel import AnyReader

    with AnyReader([out / "bag"]) as bag:
        read = [(c.topic, bag.deserialize(data, c.msgtype)) for c, _, data in bag.messages()]
    assert any(topic.endswith("/requests") and not len(message.goal) for topic, message in read)
    assert main(["replay", str(out / "bag"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["reproduced"] == result["decisions"] >= recoveries and not result["notes"]
    assert main(["export", str(out / "bag"), "--out", str(out / "again.csv")]) == 0
    assert (out / "again.csv").read_text() == (out / "recoveries.csv").read_text()
    counts = recorded(out)
    live = {name for name in counts if not name.startswith("/recorded/")}
    assert not live
    assert counts["/recorded/rover_1/camera/image_raw/compressed"]
    assert not [name for name in counts if name.endswith(("/samples", "/image_raw"))]


def test_a_mission_in_gazebo_from_start_to_report(ros, capsys):
    images = ros.listen(topics.CAMERA.of("rover_1"))
    run = ros.start_run("--headless", "--recoveries", 3, "--seed", 78)
    assert ros.wait_for_exit(run, timeout_s=400) == 0, ros.logs()
    assert not run.descendants()
    assert "FAILED" in run.output and "(simulated)" in run.output
    assert "starting it again" not in run.output
    assert len(set(images[-1].data)) > 50, "the camera's picture is blank"
    with (run.out / "recoveries.csv").open() as table:
        assert len(list(csv.DictReader(table))) == 3
    check_bag(run.out, 3, capsys)
    assert "simulated" in (run.out / "report.html").read_text()


def test_a_hung_simulator_fails_the_run_and_a_killed_run_leaves_nothing(ros):
    odometry = ros.listen(topics.ODOM.of("rover_1"))
    first = ros.start_run("--headless", "--free-running", "--hang-limit", 3)
    ros.wait_until(lambda: odometry, "the first rover")
    partition = dict(marked_processes())[first.pids()["simulator"]]["GZ_PARTITION"]
    control = "-s /world/mars/control --reqtype gz.msgs.WorldControl --reptype gz.msgs.Boolean"
    service = Path(sys.prefix, "libexec/gz/transport15/gz-transport-service")
    pause = [service, *control.split(), "--timeout", 60_000, "--req", "pause: true"]
    ros.wait_for_exit(ros.start(pause, env={"GZ_PARTITION": partition, "GZ_IP": "127.0.0.1"}))
    until_s = time.monotonic() + 6
    ros.wait_until(lambda: time.monotonic() > until_s, "the pause to outlast the limit")
    assert "simulator hung" not in first.output and first.process.poll() is None
    os.killpg(first.pids()["simulator"], signal.SIGSTOP)
    assert ros.wait_for_exit(first) == 1
    assert "simulator hung" in first.output
    assert not first.descendants()

    second = ros.start_run("--headless", out=ros.folder / "second")
    odometry.clear()
    ros.wait_until(lambda: len(odometry) > 10, "the relaunched rover")
    second.process.kill()
    ros.wait_until(lambda: not second.descendants(), "the orphans to end")
    assert recorded(second.out)["/recorded/rover_1/odom"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_a_final_stop_a_closed_bag_and_no_traceback(ros, number):
    commands = ros.listen(topics.CMD_VEL.of("cart"))
    run = ros.start_run("--headless", mission=NO_SIMULATOR % "pat")
    wait_until_recording(ros, run)
    ros.wait_until(lambda: commands, "the router")
    os.killpg(run.process.pid, number)
    assert ros.wait_for_exit(run) == 128 + number
    assert not run.descendants()
    assert (commands[-1].linear.x, commands[-1].angular.z) == (0, 0)
    assert "/recorded/assist/roster" in recorded(run.out)
    assert (run.out / "report.html").exists()
    assert "Traceback" not in ros.logs()


def test_killed_and_hung_processes_come_back_with_an_alarm(ros, display):
    diagnostics = ros.listen(topics.DIAGNOSTICS)
    run = ros.start_run("--hang-limit", 2, mission=NO_SIMULATOR % "pat", env=display)
    wait_until_recording(ros, run)
    old = run.pids()
    os.kill(old["physio_bridge"], signal.SIGKILL)
    hung = ("selector", "mission_watch", "console")
    for name in hung:
        os.kill(old[name], signal.SIGSTOP)

    def alarms(text):
        statuses = (status for message in diagnostics for status in message.status)
        return {s.name for s in statuses if s.level != b"\0" and s.message.startswith(text)}

    names = {f"/runner: {name}" for name in (*hung, "physio_bridge")}
    ros.wait_until(lambda: alarms("running again") == names, "all four to come back")
    assert all(f"{name} hung" in run.output and run.pids()[name] != old[name] for name in hung)
    run.process.terminate()
    assert ros.wait_for_exit(run) == 143
    assert not run.descendants()
    assert recorded(run.out)


def test_two_runs_at_once_do_not_hear_each_other(ros):
    runs = {}
    for name in ("first_operator", "second_operator"):
        out, mission = ros.folder / name, ros.mission_file(NO_SIMULATOR % name)
        runs[name] = ros.assist("run", mission, "--headless", "--out", out, out=out)
    for name, run in runs.items():
        ros.wait_until(partial(is_in_bag, name, run), "a recorded roster")
    console = ros.assist("console", "--supervisor", env={"QT_QPA_PLATFORM": "offscreen"})
    assert ros.wait_for_exit(console) == 2
    assert all(str(run.out) in console.output for run in runs.values())
    for name, run in runs.items():
        run.process.terminate()
        ros.wait_for_exit(run)
        (other,) = runs.keys() - {name}
        assert not is_in_bag(other, run)


def test_the_user_is_seated_and_a_second_console_finds_the_run(ros, display):
    run = ros.start_run(mission=NO_SIMULATOR % "pat", env=display)
    presence = ros.listen(topics.PRESENCE)
    ros.wait_until(lambda: any(p.operator == "you" for p in presence), "the user")
    ros.assist("console", "--operator", "pat", "--domain", ros.domain, env=display)
    ros.wait_until(lambda: any(p.operator == "pat" for p in presence), "the other operator")
    os.kill(run.pids()["console"], signal.SIGTERM)  # The console closes its window.
    assert ros.wait_for_exit(run) == 0
    assert "the window was closed" in run.output
