"""Who and what takes part in a run, and what the supervisor tells them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Estimate:
    task_type: str = ""
    estimate: float = 0.0
    uncertainty: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Member:
    id: str = ""
    name: str = ""
    location: str = ""
    simulated: bool = False
    state: str = ""
    link_delay_s: float = 0.0
    lambda_a: float = 0.0
    lambda_w: float = 0.0
    recoveries: int = 0
    estimates: tuple[Estimate, ...] = ()
    sites: tuple[str, ...] = ()
    round_trip_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class RoverInfo:
    id: str = ""
    simulated: bool = False
    odom_topic: str = ""
    camera_topics: tuple[str, ...] = ()
    camera_names: tuple[str, ...] = ()
    camera_types: tuple[str, ...] = ()
    scan_topic: str = ""
    map_topic: str = ""
    pose_topic: str = ""
    battery_topic: str = ""
    speed_mps: float = 0.0
    side_mps: float = 0.0
    turn_rps: float = 0.0
    acceleration_mps2: float = 0.0
    turn_acceleration_rps2: float = 0.0
    scan_pose: tuple[float, ...] = ()
    site: str = ""
    remote: bool = False
    fix_topic: str = ""
    has_arm: bool = False
    wrist_camera: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class SiteInfo:
    id: str = ""
    name: str = ""
    time_zone: str = ""
    map_tiles: str = ""
    map_credit: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Trust:
    rover: str = ""
    task_type: str = ""
    allowed: bool = False
    alone: int = 0
    approved: int = 0
    successes: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Roster:
    stamp_s: float = 0.0
    operators: tuple[Member, ...] = ()
    rovers: tuple[str, ...] = ()
    robots: tuple[RoverInfo, ...] = ()
    sites: tuple[SiteInfo, ...] = ()
    has_apprentice: bool = False
    trust: tuple[Trust, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class RunInfo:
    stamp_s: float = 0.0
    format_version: int = 0
    name: str = ""
    sim_time: bool = False
    seed: int = 0
    policy: str = ""
    policy_settings: str = ""
    prior_lessons: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Presence:
    stamp_s: float = 0.0
    operator: str = ""
    available: bool = False
    sites: tuple[str, ...] = ()
    round_trip_s: float = 0.0
    echo_s: float = 0.0
    bits_per_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    stamp_s: float = 0.0
    operator: str = ""
    console: str = ""
    turn: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Instruction:
    stamp_s: float = 0.0
    sender: str = ""
    action: str = ""
    rover: str = ""
    request_id: str = ""
    operator: str = ""
    id: str = ""
    reason: str = ""
    name: str = ""
    task_type: str = ""
    point: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Receipt:
    stamp_s: float = 0.0
    id: str = ""
    sender: str = ""
    action: str = ""
    refusal: str = ""
