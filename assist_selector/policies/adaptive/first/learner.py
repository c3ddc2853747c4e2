"""Estimates from the weighted models, and chances from the estimates.

    index = pace + log(1 + merit + optimism + hunch)

Optimism grows faster than what is unknown about the person, so the policy looks around early and
then settles. What is unknown about everybody alike earns none: it cannot change who is best.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assist_selector.policies.adaptive.difficulties import Difficulties
from assist_selector.policies.adaptive.evidence import MODELS, Evidence, Trust
from assist_selector.policies.adaptive.first.baselines import Baselines
from assist_selector.policies.adaptive.first.outcomes import GUESS, Outcomes
from assist_selector.policies.adaptive.first.relevance import Relevance
from assist_selector.policies.adaptive.first.terms import FORM_KEEP, PRIORS, Kind, Layout
from assist_selector.policies.arrays import Array, Learner, Result, Round, grown
from assist_selector.policies.hybrid import Forecast, HybridRegression

_SETTLED = 120  # Events, after which optimism wanes no further.
_PATIENCE = 10.0  # Events, after which optimism about someone never yet asked has doubled.
_SOFTNESS = 0.015  # Indices this many noise deviations apart have chances in the ratio e to 1.
_UNSEEN = 1.0  # Variance for the state that indicators miss, against their squared weights.
_LEAST_SHARE = 0.02
_MAX_PACE = 30.0
_EARLY, _REWEIGH_EVERY, _REVIEW_EVERY = 25, 4, 10  # Lessons.
# Side tasks are expected to cost something, until results have had their say.
_HUNCH, _HUNCH_LESSONS = 0.2, 30.0  # In noise deviations for a standard score; when it has halved.


@dataclass(frozen=True, slots=True)
class View:
    """All that follows from a round. The last four are (team, candidate)."""

    round_: Round
    baselines: Baselines
    difficulties: Difficulties
    forecast: Forecast
    pace: Array
    share: Array  # 1 + merit
    optimism: Array
    index: Array


class AdaptiveLearner(Learner):
    def __init__(self, exploration: float, teams: int) -> None:
        self._exploration = exploration
        self._teams = np.arange(teams)
        self.layout = Layout()
        self.outcomes = Outcomes(teams)
        self.asked = np.zeros((teams, 0), int)
        self._events = np.zeros(0)  # How often each operator has been a candidate.
        self._lessons = 0
        self._model = HybridRegression(teams, MODELS, outputs=2)
        self._baselines = Baselines.empty(teams)
        self._difficulties = Difficulties()
        self._evidence = Evidence(teams)
        self._relevance = Relevance(teams)
        self._trust = self._evidence.trust()
        self._latest: View | None = None

    def resize(self, operators: int, tasks: int, indicators: Sequence[str]) -> None:
        layout = self.layout
        layout.resize(tasks, indicators)
        self._model.resize(operators, layout.shared.priors(), layout.personal.priors())
        self._baselines = self._baselines.grown(operators, layout.indicators)
        self._relevance.resize(layout)
        self.outcomes.resize(tasks)
        self.asked = grown(self.asked, (len(self._teams), operators))
        self._events = grown(self._events, (operators,))
        self._latest = None

    def appraise(self, round_: Round) -> tuple[Array, Array, Array]:
        view, trust = self.view(round_), self._trust
        unit = self.outcomes.unit(round_.task)[:, None] * np.exp(view.pace)
        variance = _weigh(trust.noises, view.forecast.variance)
        variance += _disagreement(trust, view.forecast.mean) + _UNSEEN * self._relevance.strength
        known = self.outcomes.any_scored()[:, None]
        estimates = np.where(known, unit * np.maximum(view.share, _LEAST_SHARE), GUESS)
        uncertainties = np.where(known, unit * np.sqrt(np.maximum(variance, 0)), GUESS)

        temperature = _SOFTNESS * trust.noise
        odds = np.exp((view.index - view.index.max(axis=1, keepdims=True)) / temperature)
        chances = (1 - self._exploration) * odds / odds.sum(axis=1, keepdims=True)
        return estimates, uncertainties, chances + self._exploration / len(round_.seats)

    def learn(self, round_: Round, result: Result) -> None:
        view, trust = self.view(round_), self._trust
        forecast, seat = view.forecast.of(result.chosen), round_.seats[result.chosen]
        variance = _weigh(trust.models, forecast.variance)[:, 0]
        pace = view.pace[self._teams, result.chosen]
        outputs = self.outcomes.record(round_.task, result, pace, variance, trust.pace_noise)
        if self.outcomes.attempts(round_.task) > 1:
            errors = outputs[:, None] - forecast.mean[:, :, 0]
            self._evidence.add(errors, 1 + forecast.variance[..., 0])
        self._model.update(seat, forecast, outputs)
        form = self.layout.personal.place(Kind.FORM)
        self._model.drift(round_.seats, form, FORM_KEEP, PRIORS[Kind.FORM])
        self._lessons += 1
        if self._lessons < _EARLY or self._lessons % _REWEIGH_EVERY == 0:
            self._trust = self._evidence.trust()
        if self._lessons % _REVIEW_EVERY == 0:
            self._relevance.review(self._model, self._trust)
        self._baselines, self._difficulties = view.baselines, view.difficulties
        self._events[round_.seats] += 1
        self.asked[self._teams, seat] += 1
        self._latest = None

    def view(self, round_: Round) -> View:
        """A round is usually appraised, explained and learned from in turn, so the last is kept."""
        if self._latest is None or not _same(self._latest.round_, round_):
            self._latest = self._look(round_)
        return self._latest

    def _look(self, round_: Round) -> View:
        seats, trust = round_.seats, self._trust
        readings = round_.indicators[..., : self.layout.indicators]
        baselines = self._baselines.including(seats, readings)
        scores, events = baselines.scores(seats), self._events[seats]
        difficulties = self._difficulties.including(round_.difficulty)
        shared, personal = self.layout.features(round_.task, difficulties, events, scores)
        forecast = self._model.forecast(seats, shared, personal)

        blended = forecast.mean.swapaxes(1, 2).reshape(-1, len(seats), 2 * MODELS) @ trust.blend
        pace = np.minimum(np.maximum(blended[..., 0], -_MAX_PACE), _MAX_PACE)
        share = (
            blended[..., 1] - blended[..., 0] + (1 - self.outcomes.inflation[:, round_.task, None])
        )
        unknown = np.maximum(_weigh(trust.noises, forecast.personal_variance), 0) / trust.noise**2
        optimism = trust.noise * _optimism(unknown, events, self.asked[:, seats])
        strength = _HUNCH / (1 + self._lessons / _HUNCH_LESSONS)
        hunches = scores.team * self.layout.demands * (-strength * trust.noise[..., None])
        hoped = share + optimism + hunches.sum(axis=-1)
        index = pace + np.log(np.maximum(hoped, _LEAST_SHARE)) + np.minimum(hoped, 0)
        return View(round_, baselines, difficulties, forecast, pace, share, optimism, index)


def _disagreement(trust: Trust, means: Array) -> Array:
    """(team, candidate): the variance between models of pace plus merit."""
    teams, models, candidates, _ = means.shape
    along = trust.probes @ means.reshape(teams, -1, 2).swapaxes(1, 2)
    along = along.reshape(teams, -1, models, candidates)
    weights = trust.weights[:, :, None]
    centre = weights @ along / (weights.sum(axis=-1, keepdims=True) + 1e-300)
    return (trust.worth[:, None] ** 2 @ (weights @ (along - centre) ** 2)[:, :, 0])[:, 0]


def _optimism(unknown: Array, events: Array, asked: Array) -> Array:
    """In noise deviations, from the variance of what is unknown about each candidate.

    It wanes over a person's first events and in a crowd, and mounts while they are passed over
    without ever having been asked.
    """
    waning = (1 + np.minimum(events, _SETTLED) / 20) ** -0.6 * len(events) ** -0.25
    return 6 * waning * unknown**0.725 * (1 + (asked == 0) * (events / _PATIENCE))


def _weigh(weights: Array, values: Array) -> Array:
    """The sum over models."""
    return (weights[:, None] @ values)[:, 0]


def _same(first: Round, second: Round) -> bool:
    return first is second or (
        (first.task, first.difficulty) == (second.task, second.difficulty)
        and first.seats.tobytes() == second.seats.tobytes()
        and first.indicators.tobytes() == second.indicators.tobytes()
    )
