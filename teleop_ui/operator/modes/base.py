"""What a mode of help provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from assist_common.records import Command, HelpRequest, Reply, Ticket
from assist_tasks.base import Task, Work
from teleop_ui.operator.controls import Stick
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.parts import Part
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


class HelpMode(ABC):
    """One for each offer. The console decides when input counts, and the mode what it means."""

    moves = False  # Its input moves the robot. Otherwise it makes an answer.
    numbered = False  # The number keys are its own, and not the tank's.

    def __init__(self, situation: Situation) -> None:
        self.situation = situation

    @staticmethod
    @abstractmethod
    def suits(question: HelpRequest | None, task: Task) -> bool:
        """Whether a request with this question and task is of this mode."""

    @abstractmethod
    def view(self, hand: Hand) -> list[Part]:
        """What lies between the banner and the keys."""

    @abstractmethod
    def offer(self, ticket: Ticket) -> Status:
        """The banner until the operator accepts."""

    @abstractmethod
    def progress(self, ticket: Ticket, hand: Hand) -> Status:
        """The banner from then on."""

    @property
    def keys(self) -> Mapping[str, str]:
        """The words for each action that can be held."""
        return {}

    @property
    def answer(self) -> Reply | None:
        """What Enter would send."""
        return None

    def command(self, hand: Hand) -> Command:
        """What the robot is to do, in a mode that `moves`."""
        return Command()

    def steer(self, hand: Hand) -> None:
        """Follow the arrows or the stick, in a mode that does not."""
        return

    def choose(self, index: int) -> None:
        """A number key, counted from 0."""
        return

    def pick(self, x_m: float, y_m: float) -> None:
        """A click on a pane that is `picking`."""
        return

    @staticmethod
    def simulated(task_work: Callable[[], Work | None]) -> Work | None:
        """A simulated operator's hands, given those of the task. With none, it declines."""
        return None
