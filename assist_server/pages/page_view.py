"""All that one page is sent, by its user's role and the view that it has on show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from assist_server.pages.page import Page, Shown
from assist_server.pages.seat_view import SeatView, lobby
from teleop_ui.operator.senses import Senses
from teleop_ui.operator.video import Video
from teleop_ui.screen.banner import banner
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import Group, altered, within
from teleop_ui.supervisor.experimenter import study_view
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.screen import ACTIONS, SupervisorScreen
from teleop_ui.supervisor.summary import headline
from teleop_ui.web.changes import Pictures
from teleop_ui.web.shared import Shared
from teleop_ui.web.watched_camera import WatchedCamera
from teleop_ui.words import Status


@dataclass(frozen=True)
class Call:
    """Something to sound and notify, once for each id."""

    id: str
    kind: str
    title: str
    detail: str = ""


class PageViews:
    def __init__(self, overview: Overview, steady_s: Callable[[], float]) -> None:
        self.pictures = Pictures()
        self._overview, self._screen = overview, SupervisorScreen(overview)
        self._shared = Shared(steady_s)

    def show(self, page: Page, seat: SeatView | None, watched: WatchedCamera) -> None:
        operator, supervisor = page.you.role == "operator", page.you.role == "supervisor"
        view: dict[str, Any] = dict.fromkeys(("seat", "headline", "fleet", "study", "call"))
        videos: dict[str, Video] = {}
        shown, watching = Shown(), not operator and page.looking == "fleet"
        if not operator:
            make = partial(headline, self._overview, private=supervisor)
            status = self._shared.get(("headline", supervisor), make)
            status = status if supervisor else replace(status, actions=())
            view |= {"headline": banner(status, ACTIONS), "call": _alarm(status)}
            shown = Shown(headline=status)
        watched.follow(self._rover_in_view(page.filter) if watching else None)
        if watching:
            camera = watched.pane()
            view["fleet"] = self._fleet(page.filter, supervisor, camera)
            view["study"] = study_view(self._overview) if supervisor else None
            videos = {camera.feed.source: watched.video} if camera and camera.feed else {}
        if seat:
            status, console = seat.status(page), seat.remote.console
            view |= {"seat": seat.view(page, status), "call": view["call"] or _alarm(status)}
            if (ticket := console.seat.ticket) and "accept" in status.actions:
                offer = f"{ticket.request.id} {ticket.lease_id}"
                view["call"] = view["call"] or Call(offer, "offer", status.title, status.detail)
            shown = replace(shown, turn=console.seat.turn, sent_s=console.steady_s())
            if page.looking == "drive":
                videos = _videos(view["seat"]["body"], console.senses)
        elif operator:
            roster = self._overview.roster
            view["seat"] = lobby(roster if roster.rovers else None, page.you.name)
        tabs = ["drive"] if operator or seat else []
        view |= {
            "tabs": tabs if operator else [*tabs, "fleet", "history"],
            "round_trip_ms": round(page.ticks.round_trip_s * 100) * 10,
            "cameras": [*videos],
        }
        page.show(view, shown, videos, self.pictures)
        if watching or (seat and seat.remote.holder is page):
            for name, video in videos.items():
                video.lag_s = page.stream.lag_s(name, video)

    def _fleet(self, text: str, supervisor: bool, camera: Pane | None) -> Group:
        """The screen is shared, but the camera's age is each page's own."""
        make = partial(self._screen.body, text, supervisor=supervisor, camera=camera)
        body = self._shared.get((text, supervisor, camera is None), make)
        return altered(body, lambda part: camera if camera and part.name == camera.name else part)

    def _rover_in_view(self, text: str) -> str | None:
        """The one whose camera goes beside the fleet's map."""
        rovers = self._overview.roster.rovers
        rover = rovers[0] if len(rovers) == 1 else text.strip()
        return rover if rover in rovers and self._overview.robots[rover].camera_topics else None


def _alarm(status: Status) -> Call | None:
    return Call(status.title, "alarm", status.title) if status.alarm else None


def _videos(body: Group, senses: Senses) -> dict[str, Video]:
    """Those on show, the large one first."""
    videos = {senses.source(number): video for number, video in enumerate(senses.videos)}
    large = [part for part in within(body) if isinstance(part, Pane)]
    panes = [*large, *(inset for pane in large for inset in pane.insets)]
    return {pane.feed.source: videos[pane.feed.source] for pane in panes if pane.feed}
