import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from assist_bringup.processes.domain import domain_environment, private_domain
from assist_bringup.runtime.display import start_xvfb
from assist_bringup.runtime.environment import locate_runtime
from support.live_rig import Rig


@pytest.fixture
def ros(tmp_path, monkeypatch):
    """A `Rig` on a domain of its own. The test's environment is on that domain too."""
    if Path(sys.prefix).resolve() != locate_runtime().prefix:
        pytest.skip("needs the private runtime; run ./assist test")
    with private_domain() as domain:
        for name, value in domain_environment(domain).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "ros"))
        rig = Rig(tmp_path, domain)
        yield rig
        rig.close()


@pytest.fixture
def humble(tmp_path, monkeypatch):
    """A `Rig` with a ROS domain, a Gazebo port and rqt settings of its own."""
    if os.environ.get("ROS_DISTRO") != "humble" or not shutil.which("gzserver"):
        pytest.skip("needs ROS 2 Humble with gazebo_ros; run colcon test")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        master = f"http://127.0.0.1:{spare.getsockname()[1]}"
    with private_domain() as domain:
        variables = {
            "GAZEBO_MASTER_URI": master,
            "ROS_DOMAIN_ID": str(domain),
            "ROS_LOG_DIR": str(tmp_path / "ros"),
            "XDG_CONFIG_HOME": str(tmp_path / "config"),
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        rig = Rig(tmp_path, domain)
        yield rig
        rig.close()


@pytest.fixture
def rig(request):
    """For a test that runs on both routes."""
    return request.getfixturevalue("humble" if os.environ.get("ROS_DISTRO") == "humble" else "ros")


@pytest.fixture(scope="session")
def display():
    """The variables that put a process on a virtual screen of 1366 x 768."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    server, name = start_xvfb(os.environ)
    with server:
        yield {"DISPLAY": name, "QT_QPA_PLATFORM": "xcb"}
        server.terminate()
