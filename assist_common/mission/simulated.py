"""An operator's `simulated` section."""

from dataclasses import dataclass, field
from typing import Annotated

from assist_common.settings import Name, Range, Share


@dataclass(frozen=True, kw_only=True)
class SimulatedSettings:
    skill: dict[Name, Share] = field(default_factory=dict)  # By task type; 0.5 where not given.
    attention: Share = 0.3  # The usual demand on it: higher is more distracted.
    workload: Share = 0.3
    variation: Share = 0.2  # Standard deviation of both demands over time.
    sensitivity: Share = 0.5  # How much the demands cost this operator.
    stamina_s: Annotated[float, Range(1, 10**7)] = 1800.0  # The time constant of fatigue.
    indicator_noise: Share = 0.0  # Standard deviation of each published reading of a demand.
    indicator_lag_s: Annotated[float, Range(0, 3600)] = 0.0  # The readings' time constant.
