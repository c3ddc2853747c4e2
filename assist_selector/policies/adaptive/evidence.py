"""How far to trust each model, judged by its past forecasts.

People and indicators may act on pace, on merit or on both. With the noise made round, six
directions in that plane are each tried as the main one; the direction at right angles to it holds
the rest, and is expected to be quieter. Every direction weighs the models by their Student-t
likelihood. The models are linear, so any direction's forecast follows from the two outputs.
"""

import math
from typing import NamedTuple

import numpy as np

from assist_selector.policies.compiled import Floats1, Floats2, helper, step

MODELS = 16
QUIET = np.arange(MODELS) == MODELS - 1  # The model in which next to nothing matters.
MEMORY = 500  # Results.
# The rows of a forecast. The personal variance is what would remain if the shared were known.
PACE, MERIT, PERSONAL_VARIANCE, VARIANCE = range(4)
_KEEP = 1 - 1 / MEMORY
_TEMPER = 0.85  # No model is exact, so its likelihood counts for a little less.
_ANGLES = np.radians([0, 30, 60, 90, 120, 150])  # From pace alone, through merit alone.
_ANGLE_LOG_PRIOR = np.array([0, 0.2, -1, -1.3, -2.5, -2])
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_ACROSS = np.array([3, 4, 5, 0, 1, 2])
_QUIET_AS_MAIN, _QUIET_AS_REST = -3.0, 1.5  # The log of its prior odds.
# The evidence is sums: of products of the errors in pace and merit, of log variances, and of 1.
_PACES, _BOTH, _MERITS, _LOG_WIDTHS, _COUNT = range(5)
_FIRST_NOISE = (0.09, 0.0, 0.04)  # Of those products. Worth one result.


class Trust(NamedTuple):
    """With `d` a direction: a model's forecast along it is `outputs . probes[d]`."""

    probes: Floats2  # (direction, output)
    main: Floats1  # (direction): the chance that it is the main one.
    models: Floats1  # (model): the chance of each.
    pace: Floats2  # (output, model): turns forecasts into pace.
    total: Floats2  # (output, model): turns forecasts or weights into pace plus merit.
    noises: Floats1  # (model): turns the models' variances into one of pace plus merit.
    noise: float  # The standard deviation of pace plus merit.
    pace_noise: float


def no_evidence() -> Floats2:
    return np.zeros((5, MODELS))


@helper
def add_errors(sums: Floats2, forecast: Floats2, pace: float, merit: float) -> None:
    """Of one candidate's forecast, (row, model)."""
    for m in range(MODELS):
        pace_error, merit_error = pace - forecast[PACE, m], merit - forecast[MERIT, m]
        variance = 1 + forecast[VARIANCE, m]
        for row in range(len(sums)):
            sums[row, m] *= _KEEP
        sums[_PACES, m] += pace_error * pace_error / variance
        sums[_BOTH, m] += pace_error * merit_error / variance
        sums[_MERITS, m] += merit_error * merit_error / variance
        sums[_LOG_WIDTHS, m] += math.log(variance)
        sums[_COUNT, m] += 1


@step
def trust_of(sums: Floats2) -> Trust:
    count = sums[_COUNT, 0] + 1
    errors, usual = np.zeros((3, MODELS)), np.zeros(3)
    for row in range(3):
        for m in range(MODELS):
            errors[row, m] = (sums[row, m] + _FIRST_NOISE[row]) / count
            usual[row] += errors[row, m] / MODELS
    pace = math.sqrt(usual[_PACES])  # These three are the Cholesky factor of the usual errors.
    link = usual[_BOTH] / pace
    merit = math.sqrt(usual[_MERITS] - link * link)

    directions = len(_ANGLES)
    probes, main = np.zeros((directions, 2)), np.zeros(directions)
    along = np.zeros((directions, MODELS))
    as_main, as_rest = np.zeros((directions, MODELS)), np.zeros((directions, MODELS))
    for d in range(directions):
        x = probes[d, PACE] = (_COS[d] - _SIN[d] * link / merit) / pace
        y = probes[d, MERIT] = _SIN[d] / merit
        for m in range(MODELS):
            squares = x * x * errors[_PACES, m] + y * y * errors[_MERITS, m]
            along[d, m] = squares + 2 * x * y * errors[_BOTH, m]
            fit = -_TEMPER / 2 * (sums[_LOG_WIDTHS, m] + count * math.log(along[d, m]))
            as_main[d, m] = fit + (_QUIET_AS_MAIN if QUIET[m] else 0.0)
            as_rest[d, m] = fit + (_QUIET_AS_REST if QUIET[m] else 0.0)
        main[d] += _ANGLE_LOG_PRIOR[d] + normalise(as_main[d])
        main[_ACROSS[d]] += normalise(as_rest[d])
    normalise(main)

    models, noises, noise = np.zeros(MODELS), np.zeros(MODELS), 0.0
    to_pace, to_total = np.zeros((2, MODELS)), np.zeros((2, MODELS))
    for d in range(directions):
        worth = _COS[d] * (pace + link) + _SIN[d] * merit
        for m in range(MODELS):
            weight = main[d] * as_main[d, m] + main[_ACROSS[d]] * as_rest[d, m]
            for output in range(2):
                to_pace[output, m] += weight * probes[d, output] * _COS[d] * pace
                to_total[output, m] += weight * probes[d, output] * worth
            models[m] += weight / 2
            part = weight * along[d, m] * worth * worth
            noises[m] += part
            noise += part
    return Trust(probes, main, models, to_pace, to_total, noises, math.sqrt(noise), pace)


@helper
def normalise(logs: Floats1) -> float:
    """Turns logs into shares, in place. Returns the log of their total."""
    top, total = logs[0], 0.0
    for i in range(len(logs)):
        top = max(top, logs[i])
    for i in range(len(logs)):
        logs[i] = math.exp(logs[i] - top)
        total += logs[i]
    for i in range(len(logs)):
        logs[i] /= total
    return float(top + math.log(total))
