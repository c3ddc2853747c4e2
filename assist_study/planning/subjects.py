"""Simulated subjects who sit a study, with its own trials, blocks and rates."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from assist_study.analysis.design import PHYSIOLOGY
from assist_study.analysis.trials import CONTROLS, Trials
from assist_study.planning.assumptions import Assumptions
from assist_study.protocol.drawing import draw_subject
from assist_study.protocol.model import Study

_PRACTICE_TRIALS = 15  # In which the handicap falls to 1/e.
_SPELL = 0.88  # The correlation of an indicator from one trial to the next.


def simulate(study: Study, subjects: int, assumed: Assumptions, rng: np.random.Generator) -> Trials:
    """Arrays are (trial, subject). Indicators also drift, and follow the workload."""
    shape, time = (study.trials, subjects), np.arange(study.trials)[:, None]
    block = time[:, 0] // study.block_size
    study = replace(study, seed=int(rng.integers(2**32)))
    drawn = (draw_subject(study, f"s{n}", simulated=True, order=n).blocks for n in range(subjects))
    rates = [[(b.lambda_w, b.lambda_a) for b in blocks] for blocks in drawn]
    workload, attention = np.array(rates).T[:, block] * study.demand(1.0)
    task = rng.integers(len(study.task_types), size=time.shape)
    level = rng.integers(len(study.difficulties), size=time.shape)
    shocks = rng.standard_normal((len(PHYSIOLOGY), *shape))
    shocks[:, 1:] *= np.sqrt(1 - _SPELL**2)
    spells = lfilter([1], [1, -_SPELL], shocks, axis=1)
    resting = rng.lognormal(1, 0.5, (len(PHYSIOLOGY), 1, subjects))
    sensors = resting + spells + 0.3 * workload + 0.5 * time / study.trials

    form = rng.normal(0, assumed.task_sd, (task.max() + 1, level.max() + 1))[task, level]
    form = form + rng.normal(0, assumed.operator_sd, subjects)
    form += rng.normal(0, assumed.block_sd, (study.blocks, subjects))[block]
    form += rng.normal(assumed.attention, assumed.effect_sd, subjects) * (attention - 0.5)
    form += rng.normal(assumed.workload, assumed.effect_sd, subjects) * (workload - 0.5)
    form += assumed.physiology * spells[0]
    form -= assumed.practice * np.exp(-time / _PRACTICE_TRIALS)
    form -= assumed.fatigue * (time / study.trials) ** 2

    sensors[:, rng.random(shape) < assumed.missing] = np.nan
    leaves = rng.random(subjects) < assumed.dropout
    sat = time < np.where(leaves, rng.integers(study.trials, size=subjects) + 1, study.trials)
    columns = {
        "task_type": np.array(study.task_types)[task],
        "difficulty": np.array(study.difficulties, float)[level],
        "productivity": rng.lognormal(form, assumed.noise_sd),
        "workload": workload,
        "attention": attention,
        **dict(zip(PHYSIOLOGY, sensors, strict=True)),
    }
    return Trials(
        np.nonzero(sat)[1],
        {name: np.broadcast_to(values, shape)[sat] for name, values in columns.items()},
        (*CONTROLS, *PHYSIOLOGY),
    )
