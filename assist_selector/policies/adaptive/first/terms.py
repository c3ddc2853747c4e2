"""What may explain a result, and sixteen guesses at how much each kind of thing matters."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy.linalg import hadamard

from assist_selector.policies.adaptive.difficulties import Difficulties
from assist_selector.policies.adaptive.evidence import MODELS, QUIET
from assist_selector.policies.adaptive.first.baselines import Scores
from assist_selector.policies.arrays import Array

MAX_INDICATORS = 32  # Later ones are not used.
MAX_LEVELS = 100  # Later task types share the last level.
MAX_SPECIALITIES = 24  # Later task types have none.
DEMANDS = ("attention", "workload")
FORM_KEEP = 0.993  # For each event, so a good or bad spell lasts about 150.
PRACTICE_EVENTS = 35.0


class Kind(Enum):
    # The same for everybody:
    LEVEL = auto()  # Of a task type.
    DIFFICULTY = auto()
    NOVELTY = auto()  # Fades after joining.
    OWN_SCORE = auto()  # An indicator against the person's own baseline.
    TEAM_SCORE = auto()  # An indicator against the team's.
    EXTREME = auto()  # Its square.
    # Different for each person:
    TALENT = auto()
    FORM = auto()  # Drifts.
    PRACTICE = auto()  # One's own novelty.
    NERVE = auto()  # With difficulty.
    SPECIALITY = auto()  # In a task type.
    SENSITIVITY = auto()  # To an indicator.


INDICATOR_KINDS = (Kind.OWN_SCORE, Kind.TEAM_SCORE, Kind.EXTREME)
Term = tuple[Kind, int]  # The number is a task type's or an indicator's.

_SIGNS = hadamard(MODELS).T.astype(float)  # Orthogonal patterns of high and low.


def _guesses(typical: float, log_steps: dict[int, float]) -> Array:
    """A prior variance for each model, in units of the noise's."""
    logs = sum(step * _SIGNS[pattern] for pattern, step in log_steps.items())
    return typical * np.where(QUIET, 0.03, np.exp(logs))


PRIORS = {
    Kind.LEVEL: np.full(MODELS, 25.0),
    Kind.DIFFICULTY: np.full(MODELS, 1.5),
    Kind.NOVELTY: np.full(MODELS, 0.3),
    Kind.OWN_SCORE: _guesses(0.025, {11: 0.7, 3: 0.45}),
    Kind.TEAM_SCORE: _guesses(0.05, {13: 1.1, 3: 0.45}),
    Kind.EXTREME: _guesses(0.0015, {3: 0.45}),
    Kind.TALENT: _guesses(0.19, {1: 0.9, 14: 0.45, 15: 0.3}),
    Kind.FORM: _guesses(0.06, {4: 1.5, 11: 0.75, 15: 0.3}),
    Kind.PRACTICE: _guesses(0.03, {4: 1.2, 15: 0.3}),
    Kind.NERVE: _guesses(0.008, {15: 0.3}),
    Kind.SPECIALITY: _guesses(0.09, {2: 1.7, 13: 0.85, 15: 0.3}),
    Kind.SENSITIVITY: _guesses(0.005, {8: 1.0, 7: 0.5, 15: 0.3}),
}


@dataclass(frozen=True)
class Terms:
    """Features in the order in which they became known, and where to find each in its kind."""

    terms: tuple[Term, ...] = ()
    order: Array = None

    def including(self, counts: dict[Kind, int]) -> "Terms":
        by_kind = [(kind, number) for kind, count in counts.items() for number in range(count)]
        terms = tuple(dict.fromkeys([*self.terms, *by_kind]))
        return Terms(terms, np.array([by_kind.index(term) for term in terms]))

    def priors(self) -> Array:
        """(model, feature)"""
        return np.stack([PRIORS[kind] for kind, _ in self.terms], axis=1)

    def place(self, kind: Kind, number: int = 0) -> int:
        return self.terms.index((kind, number))


class Layout:
    """The shared and the personal features, for so many task types and indicators."""

    def __init__(self) -> None:
        self.shared, self.personal = Terms(), Terms()
        self._levels = self._specialities = self.indicators = 0
        self.demands = np.zeros(0)  # 1 for each indicator that is a side task's demand.

    def resize(self, tasks: int, indicators: Sequence[str]) -> None:
        self._levels, self._specialities = min(tasks, MAX_LEVELS), min(tasks, MAX_SPECIALITIES)
        self.demands = np.array([name in DEMANDS for name in indicators[:MAX_INDICATORS]], float)
        self.indicators = len(self.demands)
        self.shared = self.shared.including(
            {Kind.DIFFICULTY: 1, Kind.NOVELTY: 1, Kind.LEVEL: self._levels}
            | dict.fromkeys(INDICATOR_KINDS, self.indicators)
        )
        self.personal = self.personal.including(
            dict.fromkeys((Kind.TALENT, Kind.FORM, Kind.PRACTICE, Kind.NERVE), 1)
            | {Kind.SPECIALITY: self._specialities, Kind.SENSITIVITY: self.indicators}
        )

    def features(
        self, task: int, difficulty: Difficulties, events: Array, scores: Scores
    ) -> tuple[Array, Array]:
        """Shared and personal, (team, candidate, feature).

        `events` is how often each has been a candidate. The more indicators there are, the less
        is expected of each.
        """
        own, team = scores.own, scores.team
        scale, blend = (4 / np.maximum(scores.varying, 1)) ** 0.25, (own + team) / 2
        shared = np.zeros((*own.shape[:2], len(self.shared.terms)))
        shared[..., 0] = difficulty.steps
        shared[..., 1] = novelty = np.exp(-np.minimum(events / PRACTICE_EVENTS, 30))
        shared[..., 2 + min(task, self._levels - 1)] = 1
        extreme = blend**2 - scores.usable
        shared[..., 2 + self._levels :] = scale * np.concatenate([own, team, extreme], axis=-1)
        personal = np.zeros((*own.shape[:2], len(self.personal.terms)))
        personal[..., :4] = 1, 1, 0, difficulty.score
        personal[..., 2] = novelty
        if task < self._specialities:
            personal[..., 4 + task] = 1
        personal[..., 4 + self._specialities :] = scale * blend
        return shared[..., self.shared.order], personal[..., self.personal.order]
