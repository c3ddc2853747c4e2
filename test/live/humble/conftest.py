import os
import shutil
import socket

import pytest

from assist_bringup.launching.dds import dds_environment
from assist_bringup.processes.domain import private_domain
from support.live_rig import Rig


@pytest.fixture
def humble(tmp_path, monkeypatch):
    """A `Rig` with a ROS domain, a Gazebo port and rqt settings of its own."""
    if os.environ.get("ROS_DISTRO") != "humble" or not shutil.which("gzserver"):
        pytest.skip("needs ROS 2 Humble with gazebo_ros; run colcon test")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        master = f"http://127.0.0.1:{spare.getsockname()[1]}"
    with private_domain() as domain:
        variables = {
            **dds_environment(),
            "GAZEBO_MASTER_URI": master,
            "ROS_DOMAIN_ID": str(domain),
            "ROS_LOCALHOST_ONLY": "1",
            "ROS_LOG_DIR": str(tmp_path / "ros"),
            "XDG_CONFIG_HOME": str(tmp_path / "config"),
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        rig = Rig(tmp_path, domain)
        yield rig
        rig.close()
