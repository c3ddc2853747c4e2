"""Of the apprentice's proposals, the first that the router's follower and guard would let pass.

The apprentice takes a robot for a disc that turns anywhere. A real one has corners, and swings
wide or cuts in at a bend, so each path is first driven in thought, past what the scan shows.
"""

import cmath
from itertools import islice

import numpy as np

from assist_common.errors import RefusedError
from assist_common.mission.apprentice import MAX_PATH_M, MAX_SPEED_MPS
from assist_common.paths import LEAST_LEG_M, Stance, flat, legs_of
from assist_common.rear import most_back_m
from assist_common.records import DrawnPath, RobotShape
from assist_common.sensors import Scan
from assist_learning.apprentice.policy import Apprentice, Proposal
from assist_learning.apprentice.scene import CELL, Places, scene_of
from assist_learning.helping.learning import radius_m
from assist_robot.path.clearance import depth_m
from assist_robot.path.follower import Follower

MOST_TRIED = 40
STEP_S, MOST_STEPS, TURN_RPS = 0.2, 400, 0.8
SLACK_M = 0.02  # For the next scan's noise.
ROUNDING_M = 0.001


def path_for(
    apprentice: Apprentice, scan: Scan, here: Stance, goal: complex, shape: RobotShape
) -> DrawnPath:
    """In the frame of `here`. Raises `RefusedError` to decline."""
    size_m = radius_m(shape)
    scene = scene_of(scan.points, here, goal, size_m)
    most_back = (most_back_m(scan) - ROUNDING_M) / size_m
    proposals = apprentice.proposals(scene, MAX_PATH_M / size_m - CELL, most_back)
    hits_m, best, least_m = scene.hits * size_m, None, SLACK_M
    for proposal in islice(proposals, MOST_TRIED):
        stances = _driven(_drawn(proposal, Stance(), size_m))
        if (short_m := _room_lacking_m(stances, hits_m, shape)) < least_m:
            best, least_m = proposal, short_m
        if least_m <= 0:
            break
    if best is None:
        raise RefusedError("its scan shows no way on that the robot fits through")
    return _drawn(best, here, size_m)


def _drawn(proposal: Proposal, here: Stance, size_m: float) -> DrawnPath:
    backs = proposal.back * size_m >= LEAST_LEG_M
    places = [here.outward(place * size_m) for place in proposal.corners[0 if backs else 1 :]]
    backwards = tuple(backs and number == 0 for number in range(len(places)))
    return DrawnPath(points=flat(places), backwards=backwards, origin=here.numbers)


def _driven(path: DrawnPath) -> list[Stance]:
    follower, stances = Follower(legs_of(path), None, 0j), [here := Stance()]
    while not follower.done and len(stances) < MOST_STEPS:
        drive = follower.steer(here, MAX_SPEED_MPS, TURN_RPS)
        turn_rad = drive.turn_rps * STEP_S
        place = here.outward(cmath.rect(drive.speed_mps * STEP_S, turn_rad / 2))
        stances.append(here := Stance(place, here.yaw_rad + turn_rad))
        follower.advance(here)
    return stances


def _room_lacking_m(stances: list[Stance], hits_m: Places, shape: RobotShape) -> float:
    """0 if it keeps its slack. As for the guard, what is too near already may come no nearer."""
    places = np.array([[each.place] for each in stances])
    turns = np.exp(-1j * np.array([[each.yaw_rad] for each in stances]))
    depths_m = depth_m((hits_m - places) * turns, shape.length_m, shape.width_m)
    lacking_m = depths_m - np.maximum(depths_m[0], -SLACK_M)
    return float(lacking_m.max(initial=0.0))
