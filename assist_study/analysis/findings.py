"""The analysis that gives the answers. It allows for practice, and for rates set block by block."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assist_study.analysis import conditions
from assist_study.analysis.answers import Answer, from_individuals, from_terms
from assist_study.analysis.coding import coding_of
from assist_study.analysis.design import MAX_LEVELS
from assist_study.analysis.formula import PRACTICE, Formula, column_of
from assist_study.analysis.individuals import Individuals, individuals
from assist_study.analysis.linear import Term, own_means
from assist_study.analysis.regression import Effect, Regression
from assist_study.analysis.trials import CONTROLS, Trials

FEW_OPERATORS = 6  # With fewer, operators' means are not compared.


@dataclass(frozen=True)
class Findings:
    fits: tuple[Regression, ...]  # The first is that of 1a and 1c, and the last that of 1b.
    effects: Mapping[Term, Effect]  # Each from the first fit that has it.
    individuals: Individuals
    answers: Mapping[str, Answer]


def default_formulas(trials: Trials, outcome: str, physiology: Sequence[str]) -> list[Formula]:
    """Distractors may act through physiology, so their own model has none, and keeps every row."""

    def levels(name: str) -> int:
        values = trials.columns.get(name, np.empty(0))
        return len(np.unique(values[values == values]))

    controls = tuple(name for name in CONTROLS if levels(name) > 1)
    difficulty = "factor(difficulty)" if levels("difficulty") <= MAX_LEVELS else "difficulty"
    task = tuple(name for name in ("task_type", difficulty) if levels(column_of(name)) > 1)
    terms = [
        *((name,) for name in controls),
        controls,
        *conditions.terms(trials),
        task[:1],
        task,
        (PRACTICE,),
    ]
    base = tuple(dict.fromkeys(filter(None, terms)))
    ways = ("within", "between") if trials.groups.max() + 1 >= FEW_OPERATORS else ("within",)
    bodily = tuple(
        (f"{way}({name})",)
        for name in physiology
        for way in ways
        if name not in CONTROLS and levels(name) > 1
    )
    return [Formula(outcome, each) for each in dict.fromkeys([base, base + bodily])]


def find(trials: Trials, formulas: Sequence[Formula]) -> Findings:
    fits = tuple(Regression(coding_of(trials, formula)) for formula in formulas)
    effects: dict[Term, Effect] = {}
    for fit in fits:
        effects |= {term: effect for term, effect in fit.effects().items() if term not in effects}
    columns = {term: {column_of(name) for name in term} for term in effects}
    physiology = set(trials.indicators) - set(CONTROLS)
    who = individuals(trials, fits[0])
    answers = {
        "1a": from_terms([e for term, e in effects.items() if columns[term] <= set(CONTROLS)]),
        "1b": from_terms([e for term, e in effects.items() if columns[term] & physiology]),
        "1c": from_individuals(who),
    }
    if tied := _tied_to_trials(trials, fits[0]):
        answers["1a"] = Answer(
            False,
            f"This table cannot say: everybody met the same {tied} at the same trials, so its "
            "effect cannot be told from that of those trials. Draw the rates for each operator.",
        )
    return Findings(fits, effects, who, answers)


def cautions(trials: Trials, findings: Findings) -> Iterator[str]:
    variables = findings.fits[0].coding.variables
    if (operators := trials.groups.max() + 1) < FEW_OPERATORS:
        yield (
            f"The answers rest on how {operators} operators agree, so only a large effect can "
            "show, and physiology is not compared between them by default. See assist power."
        )
    if PRACTICE not in variables:
        yield f"The formula has no {PRACTICE} term, so practice may be read as another effect."


def _tied_to_trials(trials: Trials, fit: Regression) -> str:
    """A distractor whose rate hardly differs between operators at any trial, or ""."""
    later, variables = ~trials.training, fit.coding.variables
    for name in CONTROLS:
        if name in variables and (rows := later & ~np.isnan(trials.columns[name])).any():
            rates, trial = trials.columns[name][rows], trials.trial[rows]
            if np.var(rates - own_means(rates, trial)) < 0.05 * np.var(rates):
                return name
    return ""
