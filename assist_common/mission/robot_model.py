"""A simulated robot's `model` section: a lab's own robot in the place of the Mars rover."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from assist_common.settings import Range, Text

Joints = Annotated[tuple[Text, ...], Range(1, 8)]


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """The camera's place is from the ground, midway between the wheels."""

    file: Path  # SDF, URDF or xacro.
    left_wheels: Joints
    right_wheels: Joints
    wheel_radius_m: Annotated[float, Range(0.02, 1)] | None = None  # None takes it from the file.
    camera_x_m: Annotated[float, Range(-2, 2)] = 0.0
    camera_z_m: Annotated[float, Range(0.1, 3)] = 1.0
    camera_pitch_rad: Annotated[float, Range(-0.5, 1.5)] = 0.3  # Downward.
