"""Units that a file does not state. Each is either the only one possible, and said, or refused."""

import re
from collections.abc import Iterable

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import GSR, HEART_RATE, RR, TIME, UNITS
from physio_bridge.recordings.model import option
from physio_bridge.signals import Floats, convert, possible

_UNIX_S = (6e8, 4e9)  # From 1989 to 2096.
_DOUBTS = {
    GSR: "; it may be a conductance or a resistance;",
    HEART_RATE: f"; if it holds beat intervals, {option('column', RR, 'NAME')}; otherwise",
}


def infer_unit(signal: str, values: Floats, where: str, beats_ms: Floats | None = None) -> str:
    values = values[np.isfinite(values)]
    unit = None
    if signal == RR:
        unit = _interval_unit(values[values > 0])
    elif signal == TIME:
        unit = _time_unit(values, beats_ms)
    elif signal == HEART_RATE and possible(HEART_RATE, values).sum() >= np.sum(values > 0) / 2:
        unit = "bpm"
    if unit:
        return unit
    typical = f" (values near {np.median(values):.4g})" if len(values) else ""
    doubt = _DOUBTS.get(signal, ";")
    raise InputError(
        f"{where} has no unit{typical}{doubt} {option('unit', signal, 'UNIT')} "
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


def _time_unit(values: Floats, beats_ms: Floats | None) -> str | None:
    """Unix time shows its unit by its size, and the times of beats by their intervals."""
    beats_s = 0.0 if beats_ms is None else beats_ms[possible(RR, beats_ms)].sum() / 1000
    for name in ("s", "ms", "us", "ns"):
        times_s = values * UNITS[TIME][name].factor
        if _UNIX_S[0] < np.median(times_s) < _UNIX_S[1]:
            return name
        if beats_s and 0.5 < np.ptp(times_s) / beats_s < 5:
            return name
    return None
