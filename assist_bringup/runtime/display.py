"""Whether there is a screen, and a virtual one for when there is not."""

import os
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from assist_common.errors import AssistError


class VirtualScreen(NamedTuple):
    server: subprocess.Popen[str]
    display: str  # The value of DISPLAY.


def has_display() -> bool:
    return any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def start_xvfb(environment: Mapping[str, str]) -> VirtualScreen:
    """It opens no port and leaves no socket file."""
    options = "-displayfd 1 -screen 0 1366x768x24 -nolisten tcp -nolisten unix -noreset"
    server = subprocess.Popen(
        ["Xvfb", *options.split()],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    number = server.stdout.readline().strip() if server.stdout else ""
    if not number:
        raise AssistError(f"Xvfb exited with status {server.wait()}; run it by hand to see why")
    return VirtualScreen(server, f":{number}")
