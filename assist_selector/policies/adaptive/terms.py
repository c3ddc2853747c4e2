"""What may explain a result, and sixteen guesses at how much each kind of thing matters."""

from enum import Enum, auto

import numpy as np
from scipy.linalg import hadamard

from assist_selector.policies.adaptive.constants import MAX_LEVELS, MAX_SPECIALITIES, Constants
from assist_selector.policies.adaptive.difficulties import Steps
from assist_selector.policies.adaptive.evidence import MODELS, QUIET
from assist_selector.policies.arrays import Array

_SIGNS = hadamard(MODELS).T.astype(float)  # Orthogonal patterns of high and low.
_QUIET_SHARE = 0.03
_VAGUE_LEVEL, _VAGUE_DIFFICULTY = 25.0, 1.5
_ECHO_VARIANCE = 0.05  # About a weight of 1, which results can still overturn.


class Kind(Enum):
    # The same for everybody:
    OWN_SCORE = auto()  # An indicator against the person's own mean.
    TEAM_SCORE = auto()  # An indicator against the team's.
    ECHO = auto()  # The pace, or the merit, that an indicator foretells.
    CURVATURE = auto()  # The square of the mean of an indicator's two scores.
    DIFFICULTY = auto()
    OWN_DIFFICULTY = auto()  # Of a task type whose difficulties are unlike the others'.
    LEVEL = auto()  # Of a task type.
    # Different for each person:
    TALENT = auto()
    FORM = auto()
    SPECIALITY = auto()  # In a task type.
    SENSITIVITY = auto()  # To an indicator.


INDICATOR_KINDS = (Kind.OWN_SCORE, Kind.TEAM_SCORE, Kind.CURVATURE)
Term = tuple[Kind, int]  # The number is a task type's, an indicator's or an output's.
FORM = 1  # Its place among the personal terms.


class Layout:
    """The shared and the personal terms, for so many task types and indicators."""

    def __init__(self, tasks: int, indicators: int) -> None:
        self._specialities = min(tasks, MAX_SPECIALITIES)
        self.indicators = indicators
        self.shared = _terms(
            OWN_SCORE=indicators,
            TEAM_SCORE=indicators,
            ECHO=2,
            CURVATURE=indicators,
            DIFFICULTY=1,
            OWN_DIFFICULTY=self._specialities,
            LEVEL=min(tasks, MAX_LEVELS),
        )
        self.personal = _terms(
            TALENT=1, FORM=1, SPECIALITY=self._specialities, SENSITIVITY=indicators
        )

    def features(
        self, level: int | None, speciality: int | None, difficulty: Steps, scores: Array
    ) -> tuple[Array, Array]:
        """Shared and personal, (candidate, term), from a task's slots and the indicator scores."""
        count, width = scores.shape
        blend = scores[:, width - self.indicators :]
        shared = np.zeros((count, len(self.shared)))
        shared[:, :width] = scores
        shared[:, width - self.indicators : width] *= blend
        shared[:, width] = difficulty.shared
        shared[:, width + 1 + self._specialities + (MAX_LEVELS - 1 if level is None else level)] = 1
        personal = np.zeros((count, len(self.personal)))
        personal[:, :2] = 1
        if speciality is not None:
            shared[:, width + 1 + speciality] = difficulty.own
            personal[:, 2 + speciality] = 1
        personal[:, 2 + self._specialities :] = blend
        return shared, personal


def priors(terms: list[Term], constants: Constants) -> Array:
    """(model, term): variances. Each kind is high or low by its own patterns, and all people's
    kinds share one pattern, as do all indicators'."""

    def guesses(typical: float, log_steps: dict[int, float]) -> Array:
        logs = sum(step * _SIGNS[pattern] for pattern, step in log_steps.items())
        return typical * np.where(QUIET, _QUIET_SHARE, np.exp(logs)) ** constants.doubt

    people, indicators = {15: 0.3}, {3: 1.0}
    by_kind = {
        Kind.OWN_SCORE: guesses(constants.indicator, {11: 0.7} | indicators),
        Kind.TEAM_SCORE: guesses(constants.indicator, {13: 1.1} | indicators),
        Kind.ECHO: np.full(MODELS, _ECHO_VARIANCE),
        Kind.CURVATURE: guesses(constants.curvature, indicators),
        Kind.DIFFICULTY: np.full(MODELS, _VAGUE_DIFFICULTY),
        Kind.OWN_DIFFICULTY: np.full(MODELS, _VAGUE_DIFFICULTY),
        Kind.LEVEL: np.full(MODELS, _VAGUE_LEVEL),
        Kind.TALENT: guesses(constants.talent, {1: 0.9, 14: 0.45} | people),
        Kind.FORM: guesses(constants.form, {4: 1.5, 11: 0.75} | people),
        Kind.SPECIALITY: guesses(constants.speciality, {2: 1.7, 13: 0.85} | people),
        Kind.SENSITIVITY: guesses(constants.sensitivity, {8: 1.0, 7: 0.5} | people),
    }
    return np.stack([by_kind[kind] for kind, _ in terms], axis=1)


def _terms(**counts: int) -> list[Term]:
    return [(Kind[name], number) for name, count in counts.items() for number in range(count)]
