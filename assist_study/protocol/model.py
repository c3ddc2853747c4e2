"""A study file, and what is drawn from it once and then stored."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from assist_common.errors import InputError
from assist_common.mission.model import HelpSettings, RecordSettings
from assist_common.mission.site import SiteSettings
from assist_common.mission.team import Rate
from assist_common.settings import Name, Range, Text
from assist_tasks.registry import PAPER_TASKS

Difficulty = Annotated[int, Range(1, 3)]
Seconds = Annotated[float, Range(0, 3600)]
Count = Annotated[int, Range(0, 1000)]
Seed = Annotated[int, Range(0, 2**32 - 1)]

INSTRUCTIONS = (
    "A Mars rover will ask you for help, again and again. Accept each request, then drive to the "
    "goal, grasp the object, or drop the sample into the funnel. The keys are shown on the screen. "
    "Both your score and your time count, from the moment the request appears.\n\n"
    "After the first few requests you also have two side tasks: sort the messages by priority, "
    "and keep the tank within its bounds.\n\n"
    "You may stop at any time by closing the window."
)


@dataclass(frozen=True, kw_only=True)
class Study:
    version: Literal[1] = 1
    name: Text = "Study"
    seed: Seed = 0
    trials: Annotated[int, Range(1, 1000)] = 150
    task_types: Annotated[tuple[Name, ...], Range(1, 20)] = tuple(PAPER_TASKS)
    difficulties: Annotated[tuple[Difficulty, ...], Range(1, 3)] = (1, 2, 3)
    block_size: Annotated[int, Range(1, 1000)] = 5
    training_blocks: Count = 1  # The first blocks have no distractors.
    max_rate: Rate = 0.1  # Of lambda_a and lambda_w, per second.
    levels: Annotated[tuple[Rate, ...], Range(0, 10)] = ()  # Fixed rates, in place of max_rate.
    instructions: Annotated[str, Range(1, 2000)] = INSTRUCTIONS
    baseline_s: Seconds = 180.0
    gap_s: Annotated[float, Range(1, 3600)] = 5.0
    break_every_blocks: Count = 6  # 0 for no breaks.
    break_s: Seconds = 60.0
    site: SiteSettings = field(default_factory=SiteSettings)
    help: HelpSettings = field(default_factory=HelpSettings)
    record: RecordSettings = field(default_factory=RecordSettings)

    def __post_init__(self) -> None:
        object.__setattr__(self, "task_types", tuple(name.lower() for name in self.task_types))

    @property
    def blocks(self) -> int:
        return -(-self.trials // self.block_size)

    def demand(self, rate: float) -> float:
        """A distractor's rate as a share of the highest: the table's attention or workload."""
        highest = max(self.levels, default=self.max_rate)
        return rate / highest if highest else 0.0


@dataclass(frozen=True, kw_only=True)
class Trial:
    task_type: Name
    difficulty: Difficulty
    seed: Seed  # Decides the scene.
    start: Annotated[tuple[float, ...], Range(3, 3)]  # x, y and heading.
    goal: Annotated[tuple[float, ...], Range(0, 2)] = ()
    tolerance_m: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """What is the same for every subject."""

    version: Literal[1] = 1
    study: Study
    trials: tuple[Trial, ...]

    def __post_init__(self) -> None:
        if len(self.trials) != self.study.trials:
            raise InputError(f"trials: expected {self.study.trials}; restore the file as written")


@dataclass(frozen=True, kw_only=True)
class Block:
    lambda_a: Rate = 0.0
    lambda_w: Rate = 0.0


@dataclass(frozen=True, kw_only=True)
class Subject:
    version: Literal[1] = 1
    id: Name
    simulated: bool
    seed: Seed
    blocks: tuple[Block, ...]


def subtask_id(index: int) -> str:
    return f"trial_{index + 1}"
