"""Draw the list of subtasks from the study's seed, and each subject's distractor rates."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.simulated import SimulatedSettings
from assist_common.mission.sources import Source
from assist_common.mission.team import Operator
from assist_common.mission.work import Goal, SubtaskSettings, Task
from assist_common.seeds import generator
from assist_common.subtasks import NAVIGATION
from assist_rover.itinerary import TOLERANCE_M
from assist_rover.route import Point, distance_to_leg
from assist_sim.site import CHASSIS, Site, site_for
from assist_study.protocol.model import Block, Protocol, Study, Subject, Trial

ROUTE_M = {1: 8.0, 2: 14.0, 3: 20.0}
MAX_SLOPE_RAD = 0.25
_TRIES = 2000
_ENOUGH_ROUTES = 40


def draw_protocol(study: Study) -> Protocol:
    site = site_for(sitting_mission(study, draw_subject(study, "anybody", simulated=False)))
    rng = generator(study.seed, "trials")
    trials = []
    for _ in range(study.trials):
        trial = Trial(
            task_type=study.task_types[rng.integers(len(study.task_types))],
            difficulty=study.difficulties[rng.integers(len(study.difficulties))],
            seed=int(rng.integers(2**32)),
            start=tuple(map(float, site.start_poses(1)[0])),
        )
        trials.append(_with_route(trial, site) if trial.task_type == NAVIGATION else trial)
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
    skill = {str(kind): round(talent + rng.uniform(-0.2, 0.2), 2) for kind in study.task_types}
    person = SimulatedSettings(skill=skill) if subject.simulated else None
    return Mission(
        name=f"{study.name:.120}: {subject.id}",
        seed=subject.seed,
        policy="random",
        site=study.site if study.site.seed is not None else replace(study.site, seed=study.seed),
        help=study.help,
        record=study.record,
        operators=(Operator(id=subject.id, simulated=person, sources=sources),),
        goals=(Goal(tasks=(Task(subtasks=(SubtaskSettings(type="grasping"),)),)),),
    )


def _with_route(trial: Trial, site: Site) -> Trial:
    """Difficulties 1 to 3 are ever longer drives, with 0, 1 or 2 hazards on the straight line."""
    rng = np.random.default_rng(trial.seed)
    routes = []
    for _ in range(_TRIES):
        x, y = rng.uniform(-site.limit_m, site.limit_m, 2)
        bearing, askew = rng.uniform(-math.pi, math.pi), rng.uniform(-0.8, 0.8)
        along = np.linspace(0, ROUTE_M[trial.difficulty], 41)
        line = np.stack([x + along * math.cos(bearing), y + along * math.sin(bearing)], axis=1)
        if _is_fair(site, line):
            start, goal = np.round([x, y, bearing + askew], 2), line[-1].round(2)
            miss = abs(_hazards(site, (x, y), (goal[0], goal[1])) - (trial.difficulty - 1))
            routes.append((miss, tuple(start.tolist()), tuple(goal.tolist())))
            if miss == 0 or len(routes) == _ENOUGH_ROUTES:
                break
    if not routes:
        raise InputError(
            f"site: has no drivable route of {ROUTE_M[trial.difficulty]:g} m; choose flatter ground"
        )
    _, first, last = min(routes)
    return replace(trial, start=first, goal=last, tolerance_m=TOLERANCE_M)


def _is_fair(site: Site, line: np.ndarray) -> bool:
    """Firm, open ground at both ends, and neither a steep slope nor the habitat between."""
    if any(site.clearance_at(*end) < 2.5 or site.softness_at(*end) for end in line[[0, -1]]):
        return False
    habitat_m = np.hypot(*(line - (site.habitat.x, site.habitat.y)).T).min()
    return bool(habitat_m > site.habitat.radius_m + 2) and all(
        site.slope_at(*point) < MAX_SLOPE_RAD for point in line[::2]
    )


def _hazards(site: Site, start: Point, goal: Point) -> int:
    reaches = [(rock.x, rock.y, rock.radius_m + CHASSIS.width_m / 2) for rock in site.rocks]
    reaches += [(patch.x, patch.y, patch.radius_m - 0.5) for patch in site.sand]
    return sum(distance_to_leg((x, y), start, goal) < reach for x, y, reach in reaches)
