"""Learners work on arrays, for many teams at once. `ArrayPolicy` is the view of one team."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from assist_selector.policies.base import Appraisal, Lesson, Situation
from assist_selector.policies.names import MAX_MAGNITUDE, Names, makes_sense, score_of

Array = Any  # numpy 1.21 cannot describe shapes, so the docstrings do.
TIE = 1e-9


@dataclass(frozen=True, slots=True)
class Round:
    """One subtask put to every team. `indicators` is (team, candidate, indicator); NaN: missing."""

    task: int
    difficulty: float
    seats: Array  # Each candidate's place among the learner's operators.
    indicators: Array


@dataclass(frozen=True, slots=True)
class Tries:
    """For each team, which candidate was asked and how they did."""

    chosen: Array
    score: Array
    duration_s: Array


class Appraisals(NamedTuple):
    """Each is (team, candidate)."""

    estimates: Array
    uncertainties: Array
    probabilities: Array


class Learner(ABC):
    """The same rule applied to independent teams."""

    @abstractmethod
    def resize(self, operators: int, tasks: int, indicators: Sequence[str]) -> None:
        """Make room. The counts only grow, and room that is not yet used changes nothing.

        Nothing may be changed in place, since this is also called on a shallow copy.
        """

    @abstractmethod
    def appraise(self, round_: Round) -> Appraisals: ...

    @abstractmethod
    def learn(self, round_: Round, result: Tries) -> None: ...


L = TypeVar("L", bound=Learner)


class ArrayPolicy(ABC, Generic[L]):
    """Gives a one-team learner the names of operators, task types and indicators."""

    def __init__(self) -> None:
        self._learner = self.learner(1)
        self._names = Names()

    @abstractmethod
    def learner(self, teams: int) -> L:
        """This policy with no experience, for so many teams."""

    def batch_size(self, tasks: int, indicators: int) -> int:
        """How many teams to give one learner."""
        return max(1, min(200, 200_000 // (tasks * (indicators + 10) ** 2)))

    @abstractmethod
    def _reason(self, round_: Round, candidate: int, task_type: str) -> str: ...

    def appraise(self, situation: Situation) -> Appraisal:
        if not situation.candidates:
            return Appraisal((), (), ())
        policy = self._knowing(situation)
        values = policy._learner.appraise(policy._round(situation))
        return Appraisal(*(tuple(value[0].tolist()) for value in values))

    def explain(self, situation: Situation, operator: str) -> str:
        policy = self._knowing(situation)
        candidate = list(situation.candidates).index(operator)
        return policy._reason(policy._round(situation), candidate, situation.task_type)

    def learn(self, lesson: Lesson) -> None:
        if not makes_sense(lesson):
            return
        situation = lesson.situation
        if not self._names.cover(situation):
            self._admit(situation)
        chosen = list(situation.candidates).index(lesson.operator)
        score, duration_s = score_of(lesson), float(lesson.duration_s)
        result = Tries(np.array([chosen]), np.array([score]), np.array([duration_s]))
        self._learner.learn(self._round(situation), result)

    def _knowing(self, situation: Situation) -> "ArrayPolicy[L]":
        """New names go into a copy, so that looking changes nothing."""
        if self._names.cover(situation):
            return self
        policy = copy.copy(self)
        policy._learner = copy.copy(self._learner)
        policy._admit(situation)
        return policy

    def _admit(self, situation: Situation) -> None:
        names = self._names = self._names.including(situation)
        self._learner.resize(len(names.operators), len(names.tasks), list(names.indicators))

    def _round(self, situation: Situation) -> Round:
        task, difficulty, seats, readings = self._names.numbers(situation)
        indicators = np.array(readings, float).reshape(1, len(seats), -1)
        indicators[~(np.abs(indicators) < MAX_MAGNITUDE)] = math.nan
        return Round(task, difficulty, np.array(seats), indicators)


def share_the_best(index: Array, scale: Array) -> Array:
    """Equal chances for the highest along the last axis. Rounding error never breaks a tie."""
    best = index >= index.max(axis=-1, keepdims=True) - TIE * scale
    return best / best.sum(axis=-1, keepdims=True)


def grown(array: Array, shape: Sequence[int]) -> Array:
    """`array` in the leading corner of a larger one."""
    larger = np.zeros(shape, array.dtype)
    larger[tuple(slice(size) for size in array.shape)] = array
    return larger
