"""A simulated rover's work, and how it is judged."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Subtask:
    id: str = ""
    name: str = ""
    task_type: str = ""
    difficulty: float = 0.0
    status: str = ""
    attempt: int = 0
    goal: tuple[float, ...] = ()
    tolerance_m: float = 0.0
    timeout_s: float = 0.0
    seed: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Plan:
    stamp_s: float = 0.0
    rover: str = ""
    subtasks: tuple[Subtask, ...] = ()
    current: int = 0
    lap: int = 0
    finished: bool = False
    fault: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Verdict:
    stamp_s: float = 0.0
    rover: str = ""
    subtask_id: str = ""
    attempt: int = 0
    status: str = ""
    reason: str = ""
    score: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Mobility:
    stamp_s: float = 0.0
    tilt_rad: float = 0.0
    slip: float = 0.0
    tilt_warning: bool = False
    slip_warning: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolState:
    stamp_s: float = 0.0
    subtask_id: str = ""
    attempt: int = 0
    lease_id: int = 0
    task_type: str = ""
    reach_m: float = 0.0
    x: float = 0.0
    y: float = 0.0
    angle_rad: float = 0.0
    done: bool = False
    outline: tuple[float, ...] = ()
    jaw_gap_m: float = 0.0
    jaw_width_m: float = 0.0
    contact_rad: tuple[float, ...] = ()
    grip_offset_m: float = 0.0
    funnel_radius_m: float = 0.0
    wind_mps: tuple[float, ...] = ()
    wind_age_s: float = 0.0
    drift_s: float = 0.0
    plume: tuple[float, ...] = ()
    captured: float = 0.0
    tool_pose: tuple[float, ...] = ()
    commanded_mps: float = 0.0
    finger_gap_m: float = 0.0
    gripping: bool = False
    props: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class SiteMap:
    stamp_s: float = 0.0
    size_m: float = 0.0
    png: bytes = b""
