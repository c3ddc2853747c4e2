"""All that one page is sent, by its user's role and the view that it has on show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from assist_server.pages.orders import takes_control
from assist_server.pages.outlook import Outlook, Outlooks
from assist_server.pages.page import Page, Shown
from assist_server.pages.seat_view import SeatView, lobby
from teleop_ui.operator.senses import Senses
from teleop_ui.operator.video import Video
from teleop_ui.screen.banner import banner
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import Group, Text, altered, card, within
from teleop_ui.supervisor.experimenter import WATCHING_S, study_view
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.results import results
from teleop_ui.supervisor.screen import ACTIONS, Viewing
from teleop_ui.supervisor.summary import headline
from teleop_ui.web.shared import Shared
from teleop_ui.web.watched_camera import WatchedCamera
from teleop_ui.words import Status

TAKE_CONTROL = Status("plain", "●", "Take control of a robot", "Choose the robot, and say why.")


@dataclass(frozen=True)
class Call:
    """Something to sound and notify, once for each id."""

    id: str
    kind: str
    title: str
    detail: str = ""


class PageViews:
    def __init__(self, outlooks: Outlooks, steady_s: Callable[[], float], *, service: bool) -> None:
        self._outlooks, self._shared, self._service = outlooks, Shared(steady_s), service
        self._headlines = Shared(steady_s)  # A long list must not make the banner of a stop late.
        self._watching_s = 0.0

    def show(self, page: Page, seat: SeatView | None, watched: WatchedCamera) -> None:
        you, outlook = page.you, self._outlooks.of(page.you.sites)
        operator, supervisor = you.role == "operator", you.role == "supervisor"
        tabs = ["drive"] if operator or seat else []
        tabs += ["fleet"] if not operator or takes_control(you) else []
        tabs += [] if operator else ["history", "failures"]
        view: dict[str, Any] = dict.fromkeys(
            ("seat", "headline", "fleet", "form", "study", "call", "results")
        )
        videos: dict[str, Video] = {}
        shown, watching = Shown(), page.looking == "fleet" and "fleet" in tabs
        if "fleet" in tabs:
            status = TAKE_CONTROL if operator else self._headline(outlook, supervisor)
            view |= {"headline": banner(status, ACTIONS), "call": _alarm(status)}
            shown = Shown(headline=status)
        watched.follow(_camera_of(outlook, page.filter) if watching and not operator else None)
        if watching:
            camera = watched.pane()
            viewing = Viewing(
                filter=page.filter,
                site=page.site,
                picked=page.picked,
                role=you.role,
                seated=bool(seat),
                enrols=self._service and supervisor,
            )
            view |= {"fleet": self._fleet(outlook, viewing, camera), "form": page.form}
            if supervisor and not you.sites:
                view["study"] = study_view(outlook.overview())
            videos = {camera.feed.source: watched.video} if camera and camera.feed else {}
        if supervisor and not you.sites:
            self._tell_watching(outlook.overview(), you.name)
        if seat:
            status, console = seat.status(page), seat.remote.console
            view |= {"seat": seat.view(page, status), "call": view["call"] or _alarm(status)}
            if (ticket := console.seat.ticket) and "decline" in status.actions:
                offer = f"{ticket.request.id} {ticket.lease_id}"
                view["call"] = view["call"] or Call(offer, "offer", status.title, status.detail)
            shown = replace(shown, turn=console.seat.turn, sent_s=console.steady_s())
            if page.looking == "drive":
                videos = _videos(view["seat"]["body"], console.senses)
        elif operator:
            view["seat"] = lobby(outlook.roster if outlook.roster.operators else None, you.name)
        view |= {
            "tabs": tabs,
            "round_trip_ms": round(page.ticks.round_trip_s * 100) * 10,
            "cameras": [*videos],
        }
        large = len(seat.remote.console.mode.cameras) if seat else 1
        page.show(view, shown, videos, outlook.pictures, large)
        if watching or (seat and seat.remote.holder is page):
            for name, video in videos.items():
                video.lag_s = page.stream.lag_s(name, video)

    def show_results(self, page: Page, folder: Path) -> None:
        """The last that a page of a run is sent. A service has no end, and a study has its own."""
        outlook = self._outlooks.of(page.you.sites)
        view = outlook.overview()
        if self._service or view.sitting or page.you.role == "operator" or page.you.sites:
            return
        told = Text(f"The full report, with each path and choice, is {folder / 'report.html'}")
        table = results(view.outcomes.values(), page.you.name)
        summary = card("results", "Results: score and time", table, told, share=0)
        page.show({"results": summary}, Shown(), {}, outlook.pictures)

    def _tell_watching(self, view: Overview, name: str) -> None:
        """A study's conductor waits for an experimenter who is still there."""
        if view.sitting and view.now_s >= self._watching_s:
            self._watching_s = view.now_s + WATCHING_S
            view.conduct("watching", name)

    def _headline(self, outlook: Outlook, supervisor: bool) -> Status:
        status = self._headlines.get(
            (outlook, supervisor), lambda: headline(outlook.overview(), private=supervisor)
        )
        return status if supervisor else replace(status, actions=())

    def _fleet(self, outlook: Outlook, viewing: Viewing, camera: Pane | None) -> Group:
        """The screen is shared, but the camera's age is each page's own."""
        body = self._shared.get(
            (outlook, viewing, camera is None),
            lambda: outlook.screen.body(outlook.overview(), viewing, camera),
        )
        return (
            altered(body, lambda part: camera if part.name == camera.name else part)
            if camera
            else body
        )


def _camera_of(outlook: Outlook, text: str) -> str | None:
    """The robot whose camera goes beside the fleet's map."""
    rovers = outlook.roster.rovers
    rover = rovers[0] if len(rovers) == 1 else text.strip()
    return rover if rover in rovers and outlook.robot(rover).camera_topics else None


def _alarm(status: Status) -> Call | None:
    return Call(status.title, "alarm", status.title) if status.alarm else None


def _videos(body: Group, senses: Senses) -> dict[str, Video]:
    """Those on show, the large ones first."""
    videos = {senses.source(number): video for number, video in enumerate(senses.videos)}
    large = [part for part in within(body) if isinstance(part, Pane)]
    panes = [*large, *(inset for pane in large for inset in pane.insets)]
    return {pane.feed.source: videos[pane.feed.source] for pane in panes if pane.feed}
