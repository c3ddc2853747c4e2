"""What a simulated robot is made of: the Mars rover, or the model that its entry names."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from assist_common.errors import InputError
from assist_common.mission.team import Rover
from assist_sim.world.arm_design import MOTORS
from assist_sim.world.motion import SENSOR_HZ
from assist_tasks.chassis import Chassis, chassis_of

if TYPE_CHECKING:
    from assist_sim.own_model.fitting import Body

MAX_RADIUS_M = 0.95  # A site leaves room for this between any two obstacles.
_AXLES = ("front", "middle", "rear")
_MARS_KG = 57.0
_ARM_JOINTS_HZ = 25
_PULL = 2 / 3  # Of its weight: enough for the steepest ground. With more, it rears up at a rock.


@dataclass(frozen=True)
class Build:
    chassis: Chassis
    left_wheels: tuple[str, ...]  # These three name joints.
    right_wheels: tuple[str, ...]
    moving_joints: tuple[str, ...]
    mass_kg: float
    own: "Body | None" = None
    has_arm: bool = False

    @property
    def joints_hz(self) -> int:
        return _ARM_JOINTS_HZ if self.has_arm else SENSOR_HZ

    def wheel_torque_nm(self, gravity_mps2: float) -> float:
        wheels = len(self.left_wheels) + len(self.right_wheels)
        return _PULL * self.mass_kg * gravity_mps2 * self.chassis.wheel_radius_m / wheels


@cache
def build_of(rover: Rover) -> Build:
    try:
        return _build(rover)
    except InputError as error:
        raise InputError(f"rovers: {rover.id}: {error}") from None


def _build(rover: Rover) -> Build:
    chassis = chassis_of(rover)
    if chassis.radius_m > MAX_RADIUS_M:
        raise InputError(
            f"it needs {2 * chassis.radius_m:.2f} m to turn, and a site has room for "
            f"{2 * MAX_RADIUS_M} m; lower length_m or width_m"
        )
    if rover.model is None:
        left, right = (tuple(f"{axle}_{side}" for axle in _AXLES) for side in ("left", "right"))
        pivots = ("left_pivot", "right_pivot", "rear_pivot")
        arm = [motor.name for motor in MOTORS if rover.arm]
        joints = (*pivots, *left, *right, *arm)
        return Build(chassis, left, right, joints, _MARS_KG, has_arm=bool(arm))
    if len(rover.model.left_wheels) != len(rover.model.right_wheels):
        raise InputError("model: left_wheels and right_wheels must be as many; pair them")
    from assist_sim.own_model.fitting import fit, joint_name  # With scipy, which is slow to load.

    own = fit(rover.model)
    return Build(
        replace(chassis, track_m=own.track_m, wheel_radius_m=own.wheel_radius_m),
        tuple(map(joint_name, rover.model.left_wheels)),
        tuple(map(joint_name, rover.model.right_wheels)),
        own.moving_joints,
        own.mass_kg,
        own,
    )
