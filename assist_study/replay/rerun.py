"""Model-based estimates: another policy runs alone, in worlds drawn from a model of the log."""

import math
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from assist_common.progress import shown
from assist_common.seeds import generator
from assist_selector.lessons import lesson_of
from assist_selector.policies.base import Lesson, Policy
from assist_server.runs.log import RunLog
from assist_study.replay.estimators import CONFIDENCE, Estimate
from assist_study.replay.history import Learned, Step, history, run_info
from assist_study.replay.model import draw_worlds

MIN_CHOICES = 6
MAX_LESSONS = 500  # Of a longer log the last are modelled, and as many earlier ones are taught.
WORLDS = 30
_MAX_RATIO = 20.0


@dataclass(frozen=True)
class Modelled:
    """`gain` is against what the run earned in the same choices, which `effective_n` counts."""

    value: Estimate
    gain: Estimate


class Rerun:
    """`chosen` has the ids of the decisions that the recorded policy made itself."""

    def __init__(self, log: RunLog, chosen: Collection[int]) -> None:
        self._seed = run_info(log).seed
        taught = [(d, outcome) for d, outcome in log.offers() if outcome and outcome.lesson]
        modelled = {d.id: lesson_of(d, outcome) for d, outcome in taught[-MAX_LESSONS:]}
        self._lessons = {number: x for number, x in modelled.items() if number in chosen}
        self._steps: list[Step] = []
        if len(self._lessons) < MIN_CHOICES or not any(x.score for x in modelled.values()):
            return
        worlds = draw_worlds([*modelled.values()], WORLDS, generator(self._seed, "worlds"))
        self._rewards = dict(zip(modelled, worlds.rewards, strict=True))
        self._noise = dict(zip(modelled, worlds.noise.tolist(), strict=True))
        earlier: deque[Step] = deque(maxlen=MAX_LESSONS)
        for step in history(log):
            if isinstance(step, Learned):
                (self._steps or earlier).append(step)
            elif any(decision.id in self._lessons for decision in step.decisions):
                self._steps += [step] if self._steps else [*earlier, step]

    def estimate(self, make: Callable[[], Policy]) -> Modelled:
        if not self._steps:
            return Modelled(Estimate(), Estimate())
        count = len(self._lessons)
        worlds = shown(range(WORLDS), "running a policy", "worlds")
        totals, luck = np.transpose([self._run(make(), world) for world in worlds])
        spread = math.sqrt(totals.var(ddof=1) * (1 + 1 / WORLDS) + luck.mean()) / count
        reach, gain = (
            float(stdtrit(WORLDS - 1, (1 + CONFIDENCE) / 2)) * spread,
            totals.mean() / count,
        )
        value = gain + np.mean([lesson.productivity for lesson in self._lessons.values()])
        return Modelled(
            *(Estimate(x, x - reach, x + reach, count) for x in map(float, (value, gain)))
        )

    def _run(self, policy: Policy, world: int) -> tuple[float, float]:
        """The summed gain where it asks somebody else, and the variance of their luck there."""
        seed = int(generator(self._seed, "rerun", world).integers(2**32))
        instead: dict[int, Lesson] = {}
        gain = luck = 0.0
        for step in self._steps:
            if isinstance(step, Learned):
                policy.learn(instead.get(step.decision_id, step.lesson))
                continue
            for decision, choice in zip(
                step.decisions, step.choices(step.bids(policy), seed), strict=True
            ):
                lesson = self._lessons.get(decision.id)
                if lesson and choice.operator != lesson.operator:
                    rewards = self._rewards[decision.id][world].tolist()
                    expected = dict(zip(lesson.situation.candidates, rewards, strict=True))
                    instead[decision.id] = _as_if(lesson, choice.operator, expected)
                    gain += expected[choice.operator] - lesson.productivity
                    luck += self._noise[decision.id] ** 2
        return gain, luck


def _as_if(lesson: Lesson, operator: str, expected: dict[str, float]) -> Lesson:
    """The same luck, at the other operator's pace."""
    least = max(expected.values()) / _MAX_RATIO or 1.0
    ratio = max(expected[operator], least) / max(expected[lesson.operator], least)
    return replace(lesson, operator=operator, duration_s=lesson.duration_s / ratio, switched_to="")
