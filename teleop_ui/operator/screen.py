"""The operator's screen: which parts are shown, in what order, and with what words."""

from dataclasses import dataclass, replace

from assist_common.pace import PROMPT_S
from assist_common.records import Briefing
from assist_common.states import Answer, Phase, Way
from teleop_ui import words
from teleop_ui.earlier import earlier_card
from teleop_ui.operator import side_tasks
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.keys import CAPS
from teleop_ui.operator.modes.path.tiles import tiles
from teleop_ui.operator.notes import MAX_NOTE
from teleop_ui.operator.status import ACTIONS
from teleop_ui.screen.banner import banner
from teleop_ui.screen.parts import Banner, Bar, Button, Field, Group, Text, card, column, row
from teleop_ui.words import Status

PHASES: dict[str, str] = {Phase.BASELINE: "Resting baseline", Phase.DONE: "Finished"}
EARLIER_PX = 270
BANNER_NOTE = 80  # Characters.
WAYS: dict[str, str] = {Way.DRIVE: "Drive", Way.PATH: "Draw a path", Way.ARM: "Use the arm"}
HAND_ON = Button("pass_on", "Pass on", "P"), Button("on_site", "On site", "O")


@dataclass(frozen=True)
class OperatorScreen:
    banner: Banner
    body: Group
    draft: Group | None  # A hint, and a row of the note's field and its buttons.
    notice: str


def operator_screen(console: OperatorConsole, status: Status) -> OperatorScreen:
    """Between trials the briefing covers the work, so a resting subject has nothing to watch."""
    seat, briefing = console.seat, console.seat.briefing
    if briefing and briefing.phase != Phase.TRIAL and seat.ticket is None:
        stage, keys = row("stage", _briefing(console, briefing), share=1), None
    elif not seat.rover:
        stage, keys = row("stage", share=1), None
    else:
        stage, keys = row("stage", *console.mode.view(console.hand), share=1), _keys(console)
    side = side_tasks.cards(console.distractors)
    ticket = None if briefing else seat.ticket  # A study's subject is told nothing of other trials.
    note = words.sentence(ticket.note) if ticket and len(ticket.note) > BANNER_NOTE else ""
    if note and note in status.detail:
        status = replace(status, detail=status.detail.replace(note, "It comes with a note."))
    if ticket and (
        earlier := earlier_card(seat.earlier, ticket, seat.roster, "" if seat.question else note)
    ):
        parts = (earlier, *(side.parts if side else ()))
        side = Group("side", "column", parts, width_px=side.width_px if side else EARLIER_PX)
    middle = row("middle", stage, side, share=1)
    dock = row("dock", keys, Text(_caption(console), "aside", "caption", 1), _actions(console))
    return OperatorScreen(
        banner(status, ACTIONS, console.aims.subject),
        column("work", middle, tiles(seat), dock),
        _draft(console),
        console.aims.notice,
    )


def _keys(console: OperatorConsole) -> Group:
    """A click latches Creep, as a mouse cannot hold two things."""
    hand, held = console.hand, console.controls.held
    legend = console.mode.keys(hand)
    buttons = {
        action: Button(action, legend[action], cap, "plain", hand.driving, action in held, "hold")
        for action, cap in CAPS.items()
        if action in legend
    }
    if creep := buttons.get("creep"):
        buttons["creep"] = replace(creep, action="creep_latch", acts="press", lit=hand.creeping)
    return replace(row("keys", *buttons.values(), *console.mode.buttons(hand)), wraps=True)


def _actions(console: OperatorConsole) -> Group:
    seat = console.seat
    state = "○ Watching" if not seat.held else "● Available" if seat.available else "○ Away"
    away = Button("away", state, "V", enabled=seat.held and not seat.in_control)
    hand_on = HAND_ON if console.can_hand_on and not console.notes.open else ()
    other, aim = "" if console.notes.open else console.other_way, console.aims.subject
    switch = Button("switch", WAYS[other], "M", aim=aim) if other in WAYS else None
    retry = Button("retry", "Way is clear", "Y", aim=aim) if hand_on and console.can_retry else None
    sits = seat.briefing and seat.briefing.phase not in (Phase.CONSENT, Phase.DONE)
    leave = Button("leave", "Leave the study", enabled=seat.held) if sits else None
    return row("actions", switch, retry, *hand_on, None if seat.in_control else away, leave)


def _caption(console: OperatorConsole) -> str:
    seat = console.seat
    parts = [words.named(seat.roster, seat.operator)]
    parts += [seat.member.location] if seat.member else []
    parts += [f"{seat.round_trip_s:.1f} s round trip"] if seat.round_trip_s > PROMPT_S else []
    parts += ["gamepad"] if console.controls.pad_connected(console.steady_s()) else []
    parts += [_progress(seat.briefing)] if seat.briefing else []
    return " · ".join(filter(None, parts))


def _progress(briefing: Briefing) -> str:
    return f"{briefing.trials_done} of {briefing.trials} trials done" if briefing.trials else ""


def _briefing(console: OperatorConsole, briefing: Briefing) -> Group:
    seat, aim = console.seat, console.aims.subject
    heading = Text(PHASES.get(briefing.phase, briefing.phase.capitalize()), "title", "phase", 1)
    options = tuple(
        Button(f"option_{index + 1}", text, lit=index == seat.chosen, aim=aim)
        for index, text in enumerate(seat.options)
    )
    form = Group("options", "grid", options, columns=2)
    if all(text.removeprefix("-").isdecimal() for text in seat.options):
        form = Group("scale", "grid", options, columns=len(options))
    ready = seat.held and seat.answer is None and (seat.chosen is not None or not options)
    carry_on = Button("confirm", "Continue", "Enter", "info", ready, aim=aim)
    page = card(
        "briefing",
        "",
        row("head", heading, Text(_progress(briefing), "aside")),
        Bar(min(briefing.trials_done / max(briefing.trials, 1), 1.0)),
        Text(briefing.text, "large", share=1),
        Text(briefing.low, name="low") if briefing.low else None,
        form if options else None,
        Text(briefing.high, "aside", "high") if briefing.high else None,
        row("controls", carry_on, Text("", share=1)) if briefing.can_continue or options else None,
    )
    return replace(page, roomy=True)


def _draft(console: OperatorConsole) -> Group | None:
    note, late = console.notes.open, console.notes.too_late
    if note is None:
        return None
    if note.kind == Answer.PASSED:
        title, send = "Pass on", "" if late else "Pass it on"
        hint = "What should the next operator know?"
        ended = f"The request of {note.rover} has ended, so this note was not sent."
    else:
        title, send = "Needs someone on site", "Call for someone"
        hint = f"What must be done there? {note.rover} will stay stopped."
        ended = f"The request has ended, and {note.rover} was stopped. What must be done there?"
    controls = row(
        "controls",
        Field(
            "note", title, MAX_NOTE, note.text, about=f"{note.kind} {note.rover} {note.request_id}"
        ),
        Button("confirm", send, "Enter", "good") if send else None,
        Button("cancel", "Cancel" if send else "Close"),
    )
    told = Text(f"{title}. {ended if late else hint}", "strong")
    return card("draft", "", told, controls, tone="info", share=0)
