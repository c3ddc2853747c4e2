"""A study's sitting as its experimenter sees it."""

import math
from dataclasses import dataclass

from assist_common.records import Event, Indicator, Indicators, Sitting
from assist_common.states import Availability, Phase
from assist_common.stops.sender import SILENCE_S
from teleop_ui import words
from teleop_ui.screen.parts import Cell, Table
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.summary import STALE_S

GOOD_QUALITY = 0.8
ACTIONS = ("pause", "resume", "redo", "note", "end")
WATCHING_S = 2.0  # Between an open page's words to the conductor, which then waits for its notes.
_WAITS: dict[str, str] = {
    Availability.AWAY: "{} missed a request or is away, so the sitting waits for them to press V.",
    Availability.ABSENT: "The page of {} is not open, so the sitting waits.",
}
_SAID = {
    "pause": "Paused",
    "resume": "Resumed",
    "redo": "{} is to be done again",
    "note": "Note: {}",
    "stay": "The subject chose to go on",
    "withdrawn": "The subject has left the study",
}


@dataclass(frozen=True)
class StudyView:
    """While it is not `live`, the conductor would not hear an order."""

    title: str
    state: str
    share: float
    live: bool
    paused: bool
    phase: str
    waiting: str  # Why the sitting stands still, if it is not paused.
    redoable: tuple[int, ...]
    sensors: Table
    log: tuple[Cell, ...]


def study_view(view: Overview) -> StudyView | None:
    if (sitting := view.sitting) is None:
        return None
    live = view.silence_s(Sitting) <= SILENCE_S
    state = [sitting.phase.capitalize(), f"{sitting.trials_done} of {sitting.trials} trials done"]
    state += [f"block {sitting.block}"] if sitting.block else []
    state += [f"policy {sitting.policy}"] if sitting.policy else []
    state += ["PAUSED: no further trial starts"] if sitting.paused else []
    rows = tuple(
        (Cell(subject), *_sensor(view, subject, indicator))
        for subject in sitting.subjects
        for indicator in view.indicators.get(subject, Indicators()).indicators
    )
    return StudyView(
        ", ".join(words.named(view.roster, subject) for subject in sitting.subjects),
        " · ".join(state) if live else "No word from the study's conductor",
        min(sitting.trials_done / max(sitting.trials, 1), 1.0),
        live,
        sitting.paused,
        sitting.phase,
        _waiting(view, sitting),
        sitting.redoable,
        Table(
            ("Subject", "Indicator", "Value", "Quality", "Baseline"),
            rows,
            "No sensor has reported.",
        ),
        tuple(map(_line, reversed(sitting.log))),
    )


def _waiting(view: Overview, sitting: Sitting) -> str:
    if sitting.phase in (Phase.DONE, Phase.INTERVAL):
        return ""
    if sitting.log and sitting.log[-1].kind == "leave":
        return (
            f"{sitting.log[-1].operator} has pressed Leave the study, and is choosing what to do."
        )
    told = (_WAITS.get(each.state, "").format(each.id) for each in view.roster.operators)
    return " ".join(filter(None, told))


def _sensor(view: Overview, subject: str, found: Indicator) -> tuple[Cell, ...]:
    name = Cell(words.spoken(found.name))
    baseline = Cell(f"{found.baseline:.3g}" if math.isfinite(found.baseline) else "-")
    if found.missing:
        return name, Cell("-"), Cell("missing", found.note, "warn"), baseline
    if (age_s := found.age_s + view.silence_s(Indicators, subject)) > STALE_S:
        return name, Cell("-"), Cell("stale", words.clock(age_s), "warn"), baseline
    tone: words.Tone = "good" if found.quality >= GOOD_QUALITY else "warn"
    return name, Cell(f"{found.value:.3g}"), Cell(f"{found.quality:.0%}", "", tone), baseline


def _line(event: Event) -> Cell:
    said = _SAID.get(event.kind, "{}").format(event.text)
    return Cell(said, f"{event.operator} · {words.clock(event.stamp_s)}")
