"""A study file, and what is drawn from it once and then stored."""

from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Any, Literal

from assist_common.errors import InputError
from assist_common.mission.apprentice import ApprenticeSettings
from assist_common.mission.model import HelpSettings
from assist_common.mission.record import RecordSettings
from assist_common.mission.site import SiteSettings
from assist_common.mission.team import Rate
from assist_common.settings import Name, Range, Seed, Text
from assist_study.protocol.forms import Questionnaire
from assist_tasks.registry import PAPER_TASKS

Difficulty = Annotated[int, Range(1, 3)]
Seconds = Annotated[float, Range(0, 3600)]
Levels = Annotated[dict[Annotated[str, Range(1, 40)], dict[str, Any]], Range(2, 12)]
MAX_CONDITIONS = 36
Count = Annotated[int, Range(0, 1000)]

INSTRUCTIONS = (
    "A Mars rover will ask you for help, again and again. Accept each request, then drive to the "
    "goal, grasp the object, or drop the sample into the funnel. The keys are shown on the screen. "
    "Both your score and your time count, from the moment the request appears.\n\n"
    "After the first few requests you also have two side tasks: sort the messages by priority, "
    "and keep the tank within its bounds.\n\n"
    "You may stop at any time with the button Leave the study."
)

PRACTICE = "The next request is for practice, and does not count. Take your time."


RAW_NOTICE = (
    "This study stores the raw signals of any sensors that you wear, such as each heartbeat, as "
    "well as the figures that are worked out from them."
)


@dataclass(frozen=True, kw_only=True)
class StudyHelp(HelpSettings):
    look_ahead: bool = False  # The policy under test decides alone, whatever a mission does.
    modes: Annotated[tuple[Literal["drive", "path"], ...], Range(1, 2)] = ("drive",)  # Likewise.


@dataclass(frozen=True, kw_only=True)
class TeamSettings:
    """The trials are split into equal periods: `rounds` of them for each policy."""

    size: Annotated[int, Range(2, 12)] = 3
    policies: Annotated[tuple[Name, ...], Range(2, 6)]
    rounds: Annotated[int, Range(1, 10)] = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "policies", tuple(name.lower() for name in self.policies))
        if len(set(self.policies)) < len(self.policies):
            raise InputError("policies: one is named twice; use rounds to repeat them")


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
    help: StudyHelp = field(default_factory=StudyHelp)
    record: RecordSettings = field(default_factory=RecordSettings)
    apprentice: ApprenticeSettings | None = None  # It changes the task.
    order: Literal["random", "counterbalanced"] = "random"  # Of the pairs of levels.
    consent: Annotated[str, Range(0, 30_000)] = ""
    practice_trials: Annotated[int, Range(0, 100)] = 0
    practice_instructions: Annotated[str, Range(1, 1000)] = PRACTICE
    questionnaires: Annotated[tuple[Questionnaire, ...], Range(0, 20)] = ()
    team: TeamSettings | None = None
    conditions: Annotated[dict[Name, Levels], Range(0, 4)] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "task_types", tuple(name.lower() for name in self.task_types))
        object.__setattr__(self, "consent", self.consent.strip())
        if self.order == "counterbalanced" and not self.levels:
            raise InputError("order: only fixed rates can be counterbalanced; give `levels`")
        if len({form.name for form in self.questionnaires}) < len(self.questionnaires):
            raise InputError("questionnaires: two have the same name; rename one")
        if len({factor.lower() for factor in self.conditions}) < len(self.conditions):
            raise InputError("conditions: two factors have the same name; rename one")
        if len(self.crossed) > MAX_CONDITIONS:
            raise InputError(f"conditions: past the limit of {MAX_CONDITIONS} in all; use fewer")
        if self.team or self.conditions:
            rounds = len(self.team.policies) * self.team.rounds if self.team else 1
            self._check_periods(rounds * len(self.crossed))

    @property
    def crossed(self) -> list[dict[str, str]]:
        """The conditions: each has one level of every factor."""
        levels = product(*self.conditions.values())
        return [dict(zip(self.conditions, each, strict=True)) for each in levels]

    def _check_periods(self, periods: int) -> None:
        what = "conditions" if self.conditions else "policies"
        blocks, rest = divmod(self.trials, periods * self.block_size)
        if rest:
            raise InputError(
                f"trials: {periods} periods of whole blocks need a multiple of "
                f"{periods * self.block_size}, found {self.trials}"
            )
        for index, form in enumerate(self.questionnaires):
            if blocks % form.every_blocks:
                raise InputError(
                    f"questionnaires[{index}].every_blocks: it would rate two {what} at once; "
                    f"a period has {blocks} blocks, so use a divisor of that"
                )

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
    practice: tuple[Trial, ...] = ()
    notice: str = ""  # Follows the consent text.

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
    order: int = 0  # Which of the counterbalanced orders.
    conditions: tuple[dict[str, str], ...] = ()  # One for each period, if the study has any.


@dataclass(frozen=True, kw_only=True)
class Team:
    """Those who sit together. A lone subject is a team of one, with no policies."""

    version: Literal[1] = 1
    id: Name
    order: int = 0
    policies: tuple[Name, ...] = ()  # One for each period.
    members: Annotated[tuple[Subject, ...], Range(1, 12)]

    @property
    def simulated(self) -> bool:
        return self.members[0].simulated

    @property
    def conditions(self) -> tuple[dict[str, str], ...]:
        """One for each period, even of a study that has only one period and no conditions."""
        return self.members[0].conditions or ({},) * max(len(self.policies), 1)


def subtask_id(index: int) -> str:
    return f"trial_{index + 1}"
