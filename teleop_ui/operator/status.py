"""What the operator's banner says: the one thing that matters most now, and what can be done."""

import math
from dataclasses import replace

from assist_common.records import SCORED_ENDINGS, Board, Outcome, Roster, Ticket
from assist_common.states import Answer, Ending
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.seat import Offer
from teleop_ui.screen.parts import Button
from teleop_ui.words import Status

ACTIONS = {
    button.action: button
    for button in (
        Button("accept", "Accept", "Enter", "good"),
        Button("decline", "Decline", "N"),
        Button("release", "Release my stop", "R"),
        Button("lift", "End my on-site call", "U"),
        Button("send", "Send the path", "Enter", "good"),
        Button("finish", "Finish and hand back", "F"),
        Button("lift_now", "Let it move", "Enter", "warn"),
        Button("finish_now", "Hand back", "Enter", "warn"),
        Button("retry_now", "Let it try again", "Enter", "warn"),
        Button("edit_now", "Open the gripper", "Enter", "warn"),
        Button("step", "Send the step", "Enter", "good"),
        Button("remove", "Cancel", "Backspace"),
        Button("cancel", "No, leave it as it is now", "N"),  # Covers the button that asked.
        Button("take_over", "Take over the seat", "T"),
    )
}
ANSWERING: dict[str, str] = {
    Answer.ACCEPT: "Taking control",
    Answer.DECLINE: "Declining",
    Answer.ANSWERED: "Sending your answer",
    Answer.PATH: "Sending your path",
    Answer.SWITCH: "Changing the mode",
    Answer.RETRY: "Telling it to try again",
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
    if console.asking == "retry":
        title = f"Tell {rover} that the way is clear?"
        detail = "It tries again by itself, from where it is now."
        if console.seat.keep_out:
            detail += " It is told of the patches that you have marked."
        return _timed(console, Status("warn", "?", title, detail, ("retry_now", "cancel")))
    if console.asking != "finish":
        query = console.mode.query(console.asking)
        return query and _timed(console, query)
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
    if console.silent(Board):
        detail = "No word from the selector. Until it is back, only the stop works."
        return Status("bad", "✕", "CONNECTION LOST", detail)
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
    accepting = sent is not None and console.mode.moves and not console.offered
    if accepting or not seat.can_respond:
        word = sent.answer if sent else ""
        return Status(
            "info", "…", ANSWERING.get(word, "Handing back"), f"Waiting for {seat.rover}."
        )
    return _timed(console, _open_request(console, seat.ticket))


def _open_request(console: OperatorConsole, ticket: Ticket) -> Status:
    if console.notes.open and not console.notes.too_late:
        return Status("info", "✎", f"A note about {ticket.request.rover}", "The robot holds still.")
    if console.offered:
        return console.mode.offer(ticket)
    return console.mode.progress(ticket, console.hand)


def _idle(console: OperatorConsole) -> Status:
    seat = console.seat
    tone, state = console.safety.state(seat.rover)
    who = f"{seat.rover}: {state}"
    if not seat.rover:
        tone, who = "plain", "No robot has joined yet"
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
    responses = console.seat.responses
    earlier = outcome and responses.get(Offer(outcome.request_id, outcome.decision_id))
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
