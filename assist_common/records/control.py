"""What a control router hears and tells."""

from dataclasses import dataclass

from assist_common.records.stops import Stop


@dataclass(frozen=True, kw_only=True, slots=True)
class Command:
    stamp_s: float = 0.0
    sender: str = ""
    lease_id: int = 0
    sequence: int = 0
    input_age_s: float = 0.0
    drive: float = 0.0
    turn: float = 0.0
    tool_x: float = 0.0
    tool_y: float = 0.0
    tool_turn: float = 0.0
    trigger: bool = False
    picture_age_s: float = 0.0
    creep: bool = False
    side: float = 0.0
    echo_s: float = 0.0
    jog: tuple[float, ...] = ()
    frame: str = ""
    grip: str = ""
    target: tuple[float, ...] = ()
    token: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolCommand:
    stamp_s: float = 0.0
    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0
    trigger: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class ControlState:
    stamp_s: float = 0.0
    rover: str = ""
    mode: str = ""
    operator: str = ""
    lease_id: int = 0
    stale: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class Safety:
    stamp_s: float = 0.0
    rover: str = ""
    nonce: str = ""
    selector_id: str = ""
    knows_stops: bool = False
    stops: tuple[Stop, ...] = ()
    alarms: tuple[str, ...] = ()
    silent_s: float = 0.0
    has_odometry: bool = False
    cut_off: bool = False
    has_camera: bool = False
    picture_slow_s: float = 0.0
    picture_stop_s: float = 0.0
    creep_share: float = 0.0
    picture_age_s: float = 0.0
    picture_fault: str = ""
    clock_s: float = 0.0
    round_trip_s: float = 0.0
    blind_m: float = 0.0
    path_max_m: float = 0.0
    path_token: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class RobotShape:
    stamp_s: float = 0.0
    rover: str = ""
    length_m: float = 0.0
    width_m: float = 0.0
    pixels: tuple[int, ...] = ()
    lens: tuple[float, ...] = ()
    distortion: tuple[float, ...] = ()
    camera_pose: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class ArmState:
    stamp_s: float = 0.0
    rover: str = ""
    tool_pose: tuple[float, ...] = ()
    camera_pose: tuple[float, ...] = ()
    mount: tuple[float, ...] = ()
    pixels: tuple[int, ...] = ()
    lens: tuple[float, ...] = ()
    box_m: tuple[float, ...] = ()
    speed_mps: float = 0.0
    turn_rps: float = 0.0
    joint_names: tuple[str, ...] = ()
    joints: tuple[float, ...] = ()
    grip: str = ""
    opening: float = 0.0
    warnings: tuple[str, ...] = ()
    held: str = ""
    token: str = ""
    target: tuple[float, ...] = ()
    distortion: tuple[float, ...] = ()
    speed_share: float = 0.0
    step_max_m: float = 0.0
    holding: bool = False
    step: str = ""
    note: str = ""
    velocity: tuple[float, ...] = ()
