"""Draw the list of subtasks from the study's seed, and each subject's distractor rates."""

from dataclasses import replace
from itertools import product

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.sources import Source
from assist_common.mission.team import Operator
from assist_common.mission.work import Goal, SubtaskSettings, Task
from assist_common.records import Subtask
from assist_common.seeds import generator
from assist_sim.site import site_for
from assist_study.protocol.model import Block, Protocol, Study, Subject, Trial
from assist_tasks.registry import require_task, task_for


def check_task_types(study: Study) -> None:
    """Not part of reading the file, so that results open without the tasks' packages."""
    for index, name in enumerate(study.task_types):
        if not require_task(name, f"task_types[{index}]").recoverable:
            raise InputError(f"task_types[{index}]: no operator can do {name}; remove it")


def draw_protocol(study: Study) -> Protocol:
    check_task_types(study)
    site = site_for(sitting_mission(study, draw_subject(study, "anybody", simulated=False)))
    rng = generator(study.seed, "trials")
    trials = []
    for _ in range(study.trials):
        name = study.task_types[rng.integers(len(study.task_types))]
        difficulty = study.difficulties[rng.integers(len(study.difficulties))]
        drawn = Subtask(task_type=name, difficulty=difficulty, seed=int(rng.integers(2**32)))
        staged, start = task_for(name).stage(drawn, site)
        trial = Trial(
            task_type=name,
            difficulty=difficulty,
            seed=staged.seed,
            start=tuple(map(float, start or site.start_poses(1)[0])),
            goal=staged.goal,
            tolerance_m=staged.tolerance_m,
        )
        trials.append(trial)
    return Protocol(study=study, trials=tuple(trials))


def draw_subject(study: Study, name: str, *, simulated: bool) -> Subject:
    """With levels, every pair of them comes once, in a random order, before any comes again."""
    rng = generator(study.seed, "subject", name)
    blocks = [Block()] * study.training_blocks
    while len(blocks) < study.blocks:
        if study.levels:
            pairs = rng.permutation(list(product(study.levels, repeat=2)))
        else:
            pairs = rng.uniform(0, study.max_rate, (1, 2)).round(5)
        blocks += [Block(lambda_a=a, lambda_w=w) for a, w in pairs.tolist()]
    seed = int(rng.integers(2**32))
    return Subject(id=name, simulated=simulated, seed=seed, blocks=tuple(blocks[: study.blocks]))


def sitting_mission(study: Study, subject: Subject, sources: tuple[Source, ...] = ()) -> Mission:
    """One rover and one operator. The conductor takes the place of the goals."""
    rng = np.random.default_rng(subject.seed)
    talent = rng.uniform(0.3, 0.7)
    skill = {kind: round(talent + rng.uniform(-0.2, 0.2), 2) for kind in study.task_types}
    simulated = SimulatedSettings(skill=skill) if subject.simulated else None
    return Mission(
        name=f"{study.name:.120}: {subject.id}",
        seed=subject.seed,
        policy="random",
        site=study.site if study.site.seed is not None else replace(study.site, seed=study.seed),
        help=study.help,
        record=study.record,
        operators=(Operator(id=subject.id, simulated=simulated, sources=sources),),
        goals=(Goal(tasks=(Task(subtasks=(SubtaskSettings(type=study.task_types[0]),)),)),),
    )
