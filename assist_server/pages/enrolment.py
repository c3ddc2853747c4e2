"""Adding and revoking a robot from the Fleet tab. A code is shown only on the page that asked."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from assist_common.errors import AssistError, InputError
from assist_common.mission.enrolled import read_enrolled
from assist_common.records import Roster
from assist_server.audit.log import Audit
from assist_server.gateway.credentials import ADDRESS_FILE, CODE_LIFE_S, add_robot, revoke_robot
from assist_server.pages.page import Page
from teleop_ui import words
from teleop_ui.screen.parts import Button, Field, Group, Menu, Option, Part, Text, card, row
from teleop_ui.supervisor.overview import Overview

ACTIONS = ("add_robot", "add_now", "revoke_robot", "revoke_now", "close_form")
_CANCEL = Button("close_form", "Cancel")


class Enrolment:
    def __init__(self, folder: Path, whole: Overview, audit: Audit) -> None:
        self._folder, self._whole, self._audit = folder, whole, audit
        self.server = ""  # Where agents dial. Only a service has it.
        with suppress(OSError):
            self.server = (folder / ADDRESS_FILE).read_text().strip()

    def obey(self, page: Page, roster: Roster, action: str, values: Sequence[str]) -> None:
        """`roster` is of the user's sites."""
        remote = [each.id for each in roster.robots if each.remote]
        try:
            match action, values:
                case "add_robot", []:
                    page.form = _adding(roster)
                case "add_now", [*site, name]:
                    self._add(page, roster, name, "".join(site))
                case "revoke_robot", [name] if name in remote:
                    page.form = _revoking(name)
                case "revoke_now", [name] if name in remote:
                    revoke_robot(self._folder, name)
                    self._audit.note("robot_revoke", page.you.name, robot=name)
                    page.form, page.notice = None, f"{name} is revoked."
                case _:
                    page.form = None
        except AssistError as error:
            page.notice = f"{words.sentence(str(error).removeprefix(f'{self._folder}: '))}."

    def _add(self, page: Page, roster: Roster, name: str, site: str) -> None:
        """A robot of their own that comes by agent gets a new code."""
        if site not in ([each.id for each in roster.sites] or ([] if page.you.sites else [""])):
            raise InputError("choose one of your sites")
        homes = {robot.id: robot.site or "" for robot in read_enrolled(self._folder)}
        homes |= {each.id: each.site if each.remote else "/" for each in self._whole.roster.robots}
        if any(
            n.lower() == name.lower() and (n, home) != (name, site) for n, home in homes.items()
        ):
            raise InputError("that name is taken; choose another")
        invitation = add_robot(self._folder, name, site)
        self._audit.note("robot_add", page.you.name, robot=name, site=site)
        page.form = _form(
            f"Connect {name}",
            Text(f"Run this on the robot within {CODE_LIFE_S // 60} minutes. It works once."),
            Text(invitation.command(self.server), "code", "command"),
            row("controls", Button("close_form", "Done")),
        )


def _form(title: str, *parts: Part) -> Group:
    return card("form", title, *parts, tone="info", share=0)


def _adding(roster: Roster) -> Group:
    sites = tuple(Option(site.id, words.site(site)) for site in roster.sites)
    only = (sites[0].id,) if len(sites) == 1 else ()
    takes = ("new_site",) if sites[1:] else ()
    controls = row(
        "controls",
        Field("new_name", "Its name, such as cart_7", 64, about="a new robot"),
        Menu("new_site", "Its site", sites) if takes else None,
        Button("add_now", "Add", tone="info", values=only, takes=takes, reads=("new_name",)),
        _CANCEL,
    )
    return _form("Add a robot", Text("You then get a line to run on the robot."), controls)


def _revoking(name: str) -> Group:
    told = f"{name} comes to rest and leaves the fleet at once. To join again, it needs a new code."
    revoke = Button("revoke_now", f"Revoke {name}", tone="bad", values=(name,))
    return _form(f"Revoke {name}?", Text(told), row("controls", revoke, _CANCEL))
