"""What the operator's banner says: the one thing that matters most now, and what can be done."""

import math
from dataclasses import dataclass

from assist_common.records import SCORED_ENDINGS, Board, ControlState, Outcome, Ticket
from teleop_ui import words
from teleop_ui.operator.console import TOOL_TASKS, OperatorConsole
from teleop_ui.words import Tone

ADVICE = {
    "navigation": "Drive into the goal's ring. Back away from rocks, and go round soft sand.",
    "grasping": "Centre the jaws on the object, square them to two flat faces, then close.",
    "sample_handling": "Put the scoop upwind, so that the wind carries the sample to the funnel.",
}


@dataclass(frozen=True)
class Status:
    tone: Tone
    sign: str
    title: str
    detail: str = ""
    actions: tuple[str, ...] = ()
    seconds: int | None = None  # Left to act in.
    share: float = 0.0  # Of the time allowed.


def status_of(console: OperatorConsole) -> Status:
    return _trouble(console) or _request(console) or _idle(console)


def _trouble(console: OperatorConsole) -> Status | None:
    rover = console.seat.rover
    if not console.ever_connected:
        return Status("plain", "…", "Connecting", "Waiting for news of the mission.")
    if console.silent(Board):
        detail = "No word from the selector. Your controls are off until it is back."
        return Status("bad", "✕", "CONNECTION LOST", detail)
    if console.halted:
        detail = "Nobody can move it until the stop is released."
        return Status("bad", "■", f"{rover} is STOPPED", detail, ("release",))
    if console.stopping:
        return Status("bad", "■", f"Stopping {rover}", "Waiting for the rover to confirm.")
    return None


def _request(console: OperatorConsole) -> Status | None:
    seat = console.seat
    if seat.ticket is None:
        return None
    request = seat.ticket.request
    if seat.answer is not None or seat.ticket.state not in ("offered", "leased"):
        answer = seat.answer.answer if seat.answer else "finish"
        title = {"accept": "Taking control", "decline": "Declining"}.get(answer, "Handing back")
        return Status("info", "…", title, f"Waiting for {request.rover}.")
    seconds = math.ceil(console.remaining_s)
    share = min(seconds / console.allowed_s, 1.0) if console.allowed_s else 0.0
    if seat.ticket.state == "offered":
        title = f"{request.rover} needs your help: {words.spoken(request.task_type)}"
        detail = f"Difficulty {request.difficulty:g}. {request.reason}"
        return Status("warn", "!", title, detail, ("accept", "decline"), seconds, share)
    tone, detail = _while_driving(console, seat.ticket)
    title = f"YOU have control of {request.rover}"
    return Status(tone, "▶" if tone == "good" else "!", title, detail, ("finish",), seconds, share)


def _while_driving(console: OperatorConsole, ticket: Ticket) -> tuple[Tone, str]:
    control, request = console.seat.view.control, ticket.request
    if control is None or console.silent(ControlState):
        return "bad", f"No word from {request.rover}: your commands may not be reaching it."
    if not console.attended:
        return "warn", "Click this panel to drive: it does not have the keyboard."
    if control.lease_id != ticket.lease_id:
        return "info", "The rover is handing over."
    if control.stale:
        return "warn", "The rover is holding still until fresh input reaches it."
    if request.task_type in TOOL_TASKS and console.tool is None:
        return "warn", "No word from the arm."
    advice = f"Put this right, then finish: {request.reason or request.task_type}"
    return "good", ADVICE.get(request.task_type, advice)


def _idle(console: OperatorConsole) -> Status:
    seat, control = console.seat, console.seat.view.control
    if control is None or console.silent(ControlState):
        tone: Tone = "warn"
        who = f"No word from {seat.rover}"
    else:
        tone, who = "plain", f"{seat.rover}: {words.driver(control, seat.roster)}"
    if not seat.available:
        return Status(
            "plain", "○", "You are away", f"You will not be asked until you press V. {who}."
        )
    if console.result:
        return _result(console.result, who)
    detail = "You are available. A request for help will appear here."
    return Status(tone, "●", who, "The mission is paused." if seat.board.paused else detail)


def _result(outcome: Outcome, who: str) -> Status:
    title = words.ending(outcome).capitalize()
    if outcome.ending not in SCORED_ENDINGS:
        return Status("plain", "●", title, f"{who}.")
    title += f": score {outcome.score:.0%} in {outcome.duration_s:.0f} s"
    return Status("info", "✓" if outcome.ending == "recovered" else "✕", title, f"{who}.")
