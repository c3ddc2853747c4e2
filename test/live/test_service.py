"""`assist serve`, and on Humble service.launch.py, with external robots."""

import os
import signal
import socket
import time
from http.client import HTTPConnection

from assist_common import topics
from assist_common.records import HelpRequest, Stop
from assist_common.states import Mode
from assist_robot.agent import Robot
from assist_server.gateway.credentials import add_robot
from support.webhook_server import webhook_server

MISSION = """
rovers: [%s]
operators: [%s]
escalation: {after_s: 1, webhook: "%s"}
record: {bag: false}
removed: [ana]
"""


class Service:
    def __init__(self, rig, webhook):
        self.rig, self.webhook = rig, webhook
        self.file = rig.folder / "fleet.yaml"
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]

    def describe(self, rovers, operators):
        rovers = ", ".join(f"{{id: {name}, external: true}}" for name in rovers)
        operators = ", ".join(f"{{id: {name}}}" for name in operators)
        self.file.write_text(MISSION % (rovers, operators, self.webhook))

    def start(self):
        rig = self.rig
        if os.environ["ROS_DISTRO"] == "humble":
            given = f"mission:={self.file}", f"state:={rig.out}", f"web:={self.port}"
            return rig.start(["ros2", "launch", "assist_bringup", "service.launch.py", *given])
        given = "--state", rig.out, "--web", self.port, "--domain", rig.domain
        return rig.assist("serve", self.file, *given)

    def get(self, path, token=""):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            return response.status, response.read().decode()
        except ConnectionError:
            return None, ""
        finally:
            connection.close()

    def wait_for_health(self, status):
        self.rig.wait_until(lambda: self.get("/healthz")[0] == status, f"/healthz to say {status}")


def test_a_service_reloads_escalates_and_outlives_the_death_of_everything(rig):
    boards, rosters = rig.listen(topics.BOARD), rig.listen(topics.ROSTER)
    controls, diagnostics = rig.listen(topics.CONTROL.of("tug")), rig.listen(topics.DIAGNOSTICS)
    ask, order = rig.publisher(topics.REQUESTS), rig.publisher(topics.STOP)

    def told(name):
        statuses = (status for message in diagnostics for status in message.status)
        return any(status.name == name and status.level != b"\0" for status in statuses)

    def repeat(send, record, until, what):
        rig.wait_until(lambda: until() or send(record) or time.sleep(0.01), what)

    with webhook_server([503] * 1000) as hook:
        service = Service(rig, hook.address)
        service.describe(["cart"], ["ana"])
        first = service.start()
        service.wait_for_health(200)
        assert f"ROS_DOMAIN_ID={rig.domain}" in (rig.out / "ros.env").read_text()
        request = HelpRequest(stamp_s=time.time(), id="r1", rover="cart", task_type="docking")
        rig.wait_until(lambda: boards, "the board")
        repeat(ask, request, lambda: boards[-1].tickets, "the request")
        rig.wait_until(lambda: hook.calls and told("/escalation: cart waiting"), "the escalation")
        stop = Stop(owner="supervisor")
        repeat(order, stop, lambda: boards[-1].halted, "the stop")

        rival = service.start()
        assert rig.wait_for_exit(rival) and "another service is using it" in rival.output
        pids = first.pids()
        service.file.write_text("operators: [")
        first.process.send_signal(signal.SIGHUP)
        rig.wait_until(lambda: told("/runner: mission") and "REFUSED" in first.output, "a refusal")
        service.describe(["cart", "tug"], ["ben"])
        first.process.send_signal(signal.SIGHUP)
        rig.wait_until(lambda: [o.id for o in rosters[-1].operators] == ["ben"], "the new roster")
        rig.wait_until(lambda: controls and controls[-1].mode == Mode.HALTED, "the new robot")
        assert all(first.pids()[name] == pids[name] for name in ("selector", "control_router"))

        for pid in [first.process.pid, *first.descendants()]:
            os.kill(pid, signal.SIGKILL)
        rig.wait_for_exit(first)
        hook.statuses.clear()
        second = service.start()
        service.wait_for_health(200)
        boards.clear()
        rig.wait_until(lambda: len(boards) > 3 and hook.delivered, "the board and the webhook")
    assert [t.request.id for t in boards[-1].tickets] == ["r1"]
    assert set(boards[-1].halted) == {"cart", "tug"}
    waits = [call["id"] for call in hook.calls if call["event"] == "waiting"]
    assert [event["id"] for event in hook.delivered if event["event"] == "waiting"] == [*set(waits)]
    assert service.get("/metrics")[0] == 401
    metrics = service.get("/metrics", (rig.out / "metrics.token").read_text().strip())[1]
    assert 'assist_requests{state="queued"} 1.0' in metrics
    for pid in (second.process.pid, second.pids()["control_router"]):
        os.kill(pid, signal.SIGSTOP)
        service.wait_for_health(503)
        os.kill(pid, signal.SIGCONT)
        service.wait_for_health(200)
    os.kill(second.pids()["selector"], signal.SIGSTOP)
    service.wait_for_health(503)
    second.process.send_signal(signal.SIGINT)
    assert rig.wait_for_exit(second) == 0
    assert not second.descendants()
    assert not any(path.stat().st_mode & 0o077 for path in [rig.out, *rig.out.glob("journal*")])
    assert "Traceback" not in rig.logs()


def test_a_service_on_ros_takes_an_agent_too(rig):
    service, speeds = Service(rig, ""), []
    service.file.write_text("rovers: [{id: tug, external: true}]\noperators: [{id: ana}]\n")
    boards, order = rig.listen(topics.BOARD), rig.publisher(topics.STOP)
    controls = [rig.listen(topics.CONTROL.of(name)) for name in ("tug", "cart")]
    started = service.start()
    service.wait_for_health(200)
    url, code = f"http://127.0.0.1:{service.port}", add_robot(rig.out, "cart").code

    def all_are(mode):
        cart.autonomy(0.3)
        cart.odometry(1.5, 2.5, 0.0)
        cart.battery(0.5)
        time.sleep(0.005)
        return all(heard and heard[-1].mode == mode for heard in controls)

    with Robot(rig.folder / "cart", drive=speeds.append, server=url, code=code) as cart:
        rig.wait_until(lambda: all_are(Mode.AUTONOMY) and speeds[-1].speed_mps, "both robots", 60)
        rig.wait_until(lambda: order(Stop(owner="ana")) or all_are(Mode.HALTED), "the stop", 20)
        assert speeds[-1].speed_mps == 0
        cart.ask("docking", "blocked", request_id="r1")
        rig.wait_until(lambda: boards[-1].tickets, "the request", 20)
        routers = rig.bus.publishers(topics.SAFETY.of("cart").name)
        assert [end.node for end in routers] == ["/web"]  # The service has no router for it.
    started.process.send_signal(signal.SIGINT)
    assert rig.wait_for_exit(started) == 0 and "Traceback" not in rig.logs()
