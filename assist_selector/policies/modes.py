"""Which mode of help pays best, for a person, a task type and the links in between.

One Kalman filter forecasts the log of productivity as the sum of

    the task type's level + the person's
    + the mode's cost of delay * log(1 + round trip) + its cost of a narrow link * narrowness
    + for a path: its gain in general, on this task type, and with this person

The mode with the highest optimistic forecast is chosen, so that each is tried until it is known.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assist_common.states import Way
from assist_selector.policies.arrays import Array, grown
from assist_selector.policies.base import Lesson, Means, Situation
from assist_selector.policies.names import makes_sense

MAX_TASK_TYPES = 32  # Later ones share their terms.
_SCORE_FLOOR = 0.5  # Added to a score, as 0 has no log. A failure is charged the whole limit too.
_HALF_NARROW_BITS_PER_S = 500_000.0
_PREFERENCE = 0.05  # For the mode that the request lists first.
_WORTH_SAYING = 0.1
_SWITCHED_FROM = math.log(0.5)  # An offered mode is worth this much less than the one used instead.
_FIRST_NOISE, _FIRST_NOISE_LESSONS, _LEAST_NOISE = 0.7, 6, 0.1  # Variances, and the first's weight.
_NOISE_LESSONS = 200
_OPTIMISM = 1.3
_DRIFT = 2e-4  # Of each weight's prior variance, with each lesson that involves it.


class _Term(NamedTuple):
    name: tuple[str, ...]
    mean: float  # Of its prior.
    deviation: float
    value: float = 1.0


class ModeModel:
    def __init__(self) -> None:
        self._places: dict[tuple[str, ...], int] = {}
        self._tasks: set[str] = set()
        self._means, self._covariance = np.zeros(0), np.zeros((0, 0))
        self._noise = _FIRST_NOISE
        self._lessons = 0

    def choose(self, task_type: str, operator: str, means: Means) -> Means:
        """`means` with the best of its modes."""
        if means.modes == (means.mode,):
            return means
        optimism = _OPTIMISM * math.sqrt(math.log1p(self._lessons))

        def hope(each: Means) -> float:
            terms = self._terms(task_type, operator, each)
            preference = _PREFERENCE if each.mode == means.modes[0] else 0.0
            return self._mean(terms) + optimism * math.sqrt(self._variance(terms)) + preference

        return max((replace(means, mode=mode) for mode in means.modes), key=hope)

    def explain(self, task_type: str, operator: str, means: Means) -> str:
        """What speaks for the mode that `choose` gave, of several."""
        gains = {m: self._gain(task_type, operator, replace(means, mode=m)) for m in means.modes}
        lead = gains.pop(means.mode) - max(gains.values())
        if not self._lessons:
            return (
                "as the links suit it" if means.mode != means.modes[0] else "as the robot prefers"
            )
        if lead < -_WORTH_SAYING:
            return "to learn how that compares"
        if lead < _WORTH_SAYING:
            return "which does about as well as the other way"
        return f"which should take {1 - math.exp(-lead):.0%} less of their time"

    def gains(self, situation: Situation) -> Array:
        """Each candidate's log productivity in their best mode, against a drive with no delay.

        Were it that of a mode that is due for a try, they would be passed over, and never try it.
        """
        if not situation.means:
            return np.zeros(len(situation.candidates))
        gains = dict.fromkeys(situation.candidates, 0.0)
        for name in gains.keys() & situation.means.keys():
            means = situation.means[name]
            gains[name] = max(
                self._gain(situation.task_type, name, replace(means, mode=mode))
                for mode in means.modes or (means.mode,)
            )
        return np.fromiter(gains.values(), float)

    def gain_in(self, lesson: Lesson) -> float:
        """The same, in the mode that was used."""
        means = used(lesson).means.get(lesson.operator)
        return self._gain(lesson.situation.task_type, lesson.operator, means) if means else 0.0

    def learn(self, lesson: Lesson) -> None:
        offered = lesson.situation.means.get(lesson.operator)
        if offered is None or not makes_sense(lesson):
            return
        task_type = lesson.situation.task_type
        if len(self._tasks) < MAX_TASK_TYPES:
            self._tasks.add(task_type)
        result = math.log((max(lesson.score, 0) + _SCORE_FLOOR) / lesson.duration_s)
        self._lessons += 1
        if lesson.switched_to:  # Else a mode that people always leave would stay worth a try.
            self._update(self._terms(task_type, lesson.operator, offered), result + _SWITCHED_FROM)
        self._update(
            self._terms(task_type, lesson.operator, used(lesson).means[lesson.operator]), result
        )

    def _gain(self, task_type: str, operator: str, means: Means) -> float:
        return self._mean(self._terms(task_type, operator, means)[2:])

    def _terms(self, task_type: str, operator: str, means: Means) -> list[_Term]:
        task = task_type if task_type in self._tasks or len(self._tasks) < MAX_TASK_TYPES else ""
        steers, bits = means.mode in (Way.DRIVE, Way.ARM), means.bits_per_s
        narrowness = 1 / (1 + bits / _HALF_NARROW_BITS_PER_S) if bits else 0.0
        terms = [
            _Term(("level", task), math.log(0.02), 5.0),
            _Term(("talent", operator), 0.0, 0.3),
            _Term(
                ("delay", means.mode),
                -0.5 if steers else -0.25,
                0.4,
                math.log1p(means.round_trip_s),
            ),
            _Term(("narrow", means.mode), -0.4 if steers else -0.1, 0.4, narrowness),
        ]
        if means.mode == Way.PATH:
            terms += [
                _Term(("path",), 0.0, 0.8),
                _Term(("path on", task), 0.0, 0.4),
                _Term(("path by", operator), 0.0, 0.3),
            ]
        return terms

    def _mean(self, terms: list[_Term]) -> float:
        places, means = self._places, self._means
        return float(
            sum(t.value * (means[places[t.name]] if t.name in places else t.mean) for t in terms)
        )

    def _variance(self, terms: list[_Term]) -> float:
        known = {self._places[t.name]: t.value for t in terms if t.name in self._places}
        places, values = np.array(list(known), int), np.array(list(known.values()))
        unknown = sum((t.value * t.deviation) ** 2 for t in terms if t.name not in self._places)
        return (
            max(float(values @ self._covariance[places[:, None], places] @ values), 0.0) + unknown
        )

    def _update(self, terms: list[_Term], result: float) -> None:
        for term in terms:
            if term.name not in self._places:
                size = self._places[term.name] = len(self._places)
                self._means = np.append(self._means, term.mean)
                self._covariance = grown(self._covariance, (size + 1, size + 1))
                self._covariance[size, size] = term.deviation**2
        places = [self._places[term.name] for term in terms]
        values = np.array([term.value for term in terms])
        links = self._covariance[:, places] @ values
        variance = links[places] @ values + self._noise
        error = result - self._means[places] @ values
        self._means += links * (error / variance)
        self._covariance -= np.outer(links, links) / variance
        self._covariance[places, places] += [_DRIFT * min(t.deviation, 1) ** 2 for t in terms]
        span = min(self._lessons + _FIRST_NOISE_LESSONS, _NOISE_LESSONS)
        self._noise = max(self._noise * (1 + float(error**2 / variance - 1) / span), _LEAST_NOISE)


def used(lesson: Lesson) -> Situation:
    """Its situation, with the mode that was used in place of the one that was offered."""
    situation = lesson.situation
    if not lesson.switched_to or lesson.operator not in situation.means:
        return situation
    own = replace(situation.means[lesson.operator], mode=lesson.switched_to)
    means: Mapping[str, Means] = {**situation.means, lesson.operator: own}
    return replace(situation, means=means)
