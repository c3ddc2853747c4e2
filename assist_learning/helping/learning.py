"""From the episodes of runs to an apprentice, and how it does on those that were held out."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from assist_common import topics
from assist_common.errors import InputError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.paths import stance_of
from assist_common.progress import shown
from assist_common.records import RobotShape
from assist_common.states import Way
from assist_learning.apprentice.policy import LEAST_GAIN, Apprentice
from assist_learning.apprentice.scene import length_of, scene_of
from assist_learning.apprentice.training import Judgement, Recovery, judge, train
from assist_learning.episodes import Episode, read_episodes
from assist_learning.episodes.stored import Bags

LEAST_TAUGHT, LEAST_HELD_OUT = 5, 2
SCAN_S = 2.0  # The scan of a scene may be so much older than the lease.
STEP = 0.25  # Of the robot's radius: a smaller change of place is noise.


@dataclass(frozen=True)
class Schooling:
    """`left_out` counts the episodes that it could not learn from, by the reason."""

    recoveries: Sequence[Recovery]
    left_out: Counter[str]

    @property
    def taught(self) -> list[Recovery]:
        return [each for each in self.recoveries if not each.held_out]

    @property
    def held_out(self) -> list[Recovery]:
        return [each for each in self.recoveries if each.held_out]

    def train(self, seed: int = 0) -> Apprentice:
        taught, held_out = len(self.taught), len(self.held_out)
        if taught < LEAST_TAUGHT or held_out < LEAST_HELD_OUT:
            reasons = "".join(f"; {count} {why}" for why, count in self.left_out.most_common())
            raise InputError(
                f"there are {taught} recoveries to learn from and {held_out} to judge by, and it "
                f"takes {LEAST_TAUGHT} and {LEAST_HELD_OUT}{reasons}. Record more, or add runs"
            )
        return train(self.taught, seed)

    def judge(self, apprentice: Apprentice) -> Judgement:
        return judge(apprentice, self.held_out)

    def judge_idleness(self, apprentice: Apprentice) -> Judgement:
        """Of a robot that stays where it is."""
        return self.judge(replace(apprentice, familiar=-1.0))


def radius_m(shape: RobotShape) -> float:
    return math.hypot(shape.length_m, shape.width_m) / 2


def read_schooling(folders: Sequence[Path], least_score: float) -> Schooling:
    found = [each for folder in folders for each in _recoveries(folder, least_score)]
    usable = {each.id: each for each in found if isinstance(each, Recovery)}
    return Schooling(list(usable.values()), Counter(x for x in found if isinstance(x, str)))


def _recoveries(folder: Path, least_score: float) -> Iterator[Recovery | str]:
    """For each episode, its recovery or why it gives none."""
    shapes = Bags(folder).messages(topics.SHAPE.type_name.__eq__)
    radii_m = {found.message.rover: radius_m(found.message) for found in shapes}
    for episode in shown(read_episodes(folder), "reading", "episodes"):
        size_m = radii_m.get(episode.request.rover, 0.0)
        yield _unfit(episode, least_score) or _recovery(episode, size_m)


def _unfit(episode: Episode, least_score: float) -> str:
    outcome = episode.outcome
    if APPRENTICE in (outcome.operator, outcome.source):
        return "were the apprentice's own"
    if episode.request.is_for_arm:
        return "were an arm's"
    if episode.helped_s is None or outcome.mode not in (Way.DRIVE, Way.PATH):
        return "had no drive or path"
    if len(episode.request.goal) < 2:
        return "had no goal"
    return "" if outcome.score >= least_score else f"scored under {least_score:g}"


def _recovery(episode: Episode, size_m: float) -> Recovery | str:
    course, start_s, request = episode.course(), episode.helped_s or 0.0, episode.request
    pose, scan = course.poses.at(start_s), course.scans.at(start_s + SCAN_S / 4, SCAN_S)
    if pose is None or scan is None or not size_m > 0:
        return "had no scan, pose or size"
    here, way = stance_of(pose), [0j]
    for later in course.poses.since(start_s):
        place = here.inward(stance_of(later).place) / size_m
        if later.stamp_s <= episode.end_s and STEP <= abs(place - way[-1]) < math.inf:
            way.append(place)
    if length_of(np.array(way)) < LEAST_GAIN:
        return "hardly moved the robot"
    scene = scene_of(scan.points, here, complex(*request.goal[:2]), size_m)
    # The runs of two seeds name their requests alike.
    return Recovery(f"{request.rover} {request.id} {episode.asked_s:.1f}", scene, np.array(way))
