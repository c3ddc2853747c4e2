"""What the Failures page shows."""

from collections.abc import Iterable
from typing import Any

from assist_server.ledger.failures import Group, rank_failures
from assist_server.ledger.query import Reader
from assist_server.ledger.request import Request
from assist_server.period import Period
from teleop_ui import words


def view(requests: Iterable[Request], span: Period, reader: Reader) -> dict[str, Any]:
    if not (found := rank_failures(requests, span)):
        return {"whole": None, "places": [], "causes": [], "unplaced": 0}
    return {
        "whole": _group(found.whole, reader),
        "places": [_group(each, reader) for each in found.places],
        "causes": [_group(each, reader) for each in found.causes],
        "unplaced": found.unplaced,
        "step": duration((span.until_s - span.since_s) / len(found.whole.counts)),
    }


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.1f} h"


def _group(group: Group, reader: Reader) -> dict[str, Any]:
    (cause, count), *others = group.causes
    return {
        "cause": cause,
        "other_causes": f"{group.requests - count} with other causes" if others else "",
        "robots": words.some(group.robots, 3),
        "requests": group.requests,
        "downtime": duration(group.downtime_s),
        "human": duration(group.human_s),
        "share": group.share,
        "counts": group.counts,
        "trend": group.trend,
        "latest": [
            {"number": row.number, "when": reader.when(row.asked_s, row.site), "done": row.done}
            for row in group.latest
        ],
        "site": group.site,
        "site_name": reader.site_name(group.site),
        "x_m": group.x_m,
        "y_m": group.y_m,
    }
