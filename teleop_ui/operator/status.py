"""What the operator's banner says: the one thing that matters most now, and what can be done."""

import math
from dataclasses import replace

from assist_common.records import SCORED_ENDINGS, Board, Outcome, Reply, Roster, Ticket
from assist_common.states import Answer, Ending, ResponseKind, TicketState
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.words import Label, Status, Tone

ACTIONS = {
    "accept": Label("Accept", "Enter", "good"),
    "decline": Label("Decline", "N"),
    "finish": Label("Finish and hand back", "F"),
    "release": Label("Release my stop", "R"),
    "take_over": Label("Take over the seat", "T"),
}
ANSWERING: dict[str, str] = {
    Answer.ACCEPT: "Taking control",
    Answer.DECLINE: "Declining",
    ResponseKind.ANSWERED: "Sending your answer",
    ResponseKind.PASSED: "Passing it on",
    ResponseKind.ON_SITE: "Calling for someone on site",
}


def lobby_status(roster: Roster | None, operator: str) -> Status:
    if roster is None:
        detail = "Start one, or check that this console is on its ROS domain."
        return Status("plain", "…", "Waiting for a mission", detail)
    if operator:
        return Status("bad", "✕", "No seat", words.seat_refusal(roster, operator))
    nobody = "Every operator of this mission is simulated."
    return Status(
        "info", "?", "Who are you?", "Choose your seat." if words.seats(roster) else nobody
    )


def status_of(console: OperatorConsole) -> Status:
    status = _stopped(console) or _trouble(console) or _request(console) or _idle(console)
    return console.safety.alarmed(console.seat.roster.rovers, status)


def _stopped(console: OperatorConsole) -> Status | None:
    seat = console.seat
    status = console.safety.stop_status([seat.rover])
    if status is None:
        return None
    own = [stop.owner == seat.operator for stop in console.safety.stops([seat.rover])]
    possible = {"finish": seat.in_control, "release": any(own), "take_over": console.claim.taken}
    note = "" if all(own) else " Only its owner or the supervisor can release a stop."
    calls = [each for each in seat.responses.values() if each and each.kind == ResponseKind.ON_SITE]
    if {stop.stamp_s for stop in status.shown} & {call.stamp_s for call in calls}:
        note += " It needs someone on site: release it only once they are clear of it."
    actions = tuple(action for action, can in possible.items() if can)
    return replace(status, detail=status.detail + note, actions=actions)


def _trouble(console: OperatorConsole) -> Status | None:
    seat = console.seat
    if not console.ever_connected:
        return Status("plain", "…", "Connecting", "Waiting for news of the mission.")
    if console.safety.selector_silent:
        detail = "No word from the selector. Until it is back, only the stop works."
        return Status("bad", "✕", "CONNECTION LOST", detail)
    if console.silent(Board):  # It waits in the link, which runs on that clock.
        return Status("warn", "‖", "The mission clock stands still", "Only the stop works.")
    if words.seat_refusal(seat.roster, seat.operator):
        return lobby_status(seat.roster, seat.operator)
    if console.claim.taken:
        title = f"Another console has {words.named(seat.roster, seat.operator)}'s seat"
        detail = "Here you can only watch and stop. The seat is yours if that console closes."
        return Status("warn", "○", title, detail, ("take_over",))
    if not seat.held:
        return Status("plain", "…", "Taking the seat", "Checking that no other console has it.")
    return None


def _request(console: OperatorConsole) -> Status | None:
    seat = console.seat
    if seat.ticket is None:
        return None
    request, sent, note = seat.ticket.request, seat.answer, words.sentence(seat.ticket.note)
    accepting = sent is not None and not (console.question or console.note)
    if accepting or not seat.can_respond:
        word = sent.answer if isinstance(sent, Reply) else sent.kind if sent else ""
        return Status(
            "info", "…", ANSWERING.get(word, "Handing back"), f"Waiting for {request.rover}."
        )
    seconds = math.ceil(console.remaining_s)
    share = min(seconds / console.allowed_s, 1.0) if console.allowed_s else 0.0
    offered = seat.ticket.state == TicketState.OFFERED and sent is None
    if console.note:
        detail = "The rover holds still. Enter sends the note."
        return Status("info", "✎", f"A note about {request.rover}", detail, (), seconds, share)
    if console.question:
        title = f"{request.rover} has a question: {words.spoken(request.task_type)}"
        if offered:
            detail = "Answer at once, or accept to have more time."
            return Status("warn", "?", title, detail, ("accept", "decline"), seconds, share)
        return Status("good", "?", title, "It is yours to answer.", (), seconds, share)
    if offered:
        title = f"{request.rover} needs your help: {words.spoken(request.task_type)}"
        detail = f"Difficulty {request.difficulty:g}. {request.reason}"
        detail = f"{note} · {detail}" if note else detail
        return Status("warn", "!", title, detail, ("accept", "decline"), seconds, share)
    tone, detail = _while_driving(console, seat.ticket)
    title = f"YOU have control of {request.rover}"
    return Status(tone, "▶" if tone == "good" else "!", title, detail, ("finish",), seconds, share)


def _while_driving(console: OperatorConsole, ticket: Ticket) -> tuple[Tone, str]:
    control, request = console.seat.view.control, ticket.request
    pace, trouble = console.pace, console.safety.trouble(request.rover)
    if control is None or trouble:
        return "bad", f"{request.rover}: {trouble}. Your commands may not reach it. {pace.why}"
    if not console.attended:
        return "warn", "Click this panel to drive: it does not have the keyboard."
    if control.lease_id != ticket.lease_id:
        return "info", "The rover is handing over."
    if pace.why:
        return "warn" if pace.share else "bad", pace.why
    if control.stale:
        return "warn", "The rover is holding still until fresh input reaches it."
    if console.task.uses_arm and console.tool is None:
        return "warn", "No word from the arm."
    advice = f"Put this right, then finish: {request.reason or request.task_type}"
    return "good", " · ".join(
        filter(None, (words.sentence(ticket.note), console.task.advice or advice))
    )


def _idle(console: OperatorConsole) -> Status:
    seat = console.seat
    tone, state = console.safety.state(seat.rover)
    who = f"{seat.rover}: {state}"
    if not seat.available:
        detail = f"{console.away_because} You will not be asked until you press V. {who}."
        return Status("warn" if console.away_because else tone, "○", "You are away", detail.strip())
    if news := _latest(console, who):
        return news
    detail = "You are available. A request for help will appear here."
    return Status(tone, "●", who, "The mission is paused." if seat.board.paused else detail)


def _latest(console: OperatorConsole, who: str) -> Status | None:
    """An answer's score comes after it, if at all."""
    outcome, response = console.result, console.response
    earlier = outcome and console.seat.responses.get((outcome.request_id, outcome.decision_id))
    if outcome and not (earlier and earlier.kind == ResponseKind.ANSWERED):
        return _result(outcome, who)
    if outcome and outcome.ending in SCORED_ENDINGS:
        title = f"{outcome.rover} scored your answer {outcome.score:.0%}"
        return replace(_result(outcome, who), title=title)
    if response and response.kind == ResponseKind.ANSWERED:
        title = f"Your answer went to {response.rover}: {words.answer(response)}"
        return Status("info", "✓", title, f"{who}.")
    return None


def _result(outcome: Outcome, who: str) -> Status:
    title = words.ending(outcome).capitalize()
    if outcome.ending not in SCORED_ENDINGS:
        return Status("plain", "●", title, f"{who}.")
    title += f": score {outcome.score:.0%} in {outcome.duration_s:.0f} s"
    return Status("info", "✓" if outcome.ending == Ending.RECOVERED else "✕", title, f"{who}.")
