"""What a policy is. The live selector, the evaluation and replay all go through this."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Protocol

import numpy as np


@dataclass(frozen=True, slots=True)
class Means:
    """How a candidate would help: in which mode, of which ones, and over what two links."""

    mode: str = ""
    modes: tuple[str, ...] = ()
    round_trip_s: float = 0.0
    bits_per_s: float = 0.0  # Of the narrower link; 0 if no limit is known.


@dataclass(frozen=True, slots=True)
class Situation:
    """A subtask and who could take it: operator -> indicator -> value. Missing ones are absent.

    `means` leaves out a candidate who has a perfect link and one mode, unless that is a path.
    """

    task_type: str
    difficulty: float
    candidates: Mapping[str, Mapping[str, float]]
    means: Mapping[str, Means] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Lesson:
    """What came of asking one of the candidates."""

    situation: Situation
    operator: str
    score: float
    duration_s: float
    sensed_s: float = field(default=0.0, compare=False)  # Its indicators' Unix time, if known.
    switched_to: str = ""  # The mode that was used, if not the one that was offered.

    @property
    def productivity(self) -> float:
        return self.score / self.duration_s


@dataclass(frozen=True, slots=True)
class Appraisal:
    """One value a candidate, in their order.

    Estimates and their standard deviations are productivity, or NaN from a policy that has none.
    Probabilities sum to 1.
    """

    estimates: Sequence[float]
    uncertainties: Sequence[float]
    probabilities: Sequence[float]


class Policy(Protocol):
    """Only `learn` changes a policy, so the lessons alone rebuild it."""

    def appraise(self, situation: Situation) -> Appraisal: ...

    def explain(self, situation: Situation, operator: str) -> str:
        """In plain words, what speaks for asking this operator."""

    def learn(self, lesson: Lesson) -> None: ...


def draw(probabilities: Sequence[float], rng: np.random.Generator) -> int:
    """The index of the chosen candidate."""
    return place_of(rng.random(), probabilities)


def place_of(luck: float, probabilities: Sequence[float]) -> int:
    """The candidate on whom a number from 0 to 1 falls."""
    edges = list(accumulate(probabilities))
    return bisect_right(edges, luck * edges[-1])
