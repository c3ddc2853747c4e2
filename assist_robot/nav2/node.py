"""Stands before Nav2's NavigateToPose action, and gets help for the goals that fail."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import qos_profile_action_status_default
from rclpy.task import Future

from assist_common import topics
from assist_common.errors import AssistError, InputError
from assist_common.paths import patches_of
from assist_common.records import ControlState, HelpRequest, Outcome, Reply, Score
from assist_common.request_key import RequestKey, key_of
from assist_common.ros.node import RosHost, RosPart
from assist_common.settings import Range
from assist_common.states import Mode
from assist_robot.nav2.following import Following
from assist_robot.nav2.goal import End, HelpedGoal, Settings
from assist_robot.nav2.keep_out import KeepOut
from assist_selector.client.asker import Asker
from assist_selector.client.asks import Asks

TICK_S = 0.1
MAX_UNCONFIRMED = 100
STATUS_WAIT_S = 0.3  # A result may overtake the news of the goal that replaced it.
CANCEL_WAIT_S = 10.0  # A Nav2 that has died never answers.
CLEAR_COSTMAP = "global_costmap/clear_entirely_global_costmap"
_TUNABLE = {
    "stall_s": (Range(0.1, 86_400), "Ask when it has not moved for so long."),
    "stall_m": (Range(0.001, 1000), "The least that counts as moving."),
    "clear_m": (Range(0.001, 1000), "Driving so far alone counts as recovered."),
    "max_requests": (Range(1, 100), "In a row; then it aborts."),
}
_ACTIVE = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
_ENDS = {
    GoalStatus.STATUS_SUCCEEDED: (End.SUCCEEDED, ""),
    GoalStatus.STATUS_CANCELED: (End.CANCELED, "another client cancelled it at Nav2"),
}


class Nav2Node(RosPart):
    """Like Nav2, it follows one goal at a time, and a new one replaces the old."""

    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        try:
            from nav2_msgs.action import FollowPath, NavigateToPose
            from nav2_msgs.srv import ClearEntireCostmap
        except ImportError:
            raise AssistError("nav2_help needs nav2_msgs; run it where Nav2 is sourced") from None
        self._action = NavigateToPose
        self._declare_settings()
        nav2 = self.host.setting("nav2_action", "navigate_to_pose", "Nav2's own action.")
        ours = self.host.setting("action", "navigate_with_help", "The action that takes its place.")
        self._nav2 = ActionClient(self.node, NavigateToPose, nav2)
        self._server = ActionServer(
            self.node,
            NavigateToPose,
            ours,
            self._serve,
            goal_callback=partial(self._admit, nav2),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        self._following = Following(self, self._settings.rover, FollowPath)
        costmap = self.node.create_client(ClearEntireCostmap, CLEAR_COSTMAP)
        redraw = partial(costmap.call_async, ClearEntireCostmap.Request())
        self._keep_out = KeepOut(self.bus, self._settings.rover, redraw)
        self._asked: set[RequestKey] = set()  # The requests of the goal in hand.
        self.bus.subscribe(topics.RESPONSES, self._hear_response)
        self._asks = Asks(self.bus, self._tick)
        self._goal: tuple[Any, HelpedGoal, Future] | None = None
        self._attempt = 0
        self._sent: Any = None
        self._under_way: set[int] = set()  # The attempts that Nav2 has not ended.
        self._halted_s = 0.0
        self._active: list[Any] = []  # The ids of the goals that Nav2 has, from any client.
        status = f"{self.bus.resolve(nav2)}/_action/status"
        self.node.create_subscription(
            GoalStatusArray, status, self._hear_status, qos_profile_action_status_default
        )
        self._mode = ""
        self._unconfirmed: dict[RequestKey, Score] = {}
        self.bus.subscribe(topics.CONTROL.of(self._settings.rover), self._hear_control)
        self.bus.subscribe(topics.OUTCOMES, self._hear_outcome)
        self.bus.every(TICK_S, self._tick)
        self.bus.every(1.0, self._repeat_scores)

    def close(self) -> None:
        self._following.close()
        if self._goal:
            self._goal[1].drop(End.ABORTED, "nav2_help is ending")

    def is_halting(self) -> bool:
        return bool(self._under_way) and time.monotonic() - self._halted_s < CANCEL_WAIT_S

    def navigate(self) -> None:
        if self._goal:
            self._attempt += 1
            self._under_way = {self._attempt}
            feedback = partial(self._hear_feedback, self._attempt)
            sending = self._nav2.send_goal_async(self._goal[0].request, feedback)
            sending.add_done_callback(partial(self._hear_answer, self._attempt))

    def halt(self) -> None:
        self._attempt += 1
        self._halted_s = time.monotonic()
        if self._sent:
            self._sent.cancel_goal_async()
            self._sent = None

    def ask(self, request: HelpRequest) -> Asker:
        self.node.get_logger().info(f"asking for help: {request.reason}")
        self._asked.add(key_of(request))
        return self._asks.open(request)

    def score(self, score: Score) -> None:
        self._unconfirmed[key_of(score)] = score
        if len(self._unconfirmed) > MAX_UNCONFIRMED:
            del self._unconfirmed[next(iter(self._unconfirmed))]
        self._asks.send_score(score)

    def _declare_settings(self) -> None:
        self._settings = usual = Settings(
            rover=self.host.setting("rover", "", "The robot's id in the mission."),
            task_type=self.host.setting(
                "task_type", Settings.task_type, "The task type of its requests."
            ),
        )
        if not usual.rover:
            raise InputError("give the robot's id: --ros-args -p rover:=ID")
        for name, (limits, description) in _TUNABLE.items():
            self.host.tunable(
                name, getattr(usual, name), limits, description, partial(self._tune, name)
            )

    def _tune(self, name: str, value: Any) -> None:
        """It holds from the next goal."""
        self._settings = replace(self._settings, **{name: value})

    def _admit(self, nav2: str, _: Any) -> Any:
        if not self._nav2.server_is_ready():
            self.complain("goal", f"rejected, since nobody serves {nav2}; set nav2_action")
        elif not self._mode:
            self.complain("goal", f"rejected, since {self._settings.rover} has no control router")
        else:
            return GoalResponse.ACCEPT
        return GoalResponse.REJECT

    async def _serve(self, handle: Any) -> Any:
        if self._goal:
            self._goal[1].drop(End.ABORTED, "a new goal replaced it")
            self._tick()
        place = handle.request.pose.pose.position
        helped = HelpedGoal(self._settings, (place.x, place.y), self)
        ended = Future(executor=self.node.executor)
        self._goal = handle, helped, ended
        await ended
        result = self._action.Result()
        if helped.end == End.SUCCEEDED:
            handle.succeed()
        elif helped.end == End.CANCELED:
            handle.canceled()
        else:
            self.complain("goal", f"aborted for {self._settings.rover}: {helped.why}")
            if hasattr(result, "error_code"):  # Humble's result is empty.
                result.error_code, result.error_msg = helped.code, helped.why
            handle.abort()
        return result

    def _tick(self) -> None:
        if self._goal:
            handle, helped, ended = self._goal
            if handle.is_cancel_requested and not helped.end:
                helped.drop(End.CANCELED, "")
            helped.tick(self.now_s(), self._mode == Mode.AUTONOMY)
            if helped.end:
                self._goal = None
                self._asked.clear()
                self._keep_out.clear()
                ended.set_result(None)

    def _hear_answer(self, attempt: int, sending: Future) -> None:
        sent = sending.result()
        if not sent.accepted:
            self._under_way.discard(attempt)
            if attempt == self._attempt and self._goal:
                self._goal[1].drop(End.ABORTED, "Nav2 rejected it; is Nav2 active?")
            return
        self.node.executor.create_task(self._await_result, attempt, sent)
        if attempt == self._attempt:
            self._sent = sent
        else:
            sent.cancel_goal_async()

    def _hear_feedback(self, attempt: int, message: Any) -> None:
        if attempt == self._attempt and self._goal:
            handle, helped, _ = self._goal
            place = message.feedback.current_pose.pose.position
            helped.hear_position((place.x, place.y))
            handle.publish_feedback(message.feedback)

    async def _await_result(self, attempt: int, sent: Any) -> None:
        answer = await sent.get_result_async()
        self._under_way.discard(attempt)
        end, why = _ENDS.get(answer.status, (End.ABORTED, "Nav2 gave up on its goal"))
        if attempt == self._attempt and end == End.ABORTED:
            await self._sleep(STATUS_WAIT_S)
            if any(goal != sent.goal_id for goal in self._active):
                end, why = End.CANCELED, "another client replaced it at Nav2"
        if attempt == self._attempt and self._goal:
            self._sent = None
            self._goal[1].hear_end(end, why, getattr(answer.result, "error_code", 0))

    async def _sleep(self, duration_s: float) -> None:
        woken, timers = Future(executor=self.node.executor), self.bus.branch()
        timers.every(duration_s, lambda: woken.done() or woken.set_result(None))
        await woken
        timers.close()

    def _hear_status(self, goals: Any) -> None:
        self._active = [g.goal_info.goal_id for g in goals.status_list if g.status in _ACTIVE]

    def _hear_control(self, state: ControlState) -> None:
        self._mode = state.mode
        self._tick()

    def _hear_response(self, reply: Reply) -> None:
        if key_of(reply) in self._asked:
            self._keep_out.add(patches_of(reply.keep_out))

    def _hear_outcome(self, outcome: Outcome) -> None:
        if outcome.final:
            self._unconfirmed.pop(key_of(outcome), None)

    def _repeat_scores(self) -> None:
        for score in self._unconfirmed.values():
            self._asks.send_score(score)
