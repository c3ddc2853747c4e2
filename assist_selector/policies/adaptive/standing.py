"""Estimates from the weighted models, and chances from the estimates.

    index = pace + gain of the mode and links + log(1 + merit + optimism + hunch)

Optimism is about what is unknown of the person. What is unknown of everybody alike
earns none: it cannot change who is best.
"""

import math
from typing import NamedTuple

import numpy as np

from assist_selector.policies.adaptive.constants import Constants
from assist_selector.policies.adaptive.evidence import (
    MERIT,
    MODELS,
    PACE,
    PERSONAL_VARIANCE,
    VARIANCE,
    Trust,
    normalise,
)
from assist_selector.policies.adaptive.outcomes import GUESS
from assist_selector.policies.compiled import Floats1, Floats2, Floats3, Ints, helper, step

# The rows of an outlook. The last two are variances of pace plus merit: the person's, and all.
EXPECTED_PACE, DOUBT, _SHARE, _UNKNOWN, _UNCERTAIN = range(5)
EVENTS, ASKED = range(2)  # The rows of the turns: how often each was a candidate, and asked.
_SETTLED = 120.0  # Events, after which optimism wanes no further.
_LEAST_SHARE = 0.02
_MAX_PACE = 30.0


class Standing(NamedTuple):
    """One value for each candidate."""

    estimates: list[float]
    uncertainties: list[float]
    chances: list[float]
    optimism: list[float]


@helper
def outlook_of(forecast: Floats3, trust: Trust, inflation: float, strength: float) -> Floats2:
    """(row, candidate): the models' forecasts made one. The share is 1 + merit, and the doubt is
    their variance in units of the noise's."""
    outlook = np.zeros((5, len(forecast)))
    for c in range(len(forecast)):
        each = forecast[c]
        pace = total = mean = doubt = unknown = uncertain = 0.0
        for m in range(MODELS):
            pace += trust.pace[PACE, m] * each[PACE, m] + trust.pace[MERIT, m] * each[MERIT, m]
            total += trust.total[PACE, m] * each[PACE, m] + trust.total[MERIT, m] * each[MERIT, m]
            mean += trust.models[m] * (each[PACE, m] + each[MERIT, m])
            doubt += trust.models[m] * each[VARIANCE, m]
            unknown += trust.noises[m] * each[PERSONAL_VARIANCE, m]
        for m in range(MODELS):
            dissent = each[PACE, m] + each[MERIT, m] - mean
            uncertain += trust.noises[m] * each[VARIANCE, m] + trust.models[m] * dissent * dissent
        outlook[EXPECTED_PACE, c] = min(max(pace, -_MAX_PACE), _MAX_PACE)
        outlook[DOUBT, c] = doubt
        outlook[_SHARE, c] = total - pace + (1 - inflation)
        outlook[_UNKNOWN, c] = abs(unknown)
        outlook[_UNCERTAIN, c] = abs(uncertain + strength)
    return outlook


@step
def standing_of(
    outlook: Floats2,
    gains: Floats1,
    shared: Floats2,
    demands: Floats1,
    hunch: float,
    seats: Ints,
    turns: Floats2,
    unit: float,
    noise: float,
    exploration: float,
    constants: Constants,
) -> Floats2:
    """The rows of a `Standing`. Optimism wanes over a person's first events and in a crowd, and
    mounts while they are passed over without ever having been asked."""
    count, power = len(seats), constants.optimism_power
    standing = np.zeros((4, count))
    estimates, uncertainties, chances, optimism = standing[0], standing[1], standing[2], standing[3]
    usual = constants.optimism * float(count) ** -constants.crowd_power * noise ** (1 - 2 * power)
    for c in range(count):
        pace, share = outlook[EXPECTED_PACE, c] + gains[c], outlook[_SHARE, c]
        estimates[c] = uncertainties[c] = GUESS
        if unit:
            units = unit * math.exp(pace)
            estimates[c] = units * max(share, _LEAST_SHARE)
            uncertainties[c] = units * math.sqrt(outlook[_UNCERTAIN, c])
        events = turns[EVENTS, seats[c]]
        waning = (1 + min(events, _SETTLED) / constants.waning_events) ** -constants.waning_power
        mounting = 1.0 if turns[ASKED, seats[c]] else 1 + events / constants.patience_events
        optimism[c] = usual * outlook[_UNKNOWN, c] ** power * waning * mounting
        hoped = share + optimism[c]
        for i in range(len(demands)):
            hoped += shared[c, len(demands) + i] * demands[i] * hunch
        index = pace + math.log(max(hoped, _LEAST_SHARE)) + min(hoped, 0.0)
        chances[c] = index / (constants.softness * noise)
    normalise(chances)
    for c in range(count):
        chances[c] = chances[c] * (1 - exploration) + exploration / count
    return standing
