"""Which column or channel gives each signal, and in what unit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.units import (
    BREATHING,
    ECG,
    GSR,
    HEART_RATE,
    PPG,
    RR,
    TIME,
    UNITS,
    find_unit,
)
from assist_data.delimited import column_key
from physio_bridge.recordings.inference import infer_unit, refuse_mixed_intervals
from physio_bridge.recordings.model import Layout, NoSignalError, option, short
from physio_bridge.recordings.names import CONTACT, SIGNALS, Column, listed
from physio_bridge.signals import Floats, Track, convert
from physio_bridge.waves import breathing, peaks
from physio_bridge.waves.stretches import rate_hz

BEAT_SOURCES = (RR, ECG, PPG)  # Best first.
MAIN = (RR, GSR, HEART_RATE)
_LEAST_HZ = peaks.LEAST_HZ | {BREATHING: breathing.LEAST_HZ}


@dataclass
class Selection:
    path: Path
    columns: list[Column]
    layout: Layout
    strict: tuple[str, ...] = MAIN  # A doubt about any other signal only leaves that one out.
    notices: list[str] = field(default_factory=list)
    doubts: list[InputError] = field(default_factory=list)

    def signals(self) -> dict[str, Column]:
        chosen, asked = {}, self.layout.columns
        for signal in dict.fromkeys((*MAIN, *SIGNALS, *asked)):
            with self.unless_asked(signal):
                if signal not in (TIME, CONTACT) and (column := self.choose(signal)):
                    chosen[signal] = column
        taken = [column for signal, column in chosen.items() if signal in asked]
        chosen = {s: c for s, c in chosen.items() if s in asked or c not in taken}
        if not chosen:
            self.require_some(chosen)
        offered = [s for s in BEAT_SOURCES if s in chosen or s in (self.layout.elsewhere or ())]
        best = next((s for s in BEAT_SOURCES if s in asked), next(iter(offered), None))
        for signal in BEAT_SOURCES:
            if signal != best and (column := chosen.pop(signal, None)):
                self.notices.append(
                    f"{column.name!r} is left out, since the beats come from {short(best or '')}; "
                    f"to use it, {option('column', signal, str(column.index + 1))}"
                )
        return chosen

    def require_some(self, found: object) -> None:
        if not found:
            raise next(iter(self.doubts), None) or NoSignalError(
                f"{self.path}: none of {listed(self.columns) or 'its channels'} is known as a "
                f"signal; {option('column', RR, 'NAME')}, or the same for ecg, ppg, gsr or "
                "heart_rate; uncalibrated skin conductance is not read"
            )

    def choose(self, signal: str) -> Column | None:
        """The column that the user named, or else the one whose name says that it holds this."""
        found = self.candidates(signal)
        if signal in UNITS:
            units = {each: find_unit(signal, each.unit(signal) or "") for each in found}
            stated = {each: unit for each, unit in units.items() if unit}
            found = [each for each in stated if not stated[each].reciprocal] or [*stated] or found
        if len(found) > 1:
            cure = option("column", signal, str(found[0].index + 1))
            doubt = f"{listed(found)} could each be {short(signal)}"
            if signal in (
                RR,
                HEART_RATE,
                *self.strict,
            ):  # Leads, colours of light and eyes are alike.
                raise InputError(f"{self.path}: {doubt}; {cure} with the name or number of one")
            self.notices.append(f"{doubt}, and the first is read; {cure} with another's number")
        return next(iter(found), None)

    def candidates(self, signal: str) -> list[Column]:
        columns = self.columns
        if asked := self.layout.columns.get(signal):
            found = [
                each
                for each in columns
                if column_key(asked) in map(column_key, (each.name, *each.below[1:2]))
            ]
            if found := found or [each for each in columns if str(each.index + 1) == asked]:
                return found
            if self.layout.elsewhere is None:
                raise InputError(
                    f"{self.path}: no column {asked!r} for {short(signal)}; "
                    f"use a number from 1 or one of: {listed(columns)}"
                )
        named = [each for each in columns if each.holds(signal)]
        if signal == GSR:  # Its unit tells more than its name.
            named = [each for each in named if each.unit(GSR)] or self._unsure(GSR) or named
        return named or self._unsure(signal)

    def _unsure(self, signal: str) -> list[Column]:
        return [each for each in self.columns if each.may_hold(signal)]

    def name_the_rest(self, *used: Column | None) -> None:
        if rest := [each for each in self.columns if each.name and each not in used]:
            cure = option("column", "SIGNAL", "NAME")
            self.notices.append(f"not read: {listed(rest)}; to read one, {cure}")

    @contextmanager
    def unless_asked(self, signal: str) -> Iterator[None]:
        """Once the user names the columns they want, a doubtful other one is only left out."""
        try:
            yield
        except InputError as error:
            asked = set(self.layout.columns) - {TIME, CONTACT}
            if signal in asked or (signal in self.strict and not asked):
                raise
            self.doubts.append(error)
            self.notices.append(f"{short(signal)} is left out: {error}")

    def where(self, column: Column) -> str:
        return f"{self.path}: column {column.name!r}"

    def stated_unit(self, signal: str, column: Column) -> str | None:
        return self.layout.units.get(signal) or column.unit(signal)

    def converted(self, signal: str, column: Column, values: Floats) -> Floats:
        if signal not in UNITS:
            return values
        if signal == RR:
            refuse_mixed_intervals(values, self.where(column))
        stated, given = column.unit(signal), self.layout.units.get(signal)
        if stated and given and find_unit(signal, stated) != find_unit(signal, given):
            self.notices.append(f"{column.name!r} is read in {given}; the file says {stated}")
        unit = (
            given or stated or self.inferred(column, infer_unit(signal, values, self.where(column)))
        )
        return convert(signal, values, unit)

    def inferred(self, column: Column, unit: str) -> str:
        self.notices.append(f"{column.name!r} has no unit; only {unit} fits its values")
        return unit

    def check_rate(self, column: Column, track: Track) -> None:
        least_hz = _LEAST_HZ.get(track.signal, 0)
        if least_hz and (found_hz := rate_hz(track)) < 0.95 * least_hz:
            raise InputError(
                f"{self.where(column)} has {found_hz:.3g} samples a second, and {track.signal} "
                f"needs {least_hz:g}; check the unit of time, or pass --rate-hz"
            )
