"""What an operator's page shows, gathered from the seat's logic."""

import math
import uuid
from dataclasses import replace
from typing import Any

from assist_common.records import Briefing, Roster
from assist_common.states import Phase
from assist_server.pages.page import Page
from assist_server.pages.remote_console import MOTION_LIFE_S, RemoteConsole
from assist_tasks.registry import view_of
from assist_tasks.shapes import Shape
from teleop_ui.operator import screen, side_tasks
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.distractors import BAND
from teleop_ui.operator.status import ACTIONS, lobby_status, status_of
from teleop_ui.operator.video import Video
from teleop_ui.trail import Ground
from teleop_ui.web.banner import Call, alarm_of, banner, buttons
from teleop_ui.words import Status

MAP_S, SCAN_S = 0.06, 0.2  # Between maps. A scan is large, and would crowd out the video.
_NO_ARM = [Shape("notice", text="Waiting for the arm")]
_LATE = (
    f"Your connection fell over {MOTION_LIFE_S:g} s behind, so the robot was HELD STILL. "
    "Press again to move."
)


def lobby(roster: Roster | None, operator: str) -> dict[str, Any]:
    """It names no other operator."""
    status = lobby_status(roster, operator)
    if roster:
        status = replace(status, detail=f"The running mission has no seat for {operator}.")
    return {"banner": banner(status, ACTIONS)}


class SeatView:
    def __init__(self, remote: RemoteConsole) -> None:
        self.remote = remote
        self._id = uuid.uuid4().hex
        self._ground, self._ground_s = Ground(), -math.inf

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

    def call(self, status: Status) -> Call | None:
        ticket = self.remote.console.seat.ticket
        if ticket and "accept" in status.actions and not status.alarm:
            return Call(
                f"{ticket.request.id} {ticket.lease_id}", "offer", status.title, status.detail
            )
        return alarm_of(status)

    def cameras(self) -> dict[str, tuple[screen.Sight, Video]]:
        """By a name that changes with the robot, in the order of `screen.cameras`."""
        console = self.remote.console
        if "camera" not in screen.views(console):
            return {}
        senses = console.senses
        numbers = sorted(range(len(senses.videos)), key=lambda number: number != senses.enlarged)
        return {
            f"{senses.info.id} {number}": (sight, senses.videos[number])
            for number, sight in zip(numbers, screen.cameras(console), strict=False)
        }

    def view(self, page: Page, status: Status) -> dict[str, Any]:
        console, seat = self.remote.console, self.remote.console.seat
        holder, shown = page is self.remote.holder, screen.views(console)
        inbox, tank, briefing = console.distractors.inbox, console.distractors.tank, seat.briefing
        tool = console.tool if "tool" in shown else None
        return {
            "banner": replace(
                banner(status, ACTIONS), aim=str(hash((status.shown, console.subject)))
            ),
            "aim": str(console.subject),
            "console": self._id,
            "notice": console.notice,
            "rover": seat.rover,
            "elsewhere": not holder,
            "idle": not seat.ticket and (not briefing or briefing.phase == Phase.INSTRUCTIONS),
            "driving": holder and console.driving,
            "views": sorted(shown),
            "ground": self._map() if "map" in shown else None,
            "tool": view_of(tool) if tool else _NO_ARM,
            "prompt": _prompt(console),
            "draft": screen.draft(console) if holder else None,
            "hand_on": buttons(screen.hand_on(console), screen.HAND_ON),
            "briefing": _briefing(briefing, answered=seat.answer is not None) if briefing else None,
            "form": screen.form(console),
            "legend": screen.legend(console),
            "held": sorted(console.controls.held),
            "availability": screen.availability(console),
            "can_leave": holder and seat.held and not seat.in_control,
            "caption": screen.caption(console),
            "inbox": side_tasks.post(inbox) if inbox else None,
            "tank": side_tasks.gauge(tank) if tank else None,
            "band": BAND,
        }

    def _map(self) -> Ground:
        now_s = self.remote.console.steady_s()
        if now_s - self._ground_s >= (SCAN_S if self._ground.scan else MAP_S):
            self._ground, self._ground_s = screen.ground(self.remote.console), now_s
        return self._ground


def _prompt(console: OperatorConsole) -> dict[str, Any] | None:
    prompt = screen.prompt(console)
    return {**vars(prompt), "picture": prompt.picture and prompt.picture.data} if prompt else None


def _briefing(briefing: Briefing, *, answered: bool) -> dict[str, Any]:
    return {
        "heading": screen.heading(briefing),
        "text": briefing.text,
        "progress": screen.progress(briefing),
        "share": min(briefing.trials_done / max(briefing.trials, 1), 1.0),
        "can_continue": briefing.can_continue,
        "answered": answered,
        "done": briefing.phase == Phase.DONE,
    }
