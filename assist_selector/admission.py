"""What a request must be to enter the queue, and what an operator's response must be."""

import math
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.records import Ask, HelpRequest, Response
from assist_common.states import AskKind, ResponseKind
from assist_selector.state import MAX_REQUESTS, OpenRequest, SelectorState

MAX_OPEN_PER_ROVER = 4
MAX_TASK_TYPES = 100  # Learned from one robot.
MAX_NAME = 200
MAX_REASON = 500
MAX_COORDINATES = 16
MAX_MAGNITUDE = 1e6
MAX_COORDINATE = 1e8  # Metres: above any map projection of the Earth.
REQUESTS_WINDOW_S = 5.0
MAX_CHOICES = 9
MAX_PICTURE_BYTES = 1_000_000
MAX_SCORE_WAIT_S = 86_400
MAX_UNSCORED_PER_ROVER = 100
_PICTURES = (b"\xff\xd8\xff", b"\x89PN")  # How a JPEG and a PNG begin.


def admit(request: HelpRequest, state: SelectorState, now_s: float) -> HelpRequest:
    """The request as it is journalled: stamped on arrival, with an overlong reason cut."""
    names = (request.id, request.rover, request.task_type, request.subtask_id, request.failure)
    numbers = (request.difficulty, request.priority, *request.goal, *request.position)
    if request.rover not in state.rovers:
        raise RefusedError(f"request from {request.rover!r:.70}, which is not in the mission")
    asked_s, taught = state.asked_s[request.rover], state.taught[request.rover]
    if not request.id or not request.task_type or max(map(len, names)) > MAX_NAME:
        problem = f"its id and task type must have 1 to {MAX_NAME} characters"
    elif max(len(request.goal), len(request.position)) > MAX_COORDINATES:
        problem = f"its goal or position has over {MAX_COORDINATES} values"
    elif not all(map(math.isfinite, numbers)):
        problem = "it holds a number that is not finite"
    elif any(abs(value) > MAX_COORDINATE for value in (*request.goal, *request.position)):
        problem = f"its goal or position has a value over {MAX_COORDINATE:g}"
    elif abs(request.difficulty) > MAX_MAGNITUDE or not 0 <= request.priority <= MAX_MAGNITUDE:
        problem = f"its priority is negative, or that or its difficulty is over {MAX_MAGNITUDE:g}"
    elif sum(c.request.rover == request.rover for c in state.cases.values()) >= MAX_OPEN_PER_ROVER:
        problem = f"it already has {MAX_OPEN_PER_ROVER} open"
    elif request.task_type not in taught and len(taught) >= MAX_TASK_TYPES:
        problem = f"a robot can have at most {MAX_TASK_TYPES} task types"
    elif len(asked_s) == MAX_REQUESTS and now_s - asked_s[0] < REQUESTS_WINDOW_S:
        problem = f"it has made {MAX_REQUESTS} requests within {REQUESTS_WINDOW_S:g} s"
    else:
        return replace(request, stamp_s=now_s, reason=request.reason[:MAX_REASON])
    raise RefusedError(f"request from {request.rover}: {problem}")


def admit_ask(ask: Ask, state: SelectorState, now_s: float) -> Ask:
    request, choices = admit(ask.request, state, now_s), ask.choices
    unscored = sum(case.request.rover == request.rover for case in state.answered.values())
    if ask.kind not in list(AskKind):
        problem = f"its kind is {ask.kind!r:.70}; use one of: {', '.join(AskKind)}"
    elif ask.kind != AskKind.CHOICE and choices:
        problem = f"only the kind {AskKind.CHOICE} has choices"
    elif ask.kind == AskKind.CHOICE and not 2 <= len(set(choices)) == len(choices) <= MAX_CHOICES:
        problem = f"it must have 2 to {MAX_CHOICES} different choices"
    elif not all(0 < len(choice) <= MAX_NAME for choice in choices):
        problem = f"a choice must have 1 to {MAX_NAME} characters"
    elif len(ask.picture) > MAX_PICTURE_BYTES or (ask.picture and ask.picture[:3] not in _PICTURES):
        problem = f"its picture must be a JPEG or PNG of at most {MAX_PICTURE_BYTES} bytes"
    elif not 0 <= ask.score_within_s <= MAX_SCORE_WAIT_S:
        problem = f"score_within_s must be from 0 to {MAX_SCORE_WAIT_S}"
    elif unscored >= MAX_UNSCORED_PER_ROVER:
        problem = f"{MAX_UNSCORED_PER_ROVER} of its answers still wait for a score"
    else:
        return replace(ask, request=request)
    raise RefusedError(f"request from {request.rover}: {problem}")


def admit_response(response: Response, case: OpenRequest) -> Response:
    """Only what its kind calls for is kept."""
    kept = Response(kind=response.kind, note=response.note[:MAX_REASON])
    if response.kind in (ResponseKind.PASSED, ResponseKind.ON_SITE):
        return kept
    if response.kind == ResponseKind.ANSWERED and case.ask:
        if response.choice in case.ask.choices:
            return replace(kept, choice=response.choice)
        is_point = len(response.point) == 2 and all(
            abs(x) <= MAX_COORDINATE for x in response.point
        )
        if case.ask.kind == AskKind.POINT and is_point:
            return replace(kept, point=response.point)
    raise RefusedError(f"the response of {response.operator} does not fit {case.request.id!r}")
