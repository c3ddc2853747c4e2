"""Revision 1 for one team, by names."""

from assist_selector.policies.adaptive.first.learner import AdaptiveLearner
from assist_selector.policies.adaptive.reason import Standing, reason
from assist_selector.policies.arrays import ArrayPolicy, Round


class FirstAdaptive(ArrayPolicy[AdaptiveLearner]):
    def __init__(self, exploration: float) -> None:
        self._exploration = exploration
        super().__init__()

    def learner(self, teams: int) -> AdaptiveLearner:
        return AdaptiveLearner(self._exploration, teams)

    def batch_size(self, tasks: int, indicators: int) -> int:
        """Few enough for the processor's cache."""
        return max(1, 18_000 // (tasks + 3 * indicators + 4) ** 2)

    def _reason(self, round_: Round, candidate: int, task_type: str) -> str:
        learner = self._learner
        values = (*learner.appraise(round_), learner.view(round_).optimism)
        standing = Standing(*(each[0] for each in values))
        asked = int(learner.asked[0, round_.seats[candidate]])
        return reason(standing, candidate, task_type, asked, learner.outcomes.any_scored()[0], dict)
