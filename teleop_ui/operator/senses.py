"""What has reached the operator from the sensors of the robot in view."""

from assist_common.pose import Pose
from assist_common.records import RoverInfo
from assist_common.sensors import Backdrop, Battery, Fix, GeoFix, NoMap, Scan
from teleop_ui.operator.video import Video
from teleop_ui.outdoors import GeoTrail, Plot
from teleop_ui.trail import Trail, Viewport


class Senses:
    """Make a new one whenever the robot, or its entry in the mission, changes."""

    def __init__(self, info: RoverInfo) -> None:
        self.info = info
        self.videos = [Video() for _ in info.camera_topics] or [Video()]
        self.enlarged = 0  # Which camera has the large view.
        self.trail = Trail(by_fixes=bool(info.pose_topic))
        self.viewport = Viewport()
        self.geo_trail, self.plot = GeoTrail(), Plot()
        self.odometry: Pose | None = None
        self.scan: Scan | None = None
        self.battery: Battery | None = None
        self.map: Backdrop | NoMap | None = None

    def hear(self, news: object) -> None:
        match news:
            case Pose():
                self.odometry = news
                self.trail.add(news)
            case Fix():
                self.trail.add(news)
            case GeoFix():
                self.geo_trail.add(news)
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
        self.enlarged = camera % len(self.videos)
