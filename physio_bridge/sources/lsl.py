"""One channel of a Lab Streaming Layer stream, through pylsl."""

import time
from typing import Any

import numpy as np

from assist_common.mission.sources import Source
from assist_common.mission.units import UNITS, find_unit, signal_name
from physio_bridge.signals import STALE_S, Track, convert
from physio_bridge.sources.base import ThreadFeed

SEARCH_S, TIMEOUT_S, PULL_S = 1.0, 2.0, 0.9
BUFFER_S, MAX_SAMPLES = 30, 1024
FARTHEST_S = 300.0  # From a sample's stamp to its arrival.


class LslFeed(ThreadFeed):
    def __init__(self, source: Source, pylsl: Any) -> None:
        self._signal = signal_name(source.signal or "")
        super().__init__(self._signal)
        self._source, self._lsl = source, pylsl

    def serve(self) -> None:
        # liblsl's own recovery needs a source id, and hides the loss.
        inlet = self._lsl.StreamInlet(self._find(), BUFFER_S, recover=False)
        try:
            self._pull(inlet, self._channel(inlet.info(TIMEOUT_S)))
        except RuntimeError:  # pylsl's LostError and TimeoutError.
            raise ConnectionError("the LSL stream was lost; reconnecting") from None
        finally:
            inlet.close_stream()

    def _find(self) -> Any:
        wanted, streams = self._source.stream, self._lsl.resolve_streams(SEARCH_S)
        found = [info for info in streams if wanted in (info.name(), info.source_id())]
        if len(found) > 1:
            ids = ", ".join(repr(info.source_id()) for info in found[:8])
            raise LookupError(f"{len(found)} LSL streams are {wanted!r}; give one's id: {ids}")
        if not found:
            names = ", ".join(sorted({repr(info.name()) for info in streams})[:8]) or "none"
            raise LookupError(f"no LSL stream {wanted!r}; start its app (streams seen: {names})")
        return found[0]

    def _channel(self, info: Any) -> int:
        count, asked = info.channel_count(), self._source.channel
        if info.channel_format() == self._lsl.cf_string:
            raise LookupError("the LSL stream holds text; give one of numbers")
        labels, units, entry = [], [], info.desc().child("channels").child("channel")
        for _ in range(count):
            labels.append(entry.child_value("label"))
            units.append(entry.child_value("unit"))
            entry = entry.next_sibling("channel")
        known = {str(index): index for index in range(count)}
        known |= {label.lower(): index for index, label in enumerate(labels) if label}
        index = known.get(asked.lower()) if asked else 0 if count == 1 else None
        if index is None:
            named = "".join(f", {label!r}" for label in labels[:16] if label)
            raise LookupError(f"set channel to one of the LSL stream's: 0 to {count - 1}{named}")
        unit = self._source.unit or "mm"  # Only a pupil's may be left out.
        stated = find_unit(self._signal, units[index]) if self._signal in UNITS else None
        if stated and stated != find_unit(self._signal, unit):
            raise LookupError(
                f"the LSL stream says its unit is {units[index]}, not {unit}; mend one"
            )
        return index

    def _pull(self, inlet: Any, channel: int) -> None:
        inlet.open_stream(TIMEOUT_S)
        heard_s = time.monotonic()
        while not self.closed.wait(PULL_S):
            # From the sender's clock to liblsl's on this machine, and on to the steady clock.
            offset_s = inlet.time_correction(TIMEOUT_S) - self._lsl.local_clock() + time.monotonic()
            while (chunk := inlet.pull_chunk(max_samples=MAX_SAMPLES))[1]:
                values = np.array([sample[channel] for sample in chunk[0]], dtype=np.float64)
                values = convert(self._signal, values, self._source.unit)
                times_s, heard_s = np.array(chunk[1]) + offset_s, time.monotonic()
                if not abs(times_s[-1] - heard_s) < FARTHEST_S:
                    raise ValueError(
                        f"the LSL stream's stamps are {times_s[-1] - heard_s:+.0f} s off its "
                        "clock; its app must stamp with local_clock()"
                    )
                self.deliver(Track(self._signal, times_s, values))
                if len(values) < MAX_SAMPLES or self.closed.is_set():
                    break
            if time.monotonic() - heard_s > 2 * STALE_S + (self._source.hold_s or 0.0):
                raise ConnectionError("the LSL stream went silent; reconnecting")
