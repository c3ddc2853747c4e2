"""A remote robot's sensors: made small on the robot, and standard topics again at the service."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from assist_common.mounts import BASE_FRAMES
from assist_common.pose import Pose
from assist_common.sensors import MAX_MAP_PX, Backdrop, Battery, Fix, GeoFix, Scan
from assist_common.standard import Fields, place_fields
from assist_common.topics import Delivery, Topic

BEAMS = 360
_POSE_NUMBERS = [name for name, value in vars(Pose)["__annotations__"].items() if value is float]


def compact(reading: Any) -> Any:
    """Without the digits that only noise would change."""
    match reading:
        case Pose():
            return Pose(**{name: round(getattr(reading, name), 3) + 0.0 for name in _POSE_NUMBERS})
        case Fix():
            return Fix(compact(reading.pose))
        case Battery():
            return replace(reading, share=round(reading.share, 2), volts=round(reading.volts, 1))
        case Scan():
            return _from_the_base(reading)
    return reading


def _from_the_base(scan: Scan) -> Scan:
    """The robot's transforms stay on the robot, so the scan is placed there."""
    ranges, step_rad = np.full(BEAMS, math.inf, np.float32), math.tau / BEAMS
    hits = np.array([complex(*point) for point in scan.points], complex)
    np.minimum.at(ranges, np.round(np.angle(hits) / step_rad).astype(int) % BEAMS, abs(hits))
    return all_round(ranges, BASE_FRAMES[0] if scan.mount else scan.frame)


def all_round(ranges_m: NDArray[np.float32], frame: str = BASE_FRAMES[0]) -> Scan:
    return Scan(0.0, math.tau / BEAMS, 0.0, 1e4, ranges_m, frame, None)


def _fix_fields(fix: Fix) -> Fields:
    return {"header": {"frame_id": "map"}, "pose": place_fields(fix.pose)}


def _geo_fields(fix: GeoFix) -> Fields:
    status = {"status": -1 if math.isnan(fix.latitude_deg) else 0}
    return {"status": status, "latitude": fix.latitude_deg, "longitude": fix.longitude_deg}


def _battery_fields(battery: Battery) -> Fields:
    status = 1 if battery.charging else 2
    return {"percentage": battery.share, "voltage": battery.volts, "power_supply_status": status}


def _scan_fields(scan: Scan) -> Fields:
    return {
        "header": {"frame_id": scan.frame},
        "angle_min": scan.first_rad,
        "angle_max": scan.first_rad + scan.step_rad * (len(scan.ranges_m) - 1),
        "angle_increment": scan.step_rad,
        "range_min": scan.least_m,
        "range_max": scan.most_m,
        "ranges": scan.ranges_m.tolist(),
    }


def _map_fields(grid: Backdrop) -> Fields:
    """The picture's palette indices are the cells."""
    image = Image.open(io.BytesIO(grid.png), formats=["PNG"])
    if image.mode != "P" or max(image.size) > MAX_MAP_PX:
        raise ValueError("not a map")
    origin = place_fields(Pose(x_m=grid.x_m, y_m=grid.y_m, yaw_rad=grid.yaw_rad))
    size = {"width": image.width, "height": image.height, "resolution": grid.width_m / image.width}
    return {
        "header": {"frame_id": "map"},
        "info": {**size, "origin": origin},
        "data": np.asarray(image)[::-1].view(np.int8).ravel().tolist(),
    }


POSE = Topic("{}/pose", "geometry_msgs/msg/PoseStamped", Delivery.STATE, fields=_fix_fields)
GEO_FIX = Topic("{}/fix", "sensor_msgs/msg/NavSatFix", Delivery.STREAM, fields=_geo_fields)
BATTERY = Topic(
    "{}/battery", "sensor_msgs/msg/BatteryState", Delivery.STREAM, fields=_battery_fields
)
SCAN = Topic("{}/scan", "sensor_msgs/msg/LaserScan", Delivery.STREAM, fields=_scan_fields)
MAP = Topic("{}/map", "nav_msgs/msg/OccupancyGrid", Delivery.STATE, fields=_map_fields)
