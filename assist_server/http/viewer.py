"""Whoever made a request, and all that a route may tell them."""

from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from assist_common.records import Roster
from assist_server.accounts.logins import Identity
from assist_server.pages.outlook import Outlook
from teleop_ui.web.changes import plain


@dataclass(frozen=True)
class Viewer:
    you: Identity
    outlook: Outlook

    @property
    def roster(self) -> Roster:
        """Of their sites only."""
        return self.outlook.roster

    def json(self, value: object) -> web.Response:
        """A picture in it becomes an address, which only users of the same sites can fetch."""
        return web.json_response(plain(value, self.outlook.pictures))


Admit = Callable[[web.Request], Viewer]  # Raises for somebody who has not signed in.


def image(picture: bytes) -> web.Response:
    kind = "image/png" if picture.startswith(b"\x89PNG") else "image/jpeg"
    return web.Response(body=picture, content_type=kind)
