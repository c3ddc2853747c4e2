"""What a mode of help provides, and what it is given."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assist_common.mission.team import Rover
from assist_common.records import Command, HelpRequest, Reply, Suggestion, Ticket
from assist_tasks.base import Task, Work
from assist_tasks.ground import Ground
from teleop_ui.operator.controls import Stick
from teleop_ui.operator.seat import Seat
from teleop_ui.operator.situation import Situation
from teleop_ui.operator.video import Video
from teleop_ui.screen.parts import Button, Part
from teleop_ui.words import Status


@dataclass(frozen=True)
class Hand:
    """The operator's input at one moment."""

    stick: Stick
    creeping: bool
    attended: bool  # The panel has the keyboard.
    free: bool  # The request is theirs to act on, and they are writing no note.
    driving: bool
    subject: str  # The `aim` of a button that answers.
    slow: bool = False  # These two are held, or switched on by their buttons.
    twisted: bool = False


@dataclass(frozen=True)
class Job:
    """What a simulated operator is to do, and where."""

    seat: Seat
    ticket: Ticket
    task: Task
    ground: Ground
    rover: Rover
    rng: np.random.Generator


class HelpMode(ABC):
    """One for each offer. The console decides when input counts, and the mode what it means."""

    moves = False  # Its input moves the robot. Otherwise it makes an answer.
    numbered = False  # The number keys are its own, and not the tank's.
    works_on_offer = False  # A simulated operator begins without waiting for the lease.
    six_axes = False
    edits: tuple[str, ...] = ()  # Its own actions.
    bindings: Mapping[str, str] = {}  # Keys that mean something else in it.
    pad: Mapping[str, str] = {}  # What the gamepad's further buttons do.

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.edited_s = -math.inf  # Only somebody who has seen the screen since may send.
        ticket = situation.seat.ticket
        self.suggestion = ticket.suggestion if ticket and not ticket.number else Suggestion()

    @staticmethod
    @abstractmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        """Whether a request with this question, task and `Ticket.mode` is of this mode."""

    @abstractmethod
    def view(self, hand: Hand) -> list[Part]:
        """What lies between the banner and the keys."""

    @abstractmethod
    def offer(self, ticket: Ticket) -> Status:
        """The banner until the operator accepts."""

    @abstractmethod
    def progress(self, ticket: Ticket, hand: Hand) -> Status:
        """The banner from then on."""

    def keys(self, hand: Hand) -> Mapping[str, str]:
        """The words for each action that can be held."""
        return {}

    @property
    def cameras(self) -> tuple[int, ...]:
        """Those that it shows large."""
        return (self.situation.senses.enlarged,)

    @property
    def oldest_video(self) -> Video:
        """Of those, and the first."""
        videos = (self.situation.senses.videos[camera] for camera in (0, *self.cameras))
        return max(videos, key=lambda video: video.excess_s)

    @property
    def answer(self) -> Reply | None:
        """What Enter would send."""
        return None

    @property
    def runs_on(self) -> bool:
        """Whether the robot is at something that takes no held key."""
        return False

    @property
    def ready_edit(self) -> str:
        """The edit that Enter makes, if any."""
        return ""

    @property
    def begun(self) -> bool:
        """Whether the operator has begun to answer, which accepts the offer."""
        return self.answer is not None and not self.suggested

    @property
    def suggested(self) -> bool:
        """Whether the answer is still the suggestion that was filled in."""
        return False

    @property
    def source(self) -> str:
        return self.suggestion.source if self.suggested else ""

    @property
    def approval(self) -> str:
        """What to tell the operator while it is."""
        source, why = self.suggestion.source, self.suggestion.why
        return f"The {source} suggests this, {why}. Press Enter to approve it, or change it."

    @property
    def aim(self) -> object:
        """When this changes, input that was already on its way is ignored."""
        return self.suggestion.source

    def buttons(self, hand: Hand) -> list[Button]:
        """Those beside the keys that can be held."""
        return []

    def edit(self, action: str) -> None:
        """One of `edits`, or the trigger."""
        return

    def query(self, action: str) -> Status | None:
        """What the operator must confirm before this edit is made."""
        return None

    def command(self, hand: Hand) -> Command:
        """What the robot is to do, in a mode that `moves`."""
        return Command()

    def rest(self, behind_s: float) -> Command:
        """What it is told while input does not count. `behind_s` is finite if a link is why."""
        return Command()

    def note_sent(self, command: Command) -> None:
        """What the robot was in fact told, in such a mode."""
        return

    def steer(self, hand: Hand) -> None:
        """Follow the arrows or the stick, with what is not the robot."""
        return

    def choose(self, index: int) -> None:
        """A number key, counted from 0."""
        return

    def pick(self, x: float, y: float, pane: str) -> None:
        """A click on a pane that is `picking`."""
        return

    @staticmethod
    def simulated(job: Job) -> Work | None:
        """A simulated operator's hands. With none, it declines."""
        return None
