"""docs/gateways.md as it is written, with each machine in a network namespace.

The service is .1, its gateways are .2 and .3, the proxy is .4, and the robots are behind NAT at .5.
"""

import json
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from assist_common.records import HelpRequest, Outcome
from assist_common.resources import resource
from assist_selector.journal import FILE_NAME, read_journal
from assist_server.gateway.credentials import add_robot
from support.hosts import Host, subnet

URL, PASSWORD = "https://10.77.0.4", "correct horse"
ROBOTS = ("asker_1", "asker_2", "asker_3", "asker_4", "driver_1", "driver_2")
MISSION = "rovers: []\noperators: [{id: ana}]\nhelp: {request_timeout_s: 1}\n"
BACK_S = 3.0
NGINX = "daemon off; pid {0}/nginx.pid; events {{}} http {{ include {0}/nginx.conf; }}"


class Site:
    def __init__(self, rig, proxy, finally_do):
        self.rig, self.new_host = rig, subnet(rig)
        self.home, *self.far, self.front, self.nat = (self.new_host() for _ in range(5))
        self.pem = rig.folder / "assist.pem"
        certify = "req -x509 -nodes -subj /CN=x -addext subjectAltName=IP:10.77.0.4"
        made = subprocess.run(["openssl", *certify.split(), "-keyout", "-"], capture_output=True)
        self.pem.write_bytes(made.stdout)
        self.service = self.serve()
        rig.wait_until(lambda: "gateways join at" in self.service.output, "the service", 40)
        self.gateways = [self.start_gateway(0), self.start_gateway(1)]
        self.start_proxy(proxy, finally_do)
        self.robots = self.start_robots()

    def serve(self):
        (mission := self.rig.folder / "fleet.yaml").write_text(MISSION)
        options = "--web", "10.77.0.1:8080", "--web-proxy", URL, "--bus", "10.77.0.1:4222"
        return self.home.assist("serve", mission, "--state", self.rig.out, *options)

    def start_gateway(self, number):
        bus = "--bus", "10.77.0.1:4222", "--key", self.rig.out / "bus.key"
        web = "--web", f"10.77.0.{number + 2}:8080", "--web-proxy", URL
        gateway = self.far[number].assist("gateway", *bus, *web)
        self.rig.wait_until(lambda: "taking agents at" in gateway.output, "a gateway", 30)
        return gateway

    def start_proxy(self, proxy, finally_do):
        folder, name = self.rig.folder, {"haproxy": "haproxy.cfg", "nginx": "nginx.conf"}[proxy]
        text = resource("config", name).read_text().replace("10.0.0.", "10.77.0.")
        (folder / name).write_text(text.replace("/etc/assist", str(folder)))
        (folder / "main.conf").write_text(NGINX.format(folder))
        commands = {
            "haproxy": ["-f", folder / name],
            "nginx": ["-e", "stderr", "-c", folder / "main.conf"],
        }
        started = self.front.start([proxy, *commands[proxy]])
        finally_do(started.process.terminate)  # nginx overwrites the mark by which a rig finds it.
        self.rig.wait_until(lambda: self.front.listeners(), "the proxy")

    def start_robots(self):
        inside = Host(self.rig)
        self.nat.shell(
            f"ip link add lan type veth peer eth0 netns {inside.pid}; ip link set lan up; "
            "ip address add 192.168.1.1/24 dev lan; echo 1 > /proc/sys/net/ipv4/ip_forward; "
            "nft 'add table ip nat; "
            "add chain ip nat out { type nat hook postrouting priority 100; };"
            " add rule ip nat out oifname eth0 masquerade'"
        )
        inside.shell(
            "ip address add 192.168.1.2/24 dev eth0; ip link set eth0 up; "
            "ip route add default via 192.168.1.1"
        )
        codes = [f"{name}={add_robot(self.rig.out, name).code}" for name in ROBOTS]
        given = "-m", "support.asking_robots", self.rig.folder, URL, self.pem, *codes
        return inside.python(*given, env={"no_proxy": "*"})

    def events(self, kind, since_s=0.0):
        told = (json.loads(line) for line in self.robots.output.split("\n")[:-1] if line[0] == "{")
        return [each for each in told if each["event"] == kind and each["at_s"] >= since_s]

    def latest(self, kind):
        return {each["robot"]: each["value"] for each in self.events(kind)}

    def wait_for_work(self):
        """Every robot is connected, the drivers drive, and each asker has had an answer."""
        since_s = time.time()

        def working():
            answered = {each["robot"] for each in self.events("ended", since_s)}
            speeds, connected = self.latest("speed"), self.latest("connected")
            driving = all(speeds.get(name) == pytest.approx(0.3) for name in ROBOTS[4:])
            return driving and len(answered) == 4 and all(map(connected.get, ROBOTS))

        self.rig.wait_until(working, "the fleet to work", 40)

    def order(self, command):
        assert self.rig.wait_for_exit(self.home.assist(command, "--state", self.rig.out)) == 0

    def check_the_books(self):
        self.robots.process.send_signal(signal.SIGTERM)
        assert self.rig.wait_for_exit(self.robots, 20) == 0
        entries = [*read_journal(self.rig.out / FILE_NAME)]
        asked, ended = ([e["value"] for e in self.events(kind)] for kind in ("asked", "ended"))
        stored = [each.id for each in entries if isinstance(each, HelpRequest)]
        closed = [each.request_id for each in entries if isinstance(each, Outcome) and each.final]
        assert Counter(set(asked)) == Counter(ended) == Counter(stored) == Counter(closed)
        assert "Traceback" not in self.rig.logs()


@pytest.fixture
def site(ros, request):
    pytest.importorskip("nats")
    if missing := [p for p in (request.param, "nats-server", "openssl") if not shutil.which(p)]:
        pytest.skip(f"needs {', '.join(missing)}")
    return Site(ros, request.param, request.addfinalizer)


@pytest.mark.parametrize("site", ["haproxy", "nginx"], indirect=True)
def test_either_gateway_may_be_killed_and_nothing_is_lost(site, ros):
    site.wait_for_work()
    for number in (0, 1):
        killed_s = time.time()
        site.gateways[number].process.kill()
        site.wait_for_work()
        changes = site.events("connected", killed_s)
        back_s = max(each["at_s"] for each in changes) - killed_s
        print(f"{len(changes) // 2} robots were back after {back_s:.2f} s")
        assert back_s < BACK_S
        site.gateways[number] = site.start_gateway(number)
        time.sleep(1.0)  # For the proxy's check of its health.

    site.order("stop")
    ros.wait_until(lambda: not any(site.latest("speed").values()), "STOP ALL")
    stopped_s = time.time()
    site.gateways[0].process.kill()
    add = "user", "add", "ana", "--role", "supervisor", "--state", ros.out, "--password-stdin"
    subprocess.run(
        [sys.executable, "-m", "assist_bringup", *add], input=PASSWORD, text=True, check=True
    )
    page = site.nat.python("-m", "support.signed_in", URL, site.pem, "ana", PASSWORD)
    assert ros.wait_for_exit(page) == 0, page.output
    assert {r["id"] for r in json.loads(page.output)["robots"] if r["stopped"]} == set(ROBOTS)
    assert not site.events("speed", stopped_s)
    site.order("release")
    site.wait_for_work()
    site.check_the_books()
    assert '"address": "10.77.0.5"' in (ros.out / "audit.jsonl").read_text()
