"""The table of operators. It has only the columns that the team has data for."""

import math

from assist_common.records import Estimate, Indicator, Indicators, Member
from assist_common.states import Availability
from assist_common.stops.sender import SILENCE_S
from teleop_ui import words
from teleop_ui.screen.parts import Cell, Table
from teleop_ui.supervisor import apprentice
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.summary import STALE_S
from teleop_ui.words import Tone

MAX_COLUMNS = 8
LONGEST_S = 3600.0
NO_SENSOR = "no sensor"  # The note of an indicator that the mission has no source for.
INDICATOR_HEADS = {
    "attention": "Attention\ndemand",
    "workload": "Workload\ndemand",
    "heart_rate_bpm": "Heart rate\nbpm",
    "rmssd_ms": "RMSSD\nms",
    "sdnn_ms": "SDNN\nms",
    "gsr_us": "GSR\nµS",
    "gsr_responses_per_min": "GSR rises\na minute",
    "gsr_phasic_us": "GSR phasic\nµS",
    "breathing_rate_per_min": "Breaths\na minute",
    "pupil_mm": "Pupil\nmm",
}
PRESENCE: dict[str, tuple[str, Tone]] = {
    Availability.FREE: ("● free", "good"),
    Availability.OFFERED: ("! being asked", "warn"),
    Availability.DRIVING: ("▶ helping", "info"),
    Availability.ABSENT: ("○ not here", "plain"),
}


def team_table(view: Overview, *, private: bool = True) -> Table:
    """`private` is for a supervisor, who may see physiology and the estimates that rest on it."""
    operators = view.roster.operators
    heard = [each for who in operators for each in _latest(view, who.id).indicators]
    reported = {each.name for each in heard if each.note != NO_SENSOR}
    names = [name for name in INDICATOR_HEADS if name in reported]
    names = [*names, *sorted(reported - set(INDICATOR_HEADS))][:MAX_COLUMNS] if private else []
    known = (e for who in operators if who.recoveries for e in who.estimates if e.estimate > 0)
    tasks = [*dict.fromkeys(each.task_type for each in known)][:MAX_COLUMNS] if private else []
    heads = (
        "Operator",
        "Now",
        *(INDICATOR_HEADS.get(name, words.spoken(name)) for name in names),
        *(f"{words.spoken(task).capitalize()}\ntime to fix" for task in tasks),
    )
    rows = tuple(
        (
            *_identity(view, operator),
            *(_indicator(view, operator.id, name) for name in names),
            *(_time_to_fix(operator, task) for task in tasks),
        )
        for operator in operators
    )
    if view.roster.has_apprentice:
        rows += ((*apprentice.cells(view.roster, view.board), *[Cell("")] * len(heads[2:])),)
    return Table(heads, rows, "The mission has named no operator yet.")


def _latest(view: Overview, operator: str) -> Indicators:
    return view.indicators.get(operator, Indicators())


def _identity(view: Overview, operator: Member) -> tuple[Cell, Cell]:
    sites = [words.site(site) for site in view.roster.sites if site.id in operator.sites]
    delay = f"{operator.link_delay_s:g} s delay" if operator.link_delay_s else ""
    about = " · ".join(filter(None, (operator.location, words.some(sites, 2), delay)))
    state, tone = PRESENCE.get(operator.state, (f"○ {operator.state}", "plain"))
    helped = f"helped {words.count(operator.recoveries, 'time')}" if operator.recoveries else ""
    return Cell(words.label(operator), about), Cell(state, helped, tone)


def _indicator(view: Overview, operator: str, name: str) -> Cell:
    latest = _latest(view, operator)
    found: Indicator | None = next((each for each in latest.indicators if each.name == name), None)
    if found is None or found.note == NO_SENSOR:
        return Cell("-", "no source")
    if found.missing or not math.isfinite(found.value + found.age_s):
        return Cell("missing", found.note, "warn")
    since_s = max(view.board.stamp_s - latest.stamp_s, view.silence_s(Indicators, operator))
    age_s = found.age_s + since_s
    value = f"{found.value:.2f}" if abs(found.value) < 10 else f"{found.value:.0f}"
    if age_s > STALE_S:
        return Cell(value, f"stale {words.clock(age_s)}", "warn")
    return Cell(value, "live" if age_s < SILENCE_S else f"{age_s:.0f} s old")


def _time_to_fix(operator: Member, task_type: str) -> Cell:
    """An estimate is score a second, so its inverse is the time for one whole recovery."""
    found = next((each for each in operator.estimates if each.task_type == task_type), Estimate())
    if not (operator.recoveries and 0 < found.estimate < math.inf):
        return Cell("-", "not known yet")
    spread = found.uncertainty if math.isfinite(found.uncertainty) else 0.0
    least, most = (_time(found.estimate + way * spread) for way in (1, -1))
    likely = f"{least} or more" if found.estimate - spread < 1 / LONGEST_S else f"{least} to {most}"
    return Cell(_time(found.estimate), likely if spread else "")


def _time(rate: float) -> str:
    time_s = 1 / max(rate, 1 / LONGEST_S)
    return f"{time_s:.0f} s" if time_s < 120 else f"{time_s / 60:.0f} min"
