"""What came before a request: its robot's earlier ones at that place."""

import math
from itertools import islice

from assist_common.records import Decision, Earlier, Precedent
from assist_server.ledger.failures import SAME_PLACE_M
from assist_server.ledger.request import Request
from assist_server.ledger.selection import Selection
from assist_server.ledger.store import Store

SHOWN = 5
LOOKED_THROUGH = 1000  # Of the robot's latest requests.


def earlier_of(store: Store, offer: Decision) -> Earlier:
    found: list[Request] = []
    for now in store.where("closed = 0 AND id = ? AND +robot = ?", offer.request_id, offer.rover):
        own = store.select(Selection(robot=now.robot), before=now.number, newest_first=True)
        found = [row for row in islice(own, LOOKED_THROUGH) if row.closed and _alike(row, now)]
    return Earlier(
        stamp_s=offer.stamp_s,
        request_id=offer.request_id,
        rover=offer.rover,
        count=len(found),
        requests=tuple(map(_precedent, found[:SHOWN])),
    )


def _alike(row: Request, now: Request) -> bool:
    """With no position to go by, the task type stands for the place."""
    if row.site != now.site:
        return False
    if now.x_m is None or now.y_m is None:
        return row.task == now.task
    if row.x_m is None or row.y_m is None:
        return False
    return math.hypot(row.x_m - now.x_m, row.y_m - now.y_m) <= SAME_PLACE_M


def _precedent(row: Request) -> Precedent:
    return Precedent(
        stamp_s=row.asked_s,
        task_type=row.task,
        reason=row.reason,
        operator=row.operator,
        done=row.done,
        notes=tuple(row.notes.splitlines()),
    )
