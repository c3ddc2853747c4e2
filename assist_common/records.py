"""The messages of assist_msgs as plain values, so that logic needs no ROS.

Fields and their meaning are those of `assist_msgs/msg`, but `stamp` is `stamp_s`, on the mission
clock, and `operator_id` is `operator`.
"""

from dataclasses import dataclass, field

from assist_common.states import Ending

FORMAT_VERSION = 2
AUTONOMY = "autonomy"
SCORED_ENDINGS = frozenset({Ending.RECOVERED, Ending.INCOMPLETE})


@dataclass(frozen=True, kw_only=True, slots=True)
class HelpRequest:
    stamp_s: float = 0.0
    id: str = ""
    rover: str = ""
    task_type: str = ""
    difficulty: float = 0.0
    reason: str = ""
    goal: tuple[float, ...] = ()
    position: tuple[float, ...] = ()
    subtask_id: str = ""
    failure: str = ""
    priority: float = 0.0
    kind: str = ""
    choices: tuple[str, ...] = ()
    picture: bytes = b""
    scores_later: bool = False
    score_within_s: float = 0.0
    modes: tuple[str, ...] = ()
    site: str = ""
    opened_by: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Candidate:
    operator: str = ""
    indicator_names: tuple[str, ...] = ()
    indicator_values: tuple[float, ...] = ()
    estimate: float = 0.0
    uncertainty: float = 0.0
    probability: float = 0.0
    mode: str = ""
    modes: tuple[str, ...] = ()
    round_trip_s: float = 0.0
    bits_per_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Decision:
    stamp_s: float = 0.0
    id: int = 0
    request_id: str = ""
    rover: str = ""
    task_type: str = ""
    difficulty: float = 0.0
    operator: str = ""
    simulated: bool = False
    policy: str = ""
    method: str = ""
    why: str = ""
    candidates: tuple[Candidate, ...] = ()
    lessons: int = 0
    batch: int = 0
    batch_size: int = 0
    weight: float = 0.0
    mode: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class DrawnPath:
    points: tuple[float, ...] = ()
    backwards: tuple[bool, ...] = ()
    heading: tuple[float, ...] = ()
    origin: tuple[float, ...] = ()
    odometry: tuple[float, ...] = ()
    token: str = ""
    echo_s: float = 0.0
    picture_age_s: float = 0.0
    hand_back: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class PathReport:
    stamp_s: float = 0.0
    rover: str = ""
    request_id: str = ""
    operator: str = ""
    lease_id: int = 0
    number: int = 0
    state: str = ""
    code: str = ""
    reason: str = ""
    position: tuple[float, ...] = ()
    done_m: float = 0.0
    length_m: float = 0.0
    path: DrawnPath = field(default_factory=DrawnPath)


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
class Reply:
    stamp_s: float = 0.0
    operator: str = ""
    lease_id: int = 0
    answer: str = ""
    request_id: str = ""
    rover: str = ""
    choice: str = ""
    point: tuple[float, ...] = ()
    note: str = ""
    mode: str = ""
    number: int = 0
    path: DrawnPath = field(default_factory=DrawnPath)
    keep_out: tuple[float, ...] = ()
    source: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Outcome:
    stamp_s: float = 0.0
    id: int = 0
    request_id: str = ""
    decision_id: int = 0
    rover: str = ""
    task_type: str = ""
    operator: str = ""
    simulated: bool = False
    ending: str = ""
    final: bool = False
    score: float = 0.0
    duration_s: float = 0.0
    pickup_s: float = 0.0
    charged_s: float = 0.0
    reward: float = 0.0
    lesson: int = 0
    reply: Reply = field(default_factory=Reply)
    mode: str = ""
    site: str = ""
    free_s: float = 0.0
    source: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Score:
    stamp_s: float = 0.0
    request_id: str = ""
    rover: str = ""
    lease_id: int = 0
    score: float = 0.0
    complete: bool = False
    withdrawn: bool = False


@dataclass(frozen=True, kw_only=True, slots=True)
class Suggestion:
    stamp_s: float = 0.0
    request_id: str = ""
    rover: str = ""
    source: str = ""
    why: str = ""
    path: DrawnPath = field(default_factory=DrawnPath)
    choice: str = ""
    point: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Ticket:
    request: HelpRequest
    state: str = ""
    operator: str = ""
    lease_id: int = 0
    deadline_s: float = 0.0
    note: str = ""
    mode: str = ""
    modes: tuple[str, ...] = ()
    number: int = 0
    round_trip_s: float = 0.0
    path: DrawnPath = field(default_factory=DrawnPath)
    suggestion: Suggestion = field(default_factory=Suggestion)


@dataclass(frozen=True, kw_only=True, slots=True)
class Board:
    stamp_s: float = 0.0
    tickets: tuple[Ticket, ...] = ()
    paused: bool = False
    halted: tuple[str, ...] = ()
    recoveries: int = 0
    frozen: bool = False
    damage: str = ""
    selector_id: str = ""
    serial: int = 0
    clock_s: float = 0.0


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


@dataclass(frozen=True, kw_only=True, slots=True)
class SiteMap:
    stamp_s: float = 0.0
    size_m: float = 0.0
    png: bytes = b""


@dataclass(frozen=True, kw_only=True, slots=True)
class Samples:
    stamp_s: float = 0.0
    signal: str = ""
    values: tuple[float, ...] = ()
    period_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Indicator:
    name: str = ""
    missing: bool = False
    value: float = 0.0
    age_s: float = 0.0
    quality: float = 0.0
    baseline: float = 0.0
    note: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Indicators:
    stamp_s: float = 0.0
    operator: str = ""
    simulated: bool = False
    indicators: tuple[Indicator, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Briefing:
    stamp_s: float = 0.0
    step: int = 0
    phase: str = ""
    text: str = ""
    can_continue: bool = False
    trials_done: int = 0
    trials: int = 0
    lambda_a: float = 0.0
    lambda_w: float = 0.0
    options: tuple[str, ...] = ()
    low: str = ""
    high: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Stop:
    stamp_s: float = 0.0
    owner: str = ""
    rover: str = ""
    origin: str = ""
    number: int = 0
    cause: str = ""
    reason: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Release:
    stamp_s: float = 0.0
    sender: str = ""
    stops: tuple[Stop, ...] = ()
    name: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Stops:
    stamp_s: float = 0.0
    stops: tuple[Stop, ...] = ()
    lifted: tuple[Stop, ...] = ()
    answered: tuple[str, ...] = ()
    selector_id: str = ""
    serial: int = 0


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
class Refusal:
    stamp_s: float = 0.0
    request_id: str = ""
    rover: str = ""
    reason: str = ""
    code: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    stamp_s: float = 0.0
    operator: str = ""
    console: str = ""
    turn: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    stamp_s: float = 0.0
    operator: str = ""
    kind: str = ""
    text: str = ""
    value: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Sitting:
    stamp_s: float = 0.0
    subjects: tuple[str, ...] = ()
    phase: str = ""
    paused: bool = False
    trials_done: int = 0
    trials: int = 0
    block: int = 0
    policy: str = ""
    redoable: tuple[int, ...] = ()
    log: tuple[Event, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Precedent:
    stamp_s: float = 0.0
    task_type: str = ""
    reason: str = ""
    operator: str = ""
    done: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Earlier:
    stamp_s: float = 0.0
    request_id: str = ""
    rover: str = ""
    count: int = 0
    requests: tuple[Precedent, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Link:
    rover: str = ""
    connected: bool = False
    round_trip_s: float = 0.0
    jitter_s: float = 0.0
    bits_per_s: float = 0.0
    address: str = ""
    duplicate: str = ""
    agent: str = ""
    since_s: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Links:
    stamp_s: float = 0.0
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Look:
    stamp_s: float = 0.0
    camera: int = 0
    viewer: str = ""
    level: int = 0
    h264: bool = False
    key: bool = False
    recording: bool = False
    seen: int = 0


@dataclass(frozen=True, kw_only=True, slots=True)
class Footage:
    stamp_s: float = 0.0
    stamped: bool = True
    serial: int = 0
    camera: int = 0
    stream: int = 0
    number: int = 0
    h264: bool = False
    key: bool = False
    past: bool = False
    width: int = 0
    height: int = 0
    data: bytes = b""


@dataclass(frozen=True, kw_only=True, slots=True)
class Spot:
    id: int = 0
    site: str = ""
    frame: str = ""
    kind: str = ""
    centre: tuple[float, ...] = ()
    radius_m: float = 0.0
    strength: float = 0.0
    text: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Spots:
    stamp_s: float = 0.0
    spots: tuple[Spot, ...] = ()
