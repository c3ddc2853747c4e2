"""A run's offers as the rows of a table, and the lessons that `start_from` finds in either."""

import json
import math
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from assist_common.errors import InputError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import Mission
from assist_common.records import SCORED_ENDINGS, Decision, Outcome
from assist_common.terminal import printable, say
from assist_data.column_names import Reading
from assist_data.sheets import table_files
from assist_data.table import (
    MAX_MAGNITUDE,
    RUN_TABLE,
    Row,
    Table,
    indicators_line,
    is_recorded,
    read_table,
)
from assist_selector.journal import FILE_NAME, oldest_reading_s, read_journal
from assist_selector.lessons import (
    has_readings,
    lesson_of,
    lessons_of_run,
    read_means,
    situation_of,
    without_readings_before,
)
from assist_selector.physiology import due_s
from assist_selector.policies.base import Lesson, Situation
from assist_selector.salvage import bags_in, read_whole

SERVICE_MARKER = "service.json"
MAX_INDICATOR_COLUMNS = 150
MAX_CANDIDATES = 20  # Of a larger team a row keeps only the one asked, or tables would be huge.


def starting_lessons(mission: Mission, warn: Callable[[str], None] = say) -> list[Lesson]:
    told = Reading(
        columns=mission.start_from_columns,
        indicators=mission.start_from_indicators,
        needs=("operator", "score", "duration_s"),
        in_mission=True,
    )
    return lessons_from(mission.start_from, warn, told) if mission.start_from else []


def lessons_from(
    path: Path, warn: Callable[[str], None] = say, reading: Reading | None = None
) -> list[Lesson]:
    """From a run's folder or a table. A run's own table, unedited, stands for its journal."""
    if is_recorded(path) or bags_in(path) or (path.is_dir() and not table_files(path)):
        whole = read_whole(path / FILE_NAME)
        for note in whole.notes:
            warn(printable(note))
        return _dated(lessons_of_run(whole.entries), oldest_reading_s(path / FILE_NAME))
    table = read_table(path, reading)
    if _is_own_table(table):
        return lessons_from(path.parent, warn)
    notices = list(table.notices)
    if blank := sum("charged_s" not in row.details for row in table.rows):
        notices.append(
            f"{blank} rows have no charged_s, so they are learned as score / duration_s, by which "
            "an operator who gives up early can beat one who finishes, and with no declines; "
            "add a column charged_s, which has the time limit where an attempt failed"
        )
        notices.append(indicators_line(table.indicators))
    for notice in notices:
        warn(printable(f"{path}: {notice}"))
    numbered = [lesson for row in table.rows for lesson in _lessons(table, row)]
    learned = (lesson for number, lesson in sorted(numbered, key=itemgetter(0)) if number)
    return _dated(learned, path.stat().st_mtime)


def carried_over(
    lessons: Iterable[Lesson], mission: Mission, *, service: bool, warn: Callable[[str], None]
) -> list[Lesson]:
    """Nothing of people who are not in the mission, and no physiology past a service's period."""
    team, given = {operator.id for operator in mission.operators}, list(lessons)
    kept = [_among(team, lesson) for lesson in given if lesson.operator in team]
    if left_out := len(given) - len(kept):
        warn(f"{left_out} of {len(given)} lessons are of people not in the mission: left out")
    if service or (mission.start_from and (mission.start_from / SERVICE_MARKER).exists()):
        return list(without_readings_before(kept, due_s(mission, time.time())))
    return kept


def _among(team: set[str], lesson: Lesson) -> Lesson:
    candidates = {name: seen for name, seen in lesson.situation.candidates.items() if name in team}
    means = {name: each for name, each in lesson.situation.means.items() if name in team}
    return replace(lesson, situation=replace(lesson.situation, candidates=candidates, means=means))


def _dated(lessons: Iterable[Lesson], undated_s: float) -> list[Lesson]:
    return [
        replace(lesson, sensed_s=undated_s)
        if has_readings(lesson) and not lesson.sensed_s
        else lesson
        for lesson in lessons
    ]


def recovery_rows(runs: Iterable[Iterable[tuple[Decision, Outcome | None]]]) -> list[Row]:
    """One row a scored recovery. A lesson with no row, such as a decline, rides on the next."""
    rows: list[Row] = []
    contexts: list[dict[str, Any]] = []
    passed: list[Any] = []
    columns: set[str] = set()
    last = 0
    for offers in runs:
        earlier = last
        for decision, outcome in offers:
            if outcome is None or decision.operator == APPRENTICE:
                continue
            number = outcome.lesson and earlier + outcome.lesson
            last = max(last, number)
            seen = {name: dict(known) for name, known in situation_of(decision).candidates.items()}
            if len(seen) > MAX_CANDIDATES:
                seen = {decision.operator: seen.get(decision.operator, {})}
            how = _how(lesson_of(decision, outcome), seen)
            if outcome.ending in SCORED_ENDINGS:
                row = recovery_row(len(rows) + 1, decision, outcome)
                indicators = _take_columns(seen.get(decision.operator, {}), columns)
                details = {**row.details, "lesson": str(number)}
                rows.append(replace(row, indicators=indicators, details=details))
                contexts.append({"candidates": seen, "passed": passed, **how})
                passed = []
            elif number:
                asked = (decision.task_type, decision.difficulty, seen, decision.operator)
                passed.append(
                    [number, *asked, outcome.score, outcome.charged_s, *([how] if how else [])]
                )
    if contexts:
        contexts[-1]["passed"] += passed
    texts = (json.dumps(context, separators=(",", ":")) for context in contexts)
    return [
        replace(row, details={**row.details, "context": text})
        for row, text in zip(rows, texts, strict=True)
    ]


def _how(lesson: Lesson, names: Container[str]) -> dict[str, Any]:
    """Its modes and links, if they say anything."""
    means = {name: asdict(each) for name, each in lesson.situation.means.items() if name in names}
    return {"means": means, "switched_to": lesson.switched_to} if means else {}


def recovery_row(event: int, decision: Decision, outcome: Outcome) -> Row:
    """The indicators are those that the decision used, so they come from before the task."""
    human_s = f"{outcome.duration_s - outcome.free_s:.3f}"
    return Row(
        str(event),
        decision.operator,
        decision.task_type,
        decision.difficulty,
        outcome.score,
        round(outcome.duration_s, 9),  # A difference of stamps has rounding noise.
        situation_of(decision).candidates.get(decision.operator, {}),
        decision.simulated,
        details={
            "ending": str(outcome.ending),
            "pickup_s": f"{outcome.pickup_s:.3f}",
            "charged_s": repr(float(outcome.charged_s)),
        }
        | ({"mode": str(outcome.mode), "human_s": human_s} if outcome.mode else {}),
    )


def _take_columns(values: dict[str, float], columns: set[str]) -> dict[str, float]:
    """Remove and return the indicators that a table can hold as columns."""
    taken = {}
    for name, value in list(values.items()):
        fits = name in columns or len(columns) < MAX_INDICATOR_COLUMNS
        if fits and abs(value) <= MAX_MAGNITUDE:
            columns.add(name)
            taken[name] = values.pop(name)
    return taken


def _is_own_table(table: Table) -> bool:
    journal = table.path.with_name(FILE_NAME)
    if table.path.name != RUN_TABLE or not journal.is_file():
        return False
    try:
        entries = [e for e in read_journal(journal) if isinstance(e, Decision | Outcome)]
    except InputError:
        return False
    endings = {e.decision_id: e for e in entries if isinstance(e, Outcome)}
    own = recovery_rows([[(e, endings.get(e.id)) for e in entries if isinstance(e, Decision)]])
    if not any(row.details for row in table.rows):  # As the first release wrote it.
        own = [replace(row, details={}) for row in own]
    return tuple(own) == table.rows


def _lessons(table: Table, row: Row) -> Iterator[tuple[float, Lesson]]:
    """Each with its place in the order of learning; 0 for one that the run did not learn."""
    try:
        context = json.loads(row.details.get("context", "{}")) if "lesson" in row.details else {}
        seen = context.get("candidates", {})
        seen[row.operator] = {**seen.get(row.operator, {}), **row.indicators}
        number = _number(row.details["lesson"]) if context else math.inf
        charged_s = _number(row.details.get("charged_s", row.duration_s))
        own: list[Any] = [
            number,
            row.task_type,
            row.difficulty,
            seen,
            row.operator,
            row.score,
            charged_s,
            context,
        ]
        for lesson in (own, *context.get("passed", ())):
            yield float(lesson[0]), _lesson(lesson[1:])
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        raise InputError(
            f"{row.where}: charged_s, lesson or context is damaged; "
            "make the table again with `assist export`"
        ) from None


def _number(cell: str | float) -> float:
    return float(str(cell).replace(",", "."))


def _lesson(fields: Sequence[Any]) -> Lesson:
    task_type, difficulty, seen, operator, score, charged_s, *rest = fields
    how = rest[0] if rest else {}
    if not 0 < charged_s < math.inf or operator not in seen:
        raise ValueError
    candidates = {name: {k: float(v) for k, v in known.items()} for name, known in seen.items()}
    situation = Situation(
        str(task_type), float(difficulty), candidates, read_means(how.get("means", {}))
    )
    return Lesson(
        situation,
        operator,
        float(score),
        float(charged_s),
        switched_to=str(how.get("switched_to", "")),
    )
