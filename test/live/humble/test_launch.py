"""`ros2 launch` on ROS 2 Humble with gazebo_ros and rqt. `colcon test` runs these."""

import csv
import os
import re
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from assist_bringup.launching.arguments import ARGUMENTS
from assist_common import topics
from assist_common.mission.file import default_mission_path
from support.hosts import subnet
from support.pilot import Pilot, keyboard

SLOW_S = 900
NO_DAEMON = ("--no-daemon", "--spin-time", 5)
GREETED = "import socket, sys; assert socket.create_connection(sys.argv[1:], 3).recv(1)"
INCLUDING = """
import os
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import PushRosNamespace, SetRemap
from launch_ros.substitutions import FindPackageShare

def generate_launch_description():
    path = [FindPackageShare("assist_bringup"), "/launch/mars_site.launch.py"]
    ours = IncludeLaunchDescription(PythonLaunchDescriptionSource(path))
    return LaunchDescription([GroupAction([{}])])
"""


def launch(rig, *arguments, file="mars_site", env=None):
    command = ["ros2", "launch", "assist_bringup", f"{file}.launch.py", *arguments]
    return rig.start([*command, f"out:={rig.out}"], env=env)


def launch_included(rig, actions, *arguments):
    """From a user's launch file. `actions` is Python source, in which `ours` is our file."""
    file = rig.folder / "user.launch.py"
    file.write_text(INCLUDING.format(actions))
    return rig.start(["ros2", "launch", file, "headless:=true", f"out:={rig.out}", *arguments])


def output_of(*command):
    return subprocess.check_output(list(map(str, command)), text=True)


def test_a_headless_launch_scores_six_recoveries_and_its_bag_plays(humble):
    run = launch(humble, "headless:=true", "recoveries:=6")
    assert humble.wait_for_exit(run, SLOW_S) == 0, humble.logs()
    assert not run.descendants()
    assert not re.search("Traceback|starting it again", run.output)
    with (run.out / "recoveries.csv").open() as table:
        assert len(list(csv.DictReader(table))) == 6
    info = output_of("ros2", "bag", "info", run.out / "bag")
    assert int(re.search(r"/assist/outcomes .* Count: (\d+)", info)[1]) >= 6
    assert re.search(r"/recorded/rover_1/camera/image_raw/compressed .* Count: [1-9]", info)
    outcomes = humble.listen(replace(topics.OUTCOMES, name="recorded/assist/outcomes"))
    humble.start(["ros2", "bag", "play", run.out / "bag", "--rate", 20])
    humble.wait_until(lambda: len(outcomes) >= 6, "the played outcomes")


def test_a_recovery_is_driven_through_the_panel_in_rqt(humble, display):
    text = default_mission_path().read_text()
    text = re.sub(r"operators:\n(  .*\n)+", "operators: [{id: pat}]\n", text)
    mission = humble.mission_file(text + "help: {offer_timeout_s: 300, recovery_limit_s: 300}\n")
    run = launch(humble, f"mission:={mission}", "headless:=true", "recoveries:=1")
    launch(humble, "operator:=pat", file="operator", env=display)

    def wait_until(condition, what):
        humble.wait_until(lambda: condition() or run.process.poll(), what, SLOW_S)
        assert not run.process.poll(), run.output

    with keyboard(display["DISPLAY"]) as keys:
        pilot = Pilot(humble.node, wait_until, keys, "pat")
        pilot.sit("rqt")
        outcome = pilot.recover()
    assert (outcome.operator, outcome.ending, outcome.simulated) == ("pat", "recovered", False)
    assert humble.wait_for_exit(run) == 0


def test_namespaces_remaps_and_tf_hold_over_a_restart_and_a_dead_simulator_fails(humble):
    from rclpy.time import Time
    from tf2_ros import Buffer, TransformListener

    frames = Buffer()
    TransformListener(frames, humble.node)
    rosters = humble.listen(replace(topics.ROSTER, name="/team"))
    diagnostics = humble.listen(topics.DIAGNOSTICS)
    images = humble.listen(topics.CAMERA.of("/lab/bench/rover_2"))
    actions = 'PushRosNamespace("lab"), SetRemap("assist/roster", "/team"), ours'
    run = launch_included(humble, actions, "namespace:=bench", "rovers:=2", "recoveries:=1000")
    ends = ("map", "rover_2/camera_optical_frame", Time())
    humble.wait_until(lambda: frames.can_transform(*ends), "/tf")
    humble.wait_until(lambda: images and rosters, "the camera and the roster")
    assert humble.node.count_publishers("/lab/bench/rover_1/cmd_vel") == 1
    humble.wait_until(
        lambda: any(d.status[0].name == "/lab/bench/base_rover_2" for d in diagnostics), "a status"
    )
    clock = output_of("ros2", "param", "get", *NO_DAEMON, "/lab/bench/selector", "use_sim_time")
    assert "True" in clock
    os.kill(run.pids()["selector"], signal.SIGSTOP)
    humble.wait_until(lambda: "starting it again" in run.output, "the restart")
    assert "selector hung" in run.output
    humble.wait_until(
        lambda: any(d.status[0].name == "/lab/bench/runner: selector" for d in diagnostics), "alarm"
    )
    heard = len(rosters)
    humble.wait_until(lambda: len(rosters) > heard + 2, "the new selector's roster")
    os.kill(run.pids()["simulator"], signal.SIGKILL)
    assert humble.wait_for_exit(run) == 1
    assert "simulator was ended by signal 9" in run.output
    assert not run.descendants()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_launch_leaves_a_closed_bag_and_no_process(humble, number):
    odometry = humble.listen(topics.ODOM.of("rover_1"))
    run = launch(humble, "headless:=true", "recoveries:=1000")
    humble.wait_until(lambda: odometry and list((run.out / "bag").glob("*.db3")), "the run")
    run.process.send_signal(number)
    humble.wait_for_exit(run)
    humble.wait_until(lambda: not run.descendants(), "every process to end")
    assert (run.out / "bag" / "metadata.yaml").exists()
    assert (run.out / "report.html").exists() or number == signal.SIGKILL
    assert not re.search("Traceback|starting it again", run.output)


def test_a_missing_world_ends_the_launch(humble):
    world = str(humble.out / "world" / "mars_site.sdf")
    run = launch_included(humble, f"ours, OpaqueFunction(function=lambda _: os.remove({world!r}))")
    assert humble.wait_for_exit(run) == 1
    assert "the simulator did not load the world" in run.output
    assert not run.descendants()


def test_a_busy_port_and_a_missing_mission_are_refused(humble):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        run = launch(humble, env={"GAZEBO_MASTER_URI": f"http://127.0.0.1:{port}"})
        assert humble.wait_for_exit(run) == 1
    assert f"port {port} is in use" in run.output
    run = launch(humble, "mission:=absent.yaml")
    assert humble.wait_for_exit(run) == 1
    assert "absent.yaml" in run.output
    assert not humble.out.exists()


def test_the_arguments_and_the_panels_are_listed(humble, display, monkeypatch):
    shown = output_of("ros2", "launch", "assist_bringup", "mars_site.launch.py", "--show-args")
    assert all(f"'{name}'" in shown for name in ARGUMENTS)
    monkeypatch.setenv("DISPLAY", display["DISPLAY"])
    plugins = output_of("rqt", "--force-discover", "--list-plugins").split()
    assert {f"teleop_ui.qt.plugins.{name}Plugin" for name in ("Operator", "Supervisor")} <= set(
        plugins
    )


def test_another_machine_reaches_neither_the_run_nor_gazebo_but_a_terminal_does(humble):
    new_host = subnet(humble)
    here, there = new_host(), new_host()
    options = "headless:=true", "recoveries:=1000", f"out:={humble.out}", "web:=8080"
    run = here.start(["ros2", "launch", "assist_bringup", "mars_site.launch.py", *options])
    echo = ["ros2", "topic", "echo", "--no-daemon", "/rover_1/odom", "nav_msgs/msg/Odometry"]
    near, far = here.start(echo), there.start(echo)
    humble.wait_until(lambda: near.output.count("child_frame_id") > 100 or run.process.poll())
    assert not run.process.poll(), run.output
    assert "child_frame_id" not in far.output
    port = os.environ["GAZEBO_MASTER_URI"].rpartition(":")[2]
    greeted = [
        humble.wait_for_exit(host.start([sys.executable, "-c", GREETED, address, port])) == 0
        for host, address in ((here, "127.0.0.1"), (there, "10.77.0.1"))
    ]
    assert greeted == [True, False]
    key = re.search(r"/enter/(\S+)", run.output)[1]
    logs = [*humble.out.rglob("*.log"), *(humble.folder / "ros").rglob("*.log")]
    assert logs and not any(key in log.read_text(errors="replace") for log in logs)
