"""Hosts on a subnet of their own, which are network namespaces."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from assist_bringup.processes.domain import domain_environment

DOMAIN = 40
TOOLS = ("ip", "nft", "nsenter", "unshare", "ss")


class Host:
    def __init__(self, ros):
        self._ros = ros
        self.pid = ros.start(["unshare", "--net", "sleep", "infinity"]).process.pid
        own = Path("/proc/self/ns/net").readlink()
        ros.wait_until(lambda: Path(f"/proc/{self.pid}/ns/net").readlink() != own, "a namespace")
        self._enter = ["nsenter", "--net", "--target", str(self.pid)]
        self.shell("ip link set lo up")

    def shell(self, script):
        command = [*self._enter, "sh", "-ec", script]
        plain = {"PATH": os.environ["PATH"]}
        return subprocess.run(command, check=True, capture_output=True, text=True, env=plain).stdout

    def start(self, command, **options):
        return self._ros.start([*self._enter, *command], **options)

    def python(self, *arguments, out=None, env=None):
        network = domain_environment(DOMAIN, network=True) | (env or {})
        return self.start([sys.executable, *arguments], out=out, env=network)

    def assist(self, *arguments, **options):
        return self.python("-m", "assist_bringup", *arguments, **options)

    def lose(self, percent):
        """Drop that share of the packets each way."""
        rules = "".join(
            f"add chain ip loss {hook} {{ type filter hook {hook} priority 0; }}; "
            f"add rule ip loss {hook} {side} eth0 numgen random mod 100 <= {percent - 1} drop; "
            for hook, side in (("input", "iifname"), ("output", "oifname"))
        )
        self.shell(f"nft 'flush ruleset; add table ip loss; {rules if percent else ''}'")

    def listeners(self):
        """Protocol, address, port and process id of every open port."""
        rows = [line.split() for line in self.shell("ss -lntupH").splitlines()]
        return [
            (row[0], *row[4].rsplit(":", 1), int(pid[1]))
            for row in rows
            if (pid := re.search(r"pid=(\d+)", row[-1]))
        ]


def subnet(ros):
    """Returns a function that adds a host: 10.77.0.1, 10.77.0.2 and so on."""
    if os.geteuid() or not all(map(shutil.which, TOOLS)):
        pytest.skip(f"needs root, for network namespaces, and {', '.join(TOOLS)}")
    switch = Host(ros)
    switch.shell("ip link add hub type bridge mcast_snooping 0; ip link set hub up")
    hosts = []

    def new_host():
        hosts.append(host := Host(ros))
        port = f"port{len(hosts)}"
        switch.shell(
            f"ip link add {port} type veth peer eth0 netns {host.pid}; "
            f"ip link set {port} master hub up"
        )
        host.shell(
            f"ip address add 10.77.0.{len(hosts)}/24 dev eth0; ip link set eth0 up; "
            "ip route add 224.0.0.0/4 dev eth0"
        )
        return host

    return new_host
