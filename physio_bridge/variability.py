"""Whether the beats that passed the screen can stand for the heart's rate and variability.

The screen misses some premature beats, and their squared steps swamp the true ones. So RMSSD and
SDNN are withheld where such misses are likely. The live bridge and a recording share this rule.
"""

import numpy as np

from physio_bridge.signals import Floats

MANY, SOME = 0.2, 0.03  # Shares of the intervals that the screen rejected.
JUMP = 0.2  # Of its interval. A normal rhythm seldom changes so much in one beat.
JUMPS_WEIGHT = 0.3  # Of the sum of the squared steps.
FEWEST_STEPS, REPEATED = 20, 0.7
RATE_AGREEMENT = 0.1
# Against ECG, RMSSD from a pulse wave was up to four times too high, with nothing to tell when.
NOT_FROM_PULSE = "a pulse wave does not time beats well enough; use ECG or a chest strap"


def doubt(rejected: float, intervals_ms: Floats, steps_ms: Floats) -> str:
    """Why not, or "". The intervals are the normal ones, with NaN for each that has no step."""
    if rejected > MANY:
        return f"{rejected:.0%} of the beats are premature, irregular or artefacts"
    squares = steps_ms**2
    jumps = squares[np.abs(steps_ms) > JUMP * intervals_ms].sum()
    if rejected > SOME and jumps > JUMPS_WEIGHT * np.nansum(squares):
        return "sudden jumps, which may be premature beats, outweigh the other steps"
    steps = np.isfinite(steps_ms).sum()
    if len(intervals_ms) > 2 * steps + 2:
        return f"only {steps} of {len(intervals_ms)} beats follow another; some are lost between"
    if steps > FEWEST_STEPS and REPEATED * steps < np.sum(steps_ms == 0) < steps:
        return "most intervals equal the one before, as when a device derives them from its rate"
    return ""


def rate_doubt(intervals_ms: Floats, normal_ms: Floats) -> str:
    """Why the normal intervals among all that were measured give no heart rate, or ""."""
    many = len(normal_ms) < (1 - MANY) * len(intervals_ms)
    if many and abs(normal_ms.mean() / intervals_ms.mean() - 1) > RATE_AGREEMENT:
        return "many beats are left out, and with them the rate would be another"
    return ""
