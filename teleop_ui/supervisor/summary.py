"""The supervisor's lists and curves, worked out from the overview."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from assist_common.records import (
    SCORED_ENDINGS,
    Board,
    Estimate,
    Indicator,
    Indicators,
    Member,
    Outcome,
    Refusal,
    Reply,
    Stop,
    Ticket,
)
from assist_common.states import Action, Answer, Availability, Ending, TicketState
from assist_common.stops.sender import SILENCE_S
from teleop_ui import words
from teleop_ui.screen.parts import Cell, Line, Table
from teleop_ui.supervisor.overview import Overview, Problem
from teleop_ui.words import Status, Tone

STALE_S = 15.0
MAX_COLUMNS = 8
MAX_LINES = 30
MAX_FILTER = 200
MAX_REASONS = 10
NO_SENSOR = "no sensor"  # The note of an indicator that the mission has no source for.
# These show as a stop, as a robot's state, or as the selector's own error.
ALERTS_SHOWN_ANYWAY = ("held", "on_site", "silent", "journal_damaged")

INDICATOR_HEADS = {
    "attention": "Attention\ndemand",
    "workload": "Workload\ndemand",
    "heart_rate_bpm": "Heart rate\nbpm",
    "rmssd_ms": "RMSSD\nms",
    "sdnn_ms": "SDNN\nms",
    "gsr_us": "GSR\nµS",
    "gsr_responses_per_min": "GSR rises\na minute",
    "gsr_phasic_us": "GSR phasic\nµS",
    "breathing_rate_per_min": "Breaths\na minute",
    "pupil_mm": "Pupil\nmm",
}
PRESENCE_MARKS: dict[str, tuple[str, Tone]] = {
    Availability.FREE: ("●", "good"),
    Availability.OFFERED: ("!", "warn"),
    Availability.DRIVING: ("▶", "info"),
    Availability.ABSENT: ("✕", "bad"),
}


def headline(view: Overview, *, private: bool = True) -> Status:
    """`private` is for a supervisor, who may read about people's sensors."""
    rovers, mission = view.roster.rovers, _mission(view, private)
    status = view.safety.stop_status(rovers, 2)
    status = view.safety.alarmed(rovers, _stopped(view, status, mission) if status else mission)
    return _recorded(view, status) if view.recorded else status


def _recorded(view: Overview, status: Status) -> Status:
    """A stop that was pressed here is live, so it stays in view after the recording's end."""
    if not (view.connected or view.safety.sender.unstored):
        detail = "This is its last state. If the player is only paused, the view goes on with it."
        return Status("plain", "‖", "The recording has ended", detail)
    return replace(
        status,
        title=f"RECORDING · {status.title}",
        detail=f"{status.detail.rstrip('.')}. This is not live, and only a stop is sent from here.",
        actions=tuple(action for action in status.actions if action == "dismiss"),
    )


def _stopped(view: Overview, status: Status, mission: Status) -> Status:
    """The banner lifts one owner's STOP ALL, and no other. One stopped robot hides no news."""
    stops = [stop for stop in status.shown if isinstance(stop, Stop)]
    of_all = tuple(stop for stop in stops if not stop.rover)
    if not of_all:
        news = f" {mission.title}: {mission.detail}." if mission.tone == "warn" else ""
        return replace(
            status, detail=status.detail + news, actions=mission.actions, shown=mission.shown
        )
    if not view.can_release:
        return replace(status, detail=f"{status.detail} Nothing can be lifted for now.")
    if len({(stop.owner, stop.cause, stop.reason) for stop in of_all}) > 1:
        return replace(status, detail=f"{status.detail} Release each in the list of robots.")
    others = words.some([*dict.fromkeys(stop.rover for stop in stops if stop.rover)])
    spared = f"Lifting STOP ALL leaves {others} stopped. " if others else ""
    return replace(status, detail=spared + status.detail, actions=("resume",), shown=of_all)


def problems(view: Overview, *, private: bool = True) -> list[Problem]:
    return [
        problem
        for problem in view.problems
        if problem.event not in ALERTS_SHOWN_ANYWAY and (private or not problem.is_private)
    ]


def _mission(view: Overview, private: bool) -> Status:
    board, run = view.board, view.run
    facts = [f"policy {run.policy}"] if run.policy else []
    facts += [f"mission time {words.clock(board.stamp_s)}"] if run.sim_time else []
    facts += [f"{board.recoveries} scored", f"{len(board.tickets)} open"]
    detail = " · ".join(facts)
    if view.silence_s(Board) == math.inf:
        return Status("plain", "…", "Waiting for a mission", "Start one, or play a bag.")
    if not view.connected:
        detail = f"No word from the selector for {view.silence_s(Board):.0f} s · {detail}"
        return Status("bad", "✕", "CONNECTION LOST", detail)
    calm = Status("plain", "▶", run.name or "Mission", detail, (Action.PAUSE,))
    if board.paused:
        calm = Status("warn", "‖", "PAUSED", detail, (Action.UNPAUSE,))
    return _attention(view, calm, private)


def _attention(view: Overview, calm: Status, private: bool) -> Status:
    troubles = {rover: view.safety.trouble(rover) for rover in view.roster.rovers}
    unhelped = view.unhelped.current
    errors = [problem for problem in problems(view, private=private) if problem.is_error]
    facts = [problem.text for problem in errors if problem.event == "waiting"]
    facts += [f"{rover}: {trouble}" for rover, trouble in troubles.items() if trouble]
    facts += map(unhelped_text, unhelped)
    facts += [problem.text for problem in errors if not problem.rover]
    if not facts:
        return calm
    title = "PAUSED, and NEEDS ATTENTION" if view.board.paused else "NEEDS ATTENTION"
    actions = ("dismiss", *calm.actions) if unhelped else calm.actions
    return Status("warn", "!", title, words.some(facts, 3, " · "), actions, shown=unhelped)


def unhelped_text(news: Outcome | Refusal) -> str:
    when = words.moment(news.stamp_s)
    if isinstance(news, Refusal):
        return f"{news.rover or 'A robot'}'s request was refused at {when}: {news.reason}"
    task = words.spoken(news.task_type)
    return f"{news.rover}'s request for {task} expired at {when}: {words.ending(news)}"


def reassignable(view: Overview) -> dict[str, str]:
    """The requests that can be reassigned, as ids with their labels."""
    tickets = view.board.tickets if view.connected and not view.recorded else ()
    return {t.request.id: _title(t, tickets) for t in tickets if t.state != TicketState.SCORING}


def _title(ticket: Ticket, tickets: Sequence[Ticket]) -> str:
    """A robot's requests for the same task differ by their ids."""
    request = ticket.request
    tasks = [(each.request.rover, each.request.task_type) for each in tickets]
    alike = tasks.count((request.rover, request.task_type))
    title = f"{request.rover}: {words.spoken(request.task_type)}"
    return f"{title} ({request.id})" if alike > 1 else title


def matches(view: Overview, text: str, rover: str, *about: str) -> bool:
    """A filter is a rover's whole id, or words that must all appear."""
    if text.strip() in view.roster.rovers:
        return rover == text.strip()
    told = " ".join((rover, *about)).casefold()
    return all(word in told for word in text[:MAX_FILTER].casefold().split())


def request_lines(view: Overview, text: str = "") -> Iterator[Line]:
    """Those that nobody has taken come first, and of those the oldest."""
    notes = {
        each.request_id: f"Passed on by {words.named(view.roster, each.operator)}: {each.note}"
        for each in view.responses.values()
        if each.answer == Answer.PASSED
    }
    taken, hidden = (TicketState.LEASED, TicketState.SCORING), []
    for ticket in sorted(view.board.tickets, key=lambda t: (t.state in taken, t.request.stamp_s)):
        request, who = ticket.request, words.named(view.roster, ticket.operator)
        left = words.clock(ticket.deadline_s - view.board.stamp_s)
        held: dict[str, str] = {
            TicketState.OFFERED: f"Offered to {who}",
            TicketState.LEASED: f"Taken by {who}",
        }
        state = held.get(ticket.state, ticket.state.capitalize())
        title = _title(ticket, view.board.tickets)
        if ticket.state == TicketState.QUEUED and ticket.note:
            state += f": {ticket.note}"
        note = notes.get(request.id, "").removesuffix(": ")
        if matches(view, text, request.rover, title, request.reason, state, note):
            yield Line("", title, f"{left} left", "warn", heading=True, rover=request.rover)
            yield Line("!", request.reason, tone="warn", rover=request.rover)
            yield Line("▶", state, tone="info", rover=request.rover)
            if note:
                yield Line("↪", note, tone="info", rover=request.rover)
        else:
            hidden.append(request.rover)
    if hidden:
        yield Line("!", f"The filter hides open requests of {words.some(hidden)}.", tone="warn")
    for news in view.unhelped.current:
        if matches(view, text, news.rover, unhelped_text(news)):
            yield Line("✕", unhelped_text(news), tone="bad", rover=news.rover)


def choice_lines(view: Overview, text: str = "") -> Iterator[Line]:
    """The latest first. A filter that is a robot's id leaves its own."""
    rover = text.strip() if text.strip() in view.roster.rovers else ""
    decisions = [each for _, each in sorted(view.decisions.items()) if rover in ("", each.rover)]
    for each in reversed(decisions[-MAX_REASONS:]):
        title = f"{words.named(view.roster, each.operator)} for {words.spoken(each.task_type)}"
        yield Line("", title, f"{each.rover} · {words.moment(each.stamp_s)}", "info", heading=True)
        yield Line("", each.why)


def event_lines(view: Overview, *, private: bool = True) -> Iterator[Line]:
    """Current faults, then the latest outcomes, and answers that still wait for their score."""
    for problem in problems(view, private=private)[:MAX_LINES]:
        text = problem.text
        yield Line("✕", text, tone="bad") if problem.is_error else Line("!", text, tone="warn")
    ended = {(outcome.request_id, outcome.decision_id) for outcome in view.outcomes.values()}
    events: list[Outcome | Reply] = [view.outcomes[n] for n in sorted(view.outcomes)[-MAX_LINES:]]
    for offer, response in view.responses.items():
        decision = view.decisions.get(response.lease_id)
        ours = decision and decision.request_id == response.request_id  # Not of an earlier run.
        if ours and response.answer == Answer.ANSWERED and offer not in ended:
            events.append(response)
    for event in sorted(events, key=lambda event: event.stamp_s)[: -MAX_LINES - 1 : -1]:
        if isinstance(event, Outcome):
            yield _outcome_line(view, event)
        else:
            task = view.decisions[event.lease_id].task_type
            yield Line("?", _told(view, event, task, ""), "not yet scored", "info")


def _told(view: Overview, response: Reply, task_type: str, ending: str) -> str:
    answered = response.answer == Answer.ANSWERED
    text = f"{words.named(view.roster, response.operator)}, {response.rover} "
    text += (
        f"{words.spoken(task_type)}: {f'answered {words.answer(response)}' if answered else ending}"
    )
    return f"{text} ({response.note})" if response.note else text


def _outcome_line(view: Overview, outcome: Outcome) -> Line:
    who = words.named(view.roster, outcome.operator) or outcome.rover
    text = f"{who}, {words.spoken(outcome.task_type)}: {words.ending(outcome)}"
    if response := view.responses.get((outcome.request_id, outcome.decision_id)):
        text = _told(view, response, outcome.task_type, words.ending(outcome))
    if outcome.ending not in SCORED_ENDINGS:
        return Line("○", text)
    aside = f"{outcome.score:.0%} in {outcome.duration_s:.0f} s"
    if outcome.ending == Ending.RECOVERED:
        return Line("✓", text, aside, "good")
    return Line("✕", text, aside, "bad")


def team_table(view: Overview, *, indicators: bool = True) -> Table:
    operators = view.roster.operators
    heard = [each for latest in view.indicators.values() for each in latest.indicators]
    reported = {each.name for each in heard if each.note != NO_SENSOR}
    names = [*(name for name in INDICATOR_HEADS if name in reported)]
    names = [*names, *sorted(reported - set(INDICATOR_HEADS))][:MAX_COLUMNS] if indicators else []
    tasks = [*dict.fromkeys(e.task_type for operator in operators for e in operator.estimates)]
    tasks = tasks[:MAX_COLUMNS]
    heads = (
        "Operator",
        "Presence",
        *(INDICATOR_HEADS.get(name, words.spoken(name)) for name in names),
        *(f"{words.spoken(task).capitalize()}\nscore/s" for task in tasks),
    )
    rows = tuple(
        (
            *_identity(operator),
            *(_indicator(view, operator.id, name) for name in names),
            *(_estimate(operator, task) for task in tasks),
        )
        for operator in operators
    )
    return Table(heads, rows)


def _identity(operator: Member) -> tuple[Cell, Cell]:
    delay = f" · {operator.link_delay_s:g} s delay" if operator.link_delay_s else ""
    sign, tone = PRESENCE_MARKS.get(operator.state, ("○", "plain"))
    return (
        Cell(words.label(operator), operator.location + delay),
        Cell(f"{sign} {operator.state}", f"{operator.recoveries} scored", tone),
    )


def _indicator(view: Overview, operator: str, name: str) -> Cell:
    latest = view.indicators.get(operator, Indicators())
    found: Indicator | None = next((each for each in latest.indicators if each.name == name), None)
    if found is None or found.note == NO_SENSOR:
        return Cell("-", "no source")
    if found.missing or not math.isfinite(found.value + found.age_s):
        return Cell("missing", found.note, "warn")
    since_s = max(view.board.stamp_s - latest.stamp_s, view.silence_s(Indicators, operator))
    age_s = found.age_s + since_s
    value = f"{found.value:.2f}" if abs(found.value) < 10 else f"{found.value:.0f}"
    if age_s > STALE_S:
        return Cell(value, f"stale {words.clock(age_s)}", "warn")
    return Cell(value, "live" if age_s < SILENCE_S else f"{age_s:.0f} s old")


def _estimate(operator: Member, task_type: str) -> Cell:
    found: Estimate | None = next((e for e in operator.estimates if e.task_type == task_type), None)
    if found is None or not math.isfinite(found.estimate):
        return Cell("-", "no estimate")
    spread = f"± {found.uncertainty:.3f}" if math.isfinite(found.uncertainty) else ""
    return Cell(f"{found.estimate:.3f}", spread)
