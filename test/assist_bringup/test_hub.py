"""The one process of a service without ROS."""

import json
import os
import signal
import sys
import threading
from urllib.request import urlopen

import pytest

from assist_bringup.cli import main
from assist_bringup.hub import Hub
from assist_common import topics
from assist_common.bus.loop import LoopBus, LoopNetwork, Mailbox
from assist_common.bus.part import Part
from assist_common.errors import InputError
from assist_common.records import HelpRequest, Stop
from assist_robot.agent import Robot
from assist_server.gateway.credentials import add_robot
from support.agent_rig import free_port, wait_until
from support.live_rig import Rig
from support.samples import all_records
from support.webhook_server import webhook_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="services need Linux")
MISSION = "rovers: []\noperators: [{id: ana}]\n"


@pytest.fixture
def hub(tmp_path):
    (mission := tmp_path / "mission.yaml").write_text(MISSION)

    def make(**parts):
        return Hub(parts, {"mission": str(mission), "hang_limit_s": 0.5}, LoopNetwork())

    return make


def step_until(hub, condition):
    wait_until(lambda: not hub.step() and condition())


def test_a_part_that_fails_is_made_afresh_while_the_others_go_on(hub, capsys):
    lives = []

    def faulty(host):
        lives.append("faulty")
        if lives.count("faulty") == 1:
            raise InputError("its file is damaged")
        part = Part(host)
        if lives.count("faulty") == 2:
            part.bus.every(0.01, lambda: 1 / 0)
        return part

    hub = hub(faulty=faulty, sound=lambda host: lives.append("sound") or Part(host))
    step_until(hub, lambda: lives.count("faulty") == 2 and "from faulty" in hub.trouble())
    step_until(hub, lambda: lives.count("faulty") == 3 and not hub.trouble())
    assert lives.count("sound") == 1 and hub.close()
    told = capsys.readouterr().out
    assert "faulty failed (its file is damaged)" in told and "ZeroDivisionError" in told


def test_a_part_that_hangs_holds_up_no_other_and_ends_the_process(hub):
    free, ticks = threading.Event(), []

    def with_timer(call):
        return lambda host: ((part := Part(host)).bus.every(0.15, call), part)[1]

    hub = hub(stuck=with_timer(free.wait), sound=with_timer(lambda: ticks.append(True)))
    assert wait_until(hub.step).startswith("stuck hung") and len(ticks) > 2
    hub.close()
    free.set()


def test_the_recorder_ends_last_and_hears_the_others_last_words(hub):
    heard = []

    class Talker(Part):
        def close(self):
            self.bus.publisher(topics.STOP)(Stop(reason="the last"))

    def listener(host):
        host.bus.subscribe(topics.STOP, heard.append)
        return Part(host)

    hub = hub(recorder=listener, selector=Talker)
    bus = LoopBus(hub.network, Mailbox("/test"))
    step_until(hub, lambda: bus.listeners("assist/stop") and not hub.trouble())
    assert hub.close() and heard == [Stop(reason="the last")]


@pytest.fixture
def rig(tmp_path):
    """Its programs cannot import ROS."""
    pytest.importorskip("rosbags")
    for name in ("rclpy", "builtin_interfaces", "sensor_msgs"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('there is no ROS here')")
    rig = Rig(tmp_path, 0)
    rig.environment["PYTHONPATH"] = f"{tmp_path}:{rig.environment['PYTHONPATH']}"
    yield rig
    rig.close()


def test_a_service_without_ros_does_all_that_a_service_does(rig, tmp_path):
    file, port, speeds = tmp_path / "fleet.yaml", free_port(), []
    state, url = ["--state", str(rig.out)], f"http://127.0.0.1:{port}"

    def wait_for(words, count=1):
        rig.wait_until(lambda: service.output.count(words) >= count, words, 40)

    def wait_for_speed(speed_mps):
        def reached():
            cart.autonomy(0.3)
            cart.odometry(1.5, 2.5, 0.0)
            return speeds and speeds[-1].speed_mps == pytest.approx(speed_mps)

        rig.wait_until(reached, f"a speed of {speed_mps}", 40)

    def is_tracked():
        cart.odometry(1.5, 2.5, 0.0)
        return ",cart,1.50,2.50," in (rig.out / "track.csv").read_text()

    with webhook_server([]) as hook:
        mission = f"{MISSION}escalation: {{after_s: 1, webhook: '{hook.address}'}}\n"
        file.write_text(mission)
        service = rig.assist("serve", file, *state, "--web", port)
        wait_for(url)
        assert urlopen(url).status == 200  # The address is told only once it answers.
        assert [*service.pids()] == ["hub"]
        code = add_robot(rig.out, "cart").code
        with Robot(tmp_path / "cart", drive=speeds.append, server=url, code=code) as cart:
            wait_for_speed(0.3)
            assert urlopen(f"{url}/healthz").status == 200
            assert main(["stop", "cart", *state]) == 0
            wait_for_speed(0.0)
            assert main(["release", "cart", *state]) == 0
            wait_for_speed(0.3)

            file.write_text(mission.replace("[]", "[{id: tug, external: true}]"))
            service.process.send_signal(signal.SIGHUP)
            wait_for("now needs ROS")
            pid = service.pids()["hub"]
            file.write_text(mission.replace("ana}", "ana}, {id: ben}"))
            service.process.send_signal(signal.SIGHUP)
            wait_for("added operator ben")
            assert service.pids()["hub"] == pid

            os.kill(pid, signal.SIGKILL)
            cart.ask("docking", "blocked", request_id="r1")
            wait_for("cart FAILED docking")
            rig.wait_until(lambda: any(e["event"] == "waiting" for e in hook.delivered), "an alert")
            rig.wait_until(is_tracked, "the cart's place in track.csv", 40)
    service.process.send_signal(signal.SIGTERM)
    assert rig.wait_for_exit(service) == 0 and "Traceback" not in rig.logs()
    records = [each for bag in sorted(rig.out.glob("bags/*")) for each in all_records(bag)]
    assert {each.id for each in records if isinstance(each, HelpRequest)} == {"r1"}
    audit = [json.loads(line) for line in (rig.out / "audit.jsonl").read_text().splitlines()]
    assert {"robot_joined", "stop", "release"} <= {entry["event"] for entry in audit}


@pytest.mark.parametrize("rovers", ["[]", "[{id: cart, remote: true}]"])
def test_a_run_is_refused_what_only_a_service_can_take(tmp_path, capsys, rovers):
    (file := tmp_path / "fleet.yaml").write_text(MISSION.replace("[]", rovers))
    assert main(["run", str(file), "--headless", "--out", str(tmp_path / "out")]) == 2
    assert "assist serve" in capsys.readouterr().err and not (tmp_path / "out").exists()
