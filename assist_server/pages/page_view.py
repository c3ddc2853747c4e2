"""All that one page is sent, by its user's role and the view that it has on show."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from assist_server.pages.page import Page, Shown
from assist_server.pages.seat_view import SeatView, lobby
from teleop_ui.operator.screen import Sight
from teleop_ui.operator.video import Video
from teleop_ui.supervisor import summary
from teleop_ui.supervisor.overview import Overview
from teleop_ui.web.banner import alarm_of, banner
from teleop_ui.web.changes import Pictures
from teleop_ui.web.fleet_view import FleetView
from teleop_ui.web.watched_camera import WatchedCamera


class PageViews:
    def __init__(self, overview: Overview, steady_s: Callable[[], float]) -> None:
        self.pictures = Pictures()
        self._overview, self._fleet = overview, FleetView(overview, steady_s)

    def show(self, page: Page, seat: SeatView | None, watched: WatchedCamera) -> None:
        operator, supervisor = page.you.role == "operator", page.you.role == "supervisor"
        view: dict[str, Any] = dict.fromkeys(("seat", "headline", "fleet", "call"))
        cameras: dict[str, tuple[Sight, Video]] = {}
        shown, watching = Shown(), not operator and page.looking == "fleet"
        if not operator:
            headline = self._fleet.headline(supervisor=supervisor)
            view |= {"headline": banner(headline, summary.ACTIONS), "call": alarm_of(headline)}
            shown = Shown(headline=headline)
        watched.follow(self._rover_in_view(page.filter) if watching else None)
        if watching:
            view["fleet"], single = self._fleet.view(page.filter, supervisor=supervisor)
            shown, cameras = replace(shown, single=single), watched.cameras()
        if seat:
            status, own = seat.status(page), seat.remote.console.seat
            view |= {"seat": seat.view(page, status), "call": view["call"] or seat.call(status)}
            shown = replace(shown, turn=own.turn, sent_s=seat.remote.console.steady_s())
            cameras = seat.cameras() if page.looking == "drive" else cameras
        elif operator:
            roster = self._overview.roster
            view["seat"] = lobby(roster if roster.rovers else None, page.you.name)
        view |= {
            "tabs": ["drive"] * bool(operator or seat) + ["fleet", "history"] * (not operator),
            "round_trip_ms": round(page.ticks.round_trip_s * 100) * 10,
            "cameras": [{**vars(s), "frame": None, "source": n} for n, (s, _) in cameras.items()],
        }
        videos = {name: video for name, (_, video) in cameras.items()}
        page.show(view, shown, videos, self.pictures)
        if watching or (seat and seat.remote.holder is page):
            for name, video in videos.items():
                video.lag_s = page.stream.lag_s(name, video)

    def _rover_in_view(self, text: str) -> str | None:
        """The one whose camera goes beside the fleet's map."""
        rovers = self._overview.roster.rovers
        rover = rovers[0] if len(rovers) == 1 else text.strip()
        return rover if rover in rovers and self._overview.robots[rover].camera_topics else None
