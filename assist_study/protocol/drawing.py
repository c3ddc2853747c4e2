"""Draw the list of subtasks from the study's seed, and each subject's distractor rates."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle, islice, product

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.sources import Source
from assist_common.mission.team import Operator, Rover
from assist_common.mission.work import Goal, SubtaskSettings, Task
from assist_common.records import Subtask
from assist_common.seeds import generator
from assist_selector.policies.registry import make_policy
from assist_sim.site import Site, site_for
from assist_study.protocol.conditions import with_condition
from assist_study.protocol.model import (
    RAW_NOTICE,
    Block,
    Protocol,
    Study,
    StudyHelp,
    Subject,
    Team,
    Trial,
)
from assist_tasks.registry import require_task, task_for


def check_task_types(study: Study) -> None:
    """Not part of reading the file, so that results open without the tasks' packages."""
    for index, name in enumerate(study.task_types):
        if not require_task(name, f"task_types[{index}]").recoverable:
            raise InputError(f"task_types[{index}]: no operator can do {name}; remove it")


def draw_protocol(study: Study) -> Protocol:
    """Practice goes through the task types in turn, at the lowest difficulty."""
    check_task_types(study)
    for index, name in enumerate(study.team.policies if study.team else ()):
        try:
            make_policy(name, {})
        except InputError as error:
            raise InputError(f"team.policies[{index}]: {error}") from None
    mission = sitting_mission(study, draw_team(study, "anybody", simulated=False))
    for condition in study.crossed:
        with_condition(mission, study, condition)
    site = site_for(mission)

    def draw(name: str, difficulty: int, rng: np.random.Generator) -> Trial:
        return _staged(name, difficulty, int(rng.integers(2**32)), site)

    rng, trials = generator(study.seed, "trials"), []
    for _ in range(study.trials):
        name = study.task_types[rng.integers(len(study.task_types))]
        trials.append(draw(name, study.difficulties[rng.integers(len(study.difficulties))], rng))
    rng, names = generator(study.seed, "practice"), cycle(study.task_types)
    easiest = min(study.difficulties)
    practice = tuple(draw(next(names), easiest, rng) for _ in range(study.practice_trials))
    notice = RAW_NOTICE if study.consent and study.record.raw_physiology else ""
    return Protocol(study=study, trials=tuple(trials), practice=practice, notice=notice)


def _staged(name: str, difficulty: int, seed: int, site: Site) -> Trial:
    drawn = Subtask(task_type=name, difficulty=difficulty, seed=seed)
    staged, start = task_for(name).stage(drawn, site)
    return Trial(
        task_type=name,
        difficulty=difficulty,
        seed=staged.seed,
        start=tuple(map(float, start or site.start_poses(1)[0])),
        goal=staged.goal,
        tolerance_m=staged.tolerance_m,
    )


def under(protocol: Protocol, team: Team, mission: Mission) -> Protocol:
    """As a condition's mission has it: on another site, the same seeds give other places."""
    protocol = replace(
        protocol, study=replace(protocol.study, help=StudyHelp(**vars(mission.help)))
    )
    if not protocol.study.conditions or mission.site == sitting_mission(protocol.study, team).site:
        return protocol
    site = site_for(mission)
    trials, practice = (
        tuple(_staged(each.task_type, each.difficulty, each.seed, site) for each in drawn)
        for drawn in (protocol.trials, protocol.practice)
    )
    return replace(protocol, trials=trials, practice=practice)


def williams(count: int) -> list[list[int]]:
    """Orders in which each condition comes equally often in each place, and after each other."""
    first = [(place + 1) // 2 * (1 if place % 2 else -1) for place in range(count)]
    rows = [[(each + shift) % count for each in first] for shift in range(count)]
    return [row for each in rows for row in (each, each[::-1])] if count % 2 else rows


def orders(study: Study) -> int:
    """So many teams or subjects complete the counterbalancing."""
    if study.team or study.conditions:
        return len(williams(len(_treatments(study))))
    return len(williams(len(study.levels) ** 2)) if study.order == "counterbalanced" else 1


def _treatments(study: Study) -> list[tuple[str, dict[str, str]]]:
    """Each policy under each condition."""
    return list(product(study.team.policies if study.team else [""], study.crossed))


def draw_subject(study: Study, name: str, *, simulated: bool, order: int = 0) -> Subject:
    """With levels, every pair of them comes once before any comes again."""
    rng = generator(study.seed, "subject", name)
    blocks = [Block()] * study.training_blocks
    levels = np.array(list(product(study.levels, repeat=2)))
    rows = islice(cycle(williams(len(levels))), order, None)
    while len(blocks) < study.blocks:
        if study.order == "counterbalanced":
            pairs = levels[next(rows)]
        elif study.levels:
            pairs = rng.permutation(levels)
        else:
            pairs = rng.uniform(0, study.max_rate, (1, 2)).round(5)
        blocks += [Block(lambda_a=a, lambda_w=w) for a, w in pairs.tolist()]
    seed, drawn = int(rng.integers(2**32)), tuple(blocks[: study.blocks])
    return Subject(id=name, simulated=simulated, seed=seed, blocks=drawn, order=order)


def draw_team(study: Study, name: str, *, simulated: bool, order: int = 0) -> Team:
    """Each further round has the periods in the reverse of the last one's order."""
    team, treatments = study.team, _treatments(study)
    rows = williams(len(treatments))
    row = [treatments[index] for index in rows[order % len(rows)]]
    laps = range(team.rounds if team else 1)
    periods = [each for lap in laps for each in row[:: -1 if lap % 2 else 1]]
    conditions = tuple(condition for _, condition in periods if condition)
    names = [f"{name}_{n + 1}" for n in range(team.size)] if team else [name]
    drawn = (
        draw_subject(study, each, simulated=simulated, order=order * len(names) + n)
        for n, each in enumerate(names)
    )
    members = tuple(replace(member, conditions=conditions) for member in drawn)
    policies = tuple(policy for policy, _ in periods if policy)
    return Team(id=name, order=order, policies=policies, members=members)


def sitting_mission(
    study: Study, team: Team, sources: Mapping[str, tuple[Source, ...]] | None = None
) -> Mission:
    """The conductor takes the place of the goals, and asks again when a request expires."""
    operators = tuple(
        Operator(
            id=each.id, simulated=_model(study, each), sources=(sources or {}).get(each.id, ())
        )
        for each in team.members
    )
    return Mission(
        name=f"{study.name:.120}: {team.id}",
        seed=team.members[0].seed,
        policy="random",
        site=study.site if study.site.seed is not None else replace(study.site, seed=study.seed),
        help=study.help,
        record=study.record,
        memory=False,  # It would change the task. A condition may turn it on.
        apprentice=study.apprentice,
        rovers=(Rover(id="rover_1", on_expiry="resume"),),
        operators=operators,
        goals=(Goal(tasks=(Task(subtasks=(SubtaskSettings(type=study.task_types[0]),)),)),),
    )


def _model(study: Study, subject: Subject) -> SimulatedSettings | None:
    rng = np.random.default_rng(subject.seed)
    talent = rng.uniform(0.3, 0.7)
    skill = {kind: round(talent + rng.uniform(-0.2, 0.2), 2) for kind in study.task_types}
    return SimulatedSettings(skill=skill) if subject.simulated else None
