"""Estimates from the weighted models, and chances from the estimates.

    index = pace + gain of the mode and links + log(1 + merit + optimism + hunch)

Optimism is about what is unknown of the person. What is unknown of everybody alike
earns none: it cannot change who is best.
"""

import copy
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from assist_selector.policies.adaptive.constants import (
    DEMANDS,
    MAX_INDICATORS,
    MAX_LEVELS,
    MAX_SPECIALITIES,
    Constants,
)
from assist_selector.policies.adaptive.difficulties import Difficulties
from assist_selector.policies.adaptive.evidence import MODELS, Evidence
from assist_selector.policies.adaptive.indicators import IndicatorScores, Reading, Scale
from assist_selector.policies.adaptive.outcomes import GUESS, Record, unit_of
from assist_selector.policies.adaptive.reason import Standing, reason
from assist_selector.policies.adaptive.regression import Forecast, Regression
from assist_selector.policies.adaptive.slots import Slots
from assist_selector.policies.adaptive.terms import INDICATOR_KINDS, Kind, Layout
from assist_selector.policies.arrays import Array, grown
from assist_selector.policies.base import Appraisal, Lesson, Situation
from assist_selector.policies.modes import ModeModel
from assist_selector.policies.names import Names, Numbers, makes_sense, score_of

_SETTLED = 120  # Events, after which optimism wanes no further.
_LEAST_SHARE = 0.02
_MAX_PACE = 30.0
_REVIEW_SHARE, _REVIEW_AT_MOST = 4, 25  # A review follows each quarter more lessons, or so many.
_REWEIGH_EVERY = 5  # Lessons. Any longer, and it is slow to follow someone who changes.
_CAUSES = {
    Kind.TALENT: "their record",
    Kind.FORM: "recent form",
    Kind.SPECIALITY: "their skill at this task",
}


@dataclass(slots=True)
class _View:
    """All that follows from a situation. The last two have a value for each candidate."""

    numbers: Numbers
    reading: Reading
    scale: Scale
    shared: Array
    personal: Array
    forecast: Forecast
    pace: Array
    share: Array  # 1 + merit


class Adaptive:
    def __init__(self, exploration: float, constants: Constants | None = None) -> None:
        self._exploration = exploration
        self._constants = constants = constants or Constants()
        self._names = Names()
        self._indicators, self._regression = IndicatorScores(constants), Regression(constants)
        self._levels, self._specialities = Slots(MAX_LEVELS - 1), Slots(MAX_SPECIALITIES)
        self._evidence = Evidence()
        self._trust = self._evidence.trust()
        self._difficulties = Difficulties()
        self._modes = ModeModel()
        self._records: list[Record] = []
        self._demands = np.zeros(0)  # 1 for each indicator that is a side task's demand.
        self._events = self._asked = np.zeros(0, int)  # How often each was a candidate, and asked.
        self._lessons = self._review_at = 0
        self._last = (-1, 0.0, 0.0, False)  # The last result: seat, outputs, and whether it scored.
        self._latest: _View | None = None

    def __getstate__(self) -> dict[str, object]:
        """Readings that were only appraised are not stored."""
        return vars(self) | {"_latest": None}

    def appraise(self, situation: Situation) -> Appraisal:
        if not situation.candidates:
            return Appraisal((), (), ())
        policy = self._knowing(situation)
        standing = policy._standing(policy._view(situation), self._gains(situation))
        values = standing.estimates, standing.uncertainties, standing.chances
        return Appraisal(*(tuple(each.tolist()) for each in values))

    def explain(self, situation: Situation, operator: str) -> str:
        policy = self._knowing(situation)
        view, candidate = policy._view(situation), list(situation.candidates).index(operator)
        gains = self._gains(situation)
        return reason(
            policy._standing(view, gains),
            candidate,
            situation.task_type,
            int(policy._asked[policy._names.operators[operator]]),
            any(record.total for record in policy._records),
            partial(policy._causes, view, gains, candidate),
        )

    def learn(self, lesson: Lesson) -> None:
        if not makes_sense(lesson):
            return
        if not self._names.cover(lesson.situation):
            self._admit(lesson.situation)
        view, trust, self._latest = self._view(lesson.situation), self._trust, None
        task, difficulty, seats, _ = view.numbers
        seat, score = self._names.operators[lesson.operator], score_of(lesson)
        candidate, record = seats.index(seat), self._records[task]
        variances = view.forecast.variance[:, candidate]
        outputs = record.add(
            score,
            lesson.duration_s * math.exp(self._modes.gain_in(lesson)),
            float(view.pace[candidate]),
            float(trust.models @ variances),
            self._constants.outlier * trust.pace_noise,
        )
        self._modes.learn(lesson)
        errors = self._regression.update(seat, candidate, view.forecast, np.array(outputs))
        self._regression.drift()
        if (slot := self._levels.take_over(task, self._records)) is not None:
            self._regression.reset_shared(Kind.LEVEL, slot)
        if (slot := self._specialities.take_over(task, self._records)) is not None:
            self._regression.reset_shared(Kind.OWN_DIFFICULTY, slot)
            self._regression.reset_speciality(slot)
        if record.attempts > 1:
            self._evidence.add(errors, 1 + variances)
        self._indicators.keep(view.reading, view.scale)
        self._difficulties.keep(task, difficulty)
        self._last = (seat, *outputs, bool(score))
        self._events[view.reading.seats] += 1
        self._asked[seat] += 1
        if self._lessons >= self._review_at:
            self._review_at += min(max(self._lessons // _REVIEW_SHARE, 1), _REVIEW_AT_MOST)
        self._lessons += 1
        due = self._lessons >= self._review_at
        if due or self._lessons % _REWEIGH_EVERY == 0:
            self._trust = self._evidence.trust()
        if due:
            self._regression.review(self._trust)

    def _gains(self, situation: Situation) -> Array:
        """People are compared as if all drove over perfect links, and this is added back."""
        return np.array(self._modes.gains(situation))

    def _knowing(self, situation: Situation) -> "Adaptive":
        """New names go into a copy, so that looking changes nothing."""
        if self._names.cover(situation):
            return self
        policy = copy.copy(self)
        policy._indicators, policy._regression = (
            copy.copy(self._indicators),
            copy.copy(self._regression),
        )
        policy._admit(situation)
        return policy

    def _admit(self, situation: Situation) -> None:
        """It changes nothing in place, so a shallow copy may call it."""
        names = self._names = self._names.including(situation)
        operators, read = len(names.operators), list(names.indicators)[:MAX_INDICATORS]
        self._indicators.resize(
            operators, np.array(names.numbers(situation).readings)[:, :MAX_INDICATORS]
        )
        self._regression.resize(operators, Layout(len(names.tasks), len(read)))
        if len(names.tasks) > len(self._records):
            self._records = [*self._records, Record()]
        self._demands = np.array([name in DEMANDS for name in read], float)
        self._events, self._asked = (grown(x, (operators,)) for x in (self._events, self._asked))
        self._latest = None

    def _view(self, situation: Situation) -> _View:
        """A situation is usually appraised, explained and learned in turn, so the last is kept."""
        numbers = self._names.numbers(situation)
        if self._latest is None or self._latest.numbers != numbers:
            self._latest = self._look(numbers)
        return self._latest

    def _look(self, numbers: Numbers) -> _View:
        task, difficulty, seats, rows = numbers
        everybody = seats == list(range(len(self._events)))
        places = slice(len(seats)) if everybody else np.array(seats)  # A slice copies nothing.
        seat, pace, merit, scored = self._last
        asked = (seats.index(seat), pace, merit, scored) if seat in seats else None
        reading = self._indicators.read(places, np.array(rows, float)[:, :MAX_INDICATORS], asked)
        due = self._lessons >= self._review_at
        scale = self._indicators.review(reading) if due else self._indicators.scale
        shared, personal = self._regression.layout.features(
            self._levels.of(task),
            self._specialities.of(task),
            self._difficulties.steps(task, difficulty),
            self._indicators.scores(reading, scale),
        )
        personal *= math.sqrt(1 - self._constants.echo_calm * scale.echoed)
        forecast = self._regression.forecast(places, shared, personal)
        paces, total = (forecast.mean.swapaxes(0, 1).reshape(-1, 2 * MODELS) @ self._trust.blend).T
        share = total - paces + (1 - self._records[task].inflation)
        paces = np.minimum(np.maximum(paces, -_MAX_PACE), _MAX_PACE)
        return _View(numbers, reading, scale, shared, personal, forecast, paces, share)

    def _standing(self, view: _View, gains: Array) -> Standing:
        pace = view.pace + gains
        trust, forecast, count = self._trust, view.forecast, len(view.pace)
        noise, noises, models = trust.noise, trust.noises, trust.models
        if unit := unit_of(self._records, view.numbers.task):
            units = unit * np.exp(pace)
            totals = forecast.mean[..., 0] + forecast.mean[..., 1]
            disagreement = models @ (totals - models @ totals) ** 2
            variance = noises @ forecast.variance + disagreement + self._regression.strength
            estimates = units * np.maximum(view.share, _LEAST_SHARE)
            uncertainties = units * np.sqrt(np.abs(variance))
        else:
            estimates = uncertainties = np.full(count, GUESS)
        optimism = self._optimism(np.abs(noises @ forecast.personal_variance), view.reading, noise)
        hoped = view.share + optimism + self._team_scores(view) @ self._hunches()
        index = pace + np.log(np.maximum(hoped, _LEAST_SHARE)) + np.minimum(hoped, 0)
        odds = np.exp((index - index.max()) / (self._constants.softness * noise))
        chances = odds * ((1 - self._exploration) / odds.sum()) + self._exploration / count
        return Standing(estimates, uncertainties, chances, optimism)

    def _optimism(self, unknown: Array, reading: Reading, noise: float) -> Array:
        """It wanes over a person's first events and in a crowd, and mounts while they are passed
        over without ever having been asked."""
        constants, events = self._constants, self._events[reading.seats]
        power, crowd = constants.optimism_power, len(events) ** -constants.crowd_power
        waning = (
            1 + np.minimum(events, _SETTLED) / constants.waning_events
        ) ** -constants.waning_power
        passed_over = np.where(self._asked[reading.seats] == 0, events, 0)
        mounting = 1 + passed_over / constants.patience_events
        return (
            constants.optimism
            * crowd
            * noise ** (1 - 2 * power)
            * unknown**power
            * waning
            * mounting
        )

    def _team_scores(self, view: _View) -> Array:
        return view.shared[:, len(self._demands) : 2 * len(self._demands)]

    def _hunches(self) -> Array:
        """Side tasks are expected to cost something, until results have had their say."""
        strength = self._constants.hunch / (1 + self._lessons / self._constants.hunch_lessons)
        return self._demands * (-strength * self._trust.noise)

    def _causes(self, view: _View, means: Array, candidate: int) -> dict[str, float]:
        def edge(values: Array) -> Array:
            count = len(values)
            return ((values[candidate] - values.mean(axis=0)) * count / (count - 1)).tolist()

        layout, names = self._regression.layout, list(self._names.indicators)
        shared, personal = self._regression.weights(view.reading.seats, self._trust)
        team, known = self._team_scores(view), view.reading.known[candidate, 0]
        levels = edge(team + view.shared[:, : layout.indicators])
        readings = [
            f"{'higher' if level > 0 else 'lower'} {name}" if there else f"the others' {name}"
            for name, level, there in zip(names, levels, known, strict=False)
        ]
        gains = defaultdict(float, zip(readings, edge(team * self._hunches()), strict=True))
        gains["their link and mode"] = math.expm1(edge(means))
        edges = edge(view.shared * shared) + edge(view.personal * personal)
        for (kind, number), gain in zip(layout.shared + layout.personal, edges, strict=True):
            if kind in (*INDICATOR_KINDS, Kind.SENSITIVITY):
                gains[readings[number]] += gain
            elif kind == Kind.ECHO and readings:
                gains[f"their recent {names[view.scale.sources[number]]}"] += gain
            elif kind in _CAUSES:
                gains[_CAUSES[kind]] += gain
        return gains
