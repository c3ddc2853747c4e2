"""The supervisor's banner and lists, worked out from the overview."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from assist_common.records import (
    SCORED_ENDINGS,
    Board,
    Outcome,
    Refusal,
    Reply,
    Stop,
    Ticket,
)
from assist_common.request_key import RequestKey, key_of
from assist_common.states import LEASE_STATES, Action, Answer, Ending, TicketState
from assist_common.stops.sites import is_part, site_in
from teleop_ui import words
from teleop_ui.screen.parts import Line
from teleop_ui.sites import zone_of
from teleop_ui.supervisor.overview import Overview, Problem
from teleop_ui.words import Status

STALE_S = 15.0
MAX_LINES = 30
MAX_FILTER = 200
MAX_REASONS = 10
MAX_REQUESTS = 50
# These show as a stop, as a robot's state, or as the selector's own error.
ALERTS_SHOWN_ANYWAY = ("held", "on_site", "silent", "low_battery", "journal_damaged")


def headline(view: Overview, *, private: bool = True) -> Status:
    """`private` is for a supervisor, who may read about people's sensors."""
    rovers, mission = view.roster.rovers, _mission(view, private)
    status = view.safety.stop_status(rovers, 2) or _stopped_sites(view)
    status = view.safety.alarmed(rovers, _stopped(view, status, mission) if status else mission)
    return _recorded(view, status) if view.recorded else status


def _stopped_sites(view: Overview) -> Status | None:
    """Sites whose STOP ALL holds no robot just now."""
    if not (stops := view.site_stops):
        return None
    sites = words.some([*dict.fromkeys(site_in(stop.rover) for stop in stops)])
    detail = f"{view.safety.describe(stops[0])}. It holds any robot that comes there."
    return Status("warn", "■", f"STOP ALL holds no robot of {sites} now", detail)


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
        status = replace(
            status, detail=status.detail + news, actions=mission.actions, shown=mission.shown
        )
        return _stopped_by_site(view, status, [*filter(is_part, stops), *view.site_stops])
    if not view.can_release:
        return replace(status, detail=f"{status.detail} Nothing can be lifted for now.")
    if not view.may_release(of_all[0]):
        return replace(status, detail=f"{status.detail} A supervisor of all sites can lift this.")
    if len({(stop.owner, stop.cause, stop.reason) for stop in of_all}) > 1:
        return replace(status, detail=f"{status.detail} Release each in the list of robots.")
    others = words.some([*dict.fromkeys(stop.rover for stop in stops if stop.rover)])
    spared = f"Lifting STOP ALL leaves {others} stopped. " if others else ""
    return replace(status, detail=spared + status.detail, actions=("resume",), shown=of_all)


def _stopped_by_site(view: Overview, status: Status, stops: list[Stop]) -> Status:
    """Of several people's, the oldest is lifted first."""
    if not (stops and view.can_release):
        return status
    own = tuple(stop for stop in stops if stop.owner == stops[0].owner)
    robots = {stop.rover for stop in own if is_part(stop)}
    lifted = f"the {words.count(len(robots), 'robot')} that {own[0].owner} stopped"
    return replace(
        status,
        detail=f"Lifting STOP ALL releases {lifted}, and no other stop. {status.detail}",
        actions=("resume",),
        shown=own,
    )


def problems(view: Overview, *, private: bool = True) -> list[Problem]:
    return [
        problem
        for problem in view.problems
        if problem.event not in ALERTS_SHOWN_ANYWAY and (private or not problem.is_private)
    ]


def _mission(view: Overview, private: bool) -> Status:
    board, run, roster = view.board, view.run, view.roster
    facts = [words.count(len(roster.rovers), "robot")]
    facts += [words.count(len(board.tickets), "open request")]
    if run.sim_time:
        facts += [f"mission time {words.clock(board.stamp_s)}", f"policy {run.policy}"]
    detail = " · ".join(facts)
    if view.silence_s(Board) == math.inf:
        return Status("plain", "…", "Waiting for a mission", "Start one, or play a bag.")
    if not view.connected:
        detail = f"No word from the selector for {view.silence_s(Board):.0f} s · {detail}"
        return Status("bad", "✕", "CONNECTION LOST", detail)
    limited = bool(view.fence.sites)  # A pause is of the whole fleet.
    name = words.some([*map(words.site, roster.sites)]) if limited else run.name or "Mission"
    calm = Status("plain", "▶", name or "No site", detail, () if limited else (Action.PAUSE,))
    if board.paused or (view.sitting and view.sitting.paused):
        calm = Status("warn", "‖", "PAUSED", detail, () if limited else (Action.UNPAUSE,))
    return _attention(view, calm, private)


def _attention(view: Overview, calm: Status, private: bool) -> Status:
    troubles = {rover: view.trouble(rover) for rover in view.roster.rovers}
    refused = view.refused
    errors = [problem for problem in problems(view, private=private) if problem.is_error]
    facts = [problem.text for problem in errors if problem.rover]
    facts += [f"{rover}: {trouble}" for rover, trouble in troubles.items() if trouble]
    facts += (refusal_text(view, news) for news in refused)
    facts += [problem.text for problem in errors if not problem.rover]
    if not facts:
        return calm
    title = (
        "PAUSED, and NEEDS ATTENTION"
        if Action.UNPAUSE in calm.actions or view.board.paused
        else "NEEDS ATTENTION"
    )
    actions = ("dismiss", *calm.actions) if refused else calm.actions
    return Status("warn", "!", title, words.some(facts, 3, " · "), actions, shown=refused)


def refusal_text(view: Overview, news: Refusal) -> str:
    when = words.moment(news.stamp_s, zone_of(view.roster, news.rover))
    return f"{news.rover or 'A robot'}'s request was refused at {when}: {news.reason}"


def reassignable(view: Overview) -> dict[RequestKey, str]:
    """The requests that can be reassigned, with their labels."""
    tickets = view.board.tickets if view.connected and not view.recorded else ()
    titles = _titles(tickets)
    keys = (key_of(t.request) for t in tickets if t.state != TicketState.SCORING)
    return {key: titles[key] for key in keys}


def _titles(tickets: Sequence[Ticket]) -> dict[RequestKey, str]:
    """A robot's requests for the same task differ by their ids."""
    titles = {key_of(t.request): f"{t.request.rover}: {words.task(t.request)}" for t in tickets}
    alike = Counter(titles.values())
    return {
        key: f"{title} ({key.id})" if alike[title] > 1 else title for key, title in titles.items()
    }


def filter_of(view: Overview, text: str) -> Callable[..., bool]:
    """A filter is a robot's whole id, or words that must all appear in what is said about it."""
    if (robot := text.strip()) in view.roster.rovers:
        return lambda rover, *_: bool(rover == robot)
    wanted = text[:MAX_FILTER].casefold().split()
    return lambda *about: all(word in " ".join(about).casefold() for word in wanted)


def request_lines(view: Overview, text: str = "") -> Iterator[Line]:
    """Those that nobody has taken come first, and of those the oldest."""
    notes = {
        key_of(each): f"Passed on by {words.named(view.roster, each.operator)}: {each.note}"
        for each in view.responses.values()
        if each.answer == Answer.PASSED
    }
    taken, hidden, listed = (*LEASE_STATES, TicketState.SCORING), [], 0
    matches, titles = filter_of(view, text), _titles(view.board.tickets)
    for ticket in sorted(view.board.tickets, key=lambda t: (t.state in taken, t.request.stamp_s)):
        request, state = ticket.request, _state(view, ticket)
        title, note = titles[key_of(request)], notes.get(key_of(request), "").removesuffix(": ")
        if not matches(request.rover, title, request.reason, state, note):
            hidden.append(request.rover)
        elif (listed := listed + 1) <= MAX_REQUESTS:
            left = words.clock(ticket.deadline_s - view.board.stamp_s)
            yield Line("", title, f"{left} left", "warn", heading=True, rover=request.rover)
            yield Line("!", request.reason, tone="warn", rover=request.rover)
            yield Line("▶", state, tone="info", rover=request.rover)
            if note:
                yield Line("↪", note, tone="info", rover=request.rover)
    if listed > MAX_REQUESTS:
        yield Line("…", f"And {listed - MAX_REQUESTS} more. The filter finds any of them.")
    if hidden:
        yield Line("!", f"The filter hides open requests of {words.some(hidden)}.", tone="warn")
    for news in view.refused:
        if matches(news.rover, told := refusal_text(view, news)):
            yield Line("✕", told, tone="bad", rover=news.rover)


def _state(view: Overview, ticket: Ticket) -> str:
    who = words.named(view.roster, ticket.operator) if ticket.operator else ""
    states: dict[str, str] = {
        TicketState.QUEUED: f"Waiting: {ticket.note}".removesuffix(": "),
        TicketState.OFFERED: f"Offered to {who}",
        TicketState.LEASED: f"Taken by {who}",
        TicketState.FOLLOWING: f"Following a path from {who}",
        TicketState.RETURNED: f"Its path ended, and it waits for {who}",
        TicketState.SCORING: f"Handed back by {who}",
    }
    return states.get(ticket.state, ticket.state)


def choice_lines(view: Overview, text: str = "") -> Iterator[Line]:
    """The latest first. A filter that is a robot's id leaves its own."""
    rover = text.strip() if text.strip() in view.roster.rovers else ""
    decisions = [each for _, each in sorted(view.decisions.items()) if rover in ("", each.rover)]
    for each in reversed(decisions[-MAX_REASONS:]):
        title = words.named(view.roster, each.operator)
        title += (
            "" if each.task_type == Action.TAKE_CONTROL else f" for {words.spoken(each.task_type)}"
        )
        when = words.moment(each.stamp_s, zone_of(view.roster, each.rover))
        yield Line("", title, f"{each.rover} · {when}", "info", heading=True)
        yield Line("", words.sentence(each.why))


def event_lines(view: Overview, *, private: bool = True) -> Iterator[Line]:
    """Alerts and faults, then the latest outcomes, and answers that still wait for their score."""
    for problem in [each for each in view.problems if private or not each.is_private][:MAX_LINES]:
        if not problem.is_error:
            yield Line("!", problem.text, tone="warn")
        else:
            key = f"{problem.event} {problem.rover}" if problem.event and not view.recorded else ""
            yield Line("✕", problem.text, tone="bad", release=key)
    ended = {(outcome.request_id, outcome.decision_id) for outcome in view.outcomes.values()}
    events: list[Outcome | Reply] = [view.outcomes[n] for n in sorted(view.outcomes)[-MAX_LINES:]]
    for offer, response in view.responses.items():
        decision = view.decisions.get(response.lease_id)
        ours = decision and key_of(decision) == key_of(response)  # Not of an earlier run.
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
    who = f"{words.named(view.roster, outcome.operator)}, " if outcome.operator else ""
    text = f"{who}{outcome.rover} {words.spoken(outcome.task_type)}: {words.ending(outcome)}"
    if response := view.responses.get((outcome.request_id, outcome.decision_id)):
        text = _told(view, response, outcome.task_type, words.ending(outcome))
    if outcome.ending not in SCORED_ENDINGS:
        return Line("○", text)
    aside = f"{outcome.score:.0%} in {outcome.duration_s:.0f} s"
    if outcome.ending == Ending.RECOVERED:
        return Line("✓", text, aside, "good")
    return Line("✕", text, aside, "bad")
