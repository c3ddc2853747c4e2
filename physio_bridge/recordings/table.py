"""Tables with named columns, from any device or program."""

import itertools
import re
from dataclasses import replace

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.units import GSR, HEART_RATE, RR, TIME, UNITS, WAVES, find_unit
from assist_data.delimited import Sheet, column_key, to_number
from physio_bridge.recordings import clock, likeness
from physio_bridge.recordings.cells import Cells, Reader, flag, if_number
from physio_bridge.recordings.header import rate_in_title
from physio_bridge.recordings.inference import infer_time_unit, refuse_thousands_points
from physio_bridge.recordings.model import UNIX_S, Layout, Recording, option, short
from physio_bridge.recordings.names import CONTACT, Column
from physio_bridge.recordings.selection import MAIN, Selection
from physio_bridge.recordings.text import LongSheet
from physio_bridge.signals import Floats, Track, beat_times_s, convert, possible

_ZONE = re.compile(r":\d\d[.,\d]* ?(Z|UTC|GMT|[+-]\d\d)", re.IGNORECASE)


def _is_date(cell: str) -> bool:
    number = to_number(cell) or 0.0
    return ":" in cell or any(UNIX_S[0] < number / 1000**n < UNIX_S[1] for n in range(4))


def read_table(sheet: LongSheet, layout: Layout) -> Recording:
    return _Table(sheet, layout).read()


class _Table:
    def __init__(self, sheet: LongSheet, layout: Layout) -> None:
        self._sheet, first = sheet, next(sheet.unpadded(), (0, []))[1]
        rows = itertools.zip_longest(sheet.header, first, *sheet.below, fillvalue="")
        self._columns = [
            Column(index, name, tuple(below), cell)
            for index, (name, cell, *below) in enumerate(rows)
        ][: len(sheet.header)]
        self._layout, self._path = layout, sheet.path
        self._select = Selection(sheet.path, self._columns, layout)
        self._notices = self._select.notices
        self._zoned = True

    def read(self) -> Recording:
        if next(self._sheet.unpadded(), None) is None:
            line = self._sheet.header_line
            raise InputError(f"{self._path}: no data below line {line}; check the file")
        if not (chosen := self._select.signals()):
            return Recording(self._format(), {}, tuple(self._notices))
        time, flags = self._time_column(next(iter(chosen.values()))), self._flag_columns()
        readers: dict[Column, Reader] = dict.fromkeys(flags, flag)
        for signal, column in chosen.items():
            needed = signal in (*MAIN, *self._layout.columns) or not set(chosen) & set(MAIN)
            readers[column] = Sheet.number if needed else if_number
        if time in readers:
            raise InputError(f"{self._select.where(time)} cannot be both time and a signal")
        cells = Cells(self._sheet, readers, time, chosen.get(RR))
        numbers = cells.read()
        if cells.closing:
            self._notices.append(f"the end is left out from line {cells.closing[0]}: no whole row")
        count = len(numbers[next(iter(readers))]) - 1
        if count > 20 and not time and all(numbers[each][0] == count for each in chosen.values()):
            self._notices.append("the first row counts the samples, and is left out")
            numbers = {column: values[1:] for column, values in numbers.items()}
        values = {}
        for signal, column in chosen.items():
            with self._select.unless_asked(signal):
                values[signal] = self._converted(signal, column, numbers[column])
        self._select.require_some(values and len(next(iter(values.values()))))
        flagged = [numbers[column] for column in flags]
        times = numbers[time] if time else None
        del numbers
        times_s = self._times_s(cells, times, values)
        self._leave_out_flagged(flags, flagged, values)
        tracks = {}
        for signal in values:
            with self._select.unless_asked(signal):
                tracks[signal] = self._track(signal, chosen[signal], values, times_s)
        self._select.require_some(tracks)
        self._select.name_the_rest(time, *flags, *chosen.values())
        return Recording(self._format(), tracks, tuple(self._notices), zoned=self._zoned)

    def _time_column(self, signal: Column) -> Column | None:
        """The first whose unit is plain to see. Series side by side each have one."""
        if self._layout.rate_hz:
            return None
        found = self._select.candidates(TIME)
        found = found or [each for each in self._columns if clock.stamp_s(each.first)]
        found = found or [each for each in self._columns if column_key(each.name) == "date"]
        if TIME not in self._layout.units:
            found = [each for each in found if each.unit(TIME) or _is_date(each.first)] or found
        twins = [each for each in found if each.name == found[0].name and each.index < signal.index]
        return twins[-1] if twins else next(iter(found), None)

    def _flag_columns(self) -> list[Column]:
        """Contact, or Polar's three: moving, contact, and whether contact is sensed."""
        keys = ("blocker", "contact", "skin_contact", "skin_contact_supported")
        polar = [each for key in keys for each in self._columns if column_key(each.name) == key]
        return polar if len(polar) == 3 else self._select.candidates(CONTACT)[:1]

    def _leave_out_flagged(
        self, columns: list[Column], flags: list[Floats], values: dict[str, Floats]
    ) -> None:
        if len(flags) == 3 and RR in values:
            moving, contact, sensed = flags
            values[RR] = np.where((moving == 1) | ((contact == 0) & (sensed == 1)), 0.0, values[RR])
        if len(flags) != 1:
            return
        name, off = columns[0].name, flags[0] == 0
        if np.isnan(flags[0]).all() or np.any(flags[0] > 1):
            self._notices.append(f"{name!r} is not true and false, or 1 and 0, so it is not used")
        elif off.any():
            self._notices.append(f"{off.sum()} rows are left out, since {name!r} says no contact")
            for signal in values:
                nothing = np.nan if signal in WAVES else 0.0
                values[signal] = np.where(off & ~np.isnan(values[signal]), nothing, values[signal])

    def _converted(self, signal: str, column: Column, values: Floats) -> Floats:
        if signal == GSR and len(set(np.nan_to_num(values[:50_000], nan=0.5) % 1 > 0)) == 2:
            cells = (
                cells[column.index]
                for _, cells in self._sheet.unpadded()
                if len(cells) > column.index
            )
            refuse_thousands_points(cells, self._select.where(column))
        return self._select.converted(signal, column, values)

    def _times_s(
        self, cells: Cells, times: Floats | None, values: dict[str, Floats]
    ) -> Floats | None:
        column = cells.time
        rate_hz = self._layout.rate_hz or (None if RR in values else rate_in_title(self._sheet))
        even_s = np.arange(len(next(iter(values.values())))) / rate_hz if rate_hz else None
        stated = column and self._select.stated_unit(TIME, column)
        if (
            column is None
            or times is None
            or (rate_hz and not stated and np.all(np.diff(times) == 1))
        ):
            if rate_hz and not self._layout.rate_hz:
                self._notices.append(f"the rows are timed by the rate in the title, {rate_hz:g} Hz")
            return even_s
        if cells.dated:
            times_s, self._zoned = clock.unwrap(times), bool(_ZONE.search(column.first))
        else:
            unit = stated or self._select.inferred(
                column, infer_time_unit(times, self._select.where(column), values, rate_hz)
            )
            times_s = convert(TIME, times, unit)
            if find_unit(TIME, unit) == UNITS[TIME]["days"]:
                times_s, self._zoned = times_s - clock.SPREADSHEET_EPOCH_S, False
        if len(times_s) > 20 and not np.ptp(times_s):
            raise InputError(
                f"{self._path}: every {column.name!r} is the same, as after a spreadsheet rounded "
                "it; use the original file, or pass --rate-hz (in a mission, rate_hz)"
            )
        if even_s is not None and not np.all(np.diff(times_s)) and np.ptp(times_s - even_s) <= 1.01:
            return np.array(times_s[0] + even_s)  # The stamps are coarse, and agree with the rate.
        times_s, notices = clock.forward(times_s, cells.line_of, str(self._path))
        self._notices += notices
        return times_s

    def _track(
        self, signal: str, column: Column, values: dict[str, Floats], times_s: Floats | None
    ) -> Track:
        if signal == RR:
            return self._beats(column, values, times_s)
        if times_s is None and signal == HEART_RATE and RR in values:  # A row for each beat.
            times_s = beat_times_s(values[RR])
        if times_s is None:
            raise InputError(
                f"{self._path}: no time column for {short(signal)}; "
                f"{option('column', TIME, 'NAME')}, or --rate-hz (in a mission, rate_hz)"
            )
        track = Track(signal, times_s, values[signal])
        given = ~np.isnan(track.values)  # A slow signal in a fast table leaves most cells blank.
        if given.mean() < 0.5:
            track = Track(signal, times_s[given], track.values[given])
        self._select.check_rate(column, track)
        if signal == HEART_RATE:
            likeness.refuse_unlike_rate(track, self._select.where(column))
        return track

    def _beats(self, column: Column, values: dict[str, Floats], times_s: Floats | None) -> Track:
        """A row with no beat is blank, or -1 (Shimmer), or repeats the beat before."""
        rr_ms = values[RR]
        if times_s is None:
            if len(self._columns) > 1:
                cure = option("column", TIME, "NAME")
                self._notices.append(f"no time column, so gaps between beats go unseen; {cure}")
            track = Track(RR, beat_times_s(rr_ms), rr_ms)
        else:
            kept = rr_ms >= 0
            if rr_ms[possible(RR, rr_ms)].sum() / 1000 > 1.5 * np.ptp(times_s) + 5:
                changed = np.append(True, rr_ms[1:] != rr_ms[:-1])
                if changed.mean() < 0.7:
                    kept &= changed
                    self._notices.append("each interval is repeated over several rows; one is kept")
            track = Track(RR, times_s[kept], rr_ms[kept])
        stamped, where = times_s is not None, self._select.where(column)
        stated = self._select.stated_unit(RR, column)
        likeness.refuse_unlike_beats(track, where, stamped=stamped, has_unit=bool(stated))
        evidence = likeness.sign_of_ticks(track if stamped else None, rr_ms, values.get(HEART_RATE))
        if evidence and stated:
            cure = option("unit", RR, "1/1024s")
            self._notices.append(f"{column.name!r} is read in {stated}, but {evidence}; {cure}")
        elif evidence:
            self._notices.remove(f"{column.name!r} has no unit; only ms fits its values")
            self._notices.append(f"{column.name!r} has no unit; {evidence}, and is used")
            rr_ms = convert(RR, track.values, "1/1024s")
            track = (
                replace(track, values=rr_ms) if stamped else Track(RR, beat_times_s(rr_ms), rr_ms)
            )
        return track

    def _format(self) -> str:
        words = [set(column_key(" ".join((c.name, *c.below))).split("_")) for c in self._columns]
        for name, marks in _FORMATS.items():
            if any(marks <= column for column in words):
                return name
        return "Kubios" if "kubios" in self._sheet.text[:200].lower() else "table"


_FORMATS = {
    "Polar Sensor Logger": {"phone", "timestamp"},
    "Shimmer": {"cal"},
    "EmotiBit": {"emotibittimestamp"},
    "Empatica EmbracePlus": {"participant", "full", "id"},
}
