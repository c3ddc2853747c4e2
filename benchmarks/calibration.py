"""How often `assist analyze` answers Yes, in simulated studies with and without real effects.

Null studies come from two simulators that share no code: that of `assist power`, and the cohorts
of `assist synthesize`, whose scores are bounded and sometimes 0.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from assist_study.analysis.answers import ALPHA
from assist_study.analysis.design import PHYSIOLOGY, Design
from assist_study.analysis.findings import default_formulas, find
from assist_study.analysis.model import fit_model
from assist_study.analysis.trials import CONTROLS, Trials
from assist_study.cohorts import RECIPES, synthesize
from assist_study.planning.assumptions import Assumptions
from assist_study.planning.subjects import simulate
from assist_study.protocol.model import Study
from assist_study.workers import Job, Workers

NULL = Assumptions(
    operator_sd=0,
    effect_sd=0,
    block_sd=0.1,
    noise_sd=0.45,
    practice=0.6,
    fatigue=0.2,
    dropout=0.2,
    missing=0.1,
)
RECIPES["null"] = replace(RECIPES["drift"], attention=0, workload=0, stress=0, dropout=0.2)


def planned(subjects: int, study: Study, assumed: Assumptions, seed: int) -> Trials:
    return simulate(study, subjects, assumed, np.random.default_rng([seed, subjects]))


def cohort(seed: int) -> Trials:
    """A fifth of the operators leave, and a tenth of the attempts score 0."""
    grid, rng = synthesize("null", seed=seed).grid, np.random.default_rng(seed)
    events, operators = shape = grid.score.shape
    last = np.where(rng.random(operators) < 0.2, rng.integers(events, size=operators), events)
    event, operator = sat = np.nonzero(np.arange(events)[:, None] <= last)
    columns = {
        "task_type": np.array(grid.task_types)[grid.tasks[event]],
        "difficulty": grid.difficulty[event],
        "productivity": (grid.productivity * (rng.random(shape) > 0.1))[sat],
        **dict(zip(grid.indicator_names, grid.indicators[sat].T, strict=True)),
    }
    return Trials(operator, columns, grid.indicator_names)


FULL, SHORT = Study(), Study(trials=45, levels=(0, 0.05, 0.1))
CASES: dict[str, Callable[[int], Trials]] = {
    "null, 17 x 150": partial(planned, 17, FULL, NULL),
    "null, 6 x 45, three levels": partial(planned, 6, SHORT, NULL),
    "null but for 1c, 17 x 150": cohort,
    "small effects, 17 x 150": partial(
        planned, 17, FULL, Assumptions(attention=-0.05, physiology=-0.015, operator_sd=0.03)
    ),
    "twice those effects, 17 x 150": partial(
        planned, 17, FULL, Assumptions(attention=-0.1, physiology=-0.03, operator_sd=0.06)
    ),
}


def ours(trials: Trials) -> list[bool]:
    found = find(trials, default_formulas(trials, "productivity", PHYSIOLOGY))
    return [answer.yes for answer in found.answers.values()]


def papers(trials: Trials) -> list[bool]:
    """The paper's model with Holm's correction, which gives Yes if the least p survives it."""
    names = (*CONTROLS, *PHYSIOLOGY, "task_type", "difficulty")
    rows = ~np.isnan(sum(trials.columns[name] for name in PHYSIOLOGY))
    values = {name: trials.columns[name][rows] for name in names}
    factors = frozenset(name for name in names if len(set(values[name])) <= 3)
    outcome, operators = trials.columns["productivity"][rows], trials.operators[rows]
    fit = fit_model(Design(outcome, operators, values, factors, ()))
    terms = [(set(test.term.split(":")), test.p) for test in fit.wald if test.df]
    controls = [p for term, p in terms if term <= set(CONTROLS)]
    bodily = [p for term, p in terms if term & set(PHYSIOLOGY)]
    return [min(ps) * len(ps) < ALPHA for ps in (controls, bodily, [fit.operator_test.p])]


def one(model: Callable[[Trials], list[bool]], case: str, seed: int) -> list[bool]:
    return model(CASES[case](seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    parser.add_argument("--paper", action="store_true", help="judge the paper's model instead")
    parser.add_argument("--case", action="append", choices=list(CASES))
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    print(
        f"Yes in {args.studies} simulated studies\n\n| Studies | 1a | 1b | 1c |\n|---|---|---|---|"
    )
    for case in args.case or CASES:
        model = papers if args.paper else ours
        jobs = [Job(partial(one, model, case, seed)) for seed in range(args.studies)]
        shares = np.mean(Workers(args.workers).run(jobs), axis=0)
        print(f"| {case} | " + " | ".join(f"{share:.1%}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    main()
