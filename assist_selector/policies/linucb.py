"""The paper's policy: hybrid LinUCB (Li et al. 2010, algorithm 2), one bandit per task type.

    E[productivity] = (1, difficulty) . beta + (1, indicators) . theta[operator]

is fitted by ridge regression with penalty 1. The choice has the highest estimate + alpha * width.
With `scaled`, features are running standard scores and the width is in units of the mean reward.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from assist_common.settings import Range
from assist_selector.policies.arrays import (
    Appraisals,
    Array,
    ArrayPolicy,
    Learner,
    Round,
    Tries,
    grown,
    share_the_best,
)
from assist_selector.policies.hybrid import HybridRegression
from assist_selector.policies.scaling import Moments
from assist_selector.policies.words import expectation


@dataclass(frozen=True, kw_only=True)
class LinUcbSettings:
    alpha: Annotated[float, Range(0, 1000)] = 0.5
    scaled: bool = True
    indicators: tuple[str, ...] | None = None  # None means all.


class LinUcbLearner(Learner):
    def __init__(self, settings: LinUcbSettings, teams: int) -> None:
        self._settings = settings
        self._teams = np.arange(teams)
        self._bandits: dict[int, HybridRegression] = {}  # By task type.
        self._operators = 0
        self._columns: list[int] = []
        self._moments = Moments.empty(teams, 1)
        self._rewards = np.zeros((2, teams, 0))  # Count and sum, by task type.

    def resize(self, operators: int, tasks: int, indicators: Sequence[str]) -> None:
        teams, wanted = len(self._teams), self._settings.indicators
        self._columns = [i for i, name in enumerate(indicators) if wanted is None or name in wanted]
        self._operators = operators
        self._moments = self._moments.grown(teams, 1 + len(self._columns))
        self._rewards = grown(self._rewards, (2, teams, tasks))

    def appraise(self, round_: Round) -> Appraisals:
        _, shared, personal = self._features(round_)
        forecast = self._bandit(round_.task).forecast(round_.seats, shared, personal)
        count, total = self._rewards[:, :, round_.task, None]
        unit = np.where((total > 0) & self._settings.scaled, total / np.maximum(count, 1), 1.0)
        estimate = forecast.mean
        width = unit * np.sqrt(np.maximum(forecast.variance, 0))
        chances = share_the_best(estimate + self._settings.alpha * width, unit)
        return Appraisals(estimate, width, chances)

    def learn(self, round_: Round, result: Tries) -> None:
        self._moments, shared, personal = self._features(round_)
        asked = (self._teams[:, None], result.chosen[:, None])
        seat, reward = round_.seats[result.chosen], result.score / result.duration_s
        bandit = self._bandits[round_.task] = self._bandit(round_.task)
        forecast = bandit.forecast(seat[:, None], shared[asked], personal[asked])
        bandit.update(seat, forecast, reward)
        self._rewards[0, :, round_.task] += 1
        self._rewards[1, :, round_.task] += reward

    def _bandit(self, task: int) -> HybridRegression:
        bandit = self._bandits.get(task) or HybridRegression.empty(len(self._teams), shared=2)
        return bandit.with_room(self._operators, own=1 + len(self._columns))

    def _features(self, round_: Round) -> tuple[Moments, Array, Array]:
        """A missing value is taken to be the running mean."""
        ones = np.ones((*round_.indicators.shape[:2], 1))
        raw = np.concatenate([ones * round_.difficulty, round_.indicators[..., self._columns]], -1)
        moments = self._moments.including(raw)
        if self._settings.scaled:
            values = moments.scores(raw)
        else:
            values = np.where(np.isnan(raw), moments.mean[:, None], raw)
        shared = np.concatenate([ones, values[..., :1]], axis=-1)
        return moments, shared, np.concatenate([ones, values[..., 1:]], axis=-1)


class LinUcb(ArrayPolicy[LinUcbLearner]):
    def __init__(self, settings: LinUcbSettings) -> None:
        self._settings = settings
        super().__init__()

    def learner(self, teams: int) -> LinUcbLearner:
        return LinUcbLearner(self._settings, teams)

    def _reason(self, round_: Round, candidate: int, task_type: str) -> str:
        estimates = self._learner.appraise(round_).estimates[0]
        if not estimates.any():
            return f"nobody has scored on {task_type} yet, so this is a try"
        best = estimates[candidate] >= estimates.max()
        place = "likely to do best" if best else "worth a try, as less is known of them"
        return f"{place}; {expectation(estimates[candidate], task_type)}"
