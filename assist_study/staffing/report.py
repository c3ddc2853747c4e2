"""A staffing sweep as a page, and as lines for the terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from assist_data.report.figures import line_style, plain, point_style
from assist_data.report.page import Page, show
from assist_data.table import indicators_line
from assist_study.staffing.recoveries import Recoveries
from assist_study.staffing.results import CONFIDENCE, WARM_UP, Staffing
from assist_study.staffing.sweep import Fleet

_PANELS = (
    ("Robots' availability", "availability", "availability_interval"),
    ("Mean wait for an operator (s)", "wait_s", "wait_interval_s"),
    ("Operators' load", "load", "load_interval"),
    ("Robot hours for each operator hour", "robot_hours_per_operator_hour", "robot_hours_interval"),
)
_HEADER = ["Operators", "Policy", "Availability", "Mean wait (s)", "Median", "p90", "p99", "Load"]
_HEADER += ["Robot h / operator h", "Added by the last"]


def staffing_report(
    fleet: Fleet, results: Sequence[Staffing], notices: Sequence[str], inputs: Sequence[Path]
) -> Page:
    method = (
        "The selector runs in simulated time. Robots work for exponential times, and each "
        "recovery is a row of the table. An incomplete one is asked for again. The first "
        f"{WARM_UP:.0%} of the time is left out. Intervals are over slices of the rest."
    )
    page = Page(
        "How many operators",
        _question(fleet),
        simulated=fleet.recoveries.simulated,
        seed=fleet.seed,
        inputs=inputs,
        method=method,
    )
    for notice in notices:
        page.notice(notice)
    page.heading("Results")
    page.text(_source(fleet.recoveries))
    with page.figure(f"Bars are {CONFIDENCE:.0%} intervals.", 2, 2, height_in=6.2) as panels:
        for axes, (title, value, interval) in zip(panels, _PANELS, strict=True):
            _draw(axes, results, value, interval)
            axes.set(title=title, xlabel="operators on duty")
        panels[0].legend()
    page.table(_HEADER, _rows(results), "Each number of operators and policy")
    page.text(
        "Availability is the share of the time that a robot works. Load is the share that an "
        "operator spends on recoveries. The last column is the robot hours gained for each "
        "operator hour added since the next smaller team."
    )
    header = ["Operators", "Policy", "Figure", "Value", "From", "To"]
    rows = [
        (r.operators, r.policy, title, getattr(r, value), *getattr(r, interval))
        for r in results
        for title, value, interval in _PANELS
    ]
    page.table(header, rows, "Intervals", folded=True)
    page.heading("Who is on duty")
    sizes = sorted({result.operators for result in results})
    teams = [(size, ", ".join(each.person for each in fleet.team(size))) for size in sizes]
    page.table(["Operators", "Whose recoveries they draw"], teams)
    return page


def summary_lines(fleet: Fleet, results: Sequence[Staffing]) -> list[str]:
    people = ["The table's people are simulated."] if fleet.recoveries.simulated else []
    lines = aligned(_HEADER, _rows(results))
    return [_question(fleet), _source(fleet.recoveries), *lines, *people]


def aligned(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [header, *([show(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in cells]


def _source(recoveries: Recoveries) -> str:
    modes = ", ".join(f"{count} by {mode}" for mode, count in recoveries.modes.most_common())
    return (
        f"From {len(recoveries.tasks)} recoveries by {len(recoveries.people)} people"
        f"{f' ({modes})' if modes else ''}. On average one takes {show(recoveries.mean_s)} s of a "
        f"robot's time and {show(recoveries.mean_human_s)} s of a person's. {indicators_line(())}"
    )


def _question(fleet: Fleet) -> str:
    return (
        f"{fleet.robots} robots that need help after {fleet.autonomy_s:g} s of work on average, "
        f"over {fleet.hours:g} simulated hours"
    )


def _rows(results: Sequence[Staffing]) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    smaller: dict[str, Staffing] = {}
    for r in results:
        added = None
        if last := smaller.get(r.policy):
            added = r.robots * (r.availability - last.availability) / (r.operators - last.operators)
        smaller[r.policy] = r
        waits_s = r.wait_s, r.wait_p50_s, r.wait_p90_s, r.wait_p99_s
        hours = r.robot_hours_per_operator_hour
        rows.append((r.operators, r.policy, r.availability, *waits_s, r.load, hours, added))
    return rows


def _draw(axes: Any, results: Sequence[Staffing], value: str, interval: str) -> None:
    for index, policy in enumerate(dict.fromkeys(result.policy for result in results)):
        own = [result for result in results if result.policy == policy]
        sizes, style = [result.operators for result in own], point_style(index) | line_style(index)
        axes.plot(sizes, [getattr(result, value) for result in own], label=plain(policy), **style)
        low, high = np.transpose([getattr(result, interval) for result in own])
        axes.vlines(sizes, low, high, color=style["color"], alpha=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
