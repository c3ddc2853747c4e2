"""One operator's sources, merged into one set of indicators."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from assist_common.mission.team import Operator
from assist_common.mission.units import BREATHING, ECG, GSR, HEART_RATE, PPG, RR
from assist_common.records import Briefing, Indicator, Indicators, Samples
from assist_common.states import Phase
from physio_bridge.baseline import QUIET_MINUTES, Baselines
from physio_bridge.features import Features, offer
from physio_bridge.signals import (
    BREATHING_RATE,
    PHASIC,
    PHYSIOLOGY,
    RESPONSE_RATE,
    RMSSD,
    SDNN,
    USUAL,
    missing,
    to_samples,
)
from physio_bridge.sources.base import Feed, Now
from physio_bridge.sources.samples import SamplesFeed

TOPIC = "samples"
_GIVES = {
    **dict.fromkeys((RR, ECG, PPG), (HEART_RATE, RMSSD, SDNN)),
    GSR: (GSR, RESPONSE_RATE, PHASIC),
    BREATHING: (BREATHING_RATE,),
}
_SLOW_TO_START = (RMSSD, SDNN, RESPONSE_RATE, PHASIC)  # Their absence alone is no sensor's fault.
DROPOUT_S = 10.0


@dataclass
class _Channel:
    feed: Feed
    features: Features
    crash: str = ""
    rested_s: float = -math.inf
    lacking_since_s: float = math.inf
    indicators: dict[str, Indicator] = field(default_factory=dict)

    def time_s(self, now: Now) -> float:
        return now.mission_s if self.feed.on_mission_clock else now.steady_s


class Physiology:
    """Where sources give the same indicator, the first in the mission file with a value wins."""

    def __init__(
        self, operator: Operator, feeds: Mapping[str, Feed], max_age_s: float, baselines: Baselines
    ) -> None:
        self.operator = operator
        self.briefing: Briefing | None = None
        self.busy = False
        self._max_age_s, self._baselines = max_age_s, baselines
        self._mission_s = 0.0
        self.sense(feeds)

    def sense(self, feeds: Mapping[str, Feed]) -> None:
        self._samples, self._lack = SamplesFeed(), "no sensor"
        self._channels = {
            name: _Channel(feed, Features(self._max_age_s, feed.hold_s))
            for name, feed in {**feeds, TOPIC: self._samples}.items()
        }

    def suspend(self, why: str) -> None:
        """Forget what has arrived, and take in nothing until the next `sense`."""
        self._channels, self._lack = {}, why

    def receive(self, samples: Samples, now_s: float) -> None:
        if self._channels:
            self._follow_clock(now_s)
            self._samples.receive(samples, now_s)

    def poll(self, now: Now) -> list[Samples]:
        """Take in what arrived. Returns the real sources' part, as signals named source/signal."""
        self._follow_clock(now.mission_s)
        arrived = []
        for name, channel in self._channels.items():
            try:
                for track in channel.feed.poll(now):
                    channel.features.push(track)
                    channel.crash = ""
                    if name != TOPIC and len(track.values):
                        arrived.append(to_samples(name, track, now.mission_s - channel.time_s(now)))
            except Exception as error:  # Whatever a driver does, the other sensors carry on.
                channel.crash = f"the source failed: {error}"
        return arrived

    def read(self, now: Now) -> Indicators:
        found: dict[str, Indicator] = {}
        for name, channel in self._channels.items():
            channel.indicators = self._read_channel(channel, channel.time_s(now))
            if name == TOPIC and self.operator.simulated:
                channel.indicators = self._unclaimed(channel.indicators, found)
            self._rest(name, channel, channel.time_s(now))
            for indicator in channel.indicators.values():
                baseline = self._baselines.value(self._key(name, indicator))
                offer(found, replace(indicator, baseline=baseline))
        absent = {name: missing(name, self._lack) for name in USUAL}
        return Indicators(
            stamp_s=now.mission_s,
            operator=self.operator.id,
            simulated=self.operator.simulated is not None,
            indicators=tuple((absent | found).values()),
        )

    def health(self, now: Now) -> dict[str, str]:
        """By source, what is wrong; empty when all is well. A short dropout is not a fault."""
        health = {}
        for name, channel in self._channels.items():
            notes = [
                f"{indicator.name}: {indicator.note}"
                for indicator in channel.indicators.values()
                if indicator.missing
                and indicator.name not in _SLOW_TO_START
                and (name != TOPIC or indicator.name in PHYSIOLOGY)
            ]
            time_s = channel.time_s(now)
            channel.lacking_since_s = min(channel.lacking_since_s, time_s) if notes else math.inf
            lasting = "; ".join(notes) if time_s - channel.lacking_since_s >= DROPOUT_S else ""
            health[name] = channel.crash or channel.feed.problem or lasting
        return health

    def _follow_clock(self, mission_s: float) -> None:
        if mission_s < self._mission_s - 0.5:
            for channel in self._channels.values():
                if channel.feed.on_mission_clock:
                    channel.feed.rewind()
                    channel.features = Features(self._max_age_s, channel.feed.hold_s)
                    channel.rested_s = -math.inf
        self._mission_s = mission_s

    def _read_channel(self, channel: _Channel, time_s: float) -> dict[str, Indicator]:
        found = {
            name: missing(name, "nothing has arrived yet")
            for signal in channel.feed.signals
            for name in _GIVES.get(signal, (signal,))
        } | channel.features.read(time_s)
        problem = channel.crash or channel.feed.problem
        return {
            name: replace(indicator, note=problem) if problem and indicator.missing else indicator
            for name, indicator in found.items()
            if name not in channel.feed.withheld
        }

    def _unclaimed(
        self, made_up: dict[str, Indicator], real: Mapping[str, Indicator]
    ) -> dict[str, Indicator]:
        """A simulated body never fills in for a source, nor for one that is still being opened."""
        unknown = any(not c.feed.signals for name, c in self._channels.items() if name != TOPIC)
        claimed = {*real, *(PHYSIOLOGY if unknown else ())}
        return {name: indicator for name, indicator in made_up.items() if name not in claimed}

    def _rest(self, name: str, channel: _Channel, time_s: float) -> None:
        phase = self.briefing.phase if self.briefing else ""
        if self.busy or phase == Phase.TRIAL or time_s < channel.rested_s + 0.9:
            return
        channel.rested_s = time_s
        step = self.briefing.step if self.briefing and phase == Phase.BASELINE else QUIET_MINUTES
        for indicator in channel.indicators.values():
            if indicator.name in PHYSIOLOGY and not indicator.missing:
                self._baselines.observe(self._key(name, indicator), indicator.value, step)

    def _key(self, source: str, indicator: Indicator) -> str:
        return f"{self.operator.id}/{source}/{indicator.name}"
