"""How a simulated operator is doing, and what that does to their work."""

import math
from dataclasses import dataclass

import numpy as np

from assist_common.mission.simulated import SimulatedSettings
from assist_common.records import Briefing

FULL_DEMAND_RATE = 0.1  # Distractors a second: the top of the paper's range.


@dataclass(frozen=True, kw_only=True)
class Form:
    """An operator's ability at one task, at one moment."""

    reaction_s: float
    error: float  # Scales every error of eye and hand; about 1 for an average, rested person.
    pace: float  # The share of full speed that they dare.
    lapses_per_s: float  # How often they look away.


class Condition:
    """Attention and workload are demands from 0 to 1. Fatigue builds at work and fades at rest."""

    def __init__(self, person: SimulatedSettings, rng: np.random.Generator) -> None:
        self._person = person
        self._rates = math.tau / rng.uniform(150, 900, (2, 3))
        self._phases = rng.uniform(0, math.tau, (2, 3))
        self.attention, self.workload = person.attention, person.workload
        self.fatigue = 0.0

    def advance(
        self, now_s: float, duration_s: float, *, working: bool, briefing: Briefing | None
    ) -> None:
        if briefing is None:
            swing = np.sin(self._rates * now_s + self._phases).sum(axis=1) / math.sqrt(1.5)
            demands = self._person.variation * swing + (
                self._person.attention,
                self._person.workload,
            )
        else:
            demands = np.array([briefing.lambda_a, briefing.lambda_w]) / FULL_DEMAND_RATE
        self.attention, self.workload = np.clip(np.nan_to_num(demands), 0, 1).tolist()
        self.fatigue += (working - self.fatigue) * -math.expm1(-duration_s / self._person.stamina_s)

    def form(self, task_type: str) -> Form:
        clumsiness = 1 - self._person.skill.get(task_type, 0.5)
        distraction, load = self._felt()
        return Form(
            reaction_s=(0.3 + 1.2 * clumsiness) * (1 + distraction + self.fatigue),
            error=(0.3 + 1.2 * clumsiness) * (1 + 0.8 * load + 0.5 * self.fatigue),
            pace=(1 - 0.6 * clumsiness**1.5) / (1 + 0.3 * load),
            lapses_per_s=0.1 * distraction,
        )

    def pickup_s(self, rng: np.random.Generator) -> float:
        """How long an offer takes to be noticed and answered."""
        distraction, _ = self._felt()
        return (1.5 + 6 * distraction**2) * (1 + self.fatigue) * rng.lognormal(0, 0.3)

    def answer(self, rng: np.random.Generator) -> str:
        """One of accept, decline and miss."""
        distraction, load = self._felt()
        if rng.random() < min(0.25 * distraction**3, 0.6):
            return "miss"
        declines = rng.random() < min(0.3 * load**3 + 0.2 * self.fatigue**2, 0.6)
        return "decline" if declines else "accept"

    def _felt(self) -> tuple[float, float]:
        weight = 2 * self._person.sensitivity
        return weight * self.attention, weight * self.workload
