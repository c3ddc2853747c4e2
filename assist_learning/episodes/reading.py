"""Finds the episodes in a folder's bags, and reads each only when it is asked to."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from assist_common import topics
from assist_common.convert import from_mapping, stamp_s
from assist_common.link.readings import POSE, SCAN
from assist_common.mounts import Mount
from assist_common.pose import Pose
from assist_common.records import (
    ArmState,
    Command,
    ControlState,
    Decision,
    Footage,
    HelpRequest,
    Outcome,
    RoverInfo,
    ToolCommand,
    ToolState,
)
from assist_common.request_key import RequestKey, key_of
from assist_common.sensors import fix_of, scan_of
from assist_common.standard import pose_of, velocity_of
from assist_data.bag import codec
from assist_data.bag.reel import Reel, reels_of
from assist_learning.episodes.course import Course, Series, in_the_map
from assist_learning.episodes.stored import Bags, Found

BEFORE_S = 10.0
SLACK_S = 2.0  # Read beyond both ends, so that the first moment has its latest values.
_TWISTS = topics.CMD_VEL.type_name, topics.CMD_VEL_STAMPED.type_name
_READ = {
    *_TWISTS,
    *(each.type_name for each in (topics.ODOM, POSE, SCAN, topics.CONTROL, topics.ARM_STATE)),
    *(each.type_name for each in (topics.OPERATOR_COMMAND, topics.TOOL_COMMAND, topics.TOOL_STATE)),
}


@dataclass(frozen=True, eq=False)
class Episode:
    """Its times are on the mission clock. It holds nothing of anybody's physiology."""

    request: HelpRequest
    outcome: Outcome  # The one that closed the request.
    robot: RoverInfo
    asked_s: float
    offers_s: tuple[float, ...]  # When each offer was made.
    helped_s: float | None  # When the last lease began; None if the request ended without one.
    end_s: float
    _bags: Bags = field(repr=False)
    _span_s: tuple[float, float] = field(repr=False)  # Unix times.

    @property
    def start_s(self) -> float:
        return max(self.asked_s - BEFORE_S, 0.0)

    def course(self) -> Course:
        """All but the cameras. It decodes no video."""
        course, odometry, fixes = Course(), Series[Pose](), Series[Pose]()
        for found in self._bags.messages(_READ.__contains__, self._span_s, self.request.rover):
            time_s, kind, message = self._time_s(found), found.topic.type_name, found.message
            by_autonomy = "/autonomy_" in found.topic.name[-20:]
            if kind == topics.ODOM.type_name:
                odometry.add(time_s, replace(pose_of(message), stamp_s=time_s))
            elif kind == POSE.type_name:
                fixes.add(time_s, replace(fix_of(message).pose, stamp_s=time_s))
            elif kind == SCAN.type_name:
                course.scans.add(time_s, replace(scan_of(message), mount=Mount()))
            elif kind in _TWISTS:
                series = course.autonomy_velocities if by_autonomy else course.velocities
                series.add(time_s, velocity_of(message))
            else:
                _series_for(message, course, by_autonomy).add(time_s, message)
        course.poses = in_the_map(odometry, fixes) if self.robot.pose_topic else odometry
        span_s = self.start_s - SLACK_S, self.end_s
        arm = course.arm_states
        if self.robot.remote and arm.values and arm.times_s[0] >= self.asked_s:
            arm.add(self.start_s, arm.values[0])  # An agent is silent of an arm that is still.
        return Course(**{name: each.between(*span_s) for name, each in vars(course).items()})

    def reels(self) -> dict[int, Reel]:
        """Each recorded camera, by its place among the robot's."""
        return reels_of(self._bags.folder, self.request.rover, *self._span_s, _footage_of)

    def _time_s(self, found: Found) -> float:
        """Only a simulated robot's stamps are sure to be on the mission clock."""
        if self.robot.simulated:
            header = getattr(found.message, "header", None)
            if own_s := stamp_s(header.stamp) if header else getattr(found.message, "stamp_s", 0):
                return float(own_s)
        return self._mission_s(found.time_s)

    @cached_property
    def _mission_s(self) -> Callable[[float], float]:
        ticks = self._bags.messages(topics.CLOCK.type_name.__eq__, self._span_s)
        clock = sorted((tick.time_s, stamp_s(tick.message.clock)) for tick in ticks)
        if not clock:
            return float
        unix_s, mission_s = np.array(clock).T
        return lambda time_s: float(np.interp(time_s, unix_s, mission_s))


def read_episodes(folder: Path) -> list[Episode]:
    """Those whose request and end are both still in the bags, in the order in which they ended."""
    bags = Bags(folder)
    kinds = topics.REQUESTS, topics.DECISIONS, topics.OUTCOMES
    asks: dict[RequestKey, Found] = {}
    offers: dict[RequestKey, dict[int, Found]] = {}
    ends: dict[RequestKey, Found] = {}
    for found in bags.messages({kind.type_name for kind in kinds}.__contains__):
        record = found.message  # A recorder that starts again repeats some; the first counts.
        if isinstance(record, HelpRequest):
            asks.setdefault(key_of(record), found._replace(message=replace(record, picture=b"")))
        elif isinstance(record, Decision):
            offers.setdefault(key_of(record), {}).setdefault(record.id, found)
        elif record.final:
            ends.setdefault(key_of(record), found)
    episodes = (_episode(bags, asks.get(k), offers.get(k, {}), end) for k, end in ends.items())
    return [*filter(None, episodes)]


def _episode(bags: Bags, ask: Found | None, offers: dict[int, Found], end: Found) -> Episode | None:
    outcome: Outcome = end.message
    first = ask or next(iter(offers.values()), end)  # Taking control begins with an offer.
    request, asked_s = _as_listed(bags, key_of(outcome), first.time_s)
    if not (request := request or (ask and ask.message)):
        return None
    asked_s = asked_s or first.message.stamp_s
    offer = offers.get(outcome.decision_id)
    end_s, helped_s = outcome.stamp_s, None
    if offer and outcome.pickup_s < outcome.duration_s:
        helped_s = offer.message.stamp_s + outcome.pickup_s
        end_s = min(end_s, offer.message.stamp_s + outcome.duration_s)  # A score may come later.
    # A simulator's clock runs at a pace of its own, and stands still while it is paused.
    pace = max((end.time_s - first.time_s) / max(outcome.stamp_s - asked_s, 1.0), 1.0)
    waited_s = (outcome.stamp_s - end_s) if math.isclose(pace, 1.0, abs_tol=0.1) else 0.0
    span_s = first.time_s - min(pace, 10) * BEFORE_S - SLACK_S, end.time_s - waited_s + SLACK_S
    robot = bags.robot(outcome.rover, end.time_s)
    offers_s = tuple(each.message.stamp_s for each in offers.values())
    return Episode(request, outcome, robot, asked_s, offers_s, helped_s, end_s, bags, span_s)


def _as_listed(bags: Bags, key: RequestKey, time_s: float) -> tuple[HelpRequest | None, float]:
    """As the selector took it, with the time at which it did."""
    for found in bags.messages(topics.BOARD.type_name.__eq__, (time_s - 0.5, time_s + SLACK_S)):
        for ticket in found.message.tickets:
            if key_of(ticket.request) == key:
                return ticket.request, ticket.request.stamp_s
    return None, 0.0


def _series_for(record: object, course: Course, by_autonomy: bool) -> Series[Any]:
    commands = course.autonomy_commands if by_autonomy else course.operator_commands
    series: dict[type, Series[Any]] = {
        Command: commands,
        ArmState: course.arm_states,
        ControlState: course.control,
        ToolCommand: course.tool_commands,
        ToolState: course.tool_states,
    }
    return series[type(record)]


def _footage_of(data: bytes) -> Footage | None:
    message = codec.unpack(data, topics.VIDEO.type_name, [codec.typestore()])
    return from_mapping(Footage, codec.plain(message)) if message else None
