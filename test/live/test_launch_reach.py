"""Who hears the processes of a launch, with whichever middleware this ROS has."""

import re
import sys
from pathlib import Path

import pytest

from support.hosts import Host, subnet

PEER = Path(__file__).with_name("peer.py")
NO_SETTINGS = ("env", "-u", "FASTRTPS_DEFAULT_PROFILES_FILE", "-u", "ROS_AUTOMATIC_DISCOVERY_RANGE")


def start(host, name, *network, **env):
    return host.start([*NO_SETTINGS, sys.executable, PEER, name, *network], env=env)


def heard(peer):
    return re.findall(r"^heard (\w+)", peer.output, re.MULTILINE)


def wait_for(rig, peers, names, times=1):
    def all_heard():
        return all(heard(peer).count(name) >= times for peer in peers for name in names)

    rig.wait_until(all_heard, f"{names} to be heard", 40)


@pytest.mark.parametrize("network", ["false", "true"])
def test_its_own_machine_always_joins_and_another_only_with_network(rig, network):
    new_host = subnet(rig)
    here, there = new_host(), new_host()
    ours = [start(here, name, network) for name in ("router", "selector")]
    local = start(here, "terminal")
    port = 7402 + 250 * rig.domain
    peers = f'<Peer address="10.77.0.1"/><Peer address="10.77.0.1:{port}"/>'
    naming_us = {
        "ROS_STATIC_PEERS": "10.77.0.1",
        "CYCLONEDDS_URI": f"<Discovery><Peers>{peers}</Peers></Discovery>",
    }
    strangers = [start(there, "stranger"), start(there, "insistent", **naming_us)]
    wait_for(rig, [*ours, local], ["router", "selector", "terminal"])
    wait_for(rig, [local, *strangers], ["terminal", "stranger", "insistent"], times=15)
    if network == "true":
        wait_for(rig, [*ours, *strangers], ["router", "stranger"])
        return
    assert {name for peer in ours for name in heard(peer)} == {"router", "selector", "terminal"}
    assert not {name for peer in strangers for name in heard(peer)} & {"router", "selector"}
    assert all(line.startswith("heard") for peer in ours for line in peer.output.splitlines())


def test_a_machine_with_no_network_joins_too_and_so_does_a_shell_that_keeps_to_localhost(rig):
    subnet(rig)
    here = Host(rig)
    peers = [start(here, name, "false", ROS_LOCALHOST_ONLY="1") for name in ("router", "selector")]
    peers += [start(here, "terminal"), start(here, "careful", ROS_LOCALHOST_ONLY="1")]
    wait_for(rig, peers, ["router", "selector"])
    wait_for(rig, peers[:2], ["terminal", "careful"])
