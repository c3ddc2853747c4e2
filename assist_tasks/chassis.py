"""The rover's dimensions, from which its model is written."""

import math
from dataclasses import dataclass, replace

from assist_common.mission.team import Rover


@dataclass(frozen=True, kw_only=True)
class Chassis:
    """The origin, `base_link`, is on the ground under the middle axle."""

    length_m: float = 1.2  # Length and width are of the box that rocks stop.
    width_m: float = 0.9
    track_m: float = 0.76
    axle_spacing_m: float = 0.4
    wheel_radius_m: float = 0.17
    camera_x_m: float = -0.42
    camera_z_m: float = 1.3
    camera_pitch_rad: float = 0.3  # Downward.
    camera_fov_rad: float = 1.5  # From side to side.
    camera_pixels: tuple[int, int] = (640, 480)
    max_speed_mps: float = 1.5
    max_turn_radps: float = 1.5

    @property
    def radius_m(self) -> float:
        """Of the circle that a turn on the spot sweeps."""
        return math.hypot(self.length_m, self.width_m) / 2


CHASSIS = Chassis()


def chassis_of(rover: Rover) -> Chassis:
    """With its own footprint and camera. Only the simulator needs a lab's robot's wheels."""
    chassis = replace(CHASSIS, length_m=rover.length_m, width_m=rover.width_m)
    if (model := rover.model) is None:
        return chassis
    return replace(
        chassis,
        camera_x_m=model.camera_x_m,
        camera_z_m=model.camera_z_m,
        camera_pitch_rad=model.camera_pitch_rad,
    )
