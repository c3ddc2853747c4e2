"""A camera's lens, from its camera_info or its field of view."""

import math
from dataclasses import dataclass, replace
from typing import Any

from scipy.spatial.transform import Rotation

from assist_common import topics
from assist_common.topics import Topic

INFO_S = 1.0
OPTICAL = Rotation.from_euler("xyz", (-math.pi / 2, 0, -math.pi / 2))  # In the camera's body frame.
_POLYNOMIAL = ("", "plumb_bob", "rational_polynomial")


@dataclass(frozen=True)
class CameraInfo:
    """As in `RobotShape`. It has no lens if the camera is uncalibrated, or a fisheye."""

    frame: str
    pixels: tuple[int, ...]
    lens: tuple[float, ...] = ()
    distortion: tuple[float, ...] = ()


def camera_info_of(message: Any) -> CameraInfo:
    """From a sensor_msgs/CameraInfo."""
    info = CameraInfo(message.header.frame_id, (message.width, message.height))
    lens, distortion = (float(message.k[n]) for n in (0, 4, 2, 5)), tuple(map(float, message.d))
    if message.distortion_model not in _POLYNOMIAL or any(distortion[5:]) or not message.k[0] > 0:
        return info
    return replace(info, lens=tuple(lens), distortion=distortion[:5])


def info_topic(camera: str) -> Topic[CameraInfo]:
    """Beside the picture, as image_transport has it."""
    folder, slash, _ = camera.removesuffix("/compressed").rpartition("/")
    return replace(topics.CAMERA_INFO, name=f"{folder}{slash}camera_info", read=camera_info_of)


def pinhole_lens(pixels: tuple[int, int], fov_rad: float) -> tuple[float, ...]:
    """In ROS, the first pixel's centre is at 0."""
    width, height = pixels
    focal = width / 2 / math.tan(fov_rad / 2)
    return focal, focal, (width - 1) / 2, (height - 1) / 2
