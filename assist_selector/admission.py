"""What a request must be to enter the queue."""

import math
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.records import HelpRequest
from assist_selector.state import MAX_REQUESTS, SelectorState

MAX_OPEN_PER_ROVER = 4
MAX_TASK_TYPES = 100
MAX_NAME = 200
MAX_REASON = 500
MAX_COORDINATES = 16
MAX_MAGNITUDE = 1e6
REQUESTS_WINDOW_S = 5.0


def admit(request: HelpRequest, state: SelectorState, now_s: float) -> HelpRequest:
    """The request as it is journalled: stamped on arrival, with an overlong reason cut."""
    names = (request.id, request.rover, request.task_type, request.subtask_id, request.failure)
    numbers = (request.difficulty, request.priority, *request.goal, *request.position)
    if request.rover not in state.rovers:
        raise RefusedError(f"request from {request.rover!r:.70}, which is not in the mission")
    asked_s = state.asked_s[request.rover]
    if not request.id or not request.task_type or max(map(len, names)) > MAX_NAME:
        problem = f"its id and task type must have 1 to {MAX_NAME} characters"
    elif max(len(request.goal), len(request.position)) > MAX_COORDINATES:
        problem = f"its goal or position has over {MAX_COORDINATES} values"
    elif not all(map(math.isfinite, numbers)):
        problem = "it holds a number that is not finite"
    elif abs(request.difficulty) > MAX_MAGNITUDE or not 0 <= request.priority <= MAX_MAGNITUDE:
        problem = f"its priority is negative, or that or its difficulty is over {MAX_MAGNITUDE:g}"
    elif sum(c.request.rover == request.rover for c in state.cases.values()) >= MAX_OPEN_PER_ROVER:
        problem = f"it already has {MAX_OPEN_PER_ROVER} open"
    elif len(state.difficulties.keys() | {request.task_type}) > MAX_TASK_TYPES:
        problem = f"a run can have at most {MAX_TASK_TYPES} task types"
    elif len(asked_s) == MAX_REQUESTS and now_s - asked_s[0] < REQUESTS_WINDOW_S:
        problem = f"it has made {MAX_REQUESTS} requests within {REQUESTS_WINDOW_S:g} s"
    else:
        return replace(request, stamp_s=now_s, reason=request.reason[:MAX_REASON])
    raise RefusedError(f"request from {request.rover}: {problem}")
