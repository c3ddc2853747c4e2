"""Who can reach a launch: the variables that its processes get for the middleware and Gazebo.

ROS_LOCALHOST_ONLY does not serve, as it hides a process from those on its machine that lack it.
"""

import os
import socket
from collections.abc import Mapping

import psutil

from assist_bringup.launching.arguments import read_arguments
from assist_common.errors import InputError
from assist_common.resources import resource
from assist_sim.classic import LOOPBACK, master_port
from assist_sim.world.templates import render

_MIDDLEWARES = ("", "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp")
_CLOSING = {"ROS_LOCALHOST_ONLY": ("1",), "ROS_AUTOMATIC_DISCOVERY_RANGE": ("LOCALHOST", "OFF")}
_FAST_DDS, _CYCLONE = "FASTRTPS_DEFAULT_PROFILES_FILE", "CYCLONEDDS_URI"


def dds_environment(given: Mapping[str, str]) -> dict[str, str]:
    """From a launch's configurations. Raises if the user's own variables contradict them."""
    network = read_arguments({"network": given.get("network", "")}).network
    return _open() if network else _closed()


def _open() -> dict[str, str]:
    """The user's own configuration is left as it is."""
    for name, values in _CLOSING.items():
        if (value := os.environ.get(name)) in values:
            raise InputError(f"network:=true cannot work with {name}={value}; unset the variable")
    ours = {
        _FAST_DDS: str(resource("config", "dds", "network.xml")),
        _CYCLONE: _cyclone(network=True),
    }
    return {name: os.environ.get(name) or value for name, value in ours.items()}


def _closed() -> dict[str, str]:
    if (middleware := os.environ.get("RMW_IMPLEMENTATION", "")) not in _MIDDLEWARES:
        raise InputError(
            f"{middleware} cannot be kept to this machine; use Fast DDS or Cyclone DDS, or give "
            "network:=true and limit it yourself"
        )
    humble = os.environ.get("ROS_DISTRO") == "humble"
    return {
        _FAST_DDS: str(resource("config", "dds", "local_humble.xml" if humble else "local.xml")),
        _CYCLONE: _cyclone(network=False),
        "SKIP_DEFAULT_XML_FILE": "1",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        **dict.fromkeys(("ROS_LOCALHOST_ONLY", "ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS"), ""),
        **dict.fromkeys(("GAZEBO_HOSTNAME", "GAZEBO_IP", "GAZEBO_IP_WHITE_LIST"), LOOPBACK),
        **dict.fromkeys(("GZ_IP", "IGN_IP"), LOOPBACK),
        **dict.fromkeys(("GZ_RELAY", "IGN_RELAY"), ""),
        "GAZEBO_MASTER_URI": f"http://{LOOPBACK}:{master_port()}",
    }


def _cyclone(*, network: bool) -> str:
    if not (domain := os.environ.get("ROS_DOMAIN_ID") or "0").isdecimal():
        raise InputError(f"ROS_DOMAIN_ID: expected a whole number, found {domain!r:.20}")
    links = psutil.net_if_stats()
    online = any(
        each.family == socket.AF_INET and not each.address.startswith("127.")
        for name, addresses in psutil.net_if_addrs().items()
        if name in links and links[name].isup
        for each in addresses
    )
    text = render(
        "config/dds/cyclone.xml.jinja", network=network, online=online, domain=int(domain)
    )
    return " ".join(text.split())
