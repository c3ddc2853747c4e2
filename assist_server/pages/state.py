"""The answer of /api/state, for programs. Its keys are public."""

from typing import Any

from assist_common.records import Indicators
from teleop_ui.supervisor import fleet, summary
from teleop_ui.supervisor.overview import Overview


def state_of(view: Overview, name: str, role: str) -> dict[str, Any]:
    return {
        "you": {"name": name, "role": role},
        "connected": view.connected,
        "robots": [
            {
                "id": row.rover,
                "site": view.robots[row.rover].site,
                "state": row.state,
                "stopped": view.safety.held(row.rover),
            }
            for row in fleet.rows(view)
        ],
        "requests": [
            {
                "id": ticket.request.id,
                "robot": ticket.request.rover,
                "task_type": ticket.request.task_type,
                "reason": ticket.request.reason,
                "state": ticket.state,
                "operator": ticket.operator,
            }
            for ticket in view.board.tickets
        ],
        "operators": [
            {
                "id": each.id,
                "name": each.name,
                "simulated": each.simulated,
                "state": each.state,
                **({"indicators": _readings(view, each.id)} if role == "supervisor" else {}),
            }
            for each in view.roster.operators
        ],
    }


def _readings(view: Overview, operator: str) -> dict[str, float]:
    """Those that are neither missing nor stale."""
    latest, silence_s = view.indicators.get(operator), view.silence_s(Indicators, operator)
    return {
        each.name: each.value
        for each in (latest.indicators if latest else ())
        if not each.missing and each.age_s + silence_s <= summary.STALE_S
    }
