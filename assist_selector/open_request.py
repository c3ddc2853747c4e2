"""One request, from its arrival until it closes."""

from dataclasses import dataclass, field

from assist_common.records import Decision, DrawnPath, HelpRequest, Reply, Suggestion
from assist_common.request_key import RequestKey, key_of
from assist_common.states import LEASE_STATES, QUESTION_KINDS, Answer, TicketState, Way

_NO_REPLY, _NO_PATH, _NO_SUGGESTION = Reply(), DrawnPath(), Suggestion()


@dataclass
class OpenRequest:
    """Its times are moved on by each outage, so that no deadline or duration holds one."""

    request: HelpRequest
    opened_s: float
    state: TicketState = TicketState.QUEUED
    decision: Decision | None = None
    offered_s: float = 0.0
    accepted_s: float | None = None
    finished_s: float | None = None
    passed_s: dict[str, float] = field(default_factory=dict)  # When each operator let it go.
    worked_on: bool = False  # An earlier lease may have done part of the job.
    disturbed: bool = False  # An outage fell in this offer or lease.
    note: str = ""  # From the operator who last passed it on, or why a path came back.
    reply: Reply = _NO_REPLY  # That with which the operator handed back.
    mode: str = ""
    path: DrawnPath = _NO_PATH  # The lease's latest, and its number.
    number: int = 0
    keep_out: tuple[float, ...] = ()
    freed_s: float | None = None  # Since when a path has left the operator free.
    earlier_free_s: float = 0.0  # For how long the lease's earlier paths did.
    suggestion: Suggestion = _NO_SUGGESTION
    held_until_s: float = 0.0  # For the apprentice's word.
    source: str = ""  # Of the suggestion that the path or the answer in force was.
    guided: bool = False  # A suggestion gave this lease a path, an answer or its mode.
    setback: bool = False  # It shows that the apprentice's last path was no help.
    key: RequestKey = field(init=False)

    def __post_init__(self) -> None:
        self.key = key_of(self.request)

    @property
    def is_question(self) -> bool:
        return self.request.kind in QUESTION_KINDS

    @property
    def promises_score(self) -> bool:
        return not self.request.scores_later or self.request.score_within_s > 0

    @property
    def out_of_time(self) -> bool:
        return self.reply.answer == Answer.OUT_OF_TIME

    @property
    def operator(self) -> str:
        return self.decision.operator if self.decision else ""

    @property
    def lease_id(self) -> int:
        return self.decision.id if self.decision else 0

    @property
    def occupies(self) -> bool:
        """Whether its operator is kept from other requests."""
        return self.decision is not None and self.freed_s is None

    def source_of(self, reply: Reply) -> str:
        """A console's word for it counts only if the request has such a suggestion."""
        return reply.source if reply.source == self.suggestion.source else ""

    def free_s(self, now_s: float) -> float:
        """How much of the lease the operator has not had to attend to."""
        if self.freed_s is None:
            return self.earlier_free_s
        return self.earlier_free_s + max((self.finished_s or now_s) - self.freed_s, 0.0)

    def offer(self, decision: Decision) -> None:
        self.state, self.decision, self.mode = TicketState.OFFERED, decision, decision.mode
        self.offered_s = decision.stamp_s

    def hear(self, reply: Reply) -> None:
        """A stored reply. Whatever ends a path early is stored as `cancel_path`."""
        now_s = reply.stamp_s
        if reply.answer in (Answer.PATH, Answer.ANSWERED, Answer.CANCEL_PATH):
            self.source = reply.source
        self.guided |= bool(reply.source)
        match reply.answer:
            case Answer.ACCEPT:
                self.state, self.accepted_s = TicketState.LEASED, self.accepted_s or now_s
                self.earlier_free_s, self.freed_s = self.free_s(now_s), None
            case Answer.SWITCH:
                self.mode = reply.mode
            case Answer.PATH:
                self.state, self.accepted_s = TicketState.FOLLOWING, self.accepted_s or now_s
                self.mode, self.path, self.number = Way.PATH, reply.path, reply.number
                self.freed_s, self.note, self.keep_out = now_s, "", reply.keep_out
            case Answer.CANCEL_PATH:
                self.state, self.note = TicketState.RETURNED, reply.note
            case Answer.PASSED:
                self.note = f"passed on by {reply.operator}: {reply.note}".removesuffix(": ")
            case Answer.ON_SITE:
                pass
            case _:
                self.state, self.finished_s, self.reply = TicketState.SCORING, now_s, reply
                self.accepted_s = self.accepted_s or now_s

    def requeue(self) -> None:
        self.worked_on |= self.accepted_s is not None and not self.is_question
        self.state, self.disturbed, self.reply = TicketState.QUEUED, False, _NO_REPLY
        self.decision = self.accepted_s = self.finished_s = self.freed_s = None
        self.mode, self.path, self.number, self.keep_out = "", _NO_PATH, 0, ()
        self.earlier_free_s, self.source, self.guided = 0.0, "", False
        if self.worked_on:  # The robot may have moved.
            self.suggestion = _NO_SUGGESTION

    def postpone(self, duration_s: float) -> None:
        self.disturbed |= self.state in (TicketState.OFFERED, *LEASE_STATES)
        self.opened_s += duration_s
        self.offered_s += duration_s
        if self.accepted_s is not None:
            self.accepted_s += duration_s
        if self.finished_s is not None:
            self.finished_s += duration_s
        if self.freed_s is not None:
            self.freed_s += duration_s
