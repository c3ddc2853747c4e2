"""How a run went for the person who took part, beside the rest of its team."""

from collections.abc import Iterable
from statistics import mean

from assist_common.records import SCORED_ENDINGS, Outcome
from teleop_ui import words
from teleop_ui.screen.parts import Cell, Table


def results(outcomes: Iterable[Outcome], operator: str) -> Table:
    """One row for each type of task, and a column for each of the two that had any."""
    scored = [each for each in outcomes if each.ending in SCORED_ENDINGS]
    others = [each for each in scored if each.operator != operator]
    label = "The others" if len(others) < len(scored) else "The operators"
    label += " (simulated)" if all(each.simulated for each in others) else ""
    sides = {"You": [each for each in scored if each.operator == operator], label: others}
    sides = {name: own for name, own in sides.items() if own}
    rows = tuple(
        (
            Cell(words.spoken(task).capitalize()),
            *(_means([each for each in own if each.task_type == task]) for own in sides.values()),
        )
        for task in dict.fromkeys(each.task_type for each in scored)
    )
    return Table(("Task", *sides), rows, "No help was scored.")


def _means(outcomes: list[Outcome]) -> Cell:
    if not outcomes:
        return Cell("-")
    score, time_s = mean(e.score for e in outcomes), mean(e.duration_s for e in outcomes)
    times = f"the mean of {len(outcomes)}" if outcomes[1:] else ""
    return Cell(f"{score:.0%} in {time_s:.0f} s", times)
