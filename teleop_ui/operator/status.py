"""What the operator's banner says: the one thing that matters most now, and what can be done."""

import math
from dataclasses import replace

from assist_common.records import SCORED_ENDINGS, Board, Outcome, Roster, Ticket
from assist_common.states import Answer, Ending
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.pace import pace_of
from teleop_ui.words import Label, Status, Tone

ACTIONS = {
    "accept": Label("Accept", "Enter", "good"),
    "decline": Label("Decline", "N"),
    "release": Label("Release my stop", "R"),
    "lift": Label("End my on-site call", "U"),
    "finish": Label("Finish and hand back", "F"),
    "lift_now": Label("Let it move", "Enter", "warn"),
    "finish_now": Label("Hand back", "Enter", "warn"),
    "cancel": Label(
        "No, leave it as it is now", "N"
    ),  # Wide enough to cover the button that asked.
    "take_over": Label("Take over the seat", "T"),
}
ANSWERING: dict[str, str] = {
    Answer.ACCEPT: "Taking control",
    Answer.DECLINE: "Declining",
    Answer.ANSWERED: "Sending your answer",
    Answer.PASSED: "Passing it on",
    Answer.ON_SITE: "Calling for someone on site",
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
    status = _asking(console) or _under_stop(console, _trouble(console) or _request(console))
    return console.safety.alarmed(console.seat.roster.rovers, status or _idle(console))


def _asking(console: OperatorConsole) -> Status | None:
    rover, call = console.seat.rover, console.site_call
    if console.asking == "lift" and call:
        detail = f"Only do so once everyone is clear of it. Your note: {call.reason or 'none'}"
        title = f"End the on-site call for {rover}?"
        return Status("warn", "?", title, detail, ("lift_now", "cancel"), shown=(call,))
    if console.asking != "finish":
        return None
    detail = "It goes on by itself from where it is now."
    if console.senses.info.simulated:
        detail = "Its task is not done, and is scored as it stands."
    status = Status("warn", "?", f"Hand {rover} back?", detail, ("finish_now", "cancel"))
    return _timed(console, status)


def _under_stop(console: OperatorConsole, beneath: Status | None) -> Status | None:
    """The offer, the countdown and the result stay in view."""
    seat = console.seat
    status = console.safety.stop_status([seat.rover])
    if status is None:
        return beneath
    facts, actions = [status.detail], []
    if any(stop.owner != seat.operator for stop in console.safety.stops([seat.rover])):
        facts.append("Only its owner or the supervisor can release a stop.")
    if not console.notes.open and (console.pressed_stops or console.site_call):
        actions.append("release" if console.pressed_stops else "lift")
    if beneath and beneath.seconds is not None:
        facts.append(f"{beneath.title}. The countdown waits.")
        facts += [beneath.detail] if console.offered else []
        status = replace(status, seconds=beneath.seconds, share=beneath.share)
    elif news := _latest(console, ""):
        facts.append(f"{news.title}.")
    actions += beneath.actions if beneath else ()
    ordered = tuple(action for action in ACTIONS if action in actions)
    return replace(status, detail=" ".join(facts), actions=ordered)


def _timed(console: OperatorConsole, status: Status) -> Status:
    seconds = math.ceil(console.remaining_s)
    share = min(seconds / console.allowed_s, 1.0) if console.allowed_s else 0.0
    return replace(status, seconds=seconds, share=share)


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
    sent = seat.answer
    accepting = sent is not None and not (console.question or console.offered)
    if accepting or not seat.can_respond:
        word = sent.answer if sent else ""
        return Status(
            "info", "…", ANSWERING.get(word, "Handing back"), f"Waiting for {seat.rover}."
        )
    return _timed(console, _open_request(console, seat.ticket))


def _open_request(console: OperatorConsole, ticket: Ticket) -> Status:
    request, note = ticket.request, words.sentence(ticket.note)
    if console.notes.open and not console.notes.too_late:
        return Status("info", "✎", f"A note about {request.rover}", "The robot holds still.")
    if console.question:
        title = f"{request.rover} has a question: {words.spoken(request.task_type)}"
        if console.offered:
            detail = "Answer at once, or accept to have more time."
            return Status("warn", "?", title, detail, ("accept", "decline"))
        return Status("good", "?", title, "It is yours to answer.")
    if console.offered:
        title = f"{request.rover} needs your help: {words.spoken(request.task_type)}"
        detail = f"Difficulty {request.difficulty:g}. " if request.difficulty else ""
        detail += request.reason
        detail = f"{detail} · {note}" if note else detail
        return Status("warn", "!", title, detail, ("accept", "decline"))
    title = f"YOU have control of {request.rover}"
    if console.notes.open:
        return Status("warn", "!", title, "Send or close your note to drive.")
    tone, detail = _while_driving(console, ticket)
    return Status(tone, "▶" if tone == "good" else "!", title, detail, ("finish",))


def _while_driving(console: OperatorConsole, ticket: Ticket) -> tuple[Tone, str]:
    control, request = console.seat.view.control, ticket.request
    pace = pace_of(console, creeping=console.controls.creeping(console.steady_s()))
    trouble = console.safety.trouble(request.rover)
    if control is None or trouble:
        return "bad", f"{request.rover}: {trouble}. Your commands may not reach it. {pace.why}"
    if not console.attended:
        return "warn", "Click this panel to drive: it does not have the keyboard."
    if control.lease_id != ticket.lease_id:
        return "info", "The robot is handing over."
    if pace.why:
        return "warn" if pace.share else "bad", pace.why
    if control.stale:
        return "warn", "The robot is holding still until fresh input reaches it."
    if console.task.uses_arm and console.tool is None:
        return "warn", "No word from the arm."
    advice = f"Put this right, then finish: {request.reason or request.task_type}"
    return "good", " · ".join(
        filter(None, (console.task.advice or advice, words.sentence(ticket.note)))
    )


def _idle(console: OperatorConsole) -> Status:
    seat = console.seat
    tone, state = console.safety.state(seat.rover)
    who = f"{seat.rover}: {state}"
    if not seat.available:
        detail = f"{console.away_because} Nobody asks you until you are available. {who}."
        return Status("warn" if console.away_because else tone, "○", "You are away", detail.strip())
    if news := _latest(console, who):
        return news
    detail = "You are available. A request for help will appear here."
    return Status(tone, "●", who, "The mission is paused." if seat.board.paused else detail)


def _latest(console: OperatorConsole, who: str) -> Status | None:
    """An answer's score comes after it, if at all."""
    outcome, response = console.result, console.response
    earlier = outcome and console.seat.responses.get((outcome.request_id, outcome.decision_id))
    if outcome and not (earlier and earlier.answer == Answer.ANSWERED):
        return _result(outcome, who)
    if outcome and outcome.ending in SCORED_ENDINGS:
        title = f"{outcome.rover} scored your answer {outcome.score:.0%}"
        return replace(_result(outcome, who), title=title)
    if response and response.answer == Answer.ANSWERED:
        title = f"Your answer went to {response.rover}: {words.answer(response)}"
        return Status("info", "✓", title, f"{who}.")
    return None


def _result(outcome: Outcome, who: str) -> Status:
    title = words.ending(outcome).capitalize()
    if outcome.ending not in SCORED_ENDINGS:
        return Status("plain", "●", title, f"{who}.")
    title += f": score {outcome.score:.0%} in {outcome.duration_s:.0f} s"
    return Status("info", "✓" if outcome.ending == Ending.RECOVERED else "✕", title, f"{who}.")
