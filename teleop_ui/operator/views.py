"""The cameras and the map of the robot in view, from which a mode of help makes its view."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

from assist_common.pose import Pose
from assist_common.records import Mobility, RoverInfo
from assist_common.sensors import Backdrop, Battery, Fix, GeoFix, NoMap, Point, Scan, terrain_of
from assist_common.subtasks import current_subtask
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.map import map_pane
from teleop_ui.screen.pane import Chip, Feed, Pane
from teleop_ui.sites import site_of
from teleop_ui.trail import Ground, extent, marker, point_of

BATTERY_SILENCE_S = 60.0


def camera(situation: Situation, *, limits: bool = False) -> Pane:
    """The large view. Only an operator with a request is sent the other cameras."""
    senses, large = situation.senses, one_camera(situation, situation.senses.enlarged)
    others = senses.on_body if situation.seat.ticket else ()
    told = [Chip(_limits(senses.info), minor=True)] if limits and not senses.info.simulated else []
    return replace(
        large,
        name="camera",
        share=6,
        high=(*large.high, *told),
        low=_readings(situation),
        insets=tuple(one_camera(situation, n) for n in others if n != senses.enlarged),
    )


def map_of(situation: Situation, points: Sequence[Point] = ()) -> Pane:
    return replace(map_pane(ground(situation, points), share=4), zoomable=True)


def maps_to_drive_by(situation: Situation) -> list[Pane]:
    """Outdoors, the map in the robot's own frame stays only if it has a goal or a scan to show."""
    senses, seat, info = situation.senses, situation.seat, situation.senses.info
    if info.map_topic or not (senses.geo_trail.fix or senses.geo_trail.lost):
        known = situation.site or senses.trail.pose or info.map_topic or info.scan_topic
        return [map_of(situation)] if known else []
    old = "The position is old" if situation.silent(GeoFix) else ""
    site = site_of(seat.roster, info.id)
    pane = senses.plot.pane({info.id: senses.geo_trail}, site, "Outdoors", old)
    own = [map_of(situation)] if senses.scan or (seat.ticket and seat.ticket.request.goal) else []
    return [*own, replace(pane, name="outdoors", label="Outdoors", share=4)]


def _readings(situation: Situation) -> tuple[Chip, ...]:
    senses, scan = situation.senses, _scan(situation)
    mobility = None if situation.silent(Mobility) else situation.seat.view.mobility
    readings, warnings = [], []
    if (pose := senses.odometry) and not situation.silent(Pose) and abs(pose.speed_mps) < 1e3:
        readings += [f"{round(pose.speed_mps, 1) + 0.0:.1f} m/s"]
        if senses.info.side_mps:
            readings += [f"{abs(pose.side_mps):.1f} m/s sideways"]
    if mobility:
        readings += [f"tilt {math.degrees(mobility.tilt_rad):.0f}°", f"slip {mobility.slip:.0%}"]
        warnings += ["STEEP: the rover may tip"] if mobility.tilt_warning else []
        warnings += ["WHEELS SLIPPING"] if mobility.slip_warning else []
    if scan and scan.points:
        readings += [f"nearest {min(math.hypot(*point) for point in scan.points):.1f} m"]
    if senses.info.battery_topic:
        heard = situation.safety.silence_s(Battery, senses.info.id) < BATTERY_SILENCE_S
        battery = senses.battery if heard else None
        readings += [f"battery {_charge(battery)}"]
        warnings += ["BATTERY LOW"] if battery and battery.low else []
    return *(Chip(text, "warn") for text in warnings), *map(Chip, readings)


def one_camera(situation: Situation, number: int) -> Pane:
    info, video = situation.senses.info, situation.senses.videos[number]
    if not info.camera_topics:
        return Pane("camera", info.id, high=(Chip(info.id),), fault="This robot has no camera")
    name = "".join(info.camera_names[number : number + 1])
    title = f"{info.id} {name}" if number == situation.senses.enlarged else name
    if video.frame:  # Rounded up to a half, so that the figure of a live camera holds still.
        age = f"{max(math.ceil(2 * video.age_s), 1) / 2:g} s"
        title += f", under {age} old" if video.stamped else f", no usable stamp, came within {age}"
    action, fault = f"camera_{number + 1}", situation.picture_fault(video)
    feed = Feed(situation.senses.source(number), video.frame)
    return Pane(action, title, feed=feed, high=(Chip(title),), fault=fault, action=action)


def _charge(battery: Battery | None) -> str:
    if battery is None:
        return "not heard"
    level = f"{battery.volts:.1f} V" if math.isfinite(battery.volts) else "level unknown"
    level = f"{battery.share:.0%}" if math.isfinite(battery.share) else level
    return f"{level}, charging" if battery.charging else level


def _limits(info: RoverInfo) -> str:
    limits = (
        (info.speed_mps, "m/s"),
        (info.side_mps, "m/s sideways"),
        (info.turn_rps, "rad/s"),
        (info.acceleration_mps2, "m/s²"),
        (info.turn_acceleration_rps2, "rad/s²"),
    )
    return "Your limits: " + " · ".join(f"{value:g} {unit}" for value, unit in limits if value)


def ground(situation: Situation, points: Sequence[Point] = ()) -> Ground:
    """It keeps `points` in view, beside the robot and its goal."""
    seat, senses = situation.seat, situation.senses
    subtask = current_subtask(seat.view.plan) if seat.view.plan else None
    work = seat.ticket.request if seat.ticket else subtask
    goal = point_of(work.goal) if work else None
    markers = marker("", senses.trail, goal, subtask.tolerance_m if subtask else 0.0)
    title = f"Goal {math.dist(markers[0].place, goal):.1f} m away" if markers and goal else "Map"
    if senses.info.map_topic and not senses.info.pose_topic:
        title += ", position by odometry"
    points = [each for each in (*points[::-1], situation.place, *extent(markers)) if each]
    backdrop = senses.map if isinstance(senses.map, Backdrop) else None
    return Ground(
        terrain_of(situation.site) if senses.info.simulated else backdrop,
        markers,
        title,
        _map_fault(situation),
        senses.viewport.follow(points),
        _hits(situation),
    )


def _scan(situation: Situation) -> Scan | None:
    return None if situation.silent(Scan) else situation.senses.scan


def _hits(situation: Situation) -> tuple[Point, ...]:
    """A scan is drawn from the robot's pose, so it is left out while that is unknown."""
    scan, pose = _scan(situation), situation.senses.trail.pose
    if scan is None or pose is None:
        return ()
    place, heading = complex(pose.x_m, pose.y_m), cmath.rect(1, pose.yaw_rad)
    hits = (place + heading * complex(*point) for point in scan.points)
    return tuple((round(hit.real, 2), round(hit.imag, 2)) for hit in hits)


def _map_fault(situation: Situation) -> str:
    senses, faults = situation.senses, []
    if senses.trail.pose is None or (situation.silent(Pose) and situation.silent(Fix)):
        faults.append("No position" if senses.trail.pose is None else "The position is old")
    if senses.info.map_topic and not isinstance(senses.map, Backdrop):
        faults.append(senses.map.why if isinstance(senses.map, NoMap) else "No map")
    if senses.info.scan_topic and not _scan(situation):
        faults.append("No scan")
    elif (scan := _scan(situation)) and scan.fault:
        faults.append(scan.fault)
    return " · ".join(faults)
