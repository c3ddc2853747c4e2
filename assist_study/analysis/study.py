"""A whole analysis of a table: the answers, and the paper's own model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assist_common.errors import InputError
from assist_common.settings import suggest
from assist_data.column_names import Reading
from assist_data.table import Table
from assist_study.analysis.conditions import Conditions, conditions_of
from assist_study.analysis.design import PHYSIOLOGY, Design, design_of
from assist_study.analysis.findings import Findings, cautions, default_formulas, find
from assist_study.analysis.formula import column_of, parse_formula
from assist_study.analysis.model import Fit, fit_model
from assist_study.analysis.regression import Mean
from assist_study.analysis.trials import HUMAN_S, OUTCOMES, Trials, trials_of

NEEDS = ("operator", "score", "duration_s")  # Without events, the rows' order is the trials'.


@dataclass(frozen=True)
class Analysis:
    table: Table
    trials: Trials
    findings: Findings
    means: tuple[Mean, ...]
    paper_design: Design
    paper_fit: Fit

    @property
    def conditions(self) -> Conditions:
        return conditions_of(self.trials, self.findings.effects)

    @property
    def indicators(self) -> list[str]:
        """Those in any of the models."""
        used = {column_of(name) for fit in self.findings.fits for name in fit.coding.variables}
        return [
            name for name in self.table.indicators if name in (*used, *self.paper_design.values)
        ]

    @property
    def notices(self) -> list[str]:
        paper = (*self.paper_fit.notices, *self.paper_design.notices)
        gaps = [
            f"{len(rows) - rows.sum()} of {len(rows)} rows lack a value for {fit.coding.formula}, "
            "and are left out of that model."
            for fit in self.findings.fits
            if not (rows := fit.coding.rows).all()
        ]
        return [
            *self.table.notices,
            *(f"The paper's model: {notice}" for notice in paper),
            *gaps,
            *cautions(self.trials, self.findings),
        ]


def reading_for(told: Reading, indicators: Sequence[str] | None, formula: str | None) -> Reading:
    """A column that the user asks about counts as named."""
    mentioned = frozenset(re.findall(r"\w+", (formula or "").lower()))
    return replace(told, needs=NEEDS, indicators=tuple(indicators or ()), mentioned=mentioned)


def analyze(
    table: Table,
    *,
    indicators: Sequence[str] | None = None,
    outcome: str | None = None,
    log: bool = False,
    formula: str | None = None,
) -> Analysis:
    """The paper's model is always of productivity, and follows only `indicators`."""
    if formula is not None and (outcome or log):
        raise InputError("--formula names its own outcome; leave out --outcome and --log")
    design, trials = design_of(table, indicators), trials_of(table)
    outcomes = [name for name in (*OUTCOMES, HUMAN_S) if name in trials.columns]
    if outcome and outcome not in outcomes:
        raise InputError(f"--outcome: there is no {outcome!r:.60}; {suggest(outcome, outcomes)}")
    if formula is None:
        outcome = outcome or OUTCOMES[0]
        physiology = PHYSIOLOGY if indicators is None else list(dict.fromkeys(indicators))
        formulas = default_formulas(trials, f"log({outcome})" if log else outcome, physiology)
    else:
        formulas = [parse_formula(formula, list(trials.columns))]
    try:
        findings, fit = find(trials, formulas), fit_model(design)
    except InputError as error:
        raise InputError(f"{table.path}: {error}") from None
    means: list[Mean] = []
    for each in findings.fits:
        shown = {mean.variable for mean in means}
        means += [mean for mean in each.means() if mean.variable not in shown]
    return Analysis(table, trials, findings, tuple(means), design, fit)
