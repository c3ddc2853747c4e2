"""What a team has to do, and what of it is left. A lone subject is a team of one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from assist_common.mission.model import Mission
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
    """What one sitting can cover: it has one policy, and asks only these members."""

    steps: tuple[Step, ...]
    asked: tuple[str, ...]
    policy: str = "random"
    is_last: bool = False

    @property
    def is_practice(self) -> bool:
        return not self.steps[-1].number


@dataclass(frozen=True)
class OwedQuestion:
    key: str
    place: str  # Such as "2 of 6".
    question: Question


def parts_of(protocol: Protocol, team: Team) -> list[Part]:
    """A team's members practise one after another. Then each period has its policy."""
    size, members = protocol.study.block_size, tuple(member.id for member in team.members)
    steps = tuple(
        Step(subtask_id(index), trial, index + 1, index // size + 1)
        for index, trial in enumerate(protocol.trials)
    )

    def practice(member: str) -> tuple[Step, ...]:
        trials = enumerate(protocol.practice, 1)
        return tuple(Step(f"practice_{member}_{number}", trial) for number, trial in trials)

    if not team.policies:
        return [Part(practice(members[0]) + steps, members, is_last=True)]
    length = len(steps) // len(team.policies)
    periods = [steps[start : start + length] for start in range(0, len(steps), length)]
    return [
        *(Part(practice(member), (member,)) for member in members if protocol.practice),
        *(
            Part(period, members, policy, is_last=period is periods[-1])
            for period, policy in zip(periods, team.policies, strict=True)
        ),
    ]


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
            (progress.sittings[n] for n in names if n in progress.finished), default=None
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
