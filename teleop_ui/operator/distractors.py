"""The paper's two side tasks, and the attention and workload that they demand.

Events come with exponential gaps. Each indicator is the share of recent time, weighted by
exp(-age / MEMORY_S), for which its task was waiting for the operator.
"""

import math
from collections import deque
from dataclasses import dataclass
from random import Random

from assist_common.records import Event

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
    came_s: float


class Inbox:
    """Messages to classify: a reading over its limit is of high priority."""

    def __init__(self, rng: Random) -> None:
        self.events: list[Event] = []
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
        for _ in range(self._arrivals.count(rate_hz, step_s)):
            self.waiting.append(new := self._compose())
            self.events.append(
                Event(kind=f"message_{'high' if new.high else 'low'}", text=new.text)
            )
        while len(self.waiting) > MAX_MESSAGES or (
            self.waiting and self.waiting[0].came_s + MESSAGE_LIFE_S <= self._time_s
        ):
            self._end_first("missed")
            self.missed += 1

    def classify(self, *, high: bool) -> None:
        if self.waiting and self.waiting[0].high == high:
            self._end_first("right")
            self.right += 1
        elif self.waiting:
            self._end_first("wrong")
            self.wrong += 1

    def put_away(self) -> None:
        while self.waiting:
            self._end_first("dropped")

    def _end_first(self, how: str) -> None:
        message = self.waiting.popleft()
        waited_s = round(self._time_s - message.came_s, 3)
        self.events.append(Event(kind=f"message_{how}", text=message.text, value=waited_s))

    def _compose(self) -> Message:
        name, limit, unit = self._rng.choice(READINGS)
        high = self._rng.random() < 0.5
        margin = math.ceil(limit * self._rng.uniform(0.05, 0.4))
        value = limit + margin if high else limit - margin
        text = f"{name} is {value} {unit}. The limit is {limit} {unit}."
        return Message(text, high, self._time_s)


class Tank:
    """A level to keep within BAND. A disturbance changes the leak, or stops a pump for a while."""

    def __init__(self, rng: Random) -> None:
        self.events: list[Event] = []
        self._rng = rng
        self._arrivals = Arrivals(rng)
        self._out_s: float | None = None  # How long the level has been out of its band.
        self._farthest = self.level = 0.5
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
        if self.in_band:
            self._end_excursion("back")
        elif self._out_s is None:
            self._out_s, self._farthest = 0.0, self.level
            self._note("out", "high" if self.level > BAND[1] else "low")
        else:
            self._out_s += step_s
            self._farthest = max(self._farthest, self.level, key=lambda level: abs(level - 0.5))

    def toggle(self, pump: int) -> None:
        self.running[pump] = not self.running[pump] and not self.repair_s[pump]
        self._note("pump", f"pump {pump + 1} {'on' if self.running[pump] else 'off'}")

    def put_away(self) -> None:
        self._end_excursion("dropped")

    def _end_excursion(self, how: str) -> None:
        if self._out_s is not None:
            self._note(how, f"{self._farthest:.3f}", self._out_s)
            self._out_s = None

    def _note(self, what: str, text: str, value: float | None = None) -> None:
        value = self.level if value is None else value
        self.events.append(Event(kind=f"tank_{what}", text=text, value=round(value, 3)))

    def _disturb(self) -> None:
        running = [pump for pump, on in enumerate(self.running) if on]
        if running and self._rng.random() < PUMP_FAILURE_SHARE:
            pump = self._rng.choice(running)
            self.running[pump], self.repair_s[pump] = False, PUMP_REPAIR_S
            self._note("disturbed", f"pump {pump + 1} failed")
        else:
            self.leak = self._rng.choice([leak for leak in LEAKS if leak != self.leak])
            self._note("disturbed", f"leak {self.leak}")


class Distractors:
    """Both tasks. One whose rate is zero is put away, and starts afresh when it has a rate."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self.inbox: Inbox | None = None
        self.tank: Tank | None = None
        self.attention = 0.0
        self.workload = 0.0

    def step(self, lambda_a: float, lambda_w: float, step_s: float) -> list[Event]:
        """Returns what has happened in both since the last step."""
        before: list[Inbox | Tank | None] = [self.inbox, self.tank]
        step_s = min(max(step_s, 0.0), MAX_STEP_S)
        self.inbox = (self.inbox or Inbox(self._rng)) if lambda_a > 0 else None
        self.tank = (self.tank or Tank(self._rng)) if lambda_w > 0 else None
        self.attention = _advance(self.inbox, lambda_a, step_s, self.attention)
        self.workload = _advance(self.tank, lambda_w, step_s, self.workload)
        events: list[Event] = []
        for task in filter(None, [*before, self.inbox, self.tank]):
            if task not in (self.inbox, self.tank):
                task.put_away()
            events, task.events = events + task.events, []
        return events


def _advance(task: Inbox | Tank | None, rate_hz: float, step_s: float, demand: float) -> float:
    if task:
        task.step(min(rate_hz, 1.0), step_s)  # The mission file's own limit.
    target = 1.0 if task and task.demanding else 0.0
    return target + (demand - target) * math.exp(-step_s / MEMORY_S)
