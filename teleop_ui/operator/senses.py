"""What has reached the operator from the sensors of the robot in view."""

from collections import deque
from dataclasses import dataclass

from assist_common.paths import Stance, stance_of, turn_rad
from assist_common.pose import Pose
from assist_common.records import ArmState, RoverInfo
from assist_common.sensors import Backdrop, Battery, Fix, GeoFix, NoMap, Scan
from teleop_ui.operator.video import Video
from teleop_ui.outdoors import GeoTrail, Plot
from teleop_ui.trail import Trail, Viewport

MOVED_M, TURNED_RAD = 0.01, 0.005
KEPT, KEPT_POSTURES = 1000, 50


@dataclass(frozen=True)
class Whereabouts:
    """Where a robot has been since `stamp_s`, by its own clock."""

    stamp_s: float
    on_map: Stance
    by_odometry: Stance


class Senses:
    """Make a new one whenever the robot, or its entry in the mission, changes."""

    def __init__(self, info: RoverInfo) -> None:
        self.info = info
        self.videos = [Video() for _ in info.camera_topics] or [Video()]
        # A wrist camera comes last, and is read only while the arm is in use.
        self.on_body = range(info.wrist_camera or len(self.videos))[: len(self.videos)]
        self.enlarged = 0  # Which camera has the large view.
        self.trail = Trail(by_fixes=bool(info.pose_topic))
        self.viewport = Viewport()
        self.geo_trail, self.plot = GeoTrail(), Plot()
        self.odometry: Pose | None = None
        self.scan: Scan | None = None
        self.battery: Battery | None = None
        self.map: Backdrop | NoMap | None = None
        self._postures: deque[ArmState] = deque(maxlen=KEPT_POSTURES)
        self._track: deque[Whereabouts] = deque(maxlen=KEPT)

    @property
    def latest(self) -> Whereabouts | None:
        return self._track[-1] if self._track else None

    @property
    def pictured(self) -> Whereabouts | None:
        """Where the robot was when the first camera's picture was taken."""
        video = self.videos[0]
        if video.frame is None or not video.stamped or not self._track:
            return self.latest
        before = (each for each in reversed(self._track) if each.stamp_s <= video.frame.stamp_s)
        return next(before, self._track[0])

    def arm_at(self, mission_s: float) -> ArmState | None:
        """The state that is nearest to that time."""
        latest_first = reversed(self._postures)
        return min(latest_first, key=lambda state: abs(state.stamp_s - mission_s), default=None)

    def hear(self, news: object) -> None:
        match news:
            case Pose():
                self.odometry = news
                self.trail.add(news)
                self._keep_track()
            case Fix():
                self.trail.add(news)
                self._keep_track()
            case GeoFix():
                self.geo_trail.add(news)
            case ArmState():
                self._postures.append(news)
            case Scan():
                self.scan = news
            case Battery():
                self.battery = news
            case Backdrop() | NoMap():
                self.map = news

    def source(self, camera: int) -> str:
        """A name for its video, which changes with the robot."""
        return f"{self.info.id} {camera}"

    def enlarge(self, camera: int) -> None:
        self.enlarged = camera % len(self.on_body)

    def _keep_track(self) -> None:
        odometry, pose, last = self.odometry, self.trail.pose, self.latest
        if not (odometry and pose and abs(odometry.x_m + odometry.y_m + odometry.yaw_rad) < 1e7):
            return
        now = Whereabouts(odometry.stamp_s, stance_of(pose), stance_of(odometry))
        if last and now.stamp_s < last.stamp_s:
            self._track.clear()
        elif last and _alike(last.on_map, now.on_map) and _alike(last.by_odometry, now.by_odometry):
            return
        self._track.append(now)


def _alike(one: Stance, other: Stance) -> bool:
    turned_rad = abs(turn_rad(one.yaw_rad, other.yaw_rad))
    return abs(one.place - other.place) < MOVED_M and turned_rad < TURNED_RAD
