"""What a study's own conditions, such as the mode and the delay, did to its results."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from assist_data.column_names import CONDITION
from assist_study.analysis.answers import from_terms
from assist_study.analysis.formula import column_of
from assist_study.analysis.linear import Term, own_means
from assist_study.analysis.regression import Effect
from assist_study.analysis.trials import HUMAN_S, OUTCOMES, Trials


@dataclass(frozen=True)
class Cell:
    """The plain means of one level of each factor."""

    levels: dict[str, str]
    rows: int
    means: dict[str, float]


@dataclass(frozen=True)
class Conditions:
    answers: dict[str, str]  # By factor, or by two with a colon between.
    cells: tuple[Cell, ...]

    def answer_lines(self) -> list[str]:
        return [f"{_question(term)} {answer}" for term, answer in self.answers.items()]

    def table(self) -> list[list[str]]:
        """With its header, unless there are no conditions."""
        rows = [
            [
                *cell.levels.values(),
                str(cell.rows),
                *(f"{mean:.3g}" for mean in cell.means.values()),
            ]
            for cell in self.cells
        ]
        return [[*self.cells[0].levels, "rows", *self.cells[0].means], *rows] if rows else []


def factors(trials: Trials) -> list[str]:
    """The columns of conditions that vary."""
    named = [name for name in trials.columns if name.startswith(CONDITION)]
    return [name for name in named if len(set(trials.columns[name]) - {""}) > 1]


def terms(trials: Trials) -> list[Term]:
    return [term for size in (1, 2) for term in combinations(factors(trials), size)]


def conditions_of(trials: Trials, effects: Mapping[Term, Effect]) -> Conditions:
    answers = {}
    for term, effect in effects.items():
        if term and all(name.startswith(CONDITION) for name in map(column_of, term)):
            key = ":".join(column_of(name).removeprefix(CONDITION) for name in term)
            answers[key] = _tied(trials, term) or from_terms([effect]).text
    names, cells = factors(trials), []
    measures = [name for name in (*OUTCOMES, HUMAN_S) if name in trials.columns]
    for levels in sorted(set(zip(*(trials.columns[name] for name in names), strict=True))):
        rows = np.all([trials.columns[n] == at for n, at in zip(names, levels, strict=True)], 0)
        named = {n.removeprefix(CONDITION): str(at) for n, at in zip(names, levels, strict=True)}
        means = {name: _mean(trials.columns[name][rows]) for name in measures}
        cells.append(Cell(named, int(rows.sum()), means))
    return Conditions(answers, tuple(cells))


def _mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)] if values.dtype.kind == "f" else ()
    return float(np.mean(known)) if len(known) else math.nan


def _tied(trials: Trials, term: Term) -> str:
    for name in map(column_of, term):
        codes = np.unique(trials.columns[name], return_inverse=True)[1].astype(float)
        if np.allclose(codes, own_means(codes, trials.trial)):
            return (
                f"This table cannot say: everybody had the same {name} at the same trials, so its "
                "effect cannot be told from theirs. Sit more subjects, in the other orders."
            )
    return ""


def _question(term: str) -> str:
    first, _, second = term.partition(":")
    return f"Does the effect of {first} depend on {second}?" if second else f"Does {first} matter?"
