"""The `rovers` and `operators` sections."""

from dataclasses import dataclass
from typing import Annotated

from assist_common.errors import InputError
from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.sources import Source
from assist_common.records import AUTONOMY
from assist_common.settings import Name, Range, Text

Rate = Annotated[float, Range(0, 1)]


@dataclass(frozen=True, kw_only=True)
class Rover:
    id: Name
    external: bool = False  # A team's own robot: only the control router is started for it.
    priority: Annotated[float, Range(0.01, 100)] = 1.0
    max_speed_mps: Annotated[float, Range(0.01, 20)] = 0.8
    max_turn_rps: Annotated[float, Range(0.01, 10)] = 0.8
    cmd_vel_stamped: bool = False
    picture_slow_s: Annotated[float, Range(0.05, 3600)] = 1.0  # Of age, beyond the link's delay.
    picture_stop_s: Annotated[float, Range(0.05, 3600)] = 2.0
    creep_speed_mps: Annotated[float, Range(0, 20)] = 0.1  # Without a picture; 0 forbids it.

    def __post_init__(self) -> None:
        if self.picture_stop_s < self.picture_slow_s:
            raise InputError(
                f"picture_stop_s: {self.picture_stop_s:g} is below picture_slow_s, "
                f"{self.picture_slow_s:g}; raise it"
            )


@dataclass(frozen=True, kw_only=True)
class Operator:
    id: Name
    name: Text = ""
    location: Text = "habitat"
    link_delay_s: Annotated[float, Range(0, 60)] = 0.0  # One way.
    qualifications: tuple[Name, ...] | None = None  # Task types; None means all.
    interruption_cost_s: Annotated[float, Range(0, 86_400)] = 0.0
    min_gap_s: Annotated[float, Range(0, 86_400)] = 0.0
    max_per_hour: Annotated[int, Range(1, 100_000)] | None = None
    lambda_a: Rate = 0.0
    lambda_w: Rate = 0.0
    simulated: SimulatedSettings | None = None
    sources: Annotated[tuple[Source, ...], Range(0, 32)] = ()

    def __post_init__(self) -> None:
        if self.id == AUTONOMY:
            raise InputError(f"id: {AUTONOMY} stands for the rover itself; choose another")
