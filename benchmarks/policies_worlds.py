"""Simulated worlds unlike the built-in cohorts, each with its own laws drawn at random.

They vary what a policy might quietly assume: how effects combine, the law of the noise, what a
score looks like, how many task types and indicators there are, and which indicators matter.
"""

import numpy as np

from assist_study.cohorts import Cohort
from assist_study.evaluation.grid import Grid

KINDS = {
    "additive": {"law": "additive"},
    "heavy_tails": {"law": "heavy"},
    "binary": {"law": "binary"},
    "gamma": {"law": "gamma"},
    "timeouts": {"law": "timeouts"},
    "no_indicators": {"indicators": 0},
    "irrelevant": {"indicators": 16},
    "personal": {"personal": 1.5},
    "changes": {"drift": 0.3},
    "many_tasks": {"tasks": 8},
    "any": {},
    "spells": {"spells": 0.25},
    "measured": {"spells": 0.3, "measured": True, "tasks": 1},
    "tracked": {"spells": 0.5, "measured": True, "tasks": 1, "noise": 0.08},
    "determined": {"force": 4, "noise": 0.08},
}
EVENTS, OPERATORS = 150, 17
_DRAWS = 200  # To find expected productivity where there is no closed form.


def world(kind, seed):
    rng = np.random.default_rng([seed, *kind.encode()])
    laws = {
        "law": rng.choice(["lognormal"] * 3 + ["additive", "heavy", "gamma", "binary", "timeouts"]),
        "indicators": rng.choice([2, 4, 4, 5, 7]),
        "tasks": rng.choice([1, 2, 3, 3, 3, 5]),
        "personal": rng.choice([0, 0.3, 0.6]),
        "drift": rng.choice([0, 0, 0, 0.1, 0.2]),
        "noise": np.exp(rng.uniform(np.log(0.12), np.log(0.55))),
    } | KINDS[kind]
    tasks = rng.integers(laws["tasks"], size=EVENTS)
    difficulty = rng.integers(1, 4, size=EVENTS).astype(float)
    indicators, effect = _indicators(rng, laws, tasks)
    edge = laws.get("force", 1) * effect + _people(rng, laws, tasks, difficulty)
    if "spells" in laws:
        edge += laws["spells"] * _wander(rng, rng.uniform(0.6, 0.95))
    level = rng.normal(0, 0.4, laws["tasks"])[tasks] - rng.uniform(0, 0.35) * (difficulty - 2)
    level = np.broadcast_to(level[:, None], edge.shape)
    scores, durations = _attempts(rng, laws, level, edge)
    if "measured" in laws:
        indicators[..., rng.integers(laws["indicators"])] = _measured(rng, scores, durations)
    grid = Grid(
        events=tuple(map(str, range(EVENTS))),
        operators=tuple(f"sim_{i:02d}" for i in range(OPERATORS)),
        task_types=tuple(f"task_{i}" for i in range(laws["tasks"])),
        indicator_names=tuple(f"signal_{i}" for i in range(laws["indicators"])),
        tasks=tasks,
        difficulty=difficulty,
        score=scores[0].copy(),
        duration_s=durations[0].copy(),
        indicators=indicators,
        simulated=True,
    )
    return Cohort(grid, (scores[1:] / durations[1:]).mean(axis=0))


def _wander(rng, keep):
    values = rng.standard_normal((EVENTS, OPERATORS))
    for event in range(1, EVENTS):
        values[event] = keep * values[event - 1] + np.sqrt(1 - keep**2) * values[event]
    return values


def _measured(rng, scores, durations):
    """Everybody's last result, or the mean of a few, as a lab might log it."""
    productivity = scores[0] / durations[0]
    forms = [productivity, 1 / (productivity + 0.2 * productivity.mean()), durations[0] - scores[0]]
    values, window = forms[rng.integers(len(forms))], rng.choice([1, 1, 3])
    means = [values[max(event - window, 0) : event].mean(axis=0) for event in range(1, EVENTS)]
    return np.array([np.full(OPERATORS, np.nan), *means])


def _people(rng, laws, tasks, difficulty):
    edge = rng.uniform(0.04, 0.28) * rng.standard_normal((1, OPERATORS))
    special = rng.choice([0, 0.06, 0.15, 0.3])
    edge = edge + special * rng.standard_normal((laws["tasks"], OPERATORS))[tasks]
    edge += rng.choice([0, 0, 0.08]) * np.outer(difficulty - 2, rng.standard_normal(OPERATORS))
    time = np.linspace(0, 1, EVENTS)[:, None]
    amount = rng.standard_normal(OPERATORS)
    shapes = [
        _wander(rng, 0.985),
        amount * (time - 0.5) * 3,
        amount * (time > rng.uniform(0.2, 0.8, OPERATORS)) * 1.5,
        -(1.5 + amount) * np.exp(-time * 4) * 1.5,
    ]
    return edge + laws["drift"] * shapes[rng.integers(len(shapes))]


def _indicators(rng, laws, tasks):
    count = laws["indicators"]
    values, effect = np.empty((EVENTS, OPERATORS, count)), np.zeros((EVENTS, OPERATORS))
    relevant = rng.permutation(count)[: rng.choice([0, 1, 1, 2, 2, 3])]
    for column in range(count):
        state = _wander(rng, rng.choice([0, 0.8, 0.9]))
        if rng.random() < 0.3:
            state = np.clip(np.round(state), -1, 1) * 1.25
        baseline = rng.choice([0, 0, 0.5, 2]) * rng.standard_normal(OPERATORS)
        seen = baseline + state * (rng.uniform(0.6, 1.4, OPERATORS) if baseline.any() else 1)
        if column in relevant:
            cause = seen / seen.std() if rng.random() < 0.25 else state
            forms = [cause, cause, cause, 1.6 * np.maximum(cause, 0), 0.7 * (cause**2 - 1)]
            slope = 1 + laws["personal"] * rng.standard_normal(OPERATORS)
            by_task = 1 + rng.choice([0, 0, 0.6]) * rng.standard_normal(laws["tasks"])[tasks, None]
            size = rng.choice([-1, 1]) * rng.uniform(0.04, 0.2)
            effect += size * slope * by_task * forms[rng.integers(len(forms))]
        seen = seen + rng.choice([0, 0.4]) * rng.standard_normal(seen.shape)
        seen = np.exp(0.4 * seen) if rng.random() < 0.25 else seen + rng.uniform(0, 20)
        seen[rng.random(seen.shape) < rng.choice([0, 0, 0, 0.2])] = np.nan
        values[..., column] = seen * 10 ** rng.uniform(-2, 2)
    return values, effect


def _attempts(rng, laws, level, edge):
    """Scores and durations. The first draw is what happened; the rest are shared by everybody,
    so that their error cancels between people."""

    def draws(law, *arguments):
        luck = np.empty((1 + _DRAWS, *edge.shape))
        luck[0] = law(*arguments, size=edge.shape)
        luck[1:] = law(*arguments, size=(_DRAWS, 1, 1))
        return luck

    noise, law = laws["noise"], laws["law"]
    normal, uniform = draws(rng.standard_normal), draws(rng.random)
    if law == "additive":
        mean = np.exp(level / 2) + edge
        return np.maximum(mean + noise * normal, 0) / 4, np.full(normal.shape, 20.0)
    if law == "binary":
        chance = 1 / (1 + np.exp(-rng.uniform(0, 1.5) - level - 3 * edge))
        pace = rng.choice([0, 0.5]) * edge + level + noise * normal / 2
        return (uniform < chance).astype(float), 30 * np.exp(-pace)
    if law == "heavy":
        luck = np.clip(0.7 * noise * draws(rng.standard_t, 2.5), -4, 1.5)
    elif law == "gamma":
        luck = np.log(draws(rng.gamma, noise**-2, noise**2))
    else:
        luck = noise * normal
    duration_s = 30 * np.exp(-level - 0.7 * edge - luck)
    score = np.minimum(0.7 * np.exp(0.3 * edge) * (0.85 + 0.3 * uniform), 1)
    if law == "timeouts":
        failed = draws(rng.random) < 1 / (1 + np.exp(1.8 + 2 * edge + level))
        return np.where(failed, 0.4 * score * uniform, score), np.where(failed, 150, duration_s)
    return score, duration_s
