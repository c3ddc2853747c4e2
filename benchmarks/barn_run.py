"""One run through a BARN world: a dynamic-window planner, and whatever helps it when it stalls."""

import cmath
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from assist_common.errors import RefusedError
from assist_common.mission.apprentice import MAX_SPEED_SHARE
from assist_common.paths import Stance, flat
from assist_common.pose import Pose
from assist_common.records import DrawnPath, RobotShape
from assist_learning.apprentice.scene import scene_of
from assist_learning.apprentice.training import Recovery
from assist_learning.helping.rehearsal import path_for
from assist_robot.drive import Drive
from assist_robot.path.run import GaveUpError, PathRun
from barn_world import GOAL, GOAL_M, RADIUS_M, ROBOT, START

STEP_S, LIMIT_S = 0.1, 100.0
STALL_S, STALL_M = 4.0, 0.15  # It has stalled if it came no nearer to the goal.
TRIES, ANEW_M = 2, 1.0  # A robot tries so often by itself, and again once it has come so far.
LOOK_S, CLICK_S = 6.0, 1.5  # A simulated person's time for a path, and for each waypoint.
ACCELERATION = Drive(2.0, 4.0)
SHAPE = RobotShape(length_m=ROBOT.length_m, width_m=ROBOT.width_m)
_SPEEDS, _TURNS = (
    a.ravel() for a in np.meshgrid(np.linspace(0, 0.5, 6), np.linspace(-1.57, 1.57, 15))
)
_TIMES = np.linspace(0.1, 1.5, 8)
_YAWS = _TURNS[:, None] * _TIMES
_ARCS = _SPEEDS[:, None] * _TIMES * np.sinc(_YAWS / (2 * np.pi)) * np.exp(0.5j * _YAWS)


def dynamic_window(hits, goal, moving):
    """Of the arcs that it can reach and that are clear, the best for heading, room and speed."""
    near = (np.abs(_SPEEDS - moving.speed_mps) < 0.21) & (np.abs(_TURNS - moving.turn_rps) < 0.5)
    arcs, yaws, hits = _ARCS[near], _YAWS[near], np.append(hits[np.abs(hits) < 1.5], 9)
    own = (hits - arcs[..., None]) * np.exp(-1j * yaws)[..., None]
    gaps = np.maximum(np.abs(own.real) - ROBOT.length_m / 2, np.abs(own.imag) - ROBOT.width_m / 2)
    room = gaps.min(axis=(1, 2))
    astray = np.abs(np.angle((goal - arcs[:, -1]) * np.exp(-1j * yaws[:, -1])))
    score = -0.25 * astray + 1.5 * np.minimum(room, 0.3) + _SPEEDS[near]
    best = np.where(room > 0.04, score, -np.inf).argmax()
    return Drive(_SPEEDS[near][best], _TURNS[near][best]) if room[best] > 0.04 else Drive()


class OverError(Exception):
    """The run has reached the goal, touched a cylinder or used its time."""


@dataclass
class Result:
    success: bool = False
    collided: bool = False
    stalls: int = 0
    requests: int = 0
    human_s: float = 0.0
    time_s: float = 0.0
    recoveries: list = field(default_factory=list)  # People's, where the robot reached their end.


class Run:
    """`helper(run, tried)` moves the robot, or gives False to have a person asked."""

    def __init__(self, world, seed, helper=None):
        self.world, self.helper, self.rng = world, helper, np.random.default_rng(seed)
        self.here, self.moving, self.result = START, Drive(), Result()
        self.scan, self.trail = world.scan(START, self.rng), []

    def play(self):
        tried, best_m = 0, np.inf
        try:
            while True:
                self._drive_until_stalled()
                self.result.stalls += 1
                if (left_m := abs(GOAL - self.here.place)) < best_m - ANEW_M:
                    tried, best_m = 0, left_m
                if not (self.helper and tried < TRIES and self.helper(self, tried)):
                    self._ask_person()
                tried += 1
        except OverError:
            return self.result

    def scene(self):
        return scene_of(self.scan.points, self.here, GOAL, RADIUS_M)

    def follow(self, back_m, waypoints, heading=(), share=1.0):
        """By the router's own follower and guard. Whether it reached the end."""
        places = [self.here.outward(-back_m), *waypoints]
        path = DrawnPath(
            points=flat(places),
            backwards=(True, *[False] * len(waypoints)),
            heading=heading,
            origin=self.here.numbers,
            odometry=self.here.numbers,
        )
        run, sent = PathRun(path, ROBOT, share, self.result.time_s, nav2=False), Drive()
        try:
            while not run.arrived:
                x_m, y_m, yaw_rad = self.here.numbers
                run.hear_pose(Pose(x_m=x_m, y_m=y_m, yaw_rad=yaw_rad), self.result.time_s)
                run.hear_scan(self.scan, self.result.time_s)
                self._step(sent := run.step(sent, self.result.time_s))
        except GaveUpError:
            return False
        finally:
            self.moving = Drive()
        return True

    def _ask_person(self):
        """A path that fails comes back to them, twice at most."""
        self.result.requests += 1
        scene, start, self.trail = self.scene(), self.here, [self.here.place]
        for failures in range(3):
            back_m, waypoints = self.world.persons_path(self.here, self.rng, failures)
            self.result.human_s += LOOK_S + CLICK_S * len(waypoints)
            if self.follow(back_m, waypoints):
                way = np.array([start.inward(place) for place in self.trail]) / RADIUS_M
                self.result.recoveries.append(Recovery(str(start), scene, way))
                return

    def _drive_until_stalled(self):
        nearest = deque([np.inf], round(STALL_S / STEP_S))
        while nearest[0] - nearest[-1] > STALL_M or nearest[0] == np.inf:
            nearest.append(min(nearest[-1], abs(GOAL - self.here.place)))
            hits = np.array(self.scan.points).reshape(-1, 2) @ [1, 1j]
            self._step(dynamic_window(hits, self.here.inward(GOAL), self.moving))
        while self.moving != Drive():
            self._step(Drive())

    def _step(self, wanted):
        def towards(now, goal, most):
            return (
                goal
                if abs(goal - now) <= most * STEP_S
                else now + np.sign(goal - now) * most * STEP_S
            )

        result, here = self.result, self.here
        speed = towards(self.moving.speed_mps, wanted.speed_mps, ACCELERATION.speed_mps)
        turn = towards(self.moving.turn_rps, wanted.turn_rps, ACCELERATION.turn_rps)
        place = here.outward(cmath.rect(speed * STEP_S, turn * STEP_S / 2))
        self.moving, self.here = Drive(speed, turn), Stance(place, here.yaw_rad + turn * STEP_S)
        self.trail.append(place)
        result.time_s += STEP_S
        result.collided = self.world.touches(self.here)
        result.success = abs(GOAL - place) < GOAL_M and not result.collided
        if result.collided or result.success or result.time_s >= LIMIT_S:
            raise OverError
        self.scan = self.world.scan(self.here, self.rng)


def scripted(run, tried):
    """Back up, turn towards the side with more room (and next time the other), and try again."""
    ranges = np.minimum(run.scan.ranges_m, 3.0)
    side = np.sign(ranges[100:160].mean() - ranges[21:81].mean() or 1) * (-1) ** tried
    run.follow(0.4, [], (run.here.yaw_rad + side * 0.9,))
    return True


def apprenticed(apprentice, run, _):
    """Within the router's limits for it. If it declines or fails, a person is asked."""
    try:
        path = path_for(apprentice, run.scan, run.here, GOAL, SHAPE)
    except RefusedError:
        return False
    places = [
        complex(x_m, y_m) for x_m, y_m in zip(path.points[::2], path.points[1::2], strict=True)
    ]
    back_m = abs(places.pop(0) - run.here.place) if path.backwards[0] else 0.0
    return run.follow(back_m, places, share=MAX_SPEED_SHARE)
