"""What a task type provides, and what it is given."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Command, DrawnPath, Mobility, Subtask, Ticket, ToolState
from assist_common.seeds import generator
from assist_tasks.ground import Ground, Point
from assist_tasks.props import Prop
from assist_tasks.shapes import Shape


@dataclass(frozen=True, kw_only=True)
class Step:
    """What happened between two poses."""

    duration_s: float = 0.0
    commanded_m: float = 0.0  # How far the wheels were told to roll; 0 in a turn on the spot.
    moved_m: float = 0.0  # How far the rover went in that direction.
    commanded_rad: float = 0.0  # How far it was told to turn.
    turned_rad: float = 0.0  # How far it turned in that direction.
    tilt_rad: float = 0.0
    tool: ToolState | None = None  # The attempt's own scene.


class Detector(Protocol):
    """Sees only what the rover senses, and only while autonomy is in control."""

    name: str

    def check(self, step: Step) -> str | None:
        """The reason, for people, once the subtask has failed."""

    def reset(self) -> None:
        """Forget the recent past, after a pause or a break in the data."""
        return  # Most detectors keep none.


@dataclass(frozen=True, kw_only=True)
class Result:
    score: float = 0.0  # From 0 to 1.
    complete: bool = False  # It meets the specification.
    over: bool = False  # Nothing is left to do, for better or worse.


class Skill(Protocol):
    def step(self, pose: Pose, tool: ToolState | None, elapsed_s: float) -> Command:
        """What to do now, `elapsed_s` into the attempt. `tool` is this attempt's scene."""


@dataclass(frozen=True, kw_only=True)
class Form:
    """A simulated operator's ability at one task, at one moment."""

    reaction_s: float
    error: float  # Scales every error of eye and hand; about 1 for an average, rested one.
    pace: float  # The share of full speed that they dare.
    lapses_per_s: float  # How often they look away.


class Screen(Protocol):
    """What an operator is shown of the rover, as late as their link makes it."""

    @property
    def pose(self) -> Pose | None: ...
    @property
    def tool(self) -> ToolState | None: ...
    @property
    def mobility(self) -> Mobility | None: ...


class Work(Protocol):
    """A simulated operator's hands during one lease."""

    given_up: bool

    def step(self, view: Screen, form: Form, now_s: float) -> Command: ...


class Drawing(Protocol):
    """A simulated operator's eye and hand for the paths of one lease."""

    def draw(self, pose: Pose, form: Form) -> DrawnPath | None:
        """The next path's waypoints and heading. None if they give up."""


class Task(Protocol):
    """A task type. Subclass it: the defaults do nothing, detect nothing and score nothing."""

    advice: str = ""  # One line of help for the operator.
    keys: Mapping[str, str] = {
        "up": "Forward",
        "down": "Back",
        "left": "Turn left",
        "right": "Turn right",
    }
    uses_arm: bool = False  # The operator's input moves the tool, not the wheels.
    has_props: bool = False  # It is done with the rover's real arm, on the things of `props`.
    let_go_m: tuple[float, ...] = ()  # Where that arm's operator is shown to take what it holds.
    grip_height_m: float = 0.0  # Above the floor, of what they click on and grip.
    has_goal: bool = False  # It goes to a place, which a mission may name with `to`.
    recoverable: bool = False  # An operator can do it, so a study may set it.
    timeout_s: float = 30.0
    done_after_s: float = math.inf  # For a task that only takes time.

    def plan(
        self,
        subtask: Subtask,
        to: str | None,
        start: Point,
        ground: Ground,
        rover: Rover,
        rng: np.random.Generator,
    ) -> Subtask:
        """The subtask of a mission, with whatever depends on where the rover will be."""
        return subtask

    def stage(self, subtask: Subtask, ground: Ground) -> tuple[Subtask, Sequence[float]]:
        """The subtask of a study, and the x, y and heading to start from, if they matter."""
        return subtask, ()

    def props(self, subtask: Subtask) -> tuple[Prop, ...]:
        """What the simulator lays out for this attempt. No two bodies may share a name."""
        return ()

    def autonomy(self, subtask: Subtask, ground: Ground, rover: Rover) -> Skill | None:
        return None

    def detectors(self) -> list[Detector]:
        """New ones for each attempt. The monitor adds the timeout."""
        return []

    def judge(
        self, subtask: Subtask, start: Sequence[float], here: Point, tool: ToolState | None
    ) -> Result:
        """How an attempt or a recovery that began at `start` stands. `tool` is its own scene."""
        return Result()

    def view(self, tool: ToolState) -> list[Shape]:
        return []

    def simulated(
        self, ticket: Ticket, delay_s: float, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> Work | None:
        """None if a simulated operator cannot do it."""
        return None

    def drawing(
        self, ticket: Ticket, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> Drawing | None:
        """None if a simulated operator cannot do it by a path."""
        return None


def perception(subtask: Subtask) -> np.random.Generator:
    """The source of autonomy's errors, which differ from one attempt to the next."""
    return generator(subtask.seed, "perception", subtask.attempt)


def share(wanted: float, limit: float) -> float:
    return max(-1.0, min(1.0, wanted / limit))
