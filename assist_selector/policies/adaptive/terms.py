"""What may explain a result, and sixteen guesses at how much each kind of thing matters."""

from enum import IntEnum, auto
from functools import lru_cache

import numpy as np

from assist_selector.policies.adaptive.constants import MAX_LEVELS, MAX_SPECIALITIES, Constants
from assist_selector.policies.adaptive.evidence import MODELS, QUIET
from assist_selector.policies.adaptive.slots import NO_SLOT
from assist_selector.policies.arrays import Array
from assist_selector.policies.compiled import Floats2, helper

# Orthogonal patterns of high and low: Hadamard's matrix.
_SIGNS = np.array([[(-1.0) ** (i & j).bit_count() for i in range(MODELS)] for j in range(MODELS)])
_QUIET_SHARE = 0.03
_VAGUE_LEVEL, _VAGUE_DIFFICULTY = 25.0, 1.5
_ECHO_VARIANCE = 0.05  # About a weight of 1, which results can still overturn.


class Kind(IntEnum):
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
        specialities = min(tasks, MAX_SPECIALITIES)
        self.indicators = indicators
        self.shared = _terms(
            OWN_SCORE=indicators,
            TEAM_SCORE=indicators,
            ECHO=2,
            CURVATURE=indicators,
            DIFFICULTY=1,
            OWN_DIFFICULTY=specialities,
            LEVEL=min(tasks, MAX_LEVELS),
        )
        self.personal = _terms(TALENT=1, FORM=1, SPECIALITY=specialities, SENSITIVITY=indicators)
        kinds = [kind for kind, _ in self.shared]
        firsts = [kinds.index(kind) for kind in INDICATOR_KINDS if indicators]
        self.indicator_starts = np.array(firsts, np.int64)


@helper
def features_of(
    scores: Floats2,
    sizes: tuple[int, int],
    slots: tuple[int, int],
    steps: tuple[float, float],
    calm: float,
) -> tuple[Floats2, Floats2]:
    """Shared and personal, (candidate, term), in a layout of those `sizes`.

    `slots` are the task type's level and speciality, and `steps` the difficulty's. The personal
    features are multiplied by `calm`.
    """
    (size, own), (level, speciality), (difficulty, own_difficulty) = sizes, slots, steps
    count, width = scores.shape
    indicators = (width - 2) // 3
    specialities = own - 2 - indicators
    shared, personal = np.zeros((count, size)), np.zeros((count, own))
    for c in range(count):
        for column in range(width):
            shared[c, column] = scores[c, column]
        for i in range(indicators):
            blend = scores[c, width - indicators + i]
            shared[c, width - indicators + i] = blend * blend
            personal[c, 2 + specialities + i] = calm * blend
        shared[c, width] = difficulty
        shared[c, width + 1 + specialities + (MAX_LEVELS - 1 if level == NO_SLOT else level)] = 1
        personal[c, 0] = personal[c, FORM] = calm
        if speciality != NO_SLOT:
            shared[c, width + 1 + speciality] = own_difficulty
            personal[c, 2 + speciality] = calm
    return shared, personal


def priors(terms: list[Term], constants: Constants) -> Array:
    """(term, model): variances."""
    return _by_kind(constants)[[kind - 1 for kind, _ in terms]]


@lru_cache(maxsize=8)
def _by_kind(constants: Constants) -> Array:
    """Each kind is high or low by its own patterns, and all people's kinds share one pattern, as
    do all indicators'."""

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
    return np.array([by_kind[kind] for kind in Kind])


def _terms(**counts: int) -> list[Term]:
    return [(Kind[name], number) for name, count in counts.items() for number in range(count)]
