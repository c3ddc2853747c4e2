"""What a robot senses, as plain values, from the standard messages that carry it."""

import io
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from assist_common.convert import stamp_s
from assist_common.mounts import Mount
from assist_common.pose import Pose
from assist_common.records import SiteMap

Point = tuple[float, float]
MAX_DISTANCE_M = 1e7
MAX_SCAN_POINTS = 360
MAX_MAP_PX = 2048
LOW_BATTERY = 0.15
_CHARGING = 1  # BatteryState.POWER_SUPPLY_STATUS_CHARGING
_UNKNOWN_RGB = (150, 157, 168)


@dataclass(frozen=True)
class Backdrop:
    """A picture of the ground. It is turned by `yaw_rad` about its lower left corner, at x, y."""

    png: bytes
    x_m: float
    y_m: float
    width_m: float
    height_m: float
    yaw_rad: float = 0.0
    smooth: bool = True  # Otherwise its cells keep their edges when enlarged.


@dataclass(frozen=True)
class NoMap:
    """An OccupancyGrid that cannot be drawn."""

    why: str


@dataclass(frozen=True)
class Fix:
    """The robot's pose in its map."""

    pose: Pose


@dataclass(frozen=True)
class GeoFix:
    """The robot's place on the Earth. Both are NaN while its receiver has no fix."""

    latitude_deg: float
    longitude_deg: float


@dataclass(frozen=True)
class Battery:
    share: float  # Each number is NaN where the robot does not measure it.
    volts: float
    charging: bool

    @property
    def low(self) -> bool:
        return self.share < LOW_BATTERY and not self.charging


@dataclass(frozen=True, eq=False)
class Scan:
    first_rad: float
    step_rad: float
    least_m: float
    most_m: float
    ranges_m: NDArray[np.float32]
    frame: str = ""
    mount: Mount | None = field(default_factory=Mount)  # None if `frame` cannot be placed.
    stamp_s: float = 0.0  # On the robot's own clock; 0 if it gave none.

    @property
    def fault(self) -> str:
        if self.mount:
            return ""
        return f"Scan not drawn: unknown frame {self.frame!r:.40}"

    @cached_property
    def points(self) -> tuple[Point, ...]:
        """Ahead and to the left of the base. Of neighbouring beams, the nearest hit is kept."""
        mount = self.mount
        if not (mount and len(self.ranges_m) and math.isfinite(self.first_rad + self.step_rad)):
            return ()
        ranges = self.ranges_m.astype(float)
        ranges[ranges == -math.inf] = self.least_m  # Too near to measure, by REP 117.
        hit = (ranges >= self.least_m) & (ranges < min(self.most_m, 1e4)) & (ranges > 0)
        share = math.ceil(len(ranges) / MAX_SCAN_POINTS)
        ranges = np.append(np.where(hit, ranges, math.inf), [math.inf] * (-len(ranges) % share))
        beams = ranges.reshape(-1, share).argmin(axis=1) + np.arange(0, len(ranges), share)
        beams = beams[ranges[beams] < math.inf]
        hits = ranges[beams] * np.exp(1j * (self.first_rad + self.step_rad * beams))
        hits = mount.origin + hits.real * mount.x_axis + hits.imag * mount.y_axis
        return tuple(zip(hits.real.tolist(), hits.imag.tolist(), strict=True))


def scan_of(message: Any) -> Scan:
    """From a sensor_msgs/LaserScan. It is not placed yet."""
    limits = message.angle_min, message.angle_increment, message.range_min, message.range_max
    ranges_m, header = np.asarray(message.ranges, np.float32), message.header
    return Scan(*limits, ranges_m, header.frame_id, None, stamp_s(header.stamp))


def battery_of(message: Any) -> Battery:
    """From a sensor_msgs/BatteryState. Many drivers give 0 to 100 where it asks for 0 to 1."""
    level, volts = message.percentage, message.voltage
    share = math.nan if not 0 <= level <= 100 else level / 100 if level > 1 else level
    charging = message.power_supply_status == _CHARGING
    return Battery(share, volts if 0 < volts < 1e4 else math.nan, charging)


def fix_of(message: Any) -> Fix:
    """From a geometry_msgs/PoseStamped or PoseWithCovarianceStamped."""
    pose = getattr(message.pose, "pose", message.pose)
    return Fix(Pose(x_m=pose.position.x, y_m=pose.position.y, yaw_rad=_yaw(pose.orientation)))


def geo_fix_of(message: Any) -> GeoFix:
    """From a sensor_msgs/NavSatFix. Some receivers give 0, 0 with a good status as they start."""
    place = message.latitude, message.longitude
    usable = message.status.status >= 0 and abs(place[0]) <= 90 and abs(place[1]) <= 180
    return GeoFix(*place) if usable and any(place) else GeoFix(math.nan, math.nan)


def map_of(message: Any) -> Backdrop | NoMap:
    """From a nav_msgs/OccupancyGrid. In a large one, a pixel is the most occupied of its cells."""
    info, origin = message.info, message.info.origin
    corner, yaw_rad = (origin.position.x, origin.position.y), _yaw(origin.orientation)
    if not 0 < info.width * info.height == len(message.data):
        return NoMap(f"The map has {len(message.data)} cells, not {info.width} x {info.height}")
    placed = all(abs(value) < MAX_DISTANCE_M for value in (*corner, yaw_rad))
    if not (placed and 1e-4 <= info.resolution <= 1e3):
        return NoMap("The map has no usable origin or resolution")
    cells = np.asarray(message.data, np.int8).reshape(info.height, info.width)
    share = math.ceil(max(cells.shape) / MAX_MAP_PX)
    for _ in range(2):
        pooled = cells[::share].copy()
        for offset in range(1, min(share, len(cells))):
            rows = cells[offset::share]
            np.maximum(pooled[: len(rows)], rows, out=pooled[: len(rows)])
        cells = pooled.T
    image = Image.fromarray(np.ascontiguousarray(cells[::-1]).view(np.uint8))
    greys = [round(246 - 2.2 * min(value, 100)) for value in range(128) for _ in "rgb"]
    image.putpalette([*greys, *_UNKNOWN_RGB * 128])  # The upper half is the negative values.
    packed, pixel_m = io.BytesIO(), share * info.resolution
    image.save(packed, "PNG", compress_level=1)
    size_m = image.width * pixel_m, image.height * pixel_m
    return Backdrop(packed.getvalue(), *corner, *size_m, yaw_rad, smooth=False)


def terrain_of(site: SiteMap | None) -> Backdrop | None:
    if site is None or not 0 < site.size_m < MAX_DISTANCE_M:
        return None
    return Backdrop(site.png, -site.size_m / 2, -site.size_m / 2, site.size_m, site.size_m)


def _yaw(q: Any) -> float:
    return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
