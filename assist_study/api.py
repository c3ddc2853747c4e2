"""The offline commands for Python: DataFrames and policy objects in, DataFrames out.

Bad input raises `InputError`, and what a command would note is a warning.
"""

import copy
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from assist_common.errors import InputError
from assist_data.column_names import COLUMNS, SIMULATED, Reading
from assist_data.table import Row, Table, read_table
from assist_selector.policies.base import Policy
from assist_selector.policies.registry import canonical_name, policy_factory
from assist_server.runs.log import read_run
from assist_study import cohorts
from assist_study.analysis import study as analysis
from assist_study.analysis.answers import QUESTIONS
from assist_study.evaluation import study as evaluation
from assist_study.evaluation.grid import grid_of
from assist_study.replay.history import recorded_settings, run_info
from assist_study.replay.what_if import what_if
from assist_study.workers import Workers

__all__ = [
    "Analysis",
    "Evaluation",
    "InputError",
    "analyze",
    "evaluate",
    "read",
    "replay",
    "synthesize",
]

Source: TypeAlias = pd.DataFrame | str | PathLike[str]
Policies = Sequence[str] | Mapping[str, str | Policy | Callable[[], Policy]]


@dataclass(frozen=True)
class Evaluation:
    regret: pd.DataFrame  # team_size, policy, team, regret: after the last event.
    curves: pd.DataFrame  # team_size, policy, event, regret: the mean over teams, so far.
    differences: pd.DataFrame


@dataclass(frozen=True)
class Analysis:
    answers: pd.DataFrame
    effects: pd.DataFrame
    means: pd.DataFrame
    individuals: pd.DataFrame
    wald: pd.DataFrame  # The paper's model.


def read(
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    indicators: Sequence[str] = (),
    drop_blank: bool = False,
) -> pd.DataFrame:
    """A table, checked and in the order of events. The keywords are the commands' options."""
    told = Reading(columns=columns or {}, indicators=tuple(indicators), drop_blank=drop_blank)
    table = _table(source, replace(told, needs=analysis.NEEDS))
    _warn(table.notices)
    return _rows(table.rows)


def synthesize(
    cohort: str = "paper", *, operators: int = 17, events: int = 150, seed: int = 0
) -> pd.DataFrame:
    """A table of simulated operators."""
    if operators < 1 or events < 1 or seed < 0:
        raise InputError("operators and events must be 1 or more, and seed 0 or more")
    return _rows(cohorts.synthesize(cohort, operators=operators, events=events, seed=seed).rows())


def evaluate(
    table: Source,
    policies: Policies = (),
    *,
    team_sizes: Sequence[int] = (),
    teams: int = evaluation.DEFAULT_TEAMS,
    seed: int = 0,
    incomplete: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """As `assist evaluate`. Each team gets its own copy of a policy object."""
    checked = _table(table, Reading())
    grid, left_out = grid_of(checked, incomplete)
    plan = evaluation.make_plan(
        grid, labelled=_labelled(policies), sizes=team_sizes, teams=teams, seed=seed
    )
    _warn([*checked.notices, *left_out, *plan.notices])
    contests = evaluation.hold_contests(plan, Workers(workers, scheduler))
    regrets = [(c.size, name, regret) for c in contests for name, regret in c.regret.items()]
    frame = partial(_frame, simulated=grid.simulated)
    return Evaluation(
        frame(
            {"team_size": size, "policy": name, "team": team, "regret": final}
            for size, name, regret in regrets
            for team, final in enumerate(regret[:, -1])
        ),
        frame(
            {"team_size": size, "policy": name, "event": event, "regret": mean}
            for size, name, regret in regrets
            for event, mean in enumerate(regret.mean(axis=0), 1)
        ),
        frame({"team_size": c.size, **asdict(gap)} for c in contests for gap in c.differences),
    )


def analyze(
    table: Source,
    *,
    indicators: Sequence[str] | None = None,
    outcome: str | None = None,
    log: bool = False,
    formula: str | None = None,
) -> Analysis:
    """As `assist analyze`."""
    checked = _table(table, analysis.reading_for(Reading(), indicators, formula))
    done = analysis.analyze(
        checked, indicators=indicators, outcome=outcome, log=log, formula=formula
    )
    _warn(done.notices)
    found, frame = done.findings, partial(_frame, simulated=done.table.simulated)
    return Analysis(
        frame(
            {"key": key, "question": QUESTIONS[key], "yes": answer.yes, "answer": answer.text}
            for key, answer in found.answers.items()
        ),
        frame(map(asdict, found.effects.values())),
        frame(map(asdict, done.means)),
        frame([asdict(found.individuals)]),
        frame(map(asdict, (*done.paper_fit.wald, done.paper_fit.operator_test))),
    )


def replay(run: str | PathLike[str], policies: Policies) -> pd.DataFrame:
    """As `assist replay --policy`: the mean reward of a run or bag, and estimates for others."""
    log = read_run(Path(run))
    _warn(log.notes)
    settings = {canonical_name(run_info(log).policy): recorded_settings(log)}
    makers = {
        label: policy_factory(p, settings.get(canonical_name(p))) if isinstance(p, str) else p
        for label, p in _labelled(policies).items()
    }
    found = what_if(log, makers)
    rows = [{"policy": "recorded", "estimator": "mean", **asdict(found.recorded)}]
    rows += [
        {"policy": prospect.policy, "estimator": name, **asdict(getattr(prospect, name))}
        | {
            "verdict": prospect.verdict,
            "refusal": prospect.refusal,
            "model_verdict": prospect.model_verdict,
        }
        for prospect in found.prospects
        for name in ("replay", "snips", "doubly_robust", "gain", "model_based", "model_gain")
    ]
    return _frame(rows, simulated=bool(log.simulated()))


def _table(source: Source, reading: Reading) -> Table:
    """A DataFrame goes through a file, so that it meets every check that a file does."""
    if not isinstance(source, pd.DataFrame):
        return read_table(Path(source), reading)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "DataFrame"
        source.to_csv(path, index=bool(set(source.index.names) & set(COLUMNS)))
        try:
            return replace(read_table(path, reading), path=Path(path.name))
        except InputError as error:
            raise InputError(str(error).replace(str(path), "DataFrame, as CSV")) from None


def _labelled(policies: Policies) -> dict[str, str | Callable[[], Policy]]:
    if not isinstance(policies, Mapping):
        names = [policies] if isinstance(policies, str) else list(policies)
        if not all(isinstance(name, str) for name in names):
            raise InputError('policies: give each object a label, as in {"mine": MyPolicy()}')
        return {canonical_name(name): name for name in names}
    return {label: _maker(label, policy) for label, policy in policies.items()}


def _maker(label: str, policy: Any) -> str | Callable[[], Policy]:
    if isinstance(policy, str):
        return policy
    is_object = hasattr(policy, "appraise") and not isinstance(policy, type)
    make: Callable[[], Policy] = partial(copy.deepcopy, policy) if is_object else policy
    if not callable(make) or not all(hasattr(make(), name) for name in ("appraise", "learn")):
        raise InputError(f"policy {label}: needs the methods appraise and learn; add them")
    return make


def _rows(rows: Sequence[Row]) -> pd.DataFrame:
    frame = pd.DataFrame(
        {name: getattr(row, name) for name in COLUMNS}
        | {**row.indicators, "simulated": row.simulated, **row.details}
        for row in rows
    )
    indicators = dict.fromkeys(name for row in rows for name in row.indicators)
    order = dict.fromkeys([*COLUMNS, *indicators, SIMULATED, *frame.columns])  # As in our files.
    frame = frame.reindex(columns=list(order))
    for name in frame.columns.difference(COLUMNS[1:]):
        with suppress(ValueError):  # An event or a detail stays text unless all are numbers.
            numbers = pd.to_numeric(frame[name])
            if numbers.nunique() == frame[name].nunique():
                frame[name] = numbers
    return frame


def _frame(rows: Iterable[Mapping[str, Any]], *, simulated: bool) -> pd.DataFrame:
    return pd.DataFrame(list(rows)).assign(simulated=simulated)


def _warn(notices: Iterable[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
