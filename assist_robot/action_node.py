"""Serves the action assist/ask_for_help for every robot."""

import uuid
from dataclasses import dataclass
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from assist_common.mission.model import Mission
from assist_common.records import HelpRequest
from assist_common.ros.node import RosHost, RosPart
from assist_common.ros.vendors import unserved_clients
from assist_common.standard import ERROR, OK
from assist_common.states import Answer, Ending
from assist_msgs.action import AskForHelp
from assist_selector.client.asker import Asker
from assist_selector.client.asks import Asks

ACTION = "assist/ask_for_help"
MAX_GOALS = 1000
SURVEY_S = 5.0
_HELPED = (Answer.ANSWERED, Answer.FINISHED, Ending.RECOVERED)


@dataclass
class _Goal:
    handle: Any
    asker: Asker
    ended: Future
    told: Any = None


class ActionNode(RosPart):
    def __init__(self, host: RosHost) -> None:
        super().__init__(host)
        self._goals: list[_Goal] = []
        self._asks = Asks(self.bus, self._review)
        self._server = ActionServer(
            self.node,
            AskForHelp,
            ACTION,
            self._serve,
            goal_callback=self._admit,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        self.bus.every(SURVEY_S, self._survey)

    def reload(self, mission: Mission) -> None:
        """The selector says which robots may ask."""

    def _survey(self) -> None:
        fault = unserved_clients(self.node, ACTION)
        self.diagnose("middleware", ERROR if fault else OK, fault or "one for all clients")

    def _admit(self, _: Any) -> Any:
        if len(self._goals) < MAX_GOALS:
            return GoalResponse.ACCEPT
        self.complain("goals", f"a goal was rejected, since {MAX_GOALS} are open")
        return GoalResponse.REJECT

    async def _serve(self, handle: Any) -> Any:
        asker = self._asks.open(_request_of(handle.request, self.now_s()))
        goal = _Goal(handle, asker, Future(executor=self.node.executor))
        self._goals.append(goal)
        result = await goal.ended
        if result.ending in _HELPED:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return AskForHelp.Result(
            ending=str(result.ending),
            request_id=result.request_id,
            lease_id=result.lease_id,
            operator_id=result.operator,
            choice=result.choice,
            point=result.point,
            note=result.note,
            refusal=str(result.refusal),
        )

    def _review(self) -> None:
        for goal in list(self._goals):
            asker, ticket = goal.asker, goal.asker.ticket
            if asker.result:
                self._goals.remove(goal)
                goal.ended.set_result(asker.result)
                continue
            if goal.handle.is_cancel_requested:
                asker.withdraw()
            feedback = AskForHelp.Feedback(request_id=asker.request.id, state="sent")
            if ticket:
                feedback.state, feedback.note = ticket.state, ticket.note
                feedback.operator_id = ticket.operator
            if feedback != goal.told and (ticket or goal.told is None):
                goal.told = feedback
                goal.handle.publish_feedback(feedback)


def _request_of(goal: Any, now_s: float) -> HelpRequest:
    return HelpRequest(
        stamp_s=now_s,
        id=goal.request_id or uuid.uuid4().hex,
        rover=goal.rover,
        task_type=goal.task_type,
        difficulty=goal.difficulty,
        reason=goal.reason,
        goal=tuple(goal.goal),
        position=tuple(goal.position),
        priority=goal.priority,
        kind=goal.kind,
        choices=tuple(goal.choices),
        picture=bytes(goal.picture),
        score_within_s=goal.score_within_s,
        modes=tuple(goal.modes),
    )
