"""What Gazebo Classic needs of the machine, checked first because it fails quietly."""

import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from assist_common.errors import AssistError

LOOPBACK = "127.0.0.1"
_DEFAULT_PORT = 11345


def classic_environment() -> dict[str, str]:
    """The search paths of Gazebo's setup.sh, without which its camera cannot load."""
    server = shutil.which("gzserver")
    if not server:
        raise AssistError("gzserver is missing; run: apt install ros-humble-gazebo-ros-pkgs")
    script = Path(server).resolve().parents[1] / "share" / "gazebo" / "setup.sh"
    if not script.exists():
        return {}
    block = subprocess.check_output(["sh", "-c", '. "$0" && env -0', script], text=True)
    found = dict(entry.partition("=")[::2] for entry in block.split("\0"))
    return {name: value for name, value in found.items() if name.endswith("_PATH")}


def master_port() -> int:
    try:
        return urlsplit(os.environ.get("GAZEBO_MASTER_URI", "")).port or _DEFAULT_PORT
    except ValueError as error:
        raise AssistError(f"GAZEBO_MASTER_URI: {error}; unset it, or mend it") from None


def check_port() -> None:
    port = master_port()
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("", port))
        except OSError:
            raise AssistError(
                f"Gazebo's port {port} is in use, probably by another gzserver. End that one, or "
                f"export GAZEBO_MASTER_URI=http://localhost:{port + 1} and another ROS_DOMAIN_ID"
            ) from None
