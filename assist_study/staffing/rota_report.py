"""The people that each shift needs, as a page and as lines for the terminal."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from assist_data.report.figures import GREY, line_style
from assist_data.report.page import Page, show
from assist_study.staffing.demand import WEEK_HOURS, Demand
from assist_study.staffing.report import aligned
from assist_study.staffing.rota import DAYS, Aim, Duty

FEW_ASKED = 30  # In a shift's record. Its rate is then known to a third, or worse.
_HEADER = ["Day", "Shift", "People", "Requests an hour", "Busiest hour", "In time"]
_HEADER += ["Mean wait (s)", "Load"]
_METHOD = (
    "Each shift is simulated again and again. Requests come at random, at each hour's recorded "
    "rate, and take the human seconds of a recorded request. Anybody may take any request, in the "
    "order of asking. Breaks, qualifications and the choice of operator are left out."
)


def rota_notices(demand: Demand, aim: Aim, duties: Sequence[Duty]) -> list[str]:
    notices = []
    if unknown := int(np.sum(demand.recorded_h == 0)):
        notices.append(
            f"The record lacks {unknown} of the week's {WEEK_HOURS} hours. A shift is judged by "
            "those that it has, and gets no figure if it has none."
        )
    asked = (duty.requests_per_hour * duty.recorded_h / aim.growth for duty in duties)
    if few := sum(count < FEW_ASKED for count in asked):
        notices.append(
            f"{few} shifts have under {FEW_ASKED} requests on record, so they are rough."
        )
    return notices


def rota_lines(demand: Demand, aim: Aim, duties: Sequence[Duty]) -> list[str]:
    people = ["The record's people are simulated."] if demand.simulated else []
    return [_question(demand, aim), _source(demand), *aligned(_HEADER, _rows(duties)), *people]


def rota_report(
    demand: Demand, aim: Aim, duties: Sequence[Duty], notices: Sequence[str], source: Path
) -> Page:
    page = Page(
        "People for each shift",
        _question(demand, aim),
        simulated=demand.simulated,
        seed=aim.seed,
        inputs=[source],
        method=_METHOD,
    )
    for notice in notices:
        page.notice(notice)
    page.heading("Shifts")
    page.text(_source(demand))
    people = np.concatenate([np.full(duty.hours, duty.people, float) for duty in duties])
    series = {"requests an hour": aim.growth * demand.per_hour}
    series["people on duty"] = np.roll(people, aim.starts[0])
    with page.figure("By hour of the week.", 2, 1, height_in=4.4) as panels:
        for axes, (label, values) in zip(panels, series.items(), strict=True):
            axes.stairs(values, baseline=None, **line_style(0))
            axes.set(ylabel=label, xlim=(0, WEEK_HOURS), ylim=(0, None))
            axes.set_xticks(range(0, WEEK_HOURS, 24), [day[:3] for day in DAYS], ha="left")
            axes.grid(axis="x", color=GREY, linewidth=0.3)
        panels[1].yaxis.get_major_locator().set_params(integer=True)
    page.table(_HEADER, _rows(duties), "Load is the share of their time that people help robots")
    return page


def _question(demand: Demand, aim: Aim) -> str:
    return (
        f"People for {round(aim.growth * demand.robots)} robots, so that {aim.share:.0%} of each "
        f"shift's requests wait at most {aim.wait_s:g} s. Times are {demand.zone}."
    )


def _source(demand: Demand) -> str:
    modes = ", ".join(f"{count} by {mode}" for mode, count in demand.modes.items())
    return (
        f"From {demand.asked.sum():.0f} requests of {demand.robots} robots in "
        f"{show(demand.recorded_h.sum())} hours. One that was helped ({modes}) took "
        f"{show(demand.human_s.mean())} s of people's time, and kept its robot down for "
        f"{show(demand.downtime_s)} s, on average."
    )


def _rows(duties: Sequence[Duty]) -> list[tuple[object, ...]]:
    return [
        (
            *(d.day, f"{d.start_h:02}-{(d.start_h + d.hours) % 24:02}", d.people),
            *(d.requests_per_hour, d.busiest_per_hour, d.share_in_time, d.wait_s, d.load),
        )
        for d in duties
    ]
