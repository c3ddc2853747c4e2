"""How a simulated operator is doing, and what that does to their work."""

import math

import numpy as np

from assist_common.mission.simulated import SimulatedSettings
from assist_common.records import Briefing
from assist_common.states import Answer
from assist_tasks.base import Form

FULL_DEMAND_RATE = 0.1  # Distractors a second: the top of the paper's range.


class Condition:
    """Attention and workload are demands from 0 to 1. Fatigue builds at work and fades at rest."""

    def __init__(self, settings: SimulatedSettings, rng: np.random.Generator) -> None:
        self._settings = settings
        self._rates = math.tau / rng.uniform(150, 900, (2, 3))
        self._phases = rng.uniform(0, math.tau, (2, 3))
        self.attention, self.workload = settings.attention, settings.workload
        self.fatigue = 0.0

    def advance(
        self, now_s: float, duration_s: float, *, working: bool, briefing: Briefing | None
    ) -> None:
        if briefing is None:
            swing = np.sin(self._rates * now_s + self._phases).sum(axis=1) / math.sqrt(1.5)
            demands = self._settings.variation * swing + (
                self._settings.attention,
                self._settings.workload,
            )
        else:
            demands = np.array([briefing.lambda_a, briefing.lambda_w]) / FULL_DEMAND_RATE
        self.attention, self.workload = np.clip(np.nan_to_num(demands), 0, 1).tolist()
        gap = (1.0 if working else 0.0) - self.fatigue
        self.fatigue += gap * -math.expm1(-duration_s / self._settings.stamina_s)

    def form(self, task_type: str) -> Form:
        clumsiness = 1 - self._settings.skill.get(task_type, 0.5)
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

    def answer(self, rng: np.random.Generator) -> Answer | None:
        """None if they miss the offer."""
        distraction, load = self._felt()
        if rng.random() < min(0.25 * distraction**3, 0.6):
            return None
        declines = rng.random() < min(0.3 * load**3 + 0.2 * self.fatigue**2, 0.6)
        return Answer.DECLINE if declines else Answer.ACCEPT

    def _felt(self) -> tuple[float, float]:
        weight = 2 * self._settings.sensitivity
        return weight * self.attention, weight * self.workload


class DemandMeter:
    """What a measurement shows of the demands: late, and with noise."""

    def __init__(self, settings: SimulatedSettings, rng: np.random.Generator) -> None:
        self._settings, self._rng = settings, rng
        self._shown = np.array([settings.attention, settings.workload])

    def read(self, condition: Condition, since_s: float) -> dict[str, float]:
        lag_s, true = self._settings.indicator_lag_s, (condition.attention, condition.workload)
        self._shown = true + (self._shown - true) * (math.exp(-since_s / lag_s) if lag_s else 0.0)
        noisy = np.clip(self._rng.normal(self._shown, self._settings.indicator_noise), 0, 1)
        return dict(zip(("attention", "workload"), noisy.tolist(), strict=True))
