"""Text files of PLUX's OpenSignals, whose second line describes the columns in JSON."""

import json
from dataclasses import replace
from typing import Any

from assist_common.errors import InputError
from assist_common.mission.units import GSR
from physio_bridge.recordings.clock import stamp_s
from physio_bridge.recordings.model import Layout, Recording
from physio_bridge.recordings.table import read_table
from physio_bridge.recordings.text import LongSheet
from physio_bridge.signals import Track

FULL_SCALE_US = 25.0  # Of the EDA sensor on every board but the first BITalino.


def is_opensignals(text: str) -> bool:
    return "OpenSignals Text File Format" in text[:200]


def read_opensignals(data: LongSheet, layout: Layout) -> Recording:
    """`data` is the rows of numbers."""
    try:
        described = data.text[data.text.index("{") :]
        devices = sorted(
            json.JSONDecoder().raw_decode(described)[0].values(), key=lambda d: d.get("position", 0)
        )
        names = [name for device in devices for name in _names(device)]
        first = devices[0]
        rate_hz = float(first["sampling rate"])
        hours, minutes, seconds = map(float, first["time"].split(":"))
        start_s = (
            (stamp_s(f"{first['date']} 00:00:00") or 0) + 3600 * hours + 60 * minutes + seconds
        )
        bits = max(first["resolution"])
        scale = 1.0 if first.get("convertedValues") else FULL_SCALE_US / 2**bits
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise InputError(
            f"{data.path}: its OpenSignals header is damaged, as after a spreadsheet saved it; "
            "use the original file"
        ) from None
    read = read_table(
        data.named(*names), Layout(layout.columns, {GSR: "uS"}, rate_hz, layout.elsewhere)
    )
    tracks = {
        signal: Track(signal, start_s + t.times_s, scale * t.values if signal == GSR else t.values)
        for signal, t in read.tracks.items()
    }
    return replace(read, format="OpenSignals", tracks=tracks, zoned=False)


def _names(device: dict[str, Any]) -> list[str]:
    """The last columns are the sensors', and take their names, such as ECG or EDABITREV."""
    sensors = [name.upper().removesuffix("REV").removesuffix("BIT") for name in device["sensor"]]
    if device.get("device") == "bitalino" and not device.get("convertedValues"):
        sensors = [name.replace("EDA", "EDA uncal") for name in sensors]
    return [*device["column"][: len(device["column"]) - len(sensors)], *sensors]
