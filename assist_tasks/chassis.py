"""The rover's dimensions, from which its model is written."""

import math
from dataclasses import dataclass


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
    camera_pixels: tuple[int, int] = (320, 240)
    max_speed_mps: float = 1.5
    max_turn_radps: float = 1.5

    @property
    def radius_m(self) -> float:
        """Of the circle that a turn on the spot sweeps."""
        return math.hypot(self.length_m, self.width_m) / 2


CHASSIS = Chassis()
