"""What a request must be to enter the queue, and what an operator's reply must be."""

import math
from dataclasses import replace

from assist_common.errors import RefusedError, RefusedRequestError
from assist_common.records import DrawnPath, HelpRequest, Reply
from assist_common.states import Answer, HelpKind, RefusalCode
from assist_selector.reach import MOVING_MODES
from assist_selector.state import MAX_REQUESTS, SelectorState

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
MAX_WAYPOINTS = 32
MAX_PATCHES = 16
_KINDS = tuple(HelpKind)
_PICTURES = (b"\xff\xd8\xff", b"\x89PN")  # How a JPEG and a PNG begin.


def normalised(request: HelpRequest, now_s: float) -> HelpRequest:
    """The request as it is journalled: stamped on arrival, with its kind, and its reason cut."""
    kind = request.kind or (HelpKind.CHOICE if request.choices else HelpKind.DRIVE)
    later = request.scores_later or kind != HelpKind.DRIVE
    reason = request.reason[:MAX_REASON]
    return replace(request, stamp_s=now_s, kind=kind, scores_later=later, reason=reason)


def admit(request: HelpRequest, state: SelectorState, now_s: float) -> HelpRequest:
    request = normalised(request, now_s)
    if request.rover not in state.rovers:
        why = f"request from {request.rover!r:.70}, which is not in the mission"
        raise RefusedRequestError(RefusalCode.UNKNOWN_ROBOT, why)
    rover = state.rovers[request.rover]  # An agent checks for its own, and may be ahead of us.
    if problem := _flaw(request) or ("" if rover.remote else rover.lack_for(request.modes)):
        raise RefusedRequestError(RefusalCode.INVALID, f"request from {request.rover}: {problem}")
    if problem := _excess(request, state):
        raise RefusedRequestError(RefusalCode.TOO_MANY, f"request from {request.rover}: {problem}")
    site = rover.site or ""
    return request if request.site == site else replace(request, site=site)


def _flaw(request: HelpRequest) -> str:
    names = (request.id, request.rover, request.task_type, request.subtask_id, request.failure)
    place, choices, picture = (*request.goal, *request.position), request.choices, request.picture
    if not request.id or not request.task_type or max(map(len, names)) > MAX_NAME:
        return f"its id and task type must have 1 to {MAX_NAME} characters"
    if max(len(request.goal), len(request.position)) > MAX_COORDINATES:
        return f"its goal or position has over {MAX_COORDINATES} values"
    if not all(map(math.isfinite, (request.difficulty, request.priority, *place))):
        return "it holds a number that is not finite"
    if any(abs(value) > MAX_COORDINATE for value in place):
        return f"its goal or position has a value over {MAX_COORDINATE:g}"
    if abs(request.difficulty) > MAX_MAGNITUDE or not 0 <= request.priority <= MAX_MAGNITUDE:
        return f"its priority is negative, or that or its difficulty is over {MAX_MAGNITUDE:g}"
    if request.kind not in _KINDS:
        return f"its kind is {request.kind!r:.70}; use one of: {', '.join(HelpKind)}"
    if request.modes and request.kind != HelpKind.DRIVE:
        return f"only the kind {HelpKind.DRIVE} has modes"
    if len(set(request.modes) & set(MOVING_MODES)) < len(request.modes):
        return f"its modes must be different ones of: {', '.join(MOVING_MODES)}"
    if request.opened_by:
        return "opened_by is for the selector to fill in"
    if request.kind != HelpKind.CHOICE and choices:
        return f"only the kind {HelpKind.CHOICE} has choices"
    if (
        request.kind == HelpKind.CHOICE
        and not 2 <= len(set(choices)) == len(choices) <= MAX_CHOICES
    ):
        return f"it must have 2 to {MAX_CHOICES} different choices"
    if not all(0 < len(choice) <= MAX_NAME for choice in choices):
        return f"a choice must have 1 to {MAX_NAME} characters"
    if len(picture) > MAX_PICTURE_BYTES or (picture and picture[:3] not in _PICTURES):
        return f"its picture must be a JPEG or PNG of at most {MAX_PICTURE_BYTES} bytes"
    if not 0 <= request.score_within_s <= MAX_SCORE_WAIT_S:
        return f"score_within_s must be from 0 to {MAX_SCORE_WAIT_S}"
    return ""


def _excess(request: HelpRequest, state: SelectorState) -> str:
    rover = request.rover
    asked_s, taught = state.asked_s[rover], state.taught[rover]
    if sum(case.request.rover == rover for case in state.cases.values()) >= MAX_OPEN_PER_ROVER:
        return f"it already has {MAX_OPEN_PER_ROVER} open"
    if request.task_type not in taught and len(taught) >= MAX_TASK_TYPES:
        return f"a robot can have at most {MAX_TASK_TYPES} task types"
    if len(asked_s) == MAX_REQUESTS and request.stamp_s - asked_s[0] < REQUESTS_WINDOW_S:
        return f"it has made {MAX_REQUESTS} requests within {REQUESTS_WINDOW_S:g} s"
    unscored = sum(case.request.rover == rover for case in state.answered.values())
    if request.scores_later and unscored >= MAX_UNSCORED_PER_ROVER:
        return f"{MAX_UNSCORED_PER_ROVER} of its answers still wait for a score"
    return ""


def admit_reply(reply: Reply, request: HelpRequest) -> Reply:
    """Only what its answer calls for is kept."""
    kept = Reply(answer=reply.answer, note=reply.note[:MAX_REASON])
    if reply.answer in (Answer.PASSED, Answer.ON_SITE):
        return replace(kept, keep_out=admit_patches(reply))
    if reply.answer == Answer.ANSWERED and reply.choice in request.choices:
        return replace(kept, choice=reply.choice)
    is_point = len(reply.point) == 2 and _are_coordinates(reply.point)
    if reply.answer == Answer.ANSWERED and request.kind == HelpKind.POINT and is_point:
        return replace(kept, point=reply.point)
    raise RefusedError(f"the reply of {reply.operator} does not fit {request.id!r}")


def admit_path(reply: Reply) -> DrawnPath:
    """Whether the robot may follow it is for its router to say."""
    path, count = reply.path, len(reply.path.points) // 2
    parts = path.backwards, path.heading, path.origin, path.odometry
    numbers = (*path.points, *path.heading, *path.origin, *path.odometry)
    if count > MAX_WAYPOINTS or max(map(len, parts)) > MAX_WAYPOINTS or len(path.token) > MAX_NAME:
        raise RefusedError(f"the path of {reply.operator} has over {MAX_WAYPOINTS} waypoints")
    if (
        not _are_coordinates(numbers)
        or not math.isfinite(path.echo_s)
        or math.isnan(path.picture_age_s)
    ):
        raise RefusedError(f"the path of {reply.operator} holds a number that is out of range")
    return path


def admit_patches(reply: Reply) -> tuple[float, ...]:
    """The x, y and radius of each patch to keep out of. A console sends all of the lease's."""
    patches = reply.keep_out
    if len(patches) % 3 or len(patches) > 3 * MAX_PATCHES or not _are_coordinates(patches):
        raise RefusedError(
            f"{reply.operator} may mark {MAX_PATCHES} patches, each an x, a y and a radius"
        )
    return patches


def _are_coordinates(values: tuple[float, ...]) -> bool:
    return all(abs(value) <= MAX_COORDINATE for value in values)
