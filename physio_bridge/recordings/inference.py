"""Units that a file does not state. Each is either the only one possible, and said, or refused."""

import re
from collections.abc import Iterable, Mapping
from typing import NoReturn

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import ECG, GSR, HEART_RATE, PPG, PUPIL, RR, TIME, UNITS
from physio_bridge.recordings.model import UNIX_S, option
from physio_bridge.signals import Floats, convert, possible

SPREADSHEET_DAYS = (32_500, 73_000)  # From 1989 to 2099.
_DOUBTS = {
    GSR: "; it may be a conductance or a resistance;",
    HEART_RATE: f"; if it holds beat intervals, {option('column', RR, 'NAME')}, or ppg=NAME for a "
    "pulse wave; otherwise",
}
# The seconds between rows that each signal can have. Each range spans less than a thousandfold.
_STEPS_S = {ECG: (1e-4, 0.025), PPG: (1e-4, 0.07), HEART_RATE: (0.1, 60.0)}


def infer_unit(signal: str, values: Floats, where: str) -> str:
    values = values[:: len(values) // 100_000 + 1] if signal != RR else values
    positive = values[values > 0]
    unit = _interval_unit(positive) if signal == RR else None
    if signal in (HEART_RATE, PUPIL) and possible(signal, positive).sum() >= len(positive) / 2:
        unit = next(iter(UNITS[signal]))
    return unit or _refuse(signal, values, where)


def infer_time_unit(
    times: Floats, where: str, signals: Mapping[str, Floats], rate_hz: float | None
) -> str:
    """A date shows its unit by its size, and other times by the rate or the signals."""
    middle, span = times[len(times) // 2], np.ptp(times)
    factors = {name: UNITS[TIME][name].factor for name in ("s", "ms", "us", "ns")}
    fits = [name for name, factor in factors.items() if UNIX_S[0] < middle * factor < UNIX_S[1]]
    if SPREADSHEET_DAYS[0] < middle < SPREADSHEET_DAYS[1] and 0 < span < 31:
        factors["days"] = UNITS[TIME]["days"].factor
    if not fits and RR in signals:
        beats_s = signals[RR][possible(RR, signals[RR])].sum() / 1000
        fits = [
            name for name, factor in factors.items() if beats_s / 2 < span * factor < 5 * beats_s
        ]
    step = span / max(len(times) - 1, 1)
    if not fits and rate_hz:
        fits = [name for name, factor in factors.items() if 0.5 < step * factor * rate_hz < 5]
    if not fits and (signal := next((each for each in _STEPS_S if each in signals), None)):
        low_s, high_s = _STEPS_S[signal]
        fits = [name for name, factor in factors.items() if low_s <= step * factor <= high_s]
    if not fits and "days" in factors and step < 0.001:
        fits = ["days"]
    return fits[0] if len(fits) == 1 else _refuse(TIME, times, where)


def _refuse(signal: str, values: Floats, where: str) -> NoReturn:
    values = values[np.isfinite(values)]
    typical = f" (values near {np.median(values):.4g})" if len(values) else ""
    raise InputError(
        f"{where} has no unit{typical}{_DOUBTS.get(signal, ';')} {option('unit', signal, 'UNIT')} "
        f"with one of: {', '.join(UNITS[signal])}"
    )


def refuse_mixed_intervals(values: Floats, where: str) -> None:
    """1.114 beside 998 is a thousands mark, or two units."""
    as_ms, as_s = _as_intervals(values)
    if min(len(as_ms), len(as_s)) > max(1, len(values) / 100):
        raise InputError(
            f"{where} mixes values such as {as_ms[0]:g} and {as_s[0]:g}; "
            "use one unit and no thousands marks"
        )


def refuse_thousands_points(cells: Iterable[str], where: str) -> None:
    """Beside whole kilo-ohms, 340.330 may be a sensor off the skin, or a fair resistance."""
    whole = marked = ""
    for cell in cells:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
            marked = cell
        elif re.fullmatch(r"[1-9]\d{1,2}", cell):
            whole = cell
        elif len(cell) > 3:
            return
    if whole and marked:
        raise InputError(
            f"{where} mixes values such as {whole} and {marked}; save it without thousands marks"
        )


def _as_intervals(values: Floats) -> tuple[Floats, Floats]:
    """The values that are possible in milliseconds, and those that are in seconds."""
    return values[possible(RR, values)], values[possible(RR, convert(RR, values, "s"))]


def _interval_unit(values: Floats) -> str | None:
    as_ms, as_s = map(len, _as_intervals(values))
    return "ms" if as_ms >= len(values) / 2 else "s" if as_s >= len(values) / 2 else None
