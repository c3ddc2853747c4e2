import struct
import time
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from physio_bridge.sources.base import Now
from physio_bridge.sources.bluetooth import BluetoothFeed
from physio_bridge.sources.heart_rate_service import MEASUREMENT_UUID, SERVICE_UUID, decode


@pytest.mark.parametrize(
    ("packet", "expected"),
    [
        ("10 48 00 04 00 03", (72, None, (1000, 750))),
        ("10 48", (72, None, ())),
        ("00 48 00 04", (72, None, ())),
        ("02 48", (72, None, ())),
        ("04 48", (72, False, ())),
        ("06 48", (72, True, ())),
        ("19 2c 01 ff ff 00 02", (300, None, (500,))),
        ("", None),
        ("01 48", None),
        ("08 48 01", None),
        ("10 48 00", None),
    ],
)
def test_packets(packet, expected):
    assert decode(bytes.fromhex(packet)) == expected


@given(st.integers(0, 255), st.integers(0, 255), st.lists(st.integers(0, 65_535), max_size=20))
def test_every_layout_gives_every_interval(flags, bpm, ticks):
    packet = struct.pack("<BH" if flags & 1 else "<BB", flags | 16, bpm)
    packet += b"\xe8\x03" * bool(flags & 8) + struct.pack(f"<{len(ticks)}H", *ticks)
    measured = decode(packet)
    assert measured.heart_rate_bpm == bpm
    assert measured.rr_ms == pytest.approx([tick / 1.024 for tick in ticks])


class FakeBleak:
    """The scanner, the client and the strap in one."""

    def __init__(self):
        self.BleakScanner = self.BleakAdapter = self
        self.left_connected = False
        self.in_range, self.is_connected, self.notify = False, False, None
        self.radio_error, self.connections = None, 0

    async def find_device_by_filter(self, accept, timeout):
        if self.radio_error:
            raise self.radio_error
        device = SimpleNamespace(address="A0:9E:1A:00:00:01")
        found = self.in_range and accept(device, SimpleNamespace(local_name="Polar H10 0001"))
        return device if found else None

    async def get(self):
        return self

    async def get_connected_devices(self, service_uuids):
        assert service_uuids == [SERVICE_UUID]
        other = SimpleNamespace(address="A0:9E:1A:00:00:02", name=None)
        ours = SimpleNamespace(address="A0:9E:1A:00:00:01", name="Polar H10 0001")
        return [other, ours] if self.left_connected else [other]

    def BleakClient(self, device, timeout):
        assert device.address.endswith("01")
        return self

    async def __aenter__(self):
        self.is_connected = True
        return self

    async def __aexit__(self, *_):
        self.is_connected = False

    async def start_notify(self, uuid, callback):
        assert uuid == MEASUREMENT_UUID
        self.notify = lambda packet: callback(None, bytearray.fromhex(packet))
        self.connections += 1


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def intervals(feed):
    return [v for track in feed.poll(Now(0, 0)) if track.signal == "rr_ms" for v in track.values]


@pytest.fixture(params=["a0:9e:1a:00:00:01", "Polar H10 0001"])
def strap(request):
    bleak = FakeBleak()
    feed = BluetoothFeed(request.param, bleak)
    feed.retry_s, feed.silence_s = 0.01, 600
    feed.poll(Now(0, 0))
    yield feed, bleak
    feed.close()
    wait_until(lambda: not bleak.is_connected)


def test_a_strap_is_waited_for_and_found_again(strap):
    feed, bleak = strap
    wait_until(lambda: "in range" in feed.problem)
    bleak.radio_error = OSError("no adapter")
    wait_until(lambda: "no adapter" in feed.problem)
    bleak.radio_error, bleak.in_range = None, True
    wait_until(lambda: bleak.connections == 1)
    for packet in ("16 48 00 04 00 03", "16 48", "14 48 00 04", "16 48 00", "00 00", "16 48 00 02"):
        bleak.notify(packet)
    np.testing.assert_equal(intervals(feed), [1000, 750, np.nan, np.nan, np.nan, 500])
    assert not feed.problem
    bleak.is_connected = False
    wait_until(lambda: bleak.connections == 2)
    assert "disconnected" in feed.problem
    bleak.notify("10 48 00 04")
    np.testing.assert_equal(intervals(feed), [np.nan, 1000])


def test_a_strap_that_a_killed_bridge_left_connected_is_taken_up(strap):
    feed, bleak = strap
    wait_until(lambda: "in range" in feed.problem)
    bleak.left_connected = True  # It does not advertise.
    wait_until(lambda: bleak.connections == 1)


def test_a_silent_strap_is_connected_again(strap):
    feed, bleak = strap
    feed.silence_s, bleak.in_range = 0.05, True
    wait_until(lambda: bleak.connections >= 2 and "silent" in feed.problem)
