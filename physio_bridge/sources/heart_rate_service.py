"""The Heart Rate Measurement characteristic (0x2A37) of Bluetooth's Heart Rate service."""

import struct
from typing import NamedTuple

SERVICE_UUID = "0000180d-0000-1000-8000-00805f9b34fb"
MEASUREMENT_UUID = "00002a37-0000-1000-8000-00805f9b34fb"
_WIDE_RATE, _CONTACT, _CONTACT_SENSED, _ENERGY, _INTERVALS = (1 << bit for bit in range(5))


class Measurement(NamedTuple):
    heart_rate_bpm: int
    contact: bool | None  # None when the strap cannot tell.
    rr_ms: tuple[float, ...]  # Oldest first; a packet has none, one or many.


def decode(packet: bytes) -> Measurement | None:
    """None for a packet that is cut short."""
    flags = packet[0] if packet else 0
    rate_end = 3 if flags & _WIDE_RATE else 2
    energy_end = rate_end + 2 if flags & _ENERGY else rate_end
    rest = packet[energy_end:] if flags & _INTERVALS else b""
    if len(packet) < energy_end or len(rest) % 2:
        return None
    return Measurement(
        int.from_bytes(packet[1:rate_end], "little"),
        bool(flags & _CONTACT) if flags & _CONTACT_SENSED else None,
        tuple(ticks * 1000 / 1024 for (ticks,) in struct.iter_unpack("<H", rest)),
    )
