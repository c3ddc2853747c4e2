"""The overseer watches every other process. Under systemd, systemd watches the overseer."""

import os
import socket
from contextlib import suppress


class Watchdog:
    """Speaks sd_notify(3). Does nothing outside a unit of Type=notify."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")  # Our children must not speak for us.
        self._address = f"\0{address[1:]}" if address.startswith("@") else address

    def feed(self) -> None:
        if self._address:
            kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
            with suppress(OSError), socket.socket(socket.AF_UNIX, kind) as notifier:
                notifier.sendto(b"READY=1\nWATCHDOG=1", self._address)
