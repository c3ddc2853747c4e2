"""The report's section on where and why robots fail."""

from collections.abc import Sequence

from assist_data.report.figures import colour
from assist_data.report.page import Page
from assist_server.ledger.failures import SAME_PLACE_M, Failures, Group
from assist_server.period import Period

_COSTS = ("Requests", "Downtime (min)", "Human time (min)", "Share of cost (%)", "Trend")


def add_failures(page: Page, failures: Failures, span: Period, console: str) -> None:
    page.heading("Where and why robots fail")
    page.text(
        "The requests that were made in this period, with those that cost most first. Cost is "
        f"downtime plus human time, and a place is {SAME_PLACE_M} m in radius. To see a request's "
        "video, open its link in the browser console."
    )
    if failures.places:
        rows = [
            [rank, g.site, round(g.x_m, 1), round(g.y_m, 1), *_cells(g, console)]
            for rank, g in enumerate(failures.places, 1)
        ]
        columns = ["Place", "Site", "x (m)", "y (m)", "Main cause", "Robots", *_COSTS, "Latest"]
        if not any(group.site for group in failures.places):
            columns, rows = [columns[0], *columns[2:]], [[row[0], *row[2:]] for row in rows]
        lacking = f" {failures.unplaced} requests gave no position." if failures.unplaced else ""
        page.table(columns, rows, f"Places, numbered as on the map.{lacking}")
    rows = [_cells(group, console) for group in failures.causes]
    page.table(["Cause", "Robots", *_COSTS, "Latest"], rows, "Causes, wherever they arose.")
    _trend(page, failures.whole.counts, span)


def _cells(group: Group, console: str) -> list[object]:
    return [
        group.causes[0][0],
        len(group.robots),
        group.requests,
        group.downtime_s / 60,
        group.human_s / 60,
        round(100 * group.share),
        group.trend,
        *([f"{console}/#history/{row.number}" for row in group.latest[:1]] or [""]),
    ]


def _trend(page: Page, counts: Sequence[int], span: Period) -> None:
    length_s = span.until_s - span.since_s
    unit, unit_s = ("days", 86_400) if length_s > 2 * 86_400 else ("minutes", 60)
    step = max(length_s, 1.0) / len(counts) / unit_s
    with page.figure("Requests in each tenth of the period.", height_in=2.2) as (axes,):
        starts = [step * index for index in range(len(counts))]
        axes.bar(starts, counts, 0.92 * step, align="edge", color=colour(0))
        axes.set(xlabel=f"{unit} from the start", ylabel="requests")
