"""ROS's standard messages as plain records: `*_of` reads a message, `*_fields` fills one."""

import math
from dataclasses import dataclass
from typing import Any

from assist_common.convert import stamp_fields, stamp_s
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.pose import Pose, Quaternion, Vector, pose_from

Fields = dict[str, Any]
OK, WARN, ERROR = 0, 1, 2


@dataclass(frozen=True, kw_only=True, slots=True)
class Velocity:
    stamp_s: float = 0.0
    frame: str = ""
    speed_mps: float = 0.0
    turn_rps: float = 0.0
    side_mps: float = 0.0


@dataclass(frozen=True, kw_only=True, slots=True)
class Twist:
    """An arm's velocity, along the axes of `frame`."""

    stamp_s: float = 0.0
    frame: str = ""
    linear: Vector = (0.0, 0.0, 0.0)
    angular: Vector = (0.0, 0.0, 0.0)


@dataclass(frozen=True, kw_only=True, slots=True)
class Joints:
    stamp_s: float = 0.0
    names: tuple[str, ...] = ()
    positions: tuple[float, ...] = ()
    velocities: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Imu:
    stamp_s: float = 0.0
    frame: str = ""
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    turning_rps: Vector = (0.0, 0.0, 0.0)
    force_mps2: Vector = (0.0, 0.0, 0.0)

    @property
    def tilt_rad(self) -> float:
        """The angle between the body's up and the world's."""
        x, y, z, w = self.orientation
        return 2 * math.atan2(math.hypot(x, y), math.hypot(z, w))


@dataclass(frozen=True, kw_only=True, slots=True)
class Route:
    stamp_s: float = 0.0
    points: tuple[Vector, ...] = ()  # In the map's frame.


@dataclass(frozen=True, kw_only=True, slots=True)
class Status:
    name: str
    level: int
    message: str
    rover: str = ""
    event: str = ""  # The kind of alert, if it is one.


@dataclass(frozen=True, kw_only=True, slots=True)
class Diagnostics:
    stamp_s: float = 0.0
    statuses: tuple[Status, ...] = ()


def vector_of(message: Any) -> Vector:
    return message.x, message.y, message.z


def quaternion_of(message: Any) -> Quaternion:
    return message.x, message.y, message.z, message.w


def velocity_of(message: Any) -> Velocity:
    """From a Twist or a TwistStamped."""
    twist = getattr(message, "twist", message)
    return Velocity(
        stamp_s=0.0 if twist is message else stamp_s(message.header.stamp),
        speed_mps=twist.linear.x,
        turn_rps=twist.angular.z,
        side_mps=twist.linear.y,
    )


def twist_fields(velocity: Velocity) -> Fields:
    linear = velocity.speed_mps, velocity.side_mps
    return {"linear": _xyz(linear), "angular": _xyz((0.0, 0.0, velocity.turn_rps))}


def twist_stamped_fields(velocity: Velocity) -> Fields:
    return {"header": _header(velocity.stamp_s, velocity.frame), "twist": twist_fields(velocity)}


def arm_twist_of(message: Any) -> Twist:
    """From a TwistStamped."""
    header, twist = message.header, message.twist
    linear, angular = vector_of(twist.linear), vector_of(twist.angular)
    return Twist(
        stamp_s=stamp_s(header.stamp), frame=header.frame_id, linear=linear, angular=angular
    )


def arm_twist_fields(twist: Twist) -> Fields:
    both = {"linear": _xyz(twist.linear), "angular": _xyz(twist.angular)}
    return {"header": _header(twist.stamp_s, twist.frame), "twist": both}


def joints_of(message: Any) -> Joints:
    """From a JointState."""
    return Joints(
        stamp_s=stamp_s(message.header.stamp),
        names=tuple(message.name),
        positions=tuple(map(float, message.position)),
        velocities=tuple(map(float, message.velocity)),
    )


def joints_fields(joints: Joints) -> Fields:
    return {
        "header": _header(joints.stamp_s, ""),
        "name": [*joints.names],
        "position": [*map(float, joints.positions)],
        "velocity": [*map(float, joints.velocities)],
    }


def pose_of(odometry: Any) -> Pose:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    place = vector_of(pose.position), quaternion_of(pose.orientation)
    motion = vector_of(twist.linear), vector_of(twist.angular)
    return pose_from(stamp_s(odometry.header.stamp), *place, *motion)


def odometry_fields(pose: Pose) -> Fields:
    covariance = [0.0] * 36
    covariance[0] = covariance[7] = pose.variance_m2
    covariance[35] = pose.variance_rad2
    linear = _xyz((pose.speed_mps, pose.side_mps, pose.climb_mps))
    angular = _xyz((pose.roll_rps, pose.pitch_rps, pose.turn_rps))
    return {
        "header": _header(pose.stamp_s, pose.frame),
        "child_frame_id": pose.child_frame,
        "pose": {"pose": place_fields(pose), "covariance": covariance},
        "twist": {"twist": {"linear": linear, "angular": angular}},
    }


def place_of(message: Any) -> Pose:
    """From a geometry_msgs/Pose."""
    return pose_from(0.0, vector_of(message.position), quaternion_of(message.orientation))


def place_fields(pose: Pose) -> Fields:
    return {"position": _xyz((pose.x_m, pose.y_m, pose.z_m)), "orientation": _xyz(pose.orientation)}


def imu_of(message: Any) -> Imu:
    return Imu(
        stamp_s=stamp_s(message.header.stamp),
        orientation=quaternion_of(message.orientation),
        turning_rps=vector_of(message.angular_velocity),
        force_mps2=vector_of(message.linear_acceleration),
    )


def imu_fields(imu: Imu) -> Fields:
    return {
        "header": _header(imu.stamp_s, imu.frame),
        "orientation": _xyz(imu.orientation),
        "angular_velocity": _xyz(imu.turning_rps),
        "linear_acceleration": _xyz(imu.force_mps2),
    }


def path_fields(route: Route) -> Fields:
    header = _header(route.stamp_s, "map")
    poses = [{"header": header, "pose": {"position": _xyz(point)}} for point in route.points]
    return {"header": header, "poses": poses}


def frame_of(image: Any) -> Frame:
    layout = image.width, image.height, image.step, image.encoding
    return Frame(stamp_s(image.header.stamp), *layout, bytes(image.data), bool(image.is_bigendian))


def packed_of(image: Any) -> Packed:
    return Packed(stamp_s(image.header.stamp), bytes(image.data))


def diagnostics_of(message: Any) -> Diagnostics:
    statuses = (
        Status(
            name=status.name,
            level=ord(status.level),
            message=status.message,
            rover=status.hardware_id,
            event=next((each.value for each in status.values if each.key == "event"), ""),
        )
        for status in message.status
    )
    return Diagnostics(stamp_s=stamp_s(message.header.stamp), statuses=tuple(statuses))


def diagnostics_fields(diagnostics: Diagnostics) -> Fields:
    statuses = [
        {
            "name": status.name,
            "level": bytes([status.level]),
            "message": status.message,
            "hardware_id": status.rover,
            "values": [{"key": "event", "value": str(status.event)}] if status.event else [],
        }
        for status in diagnostics.statuses
    ]
    return {"header": _header(diagnostics.stamp_s, ""), "status": statuses}


def _header(time_s: float, frame: str) -> Fields:
    return {"stamp": stamp_fields(time_s), "frame_id": frame}


def _xyz(values: tuple[float, ...]) -> Fields:
    return dict(zip("xyzw", map(float, values), strict=False))
