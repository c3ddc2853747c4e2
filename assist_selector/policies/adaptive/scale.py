"""What turns an indicator's smoothed readings into scores, worked out from sums of products.

An indicator is an echo if its next reading follows the result of whoever was asked, as a log of
people's own recent work does. It then shows everybody's results, asked or not, and a forecast of
its next reading is a forecast of theirs.
"""

import math
from typing import NamedTuple

import numpy as np

from assist_selector.policies.compiled import Floats1, Floats2, Floats4, helper, step

# The groups of columns whose products are summed, for each indicator:
# 1, reading | 1, the three smoothings before it, reading | 1, reading, pace | 1, reading, merit
READINGS, STEPS, WITH_PACE, WITH_MERIT = range(4)
PRODUCTS_SHAPE = (4, 5, 5)
_USUAL_COUNT, _SHARING_POWER = 4, 0.25  # Of more indicators than so many, less is expected of each.
_BORROWED = 2.0  # Readings' worth of trust that one person varies as much as the team.
_FIRST_FORECAST, _FORECAST_TRUST = 0.3, 3.0  # Each smoothing's weight, and its readings' worth.
_ECHO_SHARPNESS = 100.0  # Zellner's g: an echo is expected to explain nearly all.
_ECHO_POWER = 3  # On its share explained, so that a mere correlation is left to the regression.
_ROUNDING, _TINY = 1e-12, 1e-300


class Scale(NamedTuple):
    """Each array has a place for each indicator. The factors are 0 for one that never varied."""

    centre: Floats1
    team: Floats1  # The factor on the latest reading less the centre.
    own: Floats1  # And on the latest less the person's long mean.
    forecast: Floats2  # (indicator, smoothing): the factors that foretell the next reading.
    echoes: Floats2  # (output, indicator): the chance that it is the output's echo.
    slopes: Floats2  # (output, indicator): the output's, on the next reading, times that chance.
    echoed: float  # The share of the results' variance that echoes explain.


@step
def scale_of(products: Floats4, echo_odds: float) -> Scale:
    count = len(products)
    centres, variances = np.zeros(count), np.zeros(count)
    varying = 0
    for i in range(count):
        readings = max(products[i, READINGS, 0, 0], _TINY)
        centre = centres[i] = products[i, READINGS, 0, 1] / readings
        variance = products[i, READINGS, 1, 1] / readings - centre * centre
        if variance > _ROUNDING * centre * centre + _TINY:
            variances[i] = variance
            varying += 1

    team, own, forecast = np.zeros(count), np.zeros(count), np.zeros((count, 3))
    steps = np.zeros((4, 4))  # The products of the smoothings and the reading, as standard scores.
    for i in range(count):
        if not variances[i]:
            continue
        sums, centre = products[i, STEPS], centres[i]
        for a in range(4):
            for b in range(4):
                about = sums[a + 1, b + 1] - centre * sums[0, b + 1]
                about -= centre * (sums[a + 1, 0] - centre * sums[0, 0])
                steps[a, b] = about / variances[i]
        strayed = max(steps[3, 3] - 2 * steps[2, 3] + steps[2, 2], 0.0)
        team[i] = (_USUAL_COUNT / varying) ** _SHARING_POWER / math.sqrt(variances[i])
        own[i] = team[i] / math.sqrt((strayed + _BORROWED) / (sums[0, 0] + _BORROWED))
        _fit_forecast(steps, forecast[i])

    echoes, slopes = np.zeros((2, count)), np.zeros((2, count))
    explained = spread = 0.0
    for output in range(2):
        share, variance = _find_echo(
            products, WITH_PACE + output, variances, echo_odds, echoes[output], slopes[output]
        )
        explained += share * variance
        spread += variance
    return Scale(centres, team, own, forecast, echoes, slopes, explained / (spread + _TINY))


@helper
def _fit_forecast(steps: Floats2, weights: Floats1) -> None:
    """Ridge regression of the reading on the smoothings, by elimination. It uses `steps` up."""
    for a in range(3):
        steps[a, a] += _FORECAST_TRUST
        steps[a, 3] += _FORECAST_TRUST * _FIRST_FORECAST
    for a in range(3):
        steps[a, a] = max(steps[a, a], _FORECAST_TRUST)  # Only rounding could make it less.
        for other in range(3):
            if other != a:
                factor = steps[other, a] / steps[a, a]
                for b in range(a + 1, 4):
                    steps[other, b] -= factor * steps[a, b]
    for a in range(3):
        weights[a] = steps[a, 3] / steps[a, a]


@helper
def _find_echo(
    products: Floats4,
    group: int,
    variances: Floats1,
    echo_odds: float,
    chances: Floats1,
    slopes: Floats1,
) -> tuple[float, float]:
    """Fills `chances` and `slopes`. Returns the share of the output explained, and its variance."""
    count = len(products)
    explained, logs = np.zeros(count), np.zeros(count)
    top = spread = 0.0
    for i in range(count):
        sums = products[i, group]
        pairs = max(sums[0, 0], 1.0)
        xx = sums[1, 1] - sums[1, 0] * sums[0, 1] / pairs
        xy = sums[1, 2] - sums[1, 0] * sums[0, 2] / pairs
        yy = sums[2, 2] - sums[2, 0] * sums[0, 2] / pairs
        if pairs > 2.5 and variances[i] > 0 and xx > 1e-9 * variances[i] and yy > 1e-9:
            slopes[i] = xy / xx
            explained[i] = min(slopes[i] * xy / yy, 1.0)
            spread = max(spread, yy / pairs)
        fit = (pairs - 2) * math.log1p(_ECHO_SHARPNESS)
        fit -= (pairs - 1) * math.log1p(_ECHO_SHARPNESS * (1 - explained[i]))
        logs[i] = fit / 2 + _ECHO_POWER * math.log(explained[i] + _TINY)
        top = max(top, logs[i])
    total, share = math.exp(-top) + _TINY, 0.0
    for i in range(count):
        chances[i] = echo_odds / count * math.exp(logs[i] - top)
        total += chances[i]
    for i in range(count):
        chances[i] /= total
        slopes[i] *= chances[i]
        share += chances[i] * explained[i]
    return share, spread
