"""What a team has to do, and what of it is left. A lone subject is a team of one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from assist_common.mission.model import Mission
from assist_study.protocol.conditions import with_condition
from assist_study.protocol.folder import Progress
from assist_study.protocol.forms import Question
from assist_study.protocol.model import Protocol, Team, Trial, subtask_id


@dataclass(frozen=True)
class Step:
    """A trial with its subtask id. Practice has the number and the block 0."""

    name: str
    trial: Trial
    number: int = 0
    block: int = 0


@dataclass(frozen=True)
class Part:
    """What one sitting can cover: one policy and one condition. It asks only these members."""

    steps: tuple[Step, ...]
    asked: tuple[str, ...]
    policy: str = "random"
    is_last: bool = False
    condition: dict[str, str] = field(default_factory=dict)

    @property
    def is_practice(self) -> bool:
        return not self.steps[-1].number


@dataclass(frozen=True)
class OwedQuestion:
    key: str
    place: str  # Such as "2 of 6".
    question: Question


def parts_of(protocol: Protocol, team: Team) -> list[Part]:
    """A team's members practise one after another. A lone subject does so in each period."""
    size, members = protocol.study.block_size, tuple(member.id for member in team.members)
    steps = tuple(
        Step(subtask_id(index), trial, index + 1, index // size + 1)
        for index, trial in enumerate(protocol.trials)
    )

    def practice(member: str, period: int = 0) -> tuple[Step, ...]:
        trials = enumerate(protocol.practice, period * len(protocol.practice) + 1)
        return tuple(Step(f"practice_{member}_{number}", trial) for number, trial in trials)

    parts, length = [], len(steps) // len(team.conditions)
    if team.policies and protocol.practice:
        parts = [Part(practice(each), (each,), condition=team.conditions[0]) for each in members]
    for period, condition in enumerate(team.conditions):
        own = steps[period * length : (period + 1) * length]
        policy = team.policies[period] if team.policies else Part.policy
        first = () if team.policies else practice(members[0], period)
        parts.append(Part(first + own, members, policy, own[-1] is steps[-1], condition))
    return parts


def next_part(protocol: Protocol, team: Team, progress: Progress) -> Part | None:
    for part in parts_of(protocol, team):
        owed = (any(owed_questions(protocol, part, m.id, progress)) for m in team.members)
        if next_step(part, progress) or any(owed):
            return part
    return None


def mission_for(
    protocol: Protocol, team: Team, part: Part, progress: Progress, base: Mission
) -> Mission:
    """A policy goes on from what it has learned of this team, and from nothing else."""
    base = with_condition(base, protocol.study, part.condition)
    if not team.policies:
        return base
    same = [each for each in parts_of(protocol, team) if each.policy == part.policy]
    names = [step.name for each in same for step in each.steps if step.number]
    operators = tuple(
        each if each.id in part.asked else replace(each, qualifications=())
        for each in base.operators
    )
    return replace(
        base,
        seed=(base.seed + part.steps[0].number) % 2**32,  # Else each period draws alike.
        policy=part.policy,
        operators=operators,
        start_from=max(
            (progress.sittings[n] for n in names if n in progress.finished), default=base.start_from
        ),
    )


def next_step(part: Part, progress: Progress) -> Step | None:
    return next((step for step in part.steps if step.name not in progress.finished), None)


def owed_questions(
    protocol: Protocol, part: Part, member: str, progress: Progress
) -> Iterator[OwedQuestion]:
    """Those of the finished blocks."""
    study, answers = protocol.study, progress.answers
    left = {step.block for step in part.steps if step.name not in progress.finished}
    for block in sorted({step.block for step in part.steps} - {0, *left}):
        for form in study.questionnaires:
            if form.asked_after(block, study.blocks) == block:
                for index, key in enumerate(form.keys(block)):
                    if (member, key) not in answers:
                        place = f"{index + 1} of {len(form.questions)}"
                        yield OwedQuestion(key, place, form.questions[index])
