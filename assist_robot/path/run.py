"""One path, from its first step to its end. All its times are on the robot's steady clock."""

import math
from dataclasses import dataclass

from assist_common.mission.team import Rover
from assist_common.paths import (
    Leg,
    Stance,
    flat,
    legs_of,
    length_m,
    stance_from,
    stance_of,
    turn_rad,
)
from assist_common.pose import Pose
from assist_common.rear import most_back_m
from assist_common.records import DrawnPath
from assist_common.sensors import Scan
from assist_common.states import PathFault
from assist_robot.drive import Drive
from assist_robot.path.clearance import cleared
from assist_robot.path.follower import Follower

FRESH_S = 0.5  # It stands while its odometry or its scan is older,
SILENT_S = 3.0  # and gives up after so long.
MOVED_M, MOVED_RAD = 0.25, 0.15
ASTRAY_M, JUMP_RAD = 0.5, 0.5
TILT_SLACK_RAD = 0.05  # A robot that starts too steep may drive out, but not further in.
STALL_S, NAV2_STALL_S = 3.0, 10.0
LEAST_SHARE, LEAST_GAIN_M = 0.1, 0.01  # Of progress, for what the wheels were told to do.
NAV2_FRESH_S = 0.24
NAV2_SHORT_M = 0.5  # Nav2 stops short by its goal's tolerance, so the last of the way is ours.


class GaveUpError(Exception):
    def __init__(self, code: PathFault, reason: str) -> None:
        super().__init__(reason)
        self.code, self.reason = code, reason


@dataclass
class _Window:
    """A span of time in which the robot must get on."""

    start_s: float
    cost_m: float
    legs: int
    effort_m: float = 0.0


class PathRun:
    """It is followed by odometry, so a jump of the robot's place on its map moves nothing."""

    def __init__(
        self,
        path: DrawnPath,
        rover: Rover,
        share: float,
        steady_s: float,
        *,
        nav2: bool,
        approved: bool = True,
    ) -> None:
        self.stretch = DrawnPath()  # What Nav2 is to follow now, by the odometry's frame.
        self._rover, self._share, self._nav2, self._token = rover, share, nav2, path.token
        self._drawn, self._start = stance_from(path.origin), stance_from(path.odometry)
        legs = legs_of(path)
        self.length_m = length_m(legs)
        self._unwatched_back_m = 0.0 if approved else length_m([x for x in legs if x.backwards])
        self._follower = Follower(legs, next(iter(path.heading), None), self._drawn.place)
        self._radius_m = math.hypot(rover.length_m, rover.width_m) / 2
        self._pose: Pose | None = None
        self._scan: Scan | None = None
        self._started_s = self._stepped_s = steady_s
        self._pose_s = self._scan_s = self._twist_s = -math.inf
        self._twist = Drive()
        self._jumped = False
        self._tilt_limit_rad: float | None = None  # Until it has set out.
        self._window: _Window | None = None

    @property
    def arrived(self) -> bool:
        return self._tilt_limit_rad is not None and self._follower.done

    @property
    def here(self) -> Stance | None:
        """In the frame that the path was drawn in."""
        return _moved(stance_of(self._pose), self._start, self._drawn) if self._pose else None

    @property
    def done_m(self) -> float:
        here = self.here
        return max(self.length_m - self._follower.left_m(here), 0.0) if here else 0.0

    def hear_pose(self, pose: Pose, steady_s: float) -> None:
        """A frozen driver repeats its last pose, stamp and all, which makes it no newer."""
        numbers = pose.x_m, pose.y_m, pose.yaw_rad, pose.roll_rad, pose.pitch_rad
        repeated = self._pose is not None and 0 < pose.stamp_s == self._pose.stamp_s
        if all(abs(number) < 1e7 for number in numbers) and not repeated:
            self._jumped = self._jumped or self._is_jump(pose, steady_s - self._pose_s)
            self._pose, self._pose_s = pose, steady_s

    def hear_scan(self, scan: Scan, steady_s: float) -> None:
        """One with a stamp is fresh only if that differs from the last, for the same reason."""
        if scan.mount and not all(map(math.isnan, scan.ranges_m)):
            if not scan.stamp_s or (self._scan and scan.stamp_s != self._scan.stamp_s):
                self._scan_s = steady_s
            self._scan = scan

    def hear_twist(self, twist: Drive, steady_s: float) -> None:
        """Nav2's. It counts only while Nav2 has a stretch."""
        if self.stretch.points and math.isfinite(twist.speed_mps + twist.turn_rps):
            self._twist, self._twist_s = twist, steady_s

    def step(self, sent: Drive, steady_s: float) -> Drive:
        """What to do now, given what the robot was last told. Raises GaveUpError."""
        step_s, self._stepped_s = steady_s - self._stepped_s, steady_s
        here, pose = self.here, self._pose
        if not self._senses_are_fresh(steady_s) or here is None or pose is None:
            return Drive()
        self._check_stance(here, pose.tilt_rad)
        if (
            self._unwatched_back_m
            and self._scan
            and self._unwatched_back_m > most_back_m(self._scan)
        ):
            raise GaveUpError(PathFault.BLIND, "its scan does not see behind it, to reverse so far")
        self._follower.advance(here, cutting=bool(self.stretch.points))
        if self._follower.done:
            return Drive()
        self._share_out(here)
        self._check_progress(here, sent, step_s, steady_s)
        drive = cleared(
            self._steer(here, steady_s), self._scan.points if self._scan else (), self._rover
        )
        if drive is None:
            raise GaveUpError(PathFault.OBSTACLE, "its scan shows something in the way")
        return drive

    def _is_jump(self, pose: Pose, since_s: float) -> bool:
        """Further from the last pose than the robot can have gone, as after a reset."""
        if self._pose is None:
            return False
        last, here, rover = stance_of(self._pose), stance_of(pose), self._rover
        since_s = max(since_s, pose.stamp_s - self._pose.stamp_s)
        return (
            abs(here.place - last.place) > rover.max_speed_mps * since_s + ASTRAY_M
            or abs(turn_rad(last.yaw_rad, here.yaw_rad)) > rover.max_turn_rps * since_s + JUMP_RAD
        )

    def _senses_are_fresh(self, steady_s: float) -> bool:
        heard_s = {"odometry": self._pose_s} | (
            {"scan": self._scan_s} if self._rover.scan_topic else {}
        )
        for sense, at_s in heard_s.items():
            if steady_s - max(at_s, self._started_s) > SILENT_S:
                raise GaveUpError(
                    PathFault.BLIND, f"it has had no usable {sense} for {SILENT_S:g} s"
                )
        return steady_s - min(heard_s.values()) <= FRESH_S

    def _check_stance(self, here: Stance, tilt_rad: float) -> None:
        if self._tilt_limit_rad is None:
            moved_m = abs(here.place - self._drawn.place)
            turned_rad = abs(turn_rad(self._drawn.yaw_rad, here.yaw_rad))
            if moved_m > MOVED_M or turned_rad > MOVED_RAD:
                raise GaveUpError(
                    PathFault.MOVED,
                    f"it has moved {moved_m:.1f} m and turned {math.degrees(turned_rad):.0f}° "
                    "since the picture that the path was drawn on",
                )
            self._tilt_limit_rad = max(self._rover.path_max_tilt_rad, tilt_rad + TILT_SLACK_RAD)
        if self._jumped:
            raise GaveUpError(PathFault.OFF_PATH, "its odometry jumped")
        if tilt_rad > self._tilt_limit_rad:
            raise GaveUpError(PathFault.TILT, f"it is tilted by {math.degrees(tilt_rad):.0f}°")
        if (astray_m := self._follower.astray_m(here)) > ASTRAY_M:
            raise GaveUpError(PathFault.OFF_PATH, f"it is {astray_m:.1f} m off the path")

    def _check_progress(self, here: Stance, sent: Drive, step_s: float, steady_s: float) -> None:
        follower, window = self._follower, self._window
        cost_m = follower.left_m(here) + self._radius_m * abs(follower.error_rad(here))
        if window and window.legs == len(follower.legs):
            window.effort_m += step_s * (abs(sent.speed_mps) + self._radius_m * abs(sent.turn_rps))
            if steady_s - window.start_s < (NAV2_STALL_S if self.stretch.points else STALL_S):
                return
            if window.cost_m - cost_m < max(LEAST_SHARE * window.effort_m, LEAST_GAIN_M):
                raise GaveUpError(PathFault.NO_PROGRESS, "it is getting no further")
        self._window = _Window(steady_s, cost_m, len(follower.legs))

    def _share_out(self, here: Stance) -> None:
        """Nav2 has the forward legs. Its usual controllers do not reverse."""
        legs = self._follower.forward_legs if self._nav2 else []
        beyond = self._follower.legs[len(legs) :]
        if self._follower.left_m(here) - length_m(beyond) <= NAV2_SHORT_M:
            self.stretch, self._twist = DrawnPath(), Drive()
        elif not self.stretch.points:
            self.stretch = self._by_odometry(legs, f"{self._token} {len(beyond)}")

    def _by_odometry(self, legs: list[Leg], name: str) -> DrawnPath:
        places = [self._start.outward(self._drawn.inward(leg.end)) for leg in legs]
        start = _moved(Stance(legs[0].start), self._drawn, self._start).numbers
        forwards = (False,) * len(legs)
        return DrawnPath(
            points=flat(places), backwards=forwards, origin=start, odometry=start, token=name
        )

    def _steer(self, here: Stance, steady_s: float) -> Drive:
        speed_mps, _, turn_rps = (limit * self._share for limit in self._rover.operator_limits)
        if not self.stretch.points:
            return self._follower.steer(here, speed_mps, turn_rps)
        if steady_s - self._twist_s > NAV2_FRESH_S:
            return Drive()
        twist = Drive(self._twist.speed_mps, self._twist.turn_rps)
        return twist.scaled(
            1 / max(1, abs(twist.speed_mps) / speed_mps, abs(twist.turn_rps) / turn_rps)
        )


def _moved(stance: Stance, before: Stance, after: Stance) -> Stance:
    """From one frame to another, given one and the same stance in each."""
    place = after.outward(before.inward(stance.place))
    return Stance(place, stance.yaw_rad - before.yaw_rad + after.yaw_rad)
