"""Empirical KL-UCB (Cappé et al. 2013): no context, one bandit per task type.

An operator's index is the highest mean of any law q with KL(their rewards, q) <= log(t) / n.
Rewards need a known bound, and the highest so far stands in for it. The index is found as

    min over v >= bound of   v - exp(mean(log(v - rewards)) - log(t) / n)
"""

from collections.abc import Sequence

import numpy as np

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
from assist_selector.policies.words import expectation

MEMORY = 200  # Rewards kept for each operator and task type.
_HALVINGS = 14
_LOG_GAPS = (-20.0, 6.0)


def upper_bound(rewards: Array, weights: Array, divergence: Array) -> Array:
    """The index for rewards in 0..1 along the last axis, whose weights sum to 1."""
    shortfall = 1 - rewards
    log_gap = np.full(divergence.shape, sum(_LOG_GAPS) / 2)
    step = (_LOG_GAPS[1] - _LOG_GAPS[0]) / 4
    for _ in range(_HALVINGS):
        gap = np.exp(log_gap)
        distance = shortfall + gap[..., None]
        discount = np.exp((weights * np.log(distance)).sum(axis=-1) - divergence)
        log_gap += np.where(discount * (weights / distance).sum(axis=-1) > 1, step, -step)
        step /= 2
    return 1 + gap - discount


class KlUcbLearner(Learner):
    def __init__(self, teams: int) -> None:
        self._teams = np.arange(teams)
        self.counts = np.zeros((teams, 0, 0), int)
        self._rewards: dict[int, Array] = {}  # By task type: (team, operator, place).
        self._bounds = np.zeros((teams, 0))

    def resize(self, operators: int, tasks: int, indicators: Sequence[str]) -> None:
        shape = (len(self._teams), tasks, operators)
        self.counts = grown(self.counts, shape)
        self._bounds = grown(self._bounds, shape[:2])

    def appraise(self, round_: Round) -> Appraisals:
        counts = self.counts[:, round_.task]
        log_time = np.log(np.maximum(counts.sum(axis=1, keepdims=True), 2))
        tried = counts[:, round_.seats] > 0
        kept = np.clip(counts[:, round_.seats], 1, MEMORY)
        rewards = self._rewards_of(round_.task)[..., : kept.max()][:, round_.seats]
        weights = (np.arange(kept.max()) < kept[..., None]) / kept[..., None]
        bound = self._bounds[:, round_.task, None, None]
        index = upper_bound(rewards / np.where(bound > 0, bound, 1), weights, log_time / kept)
        mean = np.where(tried, (weights * rewards).sum(axis=-1), np.nan)
        chances = share_the_best(np.where(tried, index, 2.0), 1000.0)
        return Appraisals(mean, np.full(mean.shape, np.nan), chances)

    def learn(self, round_: Round, result: Tries) -> None:
        seats = round_.seats[result.chosen]
        arm = (self._teams, round_.task, seats)
        reward = result.score / result.duration_s
        rewards = self._rewards[round_.task] = self._rewards_of(round_.task)
        rewards[self._teams, seats, self.counts[arm] % MEMORY] = reward
        self.counts[arm] += 1
        self._bounds[:, round_.task] = np.maximum(self._bounds[:, round_.task], reward)

    def _rewards_of(self, task: int) -> Array:
        shape = (len(self._teams), self.counts.shape[2], MEMORY)
        rewards = self._rewards.get(task, np.zeros((0, 0, 0)))
        return rewards if rewards.shape == shape else grown(rewards, shape)


class KlUcb(ArrayPolicy[KlUcbLearner]):
    def learner(self, teams: int) -> KlUcbLearner:
        return KlUcbLearner(teams)

    def _reason(self, round_: Round, candidate: int, task_type: str) -> str:
        count = self._learner.counts[0, round_.task, round_.seats[candidate]]
        if count == 0:
            return f"not yet tried on {task_type}"
        mean = self._learner.appraise(round_).estimates[0, candidate]
        return f"{expectation(mean, task_type)}, going by {count} of their results"
