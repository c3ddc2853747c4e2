"""An operator's Samples topic, which simulated operators and the panels publish on."""

import re
from dataclasses import replace

from assist_common.records import Samples
from physio_bridge.features import MAX_SIGNALS
from physio_bridge.signals import STEP_BACK_S, from_samples
from physio_bridge.sources.base import Feed

MAX_VALUES = 10_000
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")


class SamplesFeed(Feed):
    on_mission_clock = True

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[str, Samples] = {}

    def receive(self, samples: Samples, now_s: float) -> None:
        """Duplicate and late messages are dropped. One with no stamp is taken as of now."""
        if "/" in samples.signal or not samples.values:  # The bridge's own copy, for the bag.
            return
        samples = samples if samples.stamp_s else replace(samples, stamp_s=now_s)
        self.problem = self._fault(samples, now_s)
        last = self._last.get(samples.signal)
        if self.problem or (last and _repeats(samples, last)):
            return
        self._last[samples.signal] = samples
        self.withheld -= {samples.signal}
        self.inbox.append(from_samples(samples))

    def rewind(self) -> None:
        super().rewind()
        self._last.clear()

    def _fault(self, samples: Samples, now_s: float) -> str:
        if not _NAME.fullmatch(samples.signal):
            return "a signal's name must be letters, digits and underscores"
        if samples.signal not in self._last and len(self._last) >= MAX_SIGNALS:
            return f"past the limit of {MAX_SIGNALS} signals"
        if len(samples.values) > MAX_VALUES:
            return f"past the limit of {MAX_VALUES} values in a message"
        if not 0 <= samples.period_s <= 86_400:
            return "period_s must be from 0 to 86400"
        if samples.stamp_s > now_s + STEP_BACK_S:
            return "stamps are ahead of the mission clock; check the sender's use_sim_time"
        return ""


def _repeats(samples: Samples, last: Samples) -> bool:
    if samples.stamp_s == last.stamp_s:
        return repr(samples.values) == repr(last.values)  # NaN equals NaN here.
    return samples.stamp_s < last.stamp_s
