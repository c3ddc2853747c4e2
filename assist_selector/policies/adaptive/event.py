"""All the arithmetic of one event, in two steps, since a call takes longer than most parts do."""

import math

from assist_selector.policies.adaptive.evidence import Trust, add_errors
from assist_selector.policies.adaptive.indicators import Result, Smoothing, keep, read, scores_of
from assist_selector.policies.adaptive.regression import Posterior, drift, forecast_of, update
from assist_selector.policies.adaptive.scale import Scale
from assist_selector.policies.adaptive.standing import ASKED, EVENTS, outlook_of
from assist_selector.policies.adaptive.terms import features_of
from assist_selector.policies.compiled import Floats1, Floats2, Floats3, Ints, step


@step
def look(
    smoothing: Smoothing,
    scale: Scale,
    posterior: Posterior,
    trust: Trust,
    seats: Ints,
    values: Floats1,
    slots: tuple[int, int],
    difficulty: tuple[float, float],
    echo_calm: float,
    inflation: float,
    strength: float,
) -> tuple[Floats2, Floats3, Floats2, Floats2, Floats3]:
    """The outlook, and what it came from: the reading, the two kinds of feature, the forecast."""
    reading = read(smoothing, seats, values)
    sizes = posterior.shared.shape[1], posterior.personal.shape[1]
    calm = math.sqrt(1 - echo_calm * scale.echoed)
    shared, personal = features_of(scores_of(reading, scale), sizes, slots, difficulty, calm)
    forecast = forecast_of(posterior, seats, shared, personal)
    return outlook_of(forecast, trust, inflation, strength), reading, shared, personal, forecast


@step
def learn(
    smoothing: Smoothing,
    posterior: Posterior,
    evidence: Floats2,
    turns: Floats2,
    seats: Ints,
    reading: Floats3,
    shared: Floats2,
    personal: Floats2,
    forecast: Floats3,
    last: Result,
    result: Result,
    judge_models: bool,
) -> None:
    """It changes the first four. The next five are as `look` took and gave them."""
    seat, pace, merit, _ = result
    for c in range(len(seats)):
        turns[EVENTS, seats[c]] += 1
        if seats[c] == seat:
            turns[ASKED, seat] += 1
            update(posterior, seat, shared[c], personal[c], forecast[c], pace, merit)
            if judge_models:
                add_errors(evidence, forecast[c], pace, merit)
    drift(posterior)
    keep(smoothing, seats, reading, last)
