"""Each trial's indicators from a recording, and the table's rows with them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.records import Indicator
from assist_data.table import Row
from assist_study.join.alignment import Alignment, Clock, align
from assist_study.join.offers import Trial
from physio_bridge.before import indicators_before
from physio_bridge.recordings.model import Recording

CONTROLS = ("attention", "workload")  # In a study's table, what was measured of them is renamed.


@dataclass(frozen=True)
class Joined:
    subject: str
    path: Path
    format: str
    duration_s: float
    trials: int  # That the subject finished.
    alignment: Alignment
    indicators: dict[int, dict[str, Indicator]]  # By trial.
    notices: tuple[str, ...]

    @property
    def coverage(self) -> Counter[str]:
        """For each indicator, the trials that have a value."""
        return Counter(name for found in self.indicators.values() for name in found)


def join(
    subject: str, path: Path, recording: Recording, trials: Sequence[Trial], clock: Clock
) -> Joined:
    alignment = align(path, recording, trials, clock)
    indicators = {
        number: {
            f"{name}_measured" if name in CONTROLS else name: indicator
            for name, indicator in indicators_before(recording, at_s).items()
        }
        for number, at_s in alignment.offers_s.items()
    }
    if not any(indicators.values()):
        raise InputError(
            f"{path}: has no good data before any offer; look at it with assist physio"
        )
    notices = list(recording.notices)
    if unplaced := len(trials) - len(indicators):
        lack = "marker in it" if alignment.method == "markers" else "time in a bag"
        notices.append(f"{unplaced} of {len(trials)} trials have no {lack}")
    if empty := sum(not found for found in indicators.values()):
        notices.append(f"{empty} of {len(trials)} trials have no good data before their offer")
    end_s = max(float(track.times_s[-1]) for track in recording.tracks.values())
    return Joined(
        subject, path, recording.format, end_s, len(trials), alignment, indicators, tuple(notices)
    )


def fill(rows: Sequence[Row], joins: Sequence[Joined]) -> list[Row]:
    """An indicator that a subject's recordings give replaces the live one in all of their rows.

    Of several recordings, the first with a value wins.
    """
    given = {(each.subject, name) for each in joins for name in each.coverage}
    filled = []
    for row in rows:
        values = {k: v for k, v in row.indicators.items() if (row.operator, k) not in given}
        for each in (each for each in joins if each.subject == row.operator):
            for name, indicator in each.indicators.get(int(row.event), {}).items():
                values.setdefault(name, float(indicator.value))
        filled.append(replace(row, indicators=values))
    return filled
