"""What simulated subjects are like: as stated, or as a pilot's were."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from assist_common.errors import InputError
from assist_common.settings import Range
from assist_data.table import Table
from assist_study.analysis.design import PHYSIOLOGY
from assist_study.analysis.findings import default_formulas, find
from assist_study.analysis.linear import own_means
from assist_study.analysis.trials import CONTROLS, trials_of

Change = Annotated[float, Range(-3, 3)]
Spread = Annotated[float, Range(0, 3)]
Loss = Annotated[float, Range(0, 0.9)]
EFFECTS = (*CONTROLS, "physiology")
EXAMPLE_EFFECTS = {"attention": -0.1, "physiology": -0.03}


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """On the scale of log productivity, where -0.1 is about 10% less."""

    attention: Change = 0.0  # From no distractor to the study's highest rate.
    workload: Change = 0.0
    physiology: Change = 0.0  # For one standard deviation of one indicator, within an operator.
    operator_sd: Spread = 0.1
    effect_sd: Spread = 0.05  # Between operators, of each distractor's effect.
    task_sd: Spread = 0.4  # Between task types and difficulties.
    block_sd: Spread = 0.05
    noise_sd: Annotated[float, Range(0.001, 3)] = 0.33
    practice: Change = 0.3  # Gained early on.
    fatigue: Change = 0.1  # Lost by the last trial.
    dropout: Loss = 0.1  # The share of subjects who leave, at any trial.
    missing: Loss = 0.05  # The share of trials that lack an indicator.


def from_pilot(table: Table) -> tuple[dict[str, float], list[str]]:
    """What a pilot says of the assumptions, and notices of how little that may be."""
    if len(table.operators) < 2:
        raise InputError(f"{table.path}: a pilot needs rows of at least 2 operators; add subjects")
    trials = trials_of(table)
    productivity = trials.columns["productivity"]
    usual = own_means(productivity, trials.cells)
    relative = np.divide(productivity, usual, out=np.ones(len(usual)), where=usual > 0)
    trials = replace(trials, columns={**trials.columns, "productivity": relative})
    try:
        findings = find(trials, default_formulas(trials, "productivity", PHYSIOLOGY))
    except InputError as error:
        raise InputError(f"{table.path}: {error}") from None

    fit, effects = findings.fits[0], findings.effects
    blocks = np.unique([trials.groups, trials.block], axis=1, return_inverse=True)[1].ravel()
    blocks = blocks[fit.coding.rows]
    sizes, squares = np.bincount(blocks), fit.residuals @ fit.residuals
    products = np.sum(np.bincount(blocks, fit.residuals) ** 2) - squares
    shared = max(products / max(sizes @ (sizes - 1), 1), 0)
    values = {
        "operator_sd": findings.individuals.sd,
        "task_sd": np.log(usual[usual > 0]).std(),
        "block_sd": math.sqrt(math.log1p(shared)),
        "noise_sd": math.sqrt(math.log1p(max(fit.residual_sd**2 - shared, 1e-4))),
        "missing": 1 - findings.fits[-1].coding.rows.mean(),
    }
    units = {
        name: (effects[name,], np.ptp(fit.coding.variables[name].values))
        for name in CONTROLS
        if (name,) in effects
    }
    within = [e for term, e in effects.items() if term[0].startswith("within(") and e.df]
    if within:
        strongest = min(within, key=lambda effect: effect.p)
        units["physiology"] = strongest, findings.fits[-1].coding.variables[strongest.term].spread
    sized = {n: np.multiply((e.estimate, e.low, e.high), u) for n, (e, u) in units.items() if e.df}
    values |= {name: size[0] for name, size in sized.items()}
    notices = list(table.notices)
    if absent := [name for name in EFFECTS if name not in sized]:
        notices.append(f"The pilot says nothing of {' or '.join(absent)}: 0, unless stated.")
    if sized:
        intervals = ", ".join(f"{n} {low:.2g} to {high:.2g}" for n, (_, low, high) in sized.items())
        notices.append(
            f"The pilot's effects are uncertain (95% intervals: {intervals}). It is safer to "
            "state the smallest effect that matters, with --effect."
        )
    return {name: float(value) for name, value in values.items() if value == value}, notices
