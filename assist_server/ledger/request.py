"""A request as one row, and how each entry of the journal changes it."""

from typing import NamedTuple

from assist_common.records import SCORED_ENDINGS, Decision, HelpRequest, Outcome, Reply
from assist_common.request_key import RequestKey
from assist_common.states import Answer, Ending, HelpKind
from teleop_ui import words

OPEN = "open"
DROPPED = "dropped"  # A damaged journal lost its end.
ENDINGS: dict[str, str] = {  # Those that a request can have, as opposed to an offer.
    **{each: words.ENDINGS[each] for each in (Ending.RECOVERED, Ending.INCOMPLETE)},
    Ending.UNSCORED: "answered or handed back",
    **{each: words.ENDINGS[each] for each in (Ending.ON_SITE, Ending.EXPIRED, Ending.WITHDRAWN)},
    DROPPED: "its end was lost",
}
_FREEING = (Answer.FINISHED, Answer.ANSWERED, Answer.OUT_OF_TIME)


class Request(NamedTuple):
    """Times are on the mission clock. Those of an open request count up to its latest entry."""

    number: int  # Of the journal's entry that opened it.
    id: str
    robot: str
    task: str
    asked_s: float
    site: str = ""
    reason: str = ""
    failure: str = ""
    x_m: float | None = None
    y_m: float | None = None
    opened_by: str = ""  # Empty if the robot asked.
    mode: str = ""
    operator: str = ""  # The last one to take it.
    helpers: str = ""  # All who took it, with spaces between.
    simulated: bool = False
    offers: int = 0
    wait_s: float = 0.0  # Until somebody first took it.
    human_s: float = 0.0
    downtime_s: float = 0.0  # Until the robot could go on.
    closed: int = 0  # The number of the entry that closed it.
    ended_s: float | None = None
    ending: str = OPEN
    score: float | None = None  # Only the robot's own.
    duration_s: float = 0.0  # Of the last offer.
    answer: str = ""
    notes: str = ""  # One a line, as "OPERATOR: NOTE".
    scores_later: bool = False
    lease: int = 0
    reply: str = ""  # The operator's latest in that lease.

    @property
    def key(self) -> RequestKey:
        return RequestKey(self.robot, self.id)

    @property
    def done(self) -> str:
        """How it ended, in a sentence."""
        if self.ending == Ending.UNSCORED:
            if self.reply == Answer.ANSWERED:
                return f"Answered: {self.answer}"
            if self.reply == Answer.FINISHED:
                return f"Handed back after {self.duration_s:.0f} s"
        text = words.sentence((ENDINGS | words.ENDINGS).get(self.ending, self.ending))
        if self.score is None:
            return text
        return f"{text}, {self.score:.0%} in {self.duration_s:.0f} s"


def opened(number: int, ask: HelpRequest) -> Request:
    x_m, y_m = ask.position[:2] if len(ask.position) > 1 else (None, None)
    return Request(
        number,
        ask.id,
        ask.rover,
        ask.task_type,
        ask.stamp_s,
        site=ask.site,
        reason=ask.reason,
        failure=ask.failure,
        x_m=x_m,
        y_m=y_m,
        opened_by=ask.opened_by,
        mode=ask.kind or HelpKind.DRIVE,
        scores_later=ask.scores_later,
    )


def offered(row: Request, decision: Decision) -> Request:
    return _aged(row, decision.stamp_s)._replace(offers=row.offers + 1, lease=decision.id, reply="")


def replied(row: Request, reply: Reply) -> Request:
    if reply.answer == Answer.DECLINE:
        return row
    note = f"{reply.operator}: {' '.join(reply.note.split())}" if reply.note.strip() else ""
    return _aged(row, reply.stamp_s)._replace(
        operator=reply.operator,
        helpers=" ".join(dict.fromkeys([*row.helpers.split(), reply.operator])),
        reply=reply.answer,
        answer=words.answer(reply),
        notes=f"{row.notes}\n{note}".strip(),
    )


def ended(row: Request, number: int, outcome: Outcome) -> Request:
    """An offer has ended, and perhaps the request with it."""
    row = _aged(row, outcome.stamp_s)._replace(lease=0)
    if row.reply:  # An offer that was declined or missed tied nobody up.
        row = row._replace(
            mode=outcome.mode or row.mode,
            simulated=outcome.simulated,
            human_s=row.human_s + outcome.duration_s - outcome.free_s,
        )
    if not outcome.final:
        return row._replace(reply="")
    return row._replace(
        closed=number,
        ended_s=outcome.stamp_s,
        ending=outcome.ending,
        score=outcome.score if outcome.ending in SCORED_ENDINGS else None,
        duration_s=outcome.duration_s,
    )


def _aged(row: Request, now_s: float) -> Request:
    """A robot that scores later goes on as soon as it has its reply."""
    if row.scores_later and row.reply in _FREEING:
        return row
    age_s = max(now_s - row.asked_s, row.downtime_s)
    return row._replace(downtime_s=age_s, wait_s=row.wait_s if row.helpers else age_s)
