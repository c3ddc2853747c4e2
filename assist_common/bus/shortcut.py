"""Messages' bytes from a run in lockstep straight to its recorder, at far less cost than by ROS.

The socket has no file. Neither end ever waits.
"""

import marshal
import socket
from collections.abc import Iterator
from contextlib import suppress

Stamped = tuple[str, int, bytes]  # A topic's full name, Unix time in nanoseconds, and a message.
MAX_BYTES = 2**17  # Of what is sent at once.
_ROOM_BYTES = 2**22


def _socket() -> socket.socket:
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)


def _address(link: str) -> str:
    return f"\0{link}_recorder"


class ShortcutSender:
    def __init__(self, link: str) -> None:
        self._address = _address(link)
        self._socket: socket.socket | None = None

    def send(self, messages: list[Stamped]) -> bool:
        """False if none was sent: they are too large, or the recorder is away or far behind."""
        if len(packet := marshal.dumps(messages)) > MAX_BYTES:
            return False
        try:
            if self._socket is None:
                self._socket = _socket()
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _ROOM_BYTES)
                self._socket.connect(self._address)
            self._socket.send(packet)
        except BlockingIOError:
            return False
        except OSError:
            self.close()
            return False
        return True

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None


class ShortcutReceiver:
    def __init__(self, link: str) -> None:
        self._door = _socket()
        self._door.bind(_address(link))
        self._door.listen()
        self._senders: list[socket.socket] = []

    def take(self) -> Iterator[Stamped]:
        """All that has come since the last call."""
        with suppress(BlockingIOError):
            while True:
                self._senders.append(self._door.accept()[0])
        for sender in [*self._senders]:
            with suppress(BlockingIOError):
                while packet := sender.recv(MAX_BYTES, socket.MSG_DONTWAIT):
                    yield from marshal.loads(packet)
                self._senders.remove(sender)
                sender.close()

    def close(self) -> None:
        for each in (self._door, *self._senders):
            each.close()
