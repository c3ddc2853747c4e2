"""The `rovers` and `operators` sections."""

import math
from dataclasses import dataclass, fields
from typing import Annotated, Literal

from assist_common.errors import InputError
from assist_common.mission.arm import Arm
from assist_common.mission.camera import Camera
from assist_common.mission.robot_model import ModelSettings
from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.sources import Source, TopicName
from assist_common.records import AUTONOMY
from assist_common.settings import Name, Range, Text
from assist_common.states import Way

Limit = Annotated[float, Range(0.01, 100)] | None
Rate = Annotated[float, Range(0, 1)]


@dataclass(frozen=True, kw_only=True)
class Rover:
    id: Name
    external: bool = False  # A team's own robot: only the control router is started for it.
    remote: bool = False  # It comes by agent, which holds its router. It is external too.
    site: Name | None = None
    priority: Annotated[float, Range(0.01, 100)] = 1.0
    max_speed_mps: Annotated[float, Range(0.01, 20)] = 0.8
    max_turn_rps: Annotated[float, Range(0.01, 10)] = 0.8
    cmd_vel_stamped: bool = False
    picture_slow_s: Annotated[float, Range(0.05, 3600)] = 1.0  # Of age, beyond the link's delay.
    picture_stop_s: Annotated[float, Range(0.05, 3600)] = 2.0
    creep_speed_mps: Annotated[float, Range(0, 20)] = 0.1  # Without a picture; 0 forbids it.
    max_side_mps: Annotated[float, Range(0, 20)] = 0.0
    operator_speed_mps: Limit = None  # None leaves operators the robot's own limit.
    operator_turn_rps: Limit = None
    operator_acceleration_mps2: Limit = None
    operator_turn_acceleration_rps2: Limit = None
    blind_m: Annotated[float, Range(0.01, 1000)] = 0.5  # Driven in one round trip, at most.
    path_max_m: Annotated[float, Range(0, 1000)] = 40.0  # 0 forbids paths.
    path_max_age_s: Annotated[float, Range(1, 3600)] = 30.0
    path_max_tilt_rad: Annotated[float, Range(0.01, 1.5)] = 0.5
    length_m: Annotated[float, Range(0.05, 50)] = 1.2  # With the width, the Mars rover's.
    width_m: Annotated[float, Range(0.05, 50)] = 0.9
    model: ModelSettings | None = None  # Of a simulated robot; None is the Mars rover.
    scanner: bool = False  # Gives a simulated robot a laser.
    on_expiry: Literal["hold", "resume"] = "hold"
    on_lost_link: Literal["rest", "continue"] = "rest"
    autonomy_topic: TopicName | None = None
    cmd_vel_topic: TopicName | None = None
    odom_topic: TopicName | None = None
    scan_topic: TopicName | None = None
    scan_pose: Annotated[tuple[float, ...], Range(6, 6)] | None = None  # None takes it from tf.
    map_topic: TopicName | None = None
    pose_topic: TopicName | None = None  # In the map's frame; None takes the odometry's pose.
    battery_topic: TopicName | None = None
    fix_topic: TopicName | None = None
    cameras: Annotated[tuple[Camera, ...], Range(0, 8)] | None = None
    arm: Arm | None = None  # A simulated rover gets its own if the mission's tasks need it.

    def __post_init__(self) -> None:
        if self.remote:
            object.__setattr__(self, "external", True)
        if self.scanner and self.external:
            raise InputError("scanner: only for a simulated robot; give yours a scan_topic")
        if self.scanner:
            object.__setattr__(self, "scan_topic", f"{self.id}/scan")
            object.__setattr__(self, "scan_pose", (0.0,) * 6)
        named = [f.name for f in fields(self) if f.name.endswith("_topic") or f.name == "cameras"]
        for key in (*named, "max_side_mps", "scan_pose"):
            if getattr(self, key) and not (self.external or (self.scanner and "scan" in key)):
                raise InputError(f"{key}: only for your own robot; add external: true")
        if self.model and self.external:
            raise InputError("model: only for a simulated robot; remove it, or `external`")
        if self.autonomy_topic and self.autonomy_topic.strip("/") == self.cmd_vel.strip("/"):
            raise InputError(
                f"autonomy_topic: {self.cmd_vel} is where the router sends its commands; "
                "give it another cmd_vel_topic, such as /cmd_vel_base, and remap the base to that"
            )
        if self.picture_stop_s < self.picture_slow_s:
            raise InputError(
                f"picture_stop_s: {self.picture_stop_s:g} is below picture_slow_s, "
                f"{self.picture_slow_s:g}; raise it"
            )

    def lack_for(self, modes: tuple[str, ...]) -> str:
        """Why it cannot be helped in all these modes; empty if it can. Mars has planar tools."""
        if Way.ARM in modes and self.external and not self.arm:
            return f"it asks for the mode {Way.ARM}, but its entry has no `arm`; see docs/arm.md"
        return ""

    @property
    def cmd_vel(self) -> str:
        return self.cmd_vel_topic or f"{self.id}/cmd_vel"

    @property
    def operator_limits(self) -> tuple[float, float, float]:
        """What an operator's full stick asks for: forwards, sideways and turning."""
        speed_mps = min(self.operator_speed_mps or math.inf, self.max_speed_mps)
        turn_rps = min(self.operator_turn_rps or math.inf, self.max_turn_rps)
        return speed_mps, min(self.max_side_mps, self.operator_speed_mps or math.inf), turn_rps


@dataclass(frozen=True, kw_only=True)
class Operator:
    id: Name
    name: Text = ""
    location: Text = ""
    sites: Annotated[tuple[Name, ...], Range(0, 1000)] = ()  # Those that they serve; none is all.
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
            raise InputError(f"id: {AUTONOMY} stands for the robot itself; choose another")
