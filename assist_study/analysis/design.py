"""From a table to the terms of the paper's model.

productivity ~ workload * attention * gsr_us * heart_rate_bpm + task_type / difficulty
               + (1 | operator)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assist_common.errors import InputError
from assist_common.settings import suggest
from assist_data.table import Table
from assist_study.analysis.coding import MAX_CELLS
from assist_study.analysis.linear import Array, Term, products
from assist_study.analysis.trials import CONTROLS

PHYSIOLOGY = ("gsr_us", "heart_rate_bpm")
MAX_LEVELS = 3  # A control or a difficulty with more values than this enters as a slope.
MAX_PHYSIOLOGY = 3
MAX_TASK_TYPES = 50


@dataclass(frozen=True)
class Design:
    """The rows that enter the model. `values` holds only variables that vary."""

    productivity: Array
    operators: NDArray[np.str_]
    values: dict[str, NDArray[Any]]
    factors: frozenset[str]
    notices: tuple[str, ...]

    @property
    def crossed(self) -> list[str]:
        return [name for name in self.values if name not in ("task_type", "difficulty")]

    @property
    def formula(self) -> str:
        task = [name for name in self.values if name not in self.crossed]
        parts = [" * ".join(self.crossed), " / ".join(task), "(1 | operator)"]
        return "productivity ~ " + " + ".join(filter(None, parts))

    def terms(self) -> list[Term]:
        """In the order in which R lists them."""
        places = range(len(self.crossed))
        subsets = [s for size in places for s in combinations(places, size + 1)]
        subsets.sort(key=lambda subset: subset[::-1])
        terms = [tuple(self.crossed[place] for place in subset) for subset in subsets]
        task = tuple(name for name in self.values if name not in self.crossed)
        return sorted(terms + [task[: size + 1] for size in range(len(task))], key=len)

    def columns(self, term: Term) -> Array:
        """Columns that span the term, with one for every level, so some are redundant."""
        return products(map(self._coded, term), len(self.productivity))

    def _coded(self, name: str) -> Array:
        values = self.values[name]
        if name in self.factors:
            return np.array(values[:, None] == np.unique(values), dtype=float)
        return np.array((values - values.mean()) / values.std())[:, None]


def design_of(table: Table, physiology: Sequence[str] | None = None) -> Design:
    """Rows that lack a variable of the model are left out, as R leaves them out."""
    wanted = list(dict.fromkeys([*CONTROLS, *_physiology(table, physiology)]))
    names = [name for name in wanted if name in table.indicators]
    absent = " or ".join(name for name in wanted if name not in names)
    notices = [f"The table has no {absent}, which is left out."] if absent else []
    rows = [row for row in table.rows if all(name in row.indicators for name in names)]
    cure = ""
    if len(rows) < len(table.rows):
        gaps = [name for name in names if any(name not in row.indicators for row in table.rows)]
        lost = set(table.operators) - {row.operator for row in rows}
        cure = ", or choose other --indicators"
        notices.append(
            f"{len(table.rows) - len(rows)} of {len(table.rows)} rows lack {' or '.join(gaps)} and "
            "are left out" + (f", among them all of {', '.join(sorted(lost))}." if lost else ".")
        )
    operators = np.array([row.operator for row in rows])
    if len(set(operators)) < 2:
        raise InputError(
            f"{table.path}: a mixed model needs complete rows of at least 2 operators, and there "
            f"are {len(set(operators))}; add subjects{cure}"
        )
    values = {name: np.array([row.indicators[name] for row in rows]) for name in names}
    values |= {n: np.array([getattr(row, n) for row in rows]) for n in ("task_type", "difficulty")}
    levels = {name: len(np.unique(column)) for name, column in values.items()}
    _check_size(table, len(rows), levels)
    notices += [f"{n} never varies, so the model leaves it out." for n in values if levels[n] == 1]
    values = {name: column for name, column in values.items() if levels[name] > 1}
    factors = {n for n in (*CONTROLS, "difficulty") if n in values and levels[n] <= MAX_LEVELS}
    factors |= {"task_type"} & values.keys()
    productivity = np.array([row.productivity for row in rows])
    return Design(productivity, operators, values, frozenset(factors), tuple(notices))


def _physiology(table: Table, chosen: Sequence[str] | None) -> Sequence[str]:
    if chosen is None:
        return PHYSIOLOGY
    if len(chosen) > MAX_PHYSIOLOGY:
        raise InputError(f"--indicators: all are crossed, so give at most {MAX_PHYSIOLOGY}")
    for name in chosen:
        if name not in table.indicators:
            raise InputError(
                f"--indicators: {table.path} has no indicator {name!r:.60}; "
                + (suggest(name, table.indicators) if table.indicators else "give none")
            )
    return chosen


def _check_size(table: Table, rows: int, levels: dict[str, int]) -> None:
    if levels["task_type"] > MAX_TASK_TYPES:
        raise InputError(f"{table.path}: past the limit of {MAX_TASK_TYPES} task types; group them")
    most = MAX_CELLS // (2 ** len(levels) + 4 * levels["task_type"])
    if rows > most:
        raise InputError(f"{table.path}: past the limit of {most} rows for this model; split it")
