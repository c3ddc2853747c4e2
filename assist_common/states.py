"""The words that messages carry. A record's field is plain text, which equals its member here."""

import re
from enum import Enum, auto


class Word(str, Enum):
    """Python 3.11's StrEnum: a member is, and prints as, its name in lower case."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name.lower()

    def __str__(self) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


class TicketState(Word):
    QUEUED = auto()
    OFFERED = auto()
    LEASED = auto()
    FOLLOWING = auto()  # The robot follows a path. The lease holds, and its operator is free.
    RETURNED = auto()  # The path ended early, and its operator is busy with another request.
    SCORING = auto()


class Ending(Word):
    RECOVERED = auto()
    INCOMPLETE = auto()
    DECLINED = auto()
    TIMEOUT = auto()
    LOST = auto()
    REVOKED = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()
    UNSCORED = auto()
    PASSED = auto()
    ON_SITE = auto()
    REFUSED = auto()  # Only from HelpClient, for a Refusal.


class HelpKind(Word):
    DRIVE = auto()
    CHOICE = auto()
    POINT = auto()


class Way(Word):
    """A mode of help."""

    DRIVE = auto()
    PATH = auto()
    ARM = auto()
    CHOICE = auto()
    POINT = auto()


class Grip(Word):
    OPEN = auto()
    CLOSE = auto()


class JogFrame(Word):
    BASE = auto()
    TOOL = auto()
    CAMERA = auto()


class PathState(Word):
    FOLLOWING = auto()
    ARRIVED = auto()
    FAILED = auto()


class PathFault(Word):
    INVALID = auto()
    TOO_LONG = auto()
    TOO_OLD = auto()
    MOVED = auto()
    NO_PICTURE = auto()
    BLIND = auto()  # The odometry or the scan is silent.
    OBSTACLE = auto()
    TILT = auto()
    NO_PROGRESS = auto()
    OFF_PATH = auto()
    STOPPED = auto()
    CANCELLED = auto()
    FOLLOWER = auto()  # Nav2 gave up.


class RefusalCode(Word):
    UNKNOWN_ROBOT = auto()
    INVALID = auto()
    TOO_MANY = auto()


class Mode(Word):
    AUTONOMY = auto()
    OPERATOR = auto()
    PATH = auto()
    WAITING = auto()
    PAUSED = auto()
    HALTED = auto()


class Availability(Word):
    ABSENT = auto()
    AWAY = auto()
    RESTING = auto()
    FREE = auto()
    OFFERED = auto()
    DRIVING = auto()


class Answer(Word):
    ACCEPT = auto()
    DECLINE = auto()
    FINISH = auto()
    ANSWERED = auto()
    PASSED = auto()
    ON_SITE = auto()
    FINISHED = auto()  # The selector's word for a finish that it has stored.
    OUT_OF_TIME = auto()
    CONTINUE = auto()
    SWITCH = auto()
    PATH = auto()
    CANCEL_PATH = auto()
    RETRY = auto()  # The way is clear, so autonomy may try again.


class Action(Word):
    PAUSE = auto()
    UNPAUSE = auto()
    REASSIGN = auto()
    ALLOW_APPRENTICE = auto()
    FORBID_APPRENTICE = auto()
    TAKE_CONTROL = auto()
    GIVE_BACK = auto()  # Closes a request that TAKE_CONTROL opened.
    ACKNOWLEDGE = auto()  # Of an alert, whose `event` is in `request_id`. Not for the selector.
    KEEP_OUT = auto()  # These three are for the site memory.
    FORGET = auto()
    FORGET_ALL = auto()


class SpotKind(Word):
    STUCK = auto()
    KEEP_OUT = auto()
    PATH = auto()
    ANSWER = auto()


class Cause(Word):
    """Of a stop."""

    PRESSED = auto()
    ON_SITE = auto()
    EXPIRED = auto()
    LOST = auto()  # A file of stops was unreadable, so nobody can tell which robots it held.


class Method(Word):
    POLICY = auto()
    JOINT = auto()
    WELCOME = auto()
    OVERRIDE = auto()
    APPRENTICE = auto()
    FALLBACK = auto()  # The policy failed, so the operator was drawn evenly.


class SubtaskStatus(Word):
    QUEUED = auto()
    RUNNING = auto()
    FAILED = auto()
    DONE = auto()
    RECOVERED = auto()
    ABANDONED = auto()


class VerdictStatus(Word):
    DONE = auto()
    FAILED = auto()
    RECOVERED = auto()
    UNRECOVERED = auto()


def option(index: int) -> str:
    """The answer that picks one of a Briefing's options."""
    return f"option {index}"


def option_of(answer: str) -> int | None:
    found = re.fullmatch(r"option ([0-9]{1,3})", answer)
    return int(found[1]) if found else None


class Phase(Word):
    CONSENT = auto()
    INSTRUCTIONS = auto()
    BASELINE = auto()
    PRACTICE = auto()
    TRIAL = auto()
    QUESTIONNAIRE = auto()
    BREAK = auto()
    INTERVAL = auto()  # The processes of the next part are about to start.
    DONE = auto()


MEMORY_ACTIONS = (Action.KEEP_OUT, Action.FORGET, Action.FORGET_ALL)
LEASE_STATES = (TicketState.LEASED, TicketState.FOLLOWING, TicketState.RETURNED)
QUESTION_KINDS = (HelpKind.CHOICE, HelpKind.POINT)
