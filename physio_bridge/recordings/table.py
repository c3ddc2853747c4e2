"""Tables with named columns: Polar Sensor Logger, Shimmer and any other CSV."""

import itertools
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import GSR, HEART_RATE, RR, TIME, UNITS, find_unit
from assist_data.delimited import Sheet, column_key, to_number
from physio_bridge.recordings import clock
from physio_bridge.recordings.header import Column, choose, columns_of, listed
from physio_bridge.recordings.inference import (
    infer_unit,
    refuse_mixed_intervals,
    refuse_thousands_points,
)
from physio_bridge.recordings.model import Layout, Recording, option, short
from physio_bridge.signals import Floats, Track, beat_times_s, convert, possible

# A strap's packet holds zero to many intervals, and loggers put them in one cell.
_INTERVAL = r"(?:\d{3,4}(?:\.\d+)?|[012]\.\d+)"
_SEVERAL = re.compile(rf"{_INTERVAL}(?:(?:[,;|]? |[;|]){_INTERVAL})+|\[[\d., ]*\]")


def read_table(sheet: Sheet, layout: Layout) -> Recording:
    return _Table(sheet, layout).read()


class _Table:
    def __init__(self, sheet: Sheet, layout: Layout) -> None:
        self._sheet, self._layout, self._path = sheet, layout, sheet.path
        self._columns, self._rows_above = columns_of(sheet)
        self._notices: list[str] = []
        self._lines = array("q")
        self._dated = False

    def read(self) -> Recording:
        if next(self._rows(None), None) is None:
            line = self._sheet.header_line
            raise InputError(f"{self._path}: no data below line {line}; check the file")
        chosen = self._choose()
        time = (
            None if self._layout.rate_hz else choose(TIME, self._columns, self._layout, self._path)
        )
        flags = self._named("blocker") + self._named("contact", "skin_contact")
        flags += self._named("skin_contact_supported")
        cells = self._numbers([*chosen.values(), *flags], time, chosen.get(RR))
        values = {}
        for signal, column in chosen.items():
            with self._unless_asked(signal):
                values[signal] = self._converted(signal, column, cells[column])
        times_s = self._times_s(time, cells[time], values.get(RR)) if time else None
        if RR in values and len(flags) == 3:  # Polar's: moving, skin contact, contact is sensed.
            moving, contact, sensed = (cells[flag] for flag in flags)
            values[RR] = np.where((moving == 1) | ((contact == 0) & (sensed == 1)), 0.0, values[RR])
        tracks = {signal: self._track(signal, values[signal], times_s) for signal in values}
        return Recording(self._format(), tracks, tuple(self._notices))

    def _choose(self) -> dict[str, Column]:
        chosen = {}
        for signal in dict.fromkeys((RR, GSR, HEART_RATE, *self._layout.columns)):
            with self._unless_asked(signal):
                if signal != TIME and (
                    got := choose(signal, self._columns, self._layout, self._path)
                ):
                    chosen[signal] = got
        asked = [chosen[signal] for signal in self._layout.columns if signal != TIME]
        chosen = {s: c for s, c in chosen.items() if s in self._layout.columns or c not in asked}
        if not chosen:
            raise InputError(
                f"{self._path}: line {self._sheet.header_line}: none of {listed(self._columns)} is "
                f"known as beats, heart rate or skin conductance; {option('column', RR, 'NAME')}, "
                "or the same for gsr or heart_rate; ECG, PPG and uncalibrated counts are not read"
            )
        return chosen

    @contextmanager
    def _unless_asked(self, signal: str) -> Iterator[None]:
        """Once the user names the columns they want, a doubtful other one is only left out."""
        try:
            yield
        except InputError as error:
            if signal in self._layout.columns or not set(self._layout.columns) - {TIME}:
                raise
            self._notices.append(f"{short(signal)} is left out: {error}")

    def _named(self, *keys: str) -> list[Column]:
        return [column for column in self._columns if column_key(column.name) in keys]

    def _rows(self, beats: Column | None) -> Iterator[tuple[int, list[str]]]:
        """A row with several intervals becomes one row for each."""
        for line, cells in itertools.islice(self._sheet.rows(), self._rows_above, None):
            if beats and _SEVERAL.fullmatch(cells[beats.index]):
                for interval in re.findall(r"[\d.]+", cells[beats.index]) or [""]:
                    yield line, [*cells[: beats.index], interval, *cells[beats.index + 1 :]]
            else:
                yield line, cells

    def _numbers(
        self, columns: list[Column], time: Column | None, beats: Column | None
    ) -> dict[Column, Floats]:
        sheet, header = self._sheet, list(self._sheet.header)
        found = {column: array("d") for column in [*columns, *([time] if time else [])]}
        readers = [(c.index, self._time if c is time else sheet.number, c.name) for c in found]
        cut_line = 0 if sheet.text.endswith("\n") else sheet.text.count("\n") + 1
        for line, cells in self._rows(beats):
            try:
                row = [read(cells[index], line, name) for index, read, name in readers]
            except InputError:
                if line == cut_line and self._lines:
                    self._notices.append(f"line {line}, the last, is cut short and left out")
                elif cells != header or not self._lines:  # Logs that were joined repeat it.
                    raise
                continue
            self._lines.append(line)
            for numbers, number in zip(found.values(), row, strict=True):
                numbers.append(number)
        return {column: np.array(numbers) for column, numbers in found.items()}

    def _time(self, cell: str, line: int, name: str) -> float:
        if (time_s := clock.stamp_s(cell) if ":" in cell else None) is not None:
            self._dated = True
            return time_s
        if not self._dated and to_number(cell) is not None and any(map(str.isdigit, cell)):
            return self._sheet.number(cell, line, name)
        raise InputError(
            f"{self._path}: line {line}: {name} is {cell[:40]!r}; write a number or a time with "
            f"seconds such as 2024-01-31 14:05:09.25, or {option('column', TIME, 'NAME')} "
            "or --rate-hz"
        )

    def _converted(
        self, signal: str, column: Column, values: Floats, beats_ms: Floats | None = None
    ) -> Floats:
        if signal not in UNITS:
            return values
        where = f"{self._path}: column {column.name!r}"
        if signal == RR:
            refuse_mixed_intervals(values, where)
        if signal == GSR and np.any(values % 1 > 0) and np.any(values % 1 == 0):
            refuse_thousands_points((cells[column.index] for _, cells in self._rows(None)), where)
        stated, given = column.unit(signal), self._layout.units.get(signal)
        if stated and given and find_unit(signal, stated) != find_unit(signal, given):
            self._notices.append(f"{column.name!r} is read in {given}; the file says {stated}")
        unit = given or stated
        if unit is None:
            unit = infer_unit(signal, values, where, beats_ms)
            self._notices.append(f"{column.name!r} has no unit; only {unit} fits its values")
        return convert(signal, values, unit)

    def _times_s(self, column: Column, values: Floats, beats_ms: Floats | None) -> Floats:
        times_s = (
            clock.unwrap(values) if self._dated else self._converted(TIME, column, values, beats_ms)
        )
        if len(times_s) > 20 and not np.ptp(times_s):
            raise InputError(
                f"{self._path}: every {column.name!r} is the same, as after a spreadsheet rounded "
                "it; use the original file, or pass --rate-hz (in a mission, rate_hz)"
            )
        times_s, notices = clock.forward(times_s, self._lines, str(self._path))
        self._notices += notices
        return times_s

    def _track(self, signal: str, values: Floats, times_s: Floats | None) -> Track:
        if times_s is None and self._layout.rate_hz:
            times_s = np.arange(len(values), dtype=np.float64) / self._layout.rate_hz
        if times_s is None and signal == RR:
            if len(self._columns) > 1:
                cure = option("column", TIME, "NAME")
                self._notices.append(f"no time column, so gaps between beats go unseen; {cure}")
            return Track(RR, beat_times_s(values), values)
        if times_s is None:
            raise InputError(
                f"{self._path}: no time column for {short(signal)}; "
                f"{option('column', TIME, 'NAME')}, or --rate-hz (in a mission, rate_hz)"
            )
        if signal == RR:
            return self._beats(values, times_s)
        given = ~np.isnan(values)  # A slow signal in a fast table leaves most of its cells blank.
        kept = given if given.mean() < 0.5 else slice(None)
        return Track(signal, times_s[kept], values[kept])

    def _beats(self, values: Floats, times_s: Floats) -> Track:
        """A row with no beat is blank, or -1 (Shimmer), or repeats the beat before."""
        kept = values >= 0
        span_s = np.ptp(times_s)
        if values[possible(RR, values)].sum() / 1000 > 1.5 * span_s + 5:
            changed = np.diff(values, prepend=np.nan) != 0
            if changed.mean() < 0.7:
                kept &= changed
                self._notices.append("each interval is repeated over several rows; one is kept")
        return Track(RR, times_s[kept], values[kept])

    def _format(self) -> str:
        words = [set(column_key(" ".join((c.name, *c.below))).split("_")) for c in self._columns]
        if any({"phone", "timestamp"} <= column for column in words):
            return "Polar Sensor Logger"
        return "Shimmer" if any("cal" in column for column in words) else "table"
