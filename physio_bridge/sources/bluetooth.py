"""A Bluetooth heart-rate strap, through bleak."""

import asyncio
import time
from typing import Any

import numpy as np

from assist_common.mission.units import HEART_RATE, RR
from assist_common.waiting import within
from physio_bridge.signals import STALE_S, evenly, lost
from physio_bridge.sources.base import ThreadFeed
from physio_bridge.sources.heart_rate_service import MEASUREMENT_UUID, SERVICE_UUID, decode

SCAN_S, CONNECT_S, CHECK_S = 10.0, 20.0, 0.1


class BluetoothFeed(ThreadFeed):
    silence_s = STALE_S

    def __init__(self, address: str, bleak: Any) -> None:
        super().__init__(RR, HEART_RATE)
        self._address, self._bleak = address, bleak
        self._heard_s = 0.0

    def serve(self) -> None:
        asyncio.run(self._until_closed())

    async def _until_closed(self) -> None:
        """On leaving, asyncio cancels the task, which disconnects the strap."""
        task = asyncio.create_task(self._listen())
        while not (task.done() or self.closed.is_set()):
            await asyncio.wait([task], timeout=CHECK_S)
        if task.done():
            task.result()

    async def _listen(self) -> None:
        try:
            scan = self._bleak.BleakScanner.find_device_by_filter
            device = await self._still_connected() or await scan(self._is_advertised, SCAN_S)
        except Exception as error:
            raise ConnectionError(f"cannot scan ({error}); is Bluetooth switched on?") from None
        if device is None:
            raise ConnectionError(
                f"no strap {self._address!r} in range; wear it, and disconnect it from other apps"
            )
        async with self._bleak.BleakClient(device, timeout=CONNECT_S) as client:
            await within(CONNECT_S, client.start_notify(MEASUREMENT_UUID, self._receive))
            self._heard_s = time.monotonic()
            while client.is_connected and time.monotonic() - self._heard_s < self.silence_s:
                await asyncio.sleep(CHECK_S)
            what = "went silent" if client.is_connected else "disconnected"
        raise ConnectionError(f"the strap {what}; reconnecting")

    async def _still_connected(self) -> Any:
        """BlueZ keeps a killed program's connection, and a connected strap does not advertise."""
        if not hasattr(self._bleak, "BleakAdapter"):  # Before bleak 3.1.
            return None
        adapter = await self._bleak.BleakAdapter.get()
        devices = await adapter.get_connected_devices([SERVICE_UUID])
        return next((each for each in devices if self._is_ours(each.address, each.name)), None)

    def _is_advertised(self, device: Any, advertisement: Any) -> bool:
        return self._is_ours(device.address, advertisement.local_name)

    def _is_ours(self, address: str, name: str | None) -> bool:
        return self._address.lower() in (address.lower(), (name or "").lower())

    def _receive(self, _: object, packet: bytearray) -> None:
        self._heard_s = now_s = time.monotonic()
        measured = decode(bytes(packet))
        if measured is None or measured.contact is False:
            for signal in self.signals:
                self.deliver(lost(signal, now_s))
            return
        self.deliver(evenly(HEART_RATE, now_s, np.array([float(measured.heart_rate_bpm)]), 0.0))
        if measured.rr_ms:
            self.deliver(evenly(RR, now_s, np.array(measured.rr_ms), 0.0))
        elif not measured.heart_rate_bpm:  # How a strap with no contact sensor says so.
            self.deliver(lost(RR, now_s))
