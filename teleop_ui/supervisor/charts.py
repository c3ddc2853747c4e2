"""The learning curves as marks: each operator's estimate at each choice, and what they earned."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from assist_common.records import Member
from assist_common.sensors import Point
from teleop_ui import words
from teleop_ui.screen.pane import Mark, Pane
from teleop_ui.screen.parts import Group, card, row
from teleop_ui.supervisor.overview import Overview

MAX_CHARTS = 4
MAX_CURVES = 6
MAX_CHOICES = 100
DASHES = ((), (4, 2), (1, 2), (5, 2, 1, 2), (7, 2), (2, 2))
SIGNS = "■▲◆▼●★"
LEFT, RIGHT, BOTTOM, TOP = -0.62, 0.94, -0.7, 0.66  # Of the plot, in a pane from -1 to 1.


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


def learning_charts(view: Overview) -> tuple[Chart, ...]:
    """For each task type, what the policy expected of each operator, and what they then earned."""
    by_type = defaultdict(list)
    learned = {outcome.task_type for outcome in view.outcomes.values() if outcome.lesson}
    for number, decision in sorted(view.decisions.items()):
        if decision.task_type in learned:
            by_type[decision.task_type].append(number)
    commonest = sorted(by_type, key=lambda task: -len(by_type[task]))[:MAX_CHARTS]
    asked = Counter(decision.operator for decision in view.decisions.values())
    ranked = sorted(view.roster.operators, key=lambda operator: -asked[operator.id])[:MAX_CURVES]
    operators = [each for each in view.roster.operators if each in ranked and asked[each.id]]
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


def learning_card(charts: tuple[Chart, ...]) -> Group:
    aside = "fixes a minute: line expected, marks achieved"
    plots = row("charts", *(_plot(number, each) for number, each in enumerate(charts)), share=1)
    legend = Group("legend", "grid", tuple(map(_key, charts[0].curves)))
    return card("learning", "Who is quick at what", plots, legend, aside=aside)


def _plot(number: int, chart: Chart) -> Pane:
    label = f"{chart.title}: the table of operators has the latest estimates"
    return Pane(f"chart_{number}", label, fill="", stretched=True, marks=tuple(_marks(chart)))


def _marks(chart: Chart) -> Iterator[Mark]:
    points = [point for curve in chart.curves for point in (*curve.estimates, *curve.rewards)]
    first = min((point[0] for point in points), default=1)
    last = max(max((point[0] for point in points), default=1), first + 1)
    top = 1.25 * max((point[1] for point in points if point[1] > 1e-9), default=0.04)

    def place(choice: float, value: float) -> Point:
        x = LEFT + 0.04 + (RIGHT - LEFT - 0.08) * (choice - first) / (last - first)
        return x, BOTTOM + (TOP - BOTTOM) * min(max(value / top, 0.0), 1.0)

    yield Mark("label", ((LEFT, 1),), "text", pixels=((0, -7),), text=chart.title, align="left")
    for share in (0.0, 0.5, 1.0):
        y = BOTTOM + share * (TOP - BOTTOM)
        yield Mark("line", ((LEFT, y), (RIGHT, y)), "edge", width_px=1)
        text = f"{60 * share * top:.2g}"
        yield Mark("label", ((LEFT - 0.03, y),), "plain", text=text, size_px=10, align="right")
    for choice in sorted({first, (first + last) // 2, last}):
        at = (place(choice, 0.0),)
        yield Mark("label", at, "plain", pixels=((0, -9),), text=str(choice), size_px=10)
    for curve in chart.curves:
        low, middle, high = (
            tuple(place(choice, value + sigmas * sd) for choice, value, sd in curve.estimates)
            for sigmas in (-1, 0, 1)
        )
        colour, earned = f"s{curve.style}", tuple(place(*each) for each in curve.rewards)
        yield Mark("polygon", (*high, *reversed(low)), fill=colour, opacity=0.11)
        yield Mark("line", middle, colour, width_px=2, dashes=DASHES[curve.style])
        yield Mark("dots", middle[-1:], colour, width_px=3)  # So that a single estimate shows.
        yield Mark("label", earned, colour, text=SIGNS[curve.style], size_px=11)


def _key(curve: Curve) -> Pane:
    at, colour, dashes = ((-1.0, 0.0),), f"s{curve.style}", DASHES[curve.style]
    marks = (
        Mark("line", at, colour, width_px=2, pixels=((2, 0), (24, 0)), dashes=dashes),
        Mark("label", at, colour, pixels=((32, 0),), text=SIGNS[curve.style], size_px=11),
        Mark("label", at, "text", pixels=((42, 0),), text=curve.name, size_px=11, align="left"),
    )
    return Pane(
        f"key_{curve.style}", curve.name, fill="", stretched=True, marks=marks, height_px=16
    )
