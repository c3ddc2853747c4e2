"""The export: a line of CSV for every request."""

import csv
import io
from collections.abc import Iterable, Mapping

from assist_data.delimited import as_text
from assist_server.ledger.request import Request
from assist_server.period import is_date, local_time

COLUMNS = (
    *("request_id", "robot", "site", "date", "time", "time_zone", "asked_s", "task_type"),
    *("reason", "failure", "x_m", "y_m", "opened_by", "mode", "operator", "all_operators"),
    *("simulated", "offers", "wait_s", "human_s", "downtime_s", "ending", "score", "answer"),
    "notes",
)
HEADER = ",".join(COLUMNS) + "\r\n"


def lines_of(rows: Iterable[Request], zones: Mapping[str, str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)  # With CR LF as the line's end, a lone CR in a cell is quoted.
    for row in rows:
        writer.writerow(as_text(c) if isinstance(c, str) else c for c in _cells(row, zones))
    return text.getvalue()


def _cells(row: Request, zones: Mapping[str, str]) -> list[object]:
    """A simulator's clock has no dates."""
    when = ["", "", ""]
    if is_date(row.asked_s):
        moment = local_time(row.asked_s, zone := zones.get(row.site, ""))
        when = [*moment.isoformat(" ")[:19].split(), zone or str(moment.tzname())]
    return [
        *(row.id, row.robot, row.site, *when, round(row.asked_s, 3), row.task),
        *(row.reason, row.failure, row.x_m, row.y_m, row.opened_by, row.mode, row.operator),
        *(row.helpers, "yes" if row.simulated else "no", row.offers),
        *(round(seconds, 3) for seconds in (row.wait_s, row.human_s, row.downtime_s)),
        *(row.ending, row.score, row.answer, row.notes),
    ]
