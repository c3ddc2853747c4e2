"""A table in which every operator attempted every event, as arrays."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assist_common.errors import InputError
from assist_data.table import RUN_TABLE, Row, Table
from assist_selector.journal import FILE_NAME
from assist_selector.policies.arrays import Array

DROP_EVENTS = "drop-events"
DROP_OPERATORS = "drop-operators"


@dataclass(frozen=True, kw_only=True)
class Grid:
    events: tuple[str, ...]
    operators: tuple[str, ...]
    task_types: tuple[str, ...]
    indicator_names: tuple[str, ...]
    tasks: Array  # (event): a place in task_types.
    difficulty: Array  # (event)
    score: Array  # (event, operator)
    duration_s: Array  # (event, operator)
    indicators: Array  # (event, operator, indicator); NaN where missing.
    simulated: bool = False

    @property
    def productivity(self) -> Array:
        return self.score / self.duration_s

    def known(self, event: int, operator: int) -> dict[str, float]:
        """An operator's indicators before an event, without the missing ones."""
        values = zip(self.indicator_names, self.indicators[event, operator].tolist(), strict=True)
        return {name: value for name, value in values if not math.isnan(value)}

    def rows(self) -> list[Row]:
        return [
            Row(
                event,
                operator,
                self.task_types[self.tasks[e]],
                float(self.difficulty[e]),
                float(self.score[e, o]),
                float(self.duration_s[e, o]),
                self.known(e, o),
                self.simulated,
            )
            for e, event in enumerate(self.events)
            for o, operator in enumerate(self.operators)
        ]


def grid_of(table: Table, incomplete: str | None = None) -> tuple[Grid, list[str]]:
    """The grid, and notices of what was left out to make it. Gaps need `incomplete`."""
    if not table.rows:
        raise InputError(f"{table.path}: no rows below the header; add a row for each attempt")
    events, operators, notices = _complete_part(table, incomplete)
    by_operator = ({row.operator: row for row in rows} for rows in events)
    rows = [[line[name] for name in operators] for line in by_operator]
    task_types = tuple(dict.fromkeys(line[0].task_type for line in rows))
    places = {name: place for place, name in enumerate(task_types)}
    indicators = np.empty((len(rows), len(operators), len(table.indicators)))
    for event, line in enumerate(rows):
        indicators[event] = [
            [r.indicators.get(n, math.nan) for n in table.indicators] for r in line
        ]
    grid = Grid(
        events=tuple(line[0].event for line in rows),
        operators=tuple(operators),
        task_types=task_types,
        indicator_names=table.indicators,
        tasks=np.array([places[line[0].task_type] for line in rows]),
        difficulty=np.array([line[0].difficulty for line in rows]),
        score=np.array([[row.score for row in line] for line in rows]),
        duration_s=np.array([[row.duration_s for row in line] for line in rows]),
        indicators=indicators,
        simulated=table.simulated,
    )
    return grid, notices


def _complete_part(
    table: Table, incomplete: str | None
) -> tuple[list[list[Row]], Sequence[str], list[str]]:
    events, operators = table.events(), table.operators
    gappy = [rows for rows in events if len(rows) < len(operators)]
    if not gappy:
        return events, operators, []
    if len(gappy) == len(table.rows):
        is_run = table.path.name == RUN_TABLE and table.path.with_name(FILE_NAME).exists()
        replay = f"assist replay {shlex.quote(str(table.path.parent))}"
        cure = f"estimate other policies with `{replay} --policy adaptive`"
        if not is_run:
            staff = f"assist staff {shlex.quote(str(table.path))} --robots 20 --operators 2"
            cure = f"compare policies on it with `{staff} --autonomy-s 3600` and your own numbers"
        raise InputError(
            f"{table.path}: each event has one operator, as in a live run, so what the others "
            f"would have done is missing; {cure}"
        )
    everywhere = set(operators).intersection(*({row.operator for row in rows} for rows in gappy))
    absent = [name for name in operators if name not in everywhere]
    if incomplete == DROP_EVENTS and len(gappy) < len(events):
        left_out = _some([rows[0].event for rows in gappy])
        full = [rows for rows in events if len(rows) == len(operators)]
        return full, operators, [f"left out {len(gappy)} incomplete events: {left_out}"]
    if incomplete == DROP_OPERATORS and everywhere:
        notice = f"left out {len(absent)} operators with missing events: {_some(absent)}"
        return events, sorted(everywhere), [notice]
    first = gappy[0]
    missing = sorted(set(operators) - {row.operator for row in first})
    cures = ["add the missing rows"]
    if kept := len(events) - len(gappy):
        cures.append(f"use --incomplete {DROP_EVENTS} (keeps {kept} of {len(events)})")
    if len(everywhere) > 1:
        kept = len(everywhere)
        cures.append(f"use --incomplete {DROP_OPERATORS} (keeps {kept} of {len(operators)})")
    raise InputError(
        f"{first[0].where}: event {first[0].event!r} is missing a row for operator "
        f"{_some(missing)}; {', or '.join(cures)}"
    )


def _some(names: Sequence[str], limit: int = 8) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(repr, names[:limit])) + more
