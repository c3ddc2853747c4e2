"""The supervisor's lists and curves, worked out from the overview."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from assist_common.records import (
    SCORED_ENDINGS,
    Board,
    Estimate,
    Indicator,
    Indicators,
    Member,
    Outcome,
    Plan,
    Refusal,
)
from assist_common.states import Action, Availability, Ending, SubtaskStatus, TicketState
from assist_common.stops.sender import SILENCE_S
from assist_common.subtasks import current_subtask
from teleop_ui import words
from teleop_ui.supervisor.overview import Overview
from teleop_ui.trail import Ground, marker, point_of
from teleop_ui.words import Label, Status, Tone

STALE_S = 15.0
MAX_SUBTASKS = 8
MAX_COLUMNS = 8
MAX_CHARTS = 4
MAX_CURVES = 6
MAX_CHOICES = 100
MAX_LINES = 30

ACTIONS = {
    "dismiss": Label("Dismiss"),
    Action.PAUSE: Label("‖ Pause"),
    Action.UNPAUSE: Label("▶ End the pause", tone="good"),
    "resume": Label("▶ Resume", tone="good"),
}
INDICATOR_HEADS = {
    "attention": "Attention\ndemand",
    "workload": "Workload\ndemand",
    "heart_rate_bpm": "Heart rate\nbpm",
    "rmssd_ms": "RMSSD\nms",
    "sdnn_ms": "SDNN\nms",
    "gsr_us": "GSR\nµS",
    "gsr_responses_per_min": "GSR rises\na minute",
}
SUBTASK_MARKS: dict[str, tuple[str, Tone]] = {
    SubtaskStatus.RUNNING: ("▶", "info"),
    SubtaskStatus.FAILED: ("!", "warn"),
    SubtaskStatus.DONE: ("✓", "good"),
    SubtaskStatus.RECOVERED: ("✓", "good"),
    SubtaskStatus.ABANDONED: ("✕", "bad"),
}
PRESENCE_MARKS: dict[str, tuple[str, Tone]] = {
    Availability.FREE: ("●", "good"),
    Availability.OFFERED: ("!", "warn"),
    Availability.DRIVING: ("▶", "info"),
    Availability.ABSENT: ("✕", "bad"),
}


@dataclass(frozen=True)
class Line:
    """One entry of a list."""

    sign: str
    text: str
    aside: str = ""
    tone: Tone = "plain"
    heading: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    below: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Table:
    heads: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True)
class Curve:
    """One operator at one task type, by the number of the choice."""

    name: str
    style: int
    estimates: tuple[tuple[int, float, float], ...]  # With one standard deviation.
    rewards: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class Chart:
    title: str
    curves: tuple[Curve, ...]


def headline(view: Overview) -> Status:
    rovers = view.roster.rovers
    status = view.safety.stop_status(rovers)
    if status and status.shown:
        status = replace(status, actions=("resume",))
    return view.safety.alarmed(rovers, status or _mission(view))


def _mission(view: Overview) -> Status:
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
    if board.paused:
        return _attention(view, Status("warn", "‖", "PAUSED", detail, (Action.UNPAUSE,)))
    return _attention(view, Status("plain", "▶", run.name or "Mission", detail, (Action.PAUSE,)))


def _attention(view: Overview, calm: Status) -> Status:
    troubles = {rover: view.safety.trouble(rover) for rover in view.roster.rovers}
    unhelped = view.unhelped.current
    facts = [f"{rover}: {trouble}" for rover, trouble in troubles.items() if trouble]
    facts += map(_unhelped_text, unhelped)
    facts += [problem.text for problem in view.problems if problem.is_error]
    if not facts:
        return calm
    title = "PAUSED, and NEEDS ATTENTION" if view.board.paused else "NEEDS ATTENTION"
    actions = ("dismiss", *calm.actions) if unhelped else calm.actions
    return Status("warn", "!", title, words.some(facts, 3, " · "), actions, shown=unhelped)


def rover_lines(view: Overview) -> Iterator[Line]:
    safety = view.safety
    for stop in safety.describe(safety.stops(view.roster.rovers)):
        yield Line("■", stop, tone="bad")
    for rover in view.roster.rovers:
        tone, state = safety.state(rover)
        yield Line("", rover, state, "info" if tone == "plain" else tone, heading=True)
        for alarm in safety.alarms(rover):
            yield Line("!", alarm, tone="bad")
        if tone == "bad" and (trouble := safety.trouble(rover)):
            yield Line("!", trouble.capitalize(), tone="warn")
        if rover in view.plans:
            yield from _queue(view.plans[rover])


def _queue(plan: Plan) -> Iterator[Line]:
    if plan.fault:
        yield Line("✕", plan.fault, tone="bad")
    first = max(min(plan.current - 2, len(plan.subtasks) - MAX_SUBTASKS), 0)
    for subtask in plan.subtasks[first : first + MAX_SUBTASKS]:
        sign, tone = SUBTASK_MARKS.get(subtask.status, ("○", "plain"))
        yield Line(sign, subtask.name or words.spoken(subtask.task_type), subtask.status, tone)
    if (more := len(plan.subtasks) - first - MAX_SUBTASKS) > 0:
        yield Line("", f"and {more} more")


def ground(view: Overview) -> Ground:
    goals = {
        rover: point_of(subtask.goal)
        for rover, plan in view.plans.items()
        if (subtask := current_subtask(plan))
    }
    markers = (marker(rover, trail, goals.get(rover), 0.0) for rover, trail in view.trails.items())
    return Ground(view.site, tuple(chain(*markers)), "Map")


def _unhelped_text(news: Outcome | Refusal) -> str:
    when = words.moment(news.stamp_s)
    if isinstance(news, Refusal):
        return f"{news.rover or 'A robot'}'s request was refused at {when}: {news.reason}"
    task = words.spoken(news.task_type)
    return f"{news.rover}'s request for {task} expired at {when}: {words.ending(news)}"


def reassignments(view: Overview) -> tuple[dict[str, str], dict[str, str]]:
    """The requests that can be reassigned, and to whom, as ids with their labels."""
    tickets = view.board.tickets if view.connected else ()
    requests = {t.request.id: t.request.rover for t in tickets if t.state != TicketState.SCORING}
    return requests, {each.id: f"to {words.label(each)}" for each in view.roster.operators}


def request_lines(view: Overview) -> Iterator[Line]:
    for ticket in view.board.tickets:
        request, who = ticket.request, words.named(view.roster, ticket.operator)
        left = words.clock(ticket.deadline_s - view.board.stamp_s)
        held: dict[str, str] = {
            TicketState.OFFERED: f"Offered to {who}",
            TicketState.LEASED: f"{who} has control",
        }
        state = held.get(ticket.state, ticket.state.capitalize())
        title = f"{request.rover}: {words.spoken(request.task_type)}"
        yield Line("", title, f"{left} left", "warn", heading=True)
        yield Line("!", request.reason, tone="warn")
        yield Line("▶", f"{state}: {ticket.note}" if ticket.note else state, tone="info")
    for news in view.unhelped.current:
        yield Line("✕", _unhelped_text(news), tone="bad")


def choice_lines(view: Overview) -> Iterator[Line]:
    if view.decisions:
        last = view.decisions[max(view.decisions)]
        title = f"{words.named(view.roster, last.operator)} for {words.spoken(last.task_type)}"
        yield Line("", title, f"{last.rover} · {last.method}", "info", heading=True)
        yield Line("", last.why)


def event_lines(view: Overview) -> Iterator[Line]:
    """Current faults, then the latest outcomes."""
    for problem in view.problems[:MAX_LINES]:
        text = problem.text
        yield Line("✕", text, tone="bad") if problem.is_error else Line("!", text, tone="warn")
    for number in sorted(view.outcomes, reverse=True)[:MAX_LINES]:
        yield _outcome_line(view, view.outcomes[number])


def _outcome_line(view: Overview, outcome: Outcome) -> Line:
    who = words.named(view.roster, outcome.operator) or outcome.rover
    text = f"{who}, {words.spoken(outcome.task_type)}: {words.ending(outcome)}"
    if outcome.ending not in SCORED_ENDINGS:
        return Line("○", text)
    aside = f"{outcome.score:.0%} in {outcome.duration_s:.0f} s"
    if outcome.ending == Ending.RECOVERED:
        return Line("✓", text, aside, "good")
    return Line("✕", text, aside, "bad")


def team_table(view: Overview) -> Table:
    operators = view.roster.operators
    reported = {each.name for latest in view.indicators.values() for each in latest.indicators}
    names = [*(name for name in INDICATOR_HEADS if name in reported)]
    names = [*names, *sorted(reported - set(INDICATOR_HEADS))][:MAX_COLUMNS]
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
    if found is None:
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


def learning_charts(view: Overview) -> tuple[Chart, ...]:
    """For each task type, what the policy expected of each operator, and what they then earned."""
    by_type = defaultdict(list)
    for number in sorted(view.decisions):
        by_type[view.decisions[number].task_type].append(number)
    commonest = sorted(by_type, key=lambda task: -len(by_type[task]))[:MAX_CHARTS]
    asked = Counter(decision.operator for decision in view.decisions.values())
    ranked = sorted(view.roster.operators, key=lambda operator: -asked[operator.id])[:MAX_CURVES]
    operators = [operator for operator in view.roster.operators if operator in ranked]
    return tuple(
        Chart(
            words.spoken(task).capitalize(),
            tuple(_curve(view, each, n, by_type[task]) for n, each in enumerate(operators)),
        )
        for task in sorted(commonest)
    )


def _curve(view: Overview, operator: Member, style: int, decision_ids: list[int]) -> Curve:
    places = dict([*zip(decision_ids, range(1, len(decision_ids) + 1), strict=True)][-MAX_CHOICES:])
    estimates = tuple(
        (place, each.estimate, _or_zero(each.uncertainty))
        for number, place in places.items()
        for each in view.decisions[number].candidates
        if each.operator == operator.id and math.isfinite(each.estimate)
    )
    rewards = tuple(
        (places[outcome.decision_id], _or_zero(outcome.reward))
        for outcome in view.outcomes.values()
        if outcome.operator == operator.id and outcome.lesson and outcome.decision_id in places
    )
    return Curve(words.label(operator), style, estimates, rewards)


def _or_zero(value: float) -> float:
    return value if math.isfinite(value) else 0.0
