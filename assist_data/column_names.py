"""Our names for a table's columns, a user's own, and which of theirs probably mean ours."""

import difflib
import itertools
import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from assist_common.errors import InputError
from assist_common.settings import suggest
from assist_data.cells import UNITS_S, VERDICTS, split_unit, written_s
from assist_data.delimited import BLANKS, Sheet, column_key, to_number

COLUMNS = ("event", "operator", "task_type", "difficulty", "score", "duration_s")
DURATION, SIMULATED, CONDITION = "duration_s", "simulated", "condition_"
DURATIONS = {f"duration_{unit}": unit for unit in UNITS_S}
DETAILS = frozenset(
    {"ending", "pickup_s", "charged_s", "lesson", "context", "rover", "policy", "success"}
    | {"block", "sitting", "trial", "clock_time", "time", "time_s", "timestamp", "date"}
    | {"team", "policy_period", "rehearsals", "productivity", "reward"}
    | {"mode", "human_s", "attempts", "incidents"}
)
INDICATORS = frozenset(
    {"attention", "workload", "attention_measured", "workload_measured", "pupil_mm"}
    | {"heart_rate_bpm", "rmssd_ms", "sdnn_ms", "breathing_rate_per_min"}
    | {"gsr_us", "gsr_phasic_us", "gsr_responses_per_min"}
)
# The whole names that mean one of ours in a fleet's log, and the words that may in any table.
_WHOLE = {
    "operator": r"((remote|tele)_?)?(operator|agent|pilot|assistant)(_?(id|name))?"
    r"|assignee|(assigned|handled|resolved)_(to|by)",
    "task_type": r"(task|issue|failure|fault|incident|intervention|event|request)_"
    r"(type|category|reason)|topic|category|reason|cause|type|task",
    "score": r"(is_)?(resolved|solved|success|successful|succeeded|recovered|fixed)|outcome|result",
    DURATION: r"duration|time_(spent|taken)"
    r"|(handl(e|ing)|recovery|intervention|teleop|assist|session|work)_(time|duration)",
}
_WORDS = {
    "event": "event|stimulus|stim|item|ticket|incident|trial|this_index|this_n",
    "operator": "operator|participant|subject|subj|agent|user|worker|person|pid",
    "task_type": "task|condition|type|category",
    "difficulty": "difficulty|level|complexity",
    "score": "score|corr|correct|accuracy|acc|success|points|resolved",
    DURATION: "duration|rt|(response|reaction|completion|resolution)_time|latency|elapsed|time",
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a command needs of a table, and what its user says of it."""

    columns: Mapping[str, str] = field(default_factory=dict)  # Our name, and the table's.
    indicators: tuple[str, ...] = ()  # Beyond those that we know by name.
    mentioned: frozenset[str] = frozenset()  # Further columns to read, if they are there.
    needs: tuple[str, ...] = ("event", "operator", "score", DURATION)
    drop_blank: bool = False  # Leave out a row with no score or duration.
    is_log: bool = False  # Only who did what, how well and how fast; usual names are taken.
    in_mission: bool = False  # A cure names the mission's keys in place of options.

    def __post_init__(self) -> None:
        columns = {column_key(ours): theirs for ours, theirs in self.columns.items()}
        object.__setattr__(self, "columns", columns)
        object.__setattr__(self, "indicators", tuple(map(column_key, self.indicators)))
        known = {*COLUMNS, *DURATIONS, SIMULATED, *INDICATORS, *self.indicators}
        for name in columns:
            if name not in known and not describes_row(name):
                where = "start_from_columns" if self.in_mission else "--column"
                cure = suggest(name, known | DETAILS)
                raise InputError(f"{where}: {name!r:.60} is not one of our names; {cure}")

    def knows(self, cell: str) -> bool:
        key, (stem, _) = column_key(cell), split_unit(cell)
        usual = any(re.fullmatch(each, stem) for each in (*_WHOLE.values(), *_WORDS.values()))
        return usual or key in COLUMNS or key in map(column_key, self.columns.values())

    def naming(self, columns: Mapping[str, str]) -> str:
        """How the user would say which columns these are."""
        if self.in_mission:
            return f"start_from_columns: {json.dumps({**self.columns, **columns})}"
        return " ".join(f"--column {shlex.quote('='.join(pair))}" for pair in columns.items())


def describes_row(name: str) -> bool:
    return name in DETAILS or name.startswith(("questionnaire_", CONDITION))


def listed(sheet: Sheet) -> str:
    names = [repr(name[:40]) for name in sheet.header if name]
    return ", ".join(names[:60]) + (f" and {len(names) - 60} more" if len(names) > 60 else "")


def usual_columns(sheet: Sheet, name: str, free: list[int]) -> list[int]:
    """Those of the `free` columns whose whole name and whose cells say that they are `name`."""
    stems = {place: split_unit(sheet.header[place])[0] for place in free}
    found = [place for place in free if re.fullmatch(_WHOLE.get(name, "(?!)"), stems[place])]
    return [place for place in found if _fits(sheet, place, name, surely=True)]


def probable_columns(sheet: Sheet, names: list[str], free: list[int]) -> dict[str, str]:
    """For each of our `names`, the column that most likely holds it, where there is one."""
    stems = {place: split_unit(sheet.header[place])[0] for place in free}
    probable = {}
    for name in reversed(names):  # The results first, since their cells vouch for them.
        patterns = [f"^({_WHOLE[name]})$"] if name in _WHOLE else []
        patterns += [f"(^|_)({word})(_|$)" for word in re.split(r"\|(?![^(]*\))", _WORDS[name])]
        found = [place for each in patterns for place in stems if re.search(each, stems[place])]
        found += [p for p in stems if difflib.get_close_matches(name, [stems[p]], cutoff=0.8)]
        for place in found:
            if _fits(sheet, place, name, surely=False):
                probable[name] = sheet.header[place]
                del stems[place]
                break
    return {name: probable[name] for name in names if name in probable}


def _fits(sheet: Sheet, place: int, name: str, *, surely: bool) -> bool:
    """Whether most of the first cells are what `name` holds. A bare number is no sure duration."""
    unit = split_unit(sheet.header[place])[1] or (None if surely else "s")
    rows = list(itertools.islice(sheet.rows(), 200))
    cells = [row[place].lower() for _, row in rows if row[place].lower() not in BLANKS]

    def fits(cell: str) -> bool:
        number = to_number(cell)
        if name == DURATION:
            return written_s(cell, unit) is not None or (number is not None and unit is not None)
        if name == "score":
            return cell in VERDICTS or number in (0, 1) or (number is not None and not surely)
        return name != "difficulty" or number is not None

    return 2 * sum(map(fits, cells)) > len(cells) or not rows
