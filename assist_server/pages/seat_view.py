"""The operator's screen as one page gets it, which may not hold the seat, or may lag."""

import math
import uuid
from dataclasses import replace
from typing import Any

from assist_common.records import Roster
from assist_common.states import Phase
from assist_server.pages.page import Page
from assist_server.pages.remote_console import RemoteConsole
from teleop_ui.operator.screen import operator_screen
from teleop_ui.operator.status import lobby_status, status_of
from teleop_ui.screen.banner import banner
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import Button, Part, altered
from teleop_ui.words import Status

MAP_S, SCAN_S = 0.06, 0.2  # Between maps. A scan is large, and would crowd out the video.
_LATE = "Your connection fell behind, so the robot was HELD STILL. Press again to move."


def lobby(roster: Roster | None, operator: str) -> dict[str, Any]:
    """It names no other operator."""
    status = lobby_status(roster, operator)
    if roster:
        status = replace(status, detail=f"The running mission has no seat for {operator}.")
    return {"banner": banner(status, {})}


class SeatView:
    def __init__(self, remote: RemoteConsole) -> None:
        self.remote = remote
        self._id = uuid.uuid4().hex
        self._map, self._map_due_s = Pane("map", ""), -math.inf

    def status(self, page: Page) -> Status:
        remote, status = self.remote, status_of(self.remote.console)
        if page is not remote.holder:
            if status.sign == "■" or status.alarm:
                return replace(status, actions=("take_over",))
            title = "Another tab has your seat" if remote.holder else "Your seat is empty"
            return Status("warn", "○", title, "Here you can only watch and stop.", ("take_over",))
        if remote.interrupted and remote.console.seat.driving and status.tone != "bad":
            return replace(status, tone="warn", sign="!", detail=_LATE)
        return status

    def view(self, page: Page, status: Status) -> dict[str, Any]:
        seat, holder = self.remote.console.seat, page is self.remote.holder
        screen = operator_screen(self.remote.console, status)
        body, phase = altered(screen.body, self._paced), seat.briefing and seat.briefing.phase
        return {
            "banner": screen.banner,
            "body": body if holder else altered(body, _inert),
            "draft": screen.draft if holder else None,
            "notice": screen.notice,
            "keys": self.remote.console.bindings,
            "console": self._id,
            "rover": seat.rover,
            "driving": seat.in_control,
            "elsewhere": not holder,
            "idle": not (seat.ticket or seat.paths.tickets) and phase in (None, Phase.INSTRUCTIONS),
            "phase": phase,
        }

    def _paced(self, part: Part) -> Part:
        if not (isinstance(part, Pane) and part.name == self._map.name):
            return part
        if (now_s := self.remote.console.steady_s()) >= self._map_due_s:
            scanned = any(mark.kind == "dots" for mark in part.marks)
            self._map, self._map_due_s = part, now_s + (SCAN_S if scanned else MAP_S)
        return self._map


def _inert(part: Part) -> Part:
    if isinstance(part, Pane):
        return replace(part, steerable=False, picking=False)
    return replace(part, enabled=False) if isinstance(part, Button) else part
