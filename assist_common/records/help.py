"""A request for help, from the asking to its outcome."""

from dataclasses import dataclass, field

from assist_common.records.paths import DrawnPath
from assist_common.states import Way

_NO_PATH = DrawnPath()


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

    @property
    def is_for_arm(self) -> bool:
        """Then it is the arm that failed, even if the operator may also move the base."""
        return Way.ARM in self.modes


@dataclass(frozen=True, kw_only=True, slots=True)
class Refusal:
    stamp_s: float = 0.0
    request_id: str = ""
    rover: str = ""
    reason: str = ""
    code: str = ""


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
    path: DrawnPath = _NO_PATH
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
