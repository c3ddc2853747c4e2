"""Compare the policies under which teams worked live, in counterbalanced periods.

Each team gives one mean for each policy, and these are fitted by least squares:

    mean ~ team + period + policy

Every team has the same trials in the same period, so `period` takes up both their difficulty and
practice. Trials of one team are not independent, and the teams alone decide the error.
"""

import math
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from assist_common.errors import InputError
from assist_data.column_names import CONDITION
from assist_data.delimited import to_number
from assist_data.table import Row, Table
from assist_study.analysis.trials import OUTCOMES

NEEDED = ("team", "policy", "policy_period")
LEVEL = 0.05
MAX_CELLS = 2000
Cells = dict[tuple[str, str], list[Row]]  # By team and policy.


@dataclass(frozen=True)
class Difference:
    """`policy` less `against`. `p` has Holm's correction over the pairs of its outcome."""

    outcome: str
    policy: str
    against: str
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    df: int = 0
    p: float = math.nan


@dataclass(frozen=True)
class Comparison:
    table: Table
    means: dict[str, dict[tuple[str, str], float]]  # By outcome, then by team and policy.
    differences: list[Difference]
    notices: list[str]

    @property
    def answers(self) -> list[str]:
        """Of productivity, which is the outcome that is tested first and foremost."""
        return [_answer(each) for each in self.differences if each.outcome == OUTCOMES[0]]

    def summary(self) -> dict[str, Any]:
        return {
            "answers": self.answers,
            "differences": list(map(asdict, self.differences)),
            "teams": len({team for team, _ in self.means[OUTCOMES[0]]}),
            "notices": self.notices,
            "simulated": self.table.simulated,
        }

    def lines(self) -> list[str]:
        label = ["These teams are SIMULATED."] if self.table.simulated else []
        return [*label, *self.notices, *self.answers]


def is_team_study(table: Table) -> bool:
    return any(all(name in row.details for name in NEEDED) for row in table.rows)


def compare_policies(table: Table) -> Comparison:
    notices = list(table.notices)
    cells = _whole_periods(table, notices)
    if len({policy for _, policy in cells}) < 2:
        raise InputError(f"{table.path}: has whole periods of only one policy; sit some more")
    if len(cells) > MAX_CELLS:
        raise InputError(f"{table.path}: past the limit of {MAX_CELLS} pairs of team and policy")
    details = dict.fromkeys(name for row in table.rows for name in row.details)
    if factors := [name for name in details if name.startswith(CONDITION)]:
        formula = f"{OUTCOMES[0]} ~ {' * '.join(factors)} + policy + task_type + practice"
        notices.append(f"To compare the conditions, add --formula '{formula}'")
    means, differences = {}, []
    for outcome in (*OUTCOMES, *(name for name in details if name.startswith("questionnaire_"))):
        values = {key: _values(rows, outcome) for key, rows in cells.items()}
        means[outcome] = {key: fmean(found) for key, found in values.items() if found}
        differences += _differences(outcome, means[outcome], cells)
    return Comparison(table, means, differences, notices)


def _values(rows: list[Row], outcome: str) -> list[float]:
    if outcome in OUTCOMES:
        return [getattr(row, outcome) for row in rows]
    numbers = (to_number(row.details.get(outcome, "")) for row in rows)
    return [number for number in numbers if number is not None and not math.isnan(number)]


def _whole_periods(table: Table, notices: list[str]) -> Cells:
    """Part of a period has another mix of tasks than the whole, so it cannot be compared."""
    for row in table.rows:
        if lacking := [name for name in NEEDED if name not in row.details]:
            raise InputError(f"{row.where}: {lacking[0]} is blank; fill it in")
    counts = Counter((row.details["team"], row.details["policy_period"]) for row in table.rows)
    whole = max(counts.values())
    notices += [
        f"Period {period} of {team} has {count} of {whole} trials, and is left out."
        for (team, period), count in counts.items()
        if count < whole
    ]
    cells: Cells = defaultdict(list)
    for row in table.rows:
        team, policy, period = (row.details[name] for name in NEEDED)
        if counts[team, period] == whole:
            cells[team, policy].append(row)
    return dict(sorted(cells.items()))


def _differences(
    outcome: str, means: dict[tuple[str, str], float], cells: Cells
) -> list[Difference]:
    teams, policies = (sorted({key[side] for key in cells}) for side in (0, 1))
    pairs = [Difference(outcome, *pair) for pair in combinations(policies, 2)]
    if not means:
        return pairs
    shares = [Counter(row.details["policy_period"] for row in cells[key]) for key in means]
    periods = sorted({period for share in shares for period in share})
    design = np.array(
        [
            [policy == each for each in policies]
            + [team == each for each in teams]
            + [share[each] / share.total() for each in periods]
            for (team, policy), share in zip(means, shares, strict=True)
        ],
        float,
    )
    inverse, observed = np.linalg.pinv(design, 1e-10), np.array(list(means.values()))
    df = len(means) - round(np.trace(design @ inverse))
    residuals = observed - design @ inverse @ observed
    for index, pair in enumerate(pairs):
        contrast = np.zeros(design.shape[1])
        contrast[[policies.index(pair.policy), policies.index(pair.against)]] = 1, -1
        weights = contrast @ inverse
        if not np.allclose(weights @ design, contrast):  # All teams had the same order.
            continue
        estimate = float(weights @ observed)
        pairs[index] = pair = replace(pair, estimate=estimate, df=df)
        error = math.sqrt(residuals @ residuals / df * (weights @ weights)) if df else 0.0
        if error > 1e-12 * np.abs(observed).max():
            half = float(stats.t.ppf(1 - LEVEL / 2, df)) * error
            p = float(2 * stats.t.sf(abs(estimate) / error, df))
            pairs[index] = replace(pair, low=estimate - half, high=estimate + half, p=p)
    return _with_holm(pairs)


def _with_holm(pairs: list[Difference]) -> list[Difference]:
    tested = sorted((pair for pair in pairs if not math.isnan(pair.p)), key=lambda pair: pair.p)
    raised = np.maximum.accumulate([(len(tested) - n) * pair.p for n, pair in enumerate(tested)])
    corrected = {id(pair): min(float(p), 1.0) for pair, p in zip(tested, raised, strict=True)}
    return [replace(pair, p=corrected.get(id(pair), math.nan)) for pair in pairs]


def _answer(found: Difference) -> str:
    asked = f"Is productivity higher under {found.policy} or under {found.against}?"
    if math.isnan(found.p):
        return f"{asked} It cannot be told: that takes three teams or more, in different orders."
    better = found.policy if found.estimate > 0 else found.against
    verdict = f"Under {better}." if found.p < LEVEL else "No evidence of a difference."
    interval = f"95% interval {found.low:+.3g} to {found.high:+.3g}"
    figures = f"{found.estimate:+.3g} a second ({interval}; p = {found.p:.2g})"
    return f"{asked} {verdict} {found.policy} less {found.against} is {figures}."
