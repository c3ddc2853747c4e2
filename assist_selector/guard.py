"""A policy's faults must not stop the requests."""

import math
from dataclasses import dataclass

from assist_selector.policies.base import Appraisal, Lesson, Policy, Situation


class EvenAppraisal(Appraisal):
    """Stands in for an appraisal that the policy could not give."""


@dataclass
class GuardedPolicy:
    """A lesson that the policy fails to learn stays in the journal, for when it is mended."""

    name: str
    policy: Policy
    fault: str = ""  # The latest.
    faults: int = 0
    unlearned: int = 0

    def appraise(self, situation: Situation) -> Appraisal:
        count = len(situation.candidates)
        try:
            return _checked(self.policy.appraise(situation), count)
        except Exception as error:
            self._note("appraise", error, "operators are drawn evenly")
            return EvenAppraisal([math.nan] * count, [math.nan] * count, [1 / count] * count)

    def explain(self, situation: Situation, operator: str) -> str:
        try:
            return str(self.policy.explain(situation, operator))
        except Exception as error:
            self._note("explain", error, "choices come with no reason")
            return f"policy {self.name} gave no reason"

    def learn(self, lesson: Lesson) -> None:
        try:
            self.policy.learn(lesson)
        except Exception as error:
            self.unlearned += 1
            effect = f"it has missed {self.unlearned} lessons, which the journal keeps"
            self._note("learn", error, effect)

    def _note(self, method: str, error: Exception, effect: str) -> None:
        kind = type(self.policy)
        self.faults += 1
        self.fault = (
            f"policy {self.name} ({kind.__module__}.{kind.__qualname__}) failed in {method} with "
            f"{error!r:.200}; {effect}. Mend it, and start the selector again"
        )


def _checked(appraisal: Appraisal, count: int) -> Appraisal:
    columns = appraisal.estimates, appraisal.uncertainties, appraisal.probabilities
    estimates, uncertainties, chances = [list(map(float, each)) for each in columns]
    if not len(estimates) == len(uncertainties) == len(chances) == count:
        raise ValueError(f"an appraisal must have one value for each of the {count} candidates")
    if not (min(chances) >= 0 and 0 < sum(chances) < math.inf):
        raise ValueError("probabilities must not be negative, and must sum to 1")
    return appraisal
