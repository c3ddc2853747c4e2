"""The numbers that were tuned. `benchmarks/policies_tuning.py` searches and ablates them."""

from typing import NamedTuple

MAX_INDICATORS = 32  # Later ones are not used.
MAX_LEVELS = 100  # The rarest task types share the last level.
MAX_SPECIALITIES = 24  # Rarer task types have none.
DEMANDS = ("attention", "workload")


class Constants(NamedTuple):
    # Typical prior variances of a weight, in units of the noise's.
    talent: float = 0.19  # People differ by about half of what one person varies.
    speciality: float = 0.09
    form: float = 0.06  # Learning, tiring, a good day.
    indicator: float = 0.025  # Most indicators say little. The doubt and relevance allow for more.
    curvature: float = 0.0015  # Of an indicator that matters at its extremes.
    sensitivity: float = 0.005  # One person's own response to an indicator.
    # The standard deviation of the log of those variances, from model to model, is this times:
    doubt: float = 1.0
    form_events: float = 140.0  # The time constant of form.

    recent_readings: float = 4.0  # The span of an indicator's recent mean.
    echo_odds: float = 0.4  # Beforehand, that some indicator reports each person's last result.
    echo_calm: float = 0.95  # The share of personal variance that a perfect echo makes needless.
    relevance_firmness: float = 0.3  # Well-measured weights' worth of trust in the first guess.
    relevance_pooling: float = 2.0  # And of one weight's trust in its indicator's relevance.

    optimism: float = 6.0  # In noise deviations, for a personal variance of 1 at the start.
    optimism_power: float = 0.725  # Above 1/2: it looks around early, and then settles.
    waning_events: float = 20.0  # Less time remains in which to profit from what a try shows.
    waning_power: float = 0.6
    crowd_power: float = 0.25  # Among many, each one is less likely to be the best.
    patience_events: float = 15.0  # After so many, optimism about one never asked has doubled.
    softness: float = 0.01  # Indices this many noise deviations apart have chances of e to 1.
    hunch: float = 0.2  # Noise deviations that a standard score of a demand is presumed to cost.
    hunch_lessons: float = 30.0  # After so many results, the presumption has halved.
    outlier: float = 3.0  # Standard deviations at which a duration is clipped.
