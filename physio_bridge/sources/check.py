"""From a mission's `sources` to feeds, and the check that a run makes before it starts."""

from importlib import import_module
from typing import Any, get_args

from assist_common.errors import AssistError
from assist_common.mission.model import Mission
from assist_common.mission.sources import Further, Source
from assist_common.mission.team import Operator
from assist_common.mission.units import BREATHING, WAVES, signal_name
from assist_common.optional import require
from physio_bridge.signals import BREATHING_RATE
from physio_bridge.sources.base import Feed
from physio_bridge.sources.bluetooth import BluetoothFeed
from physio_bridge.sources.lsl import LslFeed
from physio_bridge.sources.replay import ReplayFeed, read_source
from physio_bridge.sources.topic import TopicFeed

_LIBRARIES = {"lsl": "pylsl", "markers": "pylsl", "bluetooth": "bleak"}


def check_sources(mission: Mission) -> list[str]:
    """Raise if a recording cannot be read or a library is absent. Returns notices for the user.

    Devices are not looked for: they may be switched on later.
    """
    notices = []
    for number, operator in enumerate(mission.operators):
        for index, source in enumerate(operator.sources):
            try:
                if source.kind == "recording":
                    notices += [f"{source.path}: {each}" for each in read_source(source).notices]
                elif source.kind in _LIBRARIES:
                    library(source.kind)
            except AssistError as error:
                raise type(error)(f"operators[{number}].sources[{index}]: {error}") from None
    return notices


def open_feeds(operator: Operator, mission_start_s: float) -> dict[str, Feed]:
    """By names such as lsl_1. A source that cannot be opened gives a feed that says why."""
    feeds = {}
    for number, source in enumerate(operator.sources, start=1):
        if source.kind == "markers":
            continue
        try:
            feed = _open(source, mission_start_s)
        except AssistError as error:
            feed = Feed()
            feed.problem = str(error)
        feed.hold_s, feed.withheld = source.hold_s or 0.0, _withheld(source)
        feeds[f"{source.kind}_{number}"] = feed
    return feeds


def _withheld(source: Source) -> frozenset[str]:
    named = map(signal_name, (source.signal or "", *source.columns))
    asked = {*source.also, *(BREATHING_RATE if name == BREATHING else name for name in named)}
    return frozenset(get_args(Further)) - asked


def _open(source: Source, mission_start_s: float) -> Feed:
    if signal_name(source.signal or "") in WAVES:
        import_module("scipy.signal")  # Later, its second or more would hold up every sensor.
    if source.kind == "lsl":
        return LslFeed(source, library(source.kind))
    if source.kind == "bluetooth":
        return BluetoothFeed(source.address or "", library(source.kind))
    return TopicFeed(source) if source.kind == "topic" else ReplayFeed(source, mission_start_s)


def library(kind: str) -> Any:
    try:
        return require(_LIBRARIES[kind], f"a source of kind {kind}")
    except (RuntimeError, OSError) as error:  # pylsl without its binary.
        cause = str(error).strip().splitlines()[0]
        raise AssistError(f"pylsl cannot load liblsl ({cause}); install liblsl") from None
