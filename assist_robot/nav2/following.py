"""Gives Nav2's FollowPath the stretches of a drawn path that the router hands out."""

import math
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.task import Future

from assist_common.paths import legs_of, path_fault
from assist_common.pose import quaternion_of
from assist_common.records import DrawnPath, PathReport
from assist_common.ros.node import RosPart
from assist_robot.path.nav2_topics import FOLLOW, FOLLOW_FAULT

SPACING_M = 0.05
WATCH_S = 0.5


class Following:
    """It only asks. Nav2's velocities go to the router, which keeps every rule of the path."""

    def __init__(self, part: RosPart, rover: str, action: Any) -> None:
        self._topic, self._action = FOLLOW.of(rover), action
        setting = part.host.setting
        name = setting("follow_action", "follow_path", "Nav2's FollowPath; empty to do without.")
        self._frame = setting("odom_frame", "odom", "The frame of the robot's odometry.")
        self._controller = setting("controller", "", "The controller's id, if Nav2 has several.")
        self._stretches = part.bus.branch()
        self._listening = False
        self._wanted = DrawnPath()
        self._sent: Any = None
        self._report = part.bus.publisher(FOLLOW_FAULT.of(rover))
        if name:
            self._client = ActionClient(part.node, action, name)
            part.bus.every(WATCH_S, self._watch)

    def close(self) -> None:
        self._hear(DrawnPath())

    def _watch(self) -> None:
        """The router uses its own follower while nobody listens."""
        if self._listening != (ready := self._client.server_is_ready()):
            self._listening = ready
            self._stretches.close()
            if ready:
                self._stretches.subscribe(self._topic, self._hear)

    def _hear(self, stretch: DrawnPath) -> None:
        self._wanted = stretch
        if self._sent:
            self._sent.cancel_goal_async()
            self._sent = None
        if not path_fault(stretch):
            sending = self._client.send_goal_async(self._goal(stretch))
            sending.add_done_callback(partial(self._hear_answer, stretch))

    def _goal(self, stretch: DrawnPath) -> Any:
        goal = self._action.Goal(controller_id=self._controller)
        goal.path.header.frame_id = self._frame
        for leg in legs_of(stretch):
            steps = math.ceil(leg.length_m / SPACING_M)
            for step in range(steps + 1):
                stamped, place = (
                    PoseStamped(header=goal.path.header),
                    leg.at(leg.length_m * step / steps),
                )
                stamped.pose.position.x, stamped.pose.position.y = place.real, place.imag
                turn = stamped.pose.orientation
                turn.x, turn.y, turn.z, turn.w = quaternion_of(0.0, 0.0, leg.yaw_rad)
                goal.path.poses.append(stamped)
        return goal

    def _hear_answer(self, stretch: DrawnPath, sending: Future) -> None:
        sent = sending.result()
        if not sent.accepted:
            self._fail(stretch, "Nav2 rejected the path; is Nav2 active?")
        elif stretch is self._wanted:
            self._sent = sent
            sent.get_result_async().add_done_callback(partial(self._hear_result, stretch))
        else:
            sent.cancel_goal_async()

    def _hear_result(self, stretch: DrawnPath, ending: Future) -> None:
        """The router takes over before the end, so even an arrival is too early."""
        arrived = ending.result().status == GoalStatus.STATUS_SUCCEEDED
        self._fail(stretch, "Nav2 stopped short" if arrived else "Nav2's controller gave up")

    def _fail(self, stretch: DrawnPath, reason: str) -> None:
        if stretch is self._wanted:
            self._report(PathReport(reason=reason, path=stretch))
