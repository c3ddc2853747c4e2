"""The paper's two side tasks, and the attention and workload that they demand.

Events come with exponential gaps. Each indicator is the share of recent time, weighted by
exp(-age / MEMORY_S), for which its task was waiting for the operator.
"""

import math
from collections import deque
from dataclasses import dataclass
from random import Random

MEMORY_S = 30.0
MAX_STEP_S = 1.0  # A longer gap is a suspended machine, and not time spent on the tasks.

MESSAGE_LIFE_S = 20.0
MAX_MESSAGES = 5
READINGS = (
    ("Habitat CO₂", 400, "Pa"),
    ("Battery temperature", 45, "°C"),
    ("Airlock leak rate", 30, "Pa/min"),
    ("Dust on the array", 25, "%"),
    ("Coolant pressure", 320, "kPa"),
    ("Radiation dose rate", 60, "µSv/h"),
    ("Wind at the mast", 28, "m/s"),
    ("Drill current", 18, "A"),
)

BAND = (0.35, 0.65)
PUMP_FLOWS = (1, 2, -2)
LEAKS = (-1, 0, 1, 2)  # Some setting of the pumps balances each, and others raise and lower it.
LEVEL_PER_FLOW_S = 0.008
PUMP_FAILURE_SHARE = 0.25
PUMP_REPAIR_S = 10.0


class Arrivals:
    """A Poisson process whose rate may change at any step."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._until_next = rng.expovariate(1.0)

    def count(self, rate_hz: float, step_s: float) -> int:
        self._until_next -= rate_hz * step_s
        arrived = 0
        while self._until_next <= 0.0:
            self._until_next += self._rng.expovariate(1.0)
            arrived += 1
        return arrived


@dataclass(frozen=True)
class Message:
    text: str
    high: bool
    expires_s: float


class Inbox:
    """Messages to classify: a reading over its limit is of high priority."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._arrivals = Arrivals(rng)
        self._time_s = 0.0
        self.waiting: deque[Message] = deque()
        self.right = self.wrong = self.missed = 0

    @property
    def demanding(self) -> bool:
        return bool(self.waiting)

    def step(self, rate_hz: float, step_s: float) -> None:
        self._time_s += step_s
        self.waiting.extend(self._compose() for _ in range(self._arrivals.count(rate_hz, step_s)))
        while len(self.waiting) > MAX_MESSAGES or (
            self.waiting and self.waiting[0].expires_s <= self._time_s
        ):
            self.waiting.popleft()
            self.missed += 1

    def classify(self, *, high: bool) -> None:
        if self.waiting:
            correct = self.waiting.popleft().high == high
            self.right += correct
            self.wrong += not correct

    def _compose(self) -> Message:
        name, limit, unit = self._rng.choice(READINGS)
        high = self._rng.random() < 0.5
        margin = math.ceil(limit * self._rng.uniform(0.05, 0.4))
        value = limit + margin if high else limit - margin
        text = f"{name} is {value} {unit}. The limit is {limit} {unit}."
        return Message(text, high, self._time_s + MESSAGE_LIFE_S)


class Tank:
    """A level to keep within BAND. A disturbance changes the leak, or stops a pump for a while."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._arrivals = Arrivals(rng)
        self.level = 0.5
        self.leak = 0
        self.running = [False] * len(PUMP_FLOWS)
        self.repair_s = [0.0] * len(PUMP_FLOWS)

    @property
    def flow(self) -> int:
        return sum(f for f, on in zip(PUMP_FLOWS, self.running, strict=True) if on) - self.leak

    @property
    def in_band(self) -> bool:
        return BAND[0] <= self.level <= BAND[1]

    @property
    def demanding(self) -> bool:
        return self.flow != 0 or not self.in_band

    def step(self, rate_hz: float, step_s: float) -> None:
        self.level = min(max(self.level + self.flow * LEVEL_PER_FLOW_S * step_s, 0.0), 1.0)
        self.repair_s = [max(left_s - step_s, 0.0) for left_s in self.repair_s]
        for _ in range(self._arrivals.count(rate_hz, step_s)):
            self._disturb()

    def toggle(self, pump: int) -> None:
        self.running[pump] = not self.running[pump] and not self.repair_s[pump]

    def _disturb(self) -> None:
        running = [pump for pump, on in enumerate(self.running) if on]
        if running and self._rng.random() < PUMP_FAILURE_SHARE:
            pump = self._rng.choice(running)
            self.running[pump], self.repair_s[pump] = False, PUMP_REPAIR_S
        else:
            self.leak = self._rng.choice([leak for leak in LEAKS if leak != self.leak])


class Distractors:
    """Both tasks. One whose rate is zero is put away, and starts afresh when it has a rate."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.inbox: Inbox | None = None
        self.tank: Tank | None = None
        self.attention = 0.0
        self.workload = 0.0

    def step(self, lambda_a: float, lambda_w: float, step_s: float) -> None:
        step_s = min(max(step_s, 0.0), MAX_STEP_S)
        self.inbox = (self.inbox or Inbox(self._rng)) if lambda_a > 0 else None
        self.tank = (self.tank or Tank(self._rng)) if lambda_w > 0 else None
        self.attention = _advance(self.inbox, lambda_a, step_s, self.attention)
        self.workload = _advance(self.tank, lambda_w, step_s, self.workload)


def _advance(task: Inbox | Tank | None, rate_hz: float, step_s: float, demand: float) -> float:
    if task:
        task.step(min(rate_hz, 1.0), step_s)  # The mission file's own limit.
    target = float(task is not None and task.demanding)
    return target + (demand - target) * math.exp(-step_s / MEMORY_S)
