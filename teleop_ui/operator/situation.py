"""What an operator knows: their request, the robot in view, its stops and how well it is seen."""

import math
from collections.abc import Callable

from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import (
    Board,
    Outcome,
    Reply,
    RobotShape,
    Safety,
    SiteMap,
    Stop,
    Stops,
    ToolState,
)
from assist_common.sensors import Point
from assist_common.states import Cause, Way
from assist_common.stops.sender import SILENCE_S
from assist_tasks.base import Task
from assist_tasks.chassis import CHASSIS
from assist_tasks.registry import task_for
from teleop_ui.operator.seat import News, Seat
from teleop_ui.operator.senses import Senses, Whereabouts
from teleop_ui.operator.video import Video
from teleop_ui.safety import SafetyView
from teleop_ui.trail import point_of

RESULT_S = 8.0
UNTOLD = Safety(has_camera=True, picture_slow_s=1.0, picture_stop_s=2.0)  # Until the router speaks.
UNSHAPED = RobotShape(length_m=CHASSIS.length_m, width_m=CHASSIS.width_m)


class Situation:
    """Follows the seat's news. It takes no input and sends nothing."""

    def __init__(
        self, seat: Seat, mission_s: Callable[[], float], steady_s: Callable[[], float]
    ) -> None:
        self.seat = seat
        self.mission_s, self.steady_s = mission_s, steady_s
        self.safety = SafetyView(seat.operator, seat.send_stop, steady_s)
        self.senses = Senses(seat.info)
        self.site: SiteMap | None = None
        self.allowed_s = 0.0  # What was left of the offer or the lease when it was first seen.
        self._response: Reply | None = None
        self._turn = seat.turn
        self._lease_id = 0
        self._finished_tool: ToolState | None = None
        self._result_s = self._response_s = -math.inf
        seat.listeners.append(self._learn)

    def on_frame(self, frame: Frame | Packed, camera: int = 0) -> None:
        self.senses.videos[camera].put(frame, self.seat.link_delay_s, self.mission_s())

    def silent(self, kind: type) -> bool:
        """Whether news that should keep coming has stopped, or never came."""
        return self.safety.silence_s(kind, "" if kind is Board else self.seat.rover) > SILENCE_S

    @property
    def ever_connected(self) -> bool:
        return self.safety.silence_s(Board) < math.inf

    @property
    def stopped(self) -> bool:
        return self.safety.held(self.seat.rover)

    @property
    def disabled(self) -> bool:
        return self.stopped or self.silent(Board)

    @property
    def pressed_stops(self) -> list[Stop]:
        """Those that the operator pressed on the robot in view, and can release."""
        return [stop for stop in self._own_stops if stop.cause != Cause.ON_SITE]

    @property
    def site_call(self) -> Stop | None:
        """The operator's oldest call for someone on site that holds the robot in view."""
        return next((stop for stop in self._own_stops if stop.cause == Cause.ON_SITE), None)

    @property
    def limits(self) -> Safety:
        return self.safety.reports.get(self.senses.info.id, UNTOLD)

    @property
    def shape(self) -> RobotShape:
        shape = self.seat.view.shape
        return shape if shape and 0 < shape.length_m * shape.width_m < 1e4 else UNSHAPED

    @property
    def drawn_from(self) -> Whereabouts | None:
        """Where the operator sees the robot: in the picture, or without one on the map."""
        seen = self.has_camera and not self.picture_fault(self.video)
        return self.senses.pictured if seen else self.senses.latest

    @property
    def other_way(self) -> str:
        """The next mode that the operator may switch to, if any."""
        if (ticket := self.seat.ticket) is None or not self.seat.can_respond:
            return ""
        ways = ticket.modes
        after = ways.index(ticket.mode) + 1 if ticket.mode in ways else 0
        return next((way for way in (*ways[after:], *ways) if way != ticket.mode), "")

    @property
    def can_retry(self) -> bool:
        """Whether the robot can be told that its way is clear."""
        ticket = self.seat.ticket
        asked = ticket and not ticket.request.opened_by and ticket.mode in (Way.DRIVE, Way.PATH)
        return bool(asked) and self.seat.in_control and self.can_hand_on

    @property
    def video(self) -> Video:
        """Of the first camera, which is the one to drive by."""
        return self.senses.videos[0]

    @property
    def round_trip_s(self) -> float:
        """As the selector or the router has measured it."""
        return max(self.seat.round_trip_s, self.limits.round_trip_s)

    @property
    def has_camera(self) -> bool:
        return bool(self.senses.info.camera_topics) and self.limits.has_camera

    def picture_fault(self, video: Video) -> str:
        """Why a camera cannot be driven by at all; empty if it can."""
        if video.frame is None:
            return video.fault or "No picture from the camera"
        if video.excess_s >= self.limits.picture_stop_s:
            return video.fault or f"The picture is {video.age_s:.0f} s old"
        return video.fault

    @property
    def can_hand_on(self) -> bool:
        """Whether the request can be passed on, or closed as needing someone on site."""
        return self.seat.can_respond and not self.seat.briefing and not self.silent(Board)

    @property
    def remaining_s(self) -> float:
        """For an answer that must still cross the link. A stop moves the deadline on."""
        seat = self.seat
        now_s = seat.board.stamp_s if self.stopped else max(self.mission_s(), seat.board.stamp_s)
        left_s = seat.ticket.deadline_s - now_s - seat.delay_s if seat.ticket else 0.0
        return left_s if 0 < left_s < math.inf else 0.0

    @property
    def result(self) -> Outcome | None:
        """The operator's last outcome, while it is still news."""
        return self.seat.outcome if self.steady_s() - self._result_s < RESULT_S else None

    @property
    def response(self) -> Reply | None:
        """The operator's last response that the selector has stored, while it is still news."""
        return self._response if self.steady_s() - self._response_s < RESULT_S else None

    @property
    def place(self) -> Point | None:
        """Where the robot is, by its own word if there is no better."""
        if pose := self.senses.trail.pose:
            return pose.x_m, pose.y_m
        return point_of(self.seat.ticket.request.position) if self.seat.ticket else None

    @property
    def tool(self) -> ToolState | None:
        """The work area to show, if any. The operator's own stays up beside their score."""
        seat, finished = self.seat, self._finished_tool
        if finished and not seat.ticket and self.result:
            return finished
        tool = seat.view.tool
        if tool is None or not task_for(tool.task_type).uses_arm:
            return None
        return tool if not seat.ticket or seat.ticket.request.task_type == tool.task_type else None

    @property
    def task(self) -> Task:
        """That of the request, or else of what is in view.

        A user's robot means its own kind of help by any name, a Mars task's too, and is driven.
        """
        work = self.seat.ticket.request if self.seat.ticket else self.tool
        on_mars = self.senses.info.simulated
        return task_for(work.task_type if work and on_mars and not self.seat.question else "")

    @property
    def _own_stops(self) -> list[Stop]:
        """None while the selector is silent: a release would wait for it, and come unforeseen."""
        stops = [] if self.safety.selector_silent else self.safety.stops([self.seat.rover])
        return [stop for stop in stops if stop.owner == self.seat.operator]

    def _learn(self, news: News, rover: str) -> None:
        seat = self.seat
        self.safety.hear(news, rover)
        if isinstance(news, Board | Stops):
            self._turn_to_own_stop()
        if seat.info != self.senses.info:
            self.senses = Senses(seat.info)
        if rover not in ("", seat.rover):
            return
        self.senses.hear(news)
        if isinstance(news, Reply):
            self._response, self._response_s = news, self.steady_s()
            if seat.outcome and seat.outcome.decision_id != news.lease_id:
                self._result_s = -math.inf
        elif isinstance(news, ToolState):
            if news.done and news.lease_id == self._lease_id > 0:
                self._finished_tool = news
        elif isinstance(news, Outcome):
            self._result_s = self.steady_s()
        elif isinstance(news, Board) and seat.turn != self._turn:
            self._on_turn()

    def _on_turn(self) -> None:
        before, turn = self._turn, self.seat.turn
        if not (turn and before and turn.offer == before.offer):
            self.senses.enlarged = 0
            if turn:
                self._finished_tool, self._lease_id = None, turn.offer.lease_id
        self._turn, self.allowed_s = turn, self.remaining_s

    def _turn_to_own_stop(self) -> None:
        """A stop on a robot out of view could be neither seen nor released."""
        seat = self.seat
        if seat.ticket or self.result or self.response or self.stopped:
            return
        for stop in self.safety.stops(seat.roster.rovers):
            if stop.owner == seat.operator and stop.rover:
                seat.rover = stop.rover
