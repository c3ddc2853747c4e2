"""What a page may order of the whole fleet, if its user is a supervisor."""

from functools import partial

from assist_server.accounts.logins import Identity
from assist_server.audit.log import Audit
from assist_server.pages import enrolment
from assist_server.pages.outlook import Outlooks
from assist_server.pages.page import Page
from teleop_ui.supervisor import experimenter, screen
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.web.intent import Intent


class SupervisorActions:
    """Logs the orders that never reach the selector. `Witness` logs the rest."""

    def __init__(self, outlooks: Outlooks, audit: Audit, desk: enrolment.Enrolment) -> None:
        self._outlooks, self._audit, self._desk = outlooks, audit, desk

    def stop(self, page: Page, intent: Intent) -> bool:
        """However late. Returns whether it went out."""
        if not self._allowed(page, intent):
            return False
        view = self._outlooks.of(page.you.sites).overview()
        if not intent.text:
            view.stop_all(page.you.name)
        elif intent.text in view.roster.rovers:
            view.stop(intent.text, _giver(page))
        else:
            return False
        return True

    def obey(self, page: Page, intent: Intent, *, seated: bool) -> None:
        """A button applies to what the page showed when it went down."""
        if not self._allowed(page, intent):
            return
        view, giver = self._outlooks.of(page.you.sites).overview(), _giver(page, seated=seated)
        if (shown := page.shown_for(intent)) is None:
            self._audit.note("refused", giver.name, order=intent.action, why="it came too late")
        elif intent.do == "study" and intent.action in experimenter.ACTIONS:
            view.conduct(intent.action, giver.name, intent.text, intent.number)
            self._audit.note("study_request", giver.name, order=intent.action, trial=intent.number)
        elif intent.action in enrolment.ACTIONS and self._desk.server:
            self._desk.obey(page, view.roster, intent.action, intent.texts)
        elif status := shown.headline:
            screen.obey(view, intent.action, intent.texts, status, giver)
            if intent.action == "dismiss" and "dismiss" in status.actions:
                self._audit.note("dismiss", giver.name, shown=status.detail)

    def _allowed(self, page: Page, intent: Intent) -> bool:
        taking = intent.do == "order" and intent.action in screen.TAKING
        if page.you.role == "supervisor" or (taking and takes_control(page.you)):
            return True
        page.notice = "Only a supervisor can do that."
        self._audit.note("refused", page.you.name, why=f"{intent.do} needs a supervisor")
        return False


def takes_control(you: Identity) -> bool:
    return you.takes_control and you.role != "viewer"


def _giver(page: Page, *, seated: bool = False) -> Giver:
    name, supervises = page.you.name, page.you.role == "supervisor"
    return Giver(partial(setattr, page, "notice"), name, name if seated else "", supervises)
