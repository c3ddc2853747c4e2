"""A TCP relay on loopback, with a delay, a bandwidth, and a way to stall or cut it."""

import math
import queue
import socket
import threading
import time
from contextlib import suppress

PACKET_BYTES = 1400


class SlowLink:
    """While `flowing` is clear, everything sent waits, as in a network that has stalled.

    While `refusing`, a new connection is closed at once.
    """

    def __init__(self, port, *, one_way_s=0.0, bits_per_s=math.inf):
        self.flowing = threading.Event()
        self.flowing.set()
        self.one_way_s, self.bits_per_s = one_way_s, bits_per_s
        self._target, self._sockets, self.refusing = port, [], False
        self.carried_bytes = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._lines = queue.SimpleQueue(), queue.SimpleQueue()  # All connections share each way.
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        _start(self._accept)
        for line in self._lines:
            _start(self._deliver, line)

    def cut(self):
        """End every connection, as a server or a router that restarts does."""
        while self._sockets:
            _end(self._sockets.pop())

    def close(self):
        _end(self._listener)
        self.cut()
        self.flowing.set()
        for line in self._lines:
            line.put(None)

    def join(self, near):
        """Relay a connection that has been accepted."""
        try:
            if self.refusing:
                raise ConnectionRefusedError
            far = socket.create_connection(("127.0.0.1", self._target))
        except OSError:
            near.close()
            return
        for source, sink, line in ((near, far, self._lines[0]), (far, near, self._lines[1])):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets.append(source)
            _start(self._collect, source, sink, line)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                self.join(near)

    def _collect(self, source, sink, line):
        with suppress(OSError):
            while data := source.recv(PACKET_BYTES if self.bits_per_s < math.inf else 1 << 16):
                line.put((time.monotonic(), sink, data))
        line.put((time.monotonic(), sink, b""))

    def _deliver(self, line):
        free_s = 0.0
        while packet := line.get():
            sent_s, sink, data = packet
            self.carried_bytes += len(data)
            free_s = max(free_s, sent_s) + 8 * len(data) / self.bits_per_s
            time.sleep(max(free_s + self.one_way_s - time.monotonic(), 0.0))
            self.flowing.wait()
            with suppress(OSError):
                sink.sendall(data) if data else _end(sink)


def _start(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _end(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
