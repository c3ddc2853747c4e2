"""Instructions: pause, reassign, take control of a robot, and allow the apprentice to act."""

import uuid
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.records import HelpRequest, Instruction, Reply
from assist_common.settings import suggest
from assist_common.states import Action, Answer, Availability, Ending, Method, TicketState
from assist_selector.admission import MAX_NAME, normalised
from assist_selector.ledger import Ledger
from assist_selector.open_request import OpenRequest

TAKEN = str(Action.TAKE_CONTROL)  # The task type of a request that a person opened.


class Orders:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._state = ledger, ledger.state
        self._pause = Instruction()

    def hear(self, order: Instruction) -> None:
        order = replace(order, sender=order.sender[:MAX_NAME], name=order.name[:MAX_NAME], id="")
        match order.action:
            case Action.PAUSE:
                self._pause = max(self._pause, order, key=lambda pause: pause.stamp_s)
                if not self._state.paused:
                    self._ledger.commit(self._stored(order))
            case Action.UNPAUSE:
                self._unpause(order)
            case Action.REASSIGN:
                self._reassign(order)
            case Action.TAKE_CONTROL:
                self._take_control(order)
            case Action.GIVE_BACK:
                self._give_back(order)
            case Action.ALLOW_APPRENTICE | Action.FORBID_APPRENTICE:
                self._trust(order)
            case _:
                raise RefusedError(
                    f"{order.action!r:.70} is not one of {', '.join(Action)}. "
                    "To stop a robot, publish a Stop on assist/stop"
                )

    def _unpause(self, order: Instruction) -> None:
        if not self._state.paused:
            return
        if order.sender in self._state.team and order.sender != self._pause.sender:
            raise RefusedError(f"{order.sender} cannot end a pause that another began")
        if 0 < order.stamp_s < self._pause.stamp_s <= self._ledger.now_s + 1:
            raise RefusedError("the instruction to unpause was made before the pause")
        self._ledger.commit(self._stored(order))
        self._pause = Instruction()

    def _reassign(self, order: Instruction) -> None:
        ledger, cases = self._ledger, self._state.cases
        meant = [
            key for key in cases if key.id == order.request_id and order.rover in ("", key.rover)
        ]
        if len(meant) > 1:
            raise RefusedError(f"several robots ask as {order.request_id!r:.70}; name one in rover")
        case = cases[meant[0]] if meant else None
        if case is None or case.state == TicketState.SCORING or not ledger.ready():
            raise RefusedError(f"cannot reassign {order.request_id!r:.70}: it has ended")
        if case.operator == order.operator and order.operator in self._state.team:
            return
        problem, task_type = self._unable(order.operator, case), case.request.task_type
        if not problem and not self._state.team[order.operator].qualified(task_type):
            problem = f"not qualified for {task_type}"
        if problem:
            raise RefusedError(f"cannot reassign to {order.operator!r:.70}: {problem}")
        if case.decision:
            ledger.end(case, Ending.REVOKED)
        why = f"reassigned by hand by {_author(order)}"
        offer = ledger.dispatcher().forced_offer(case, order.operator, Method.OVERRIDE, why)
        ledger.commit(self._stored(order, case), offer)

    def _take_control(self, order: Instruction) -> None:
        ledger, rover = self._ledger, self._state.rovers.get(order.rover)
        if rover is None:
            hint = suggest(order.rover, self._state.rovers)
            raise RefusedError(
                f"cannot take control: there is no robot {order.rover!r:.70}; {hint}"
            )
        request = HelpRequest(
            id=uuid.uuid4().hex,
            rover=rover.id,
            task_type=TAKEN,
            reason=order.reason.strip(),
            scores_later=True,
            site=rover.site or "",
            opened_by=_author(order),
        )
        case = OpenRequest(request := normalised(request, ledger.now_s), opened_s=ledger.now_s)
        if problem := self._cannot_open(case, order.operator):
            raise RefusedError(f"cannot take control of {rover.id}: {problem}")
        entries = self._stored(order, case), request
        if not order.operator:
            ledger.commit(*entries)
            return
        why = f"{request.opened_by} took control"
        offer = ledger.dispatcher().forced_offer(case, order.operator, Method.OVERRIDE, why)
        taken = Reply(operator=order.operator, lease_id=offer.id, answer=Answer.ACCEPT)
        ledger.commit(*entries, offer, replace(taken, stamp_s=ledger.now_s))

    def _give_back(self, order: Instruction) -> None:
        case = next((c for c in self._of(order.rover) if c.request.opened_by), None)
        if case is None or not self._ledger.ready():
            raise RefusedError(f"nobody has taken control of {order.rover!r:.70}")
        self._ledger.end(case, Ending.WITHDRAWN, None, self._stored(order, case))

    def _trust(self, order: Instruction) -> None:
        rover, name = self._state.rovers.get(order.rover), order.task_type
        if order.sender in self._state.team:
            problem = "only a supervisor decides that"
        elif rover is None:
            problem = (
                f"there is no robot {order.rover!r:.70}; {suggest(order.rover, self._state.rovers)}"
            )
        elif not rover.external:
            problem = "it needs no approval on a simulated robot"
        elif not 0 < len(name) <= MAX_NAME:
            problem = "name the task type"
        else:
            self._ledger.commit(replace(self._stored(order), rover=rover.id, task_type=name))
            return
        raise RefusedError(f"cannot change what the apprentice may do: {problem}")

    def _cannot_open(self, case: OpenRequest, operator: str) -> str:
        ledger, rover = self._ledger, case.request.rover
        if not case.request.reason:
            return "give a reason"
        if not ledger.ready():
            return "the selector is not ready; try again"
        if earlier := self._of(rover):
            by = earlier[0].request.opened_by
            return f"{by} has done so already" if by else "it has asked for help; reassign that"
        if ledger.reach.is_down(rover, ledger.steady_s):
            return "its link is down"
        problem = operator and self._unable(operator, case)
        return problem and f"{operator!r:.70}: {problem}"

    def _unable(self, name: str, case: OpenRequest) -> str:
        """Why this operator cannot be given the request, even by hand."""
        ledger, operator = self._ledger, self._state.team.get(name)
        rover, dispatcher = self._state.rovers.get(case.request.rover), ledger.dispatcher()
        if operator is None or rover is None:
            return "not in the mission"
        if not operator.serves(rover.site or ""):
            return f"does not serve the site {rover.site}"
        availability = operator.availability(ledger.now_s, ledger.steady_s)
        if availability in (Availability.ABSENT, Availability.AWAY):
            return availability
        if name in self._state.busy:
            return "busy"
        if any(other.decision and other is not case for other in self._of(rover.id)):
            return "the robot is being helped with another request"
        return "" if dispatcher.modes(case, name) else dispatcher.bars(case, name)

    def _of(self, rover: str) -> list[OpenRequest]:
        return [case for case in self._state.cases.values() if case.request.rover == rover]

    def _stored(self, order: Instruction, case: OpenRequest | None = None) -> Instruction:
        """Only what its action calls for is kept. A reason is kept in the request."""
        kept = Instruction(
            stamp_s=self._state.latest_s, sender=order.sender, name=order.name, action=order.action
        )
        if case is None:
            return kept
        operator = order.operator[:MAX_NAME]
        return replace(
            kept, rover=case.request.rover, request_id=case.request.id, operator=operator
        )


def _author(order: Instruction) -> str:
    return order.name or order.sender or "the supervisor"
