"""What a page may order of the whole fleet, if its user is a supervisor."""

from functools import partial

from assist_server.audit.log import Audit
from assist_server.audit.witness import note_unanswered
from assist_server.pages.page import Page
from teleop_ui.supervisor import experimenter, screen
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import Overview
from teleop_ui.web.intent import Intent


class SupervisorActions:
    """Logs the orders that never reach the selector. `Witness` logs the rest."""

    def __init__(self, overview: Overview, audit: Audit) -> None:
        self._overview, self._audit = overview, audit
        overview.on_unanswered = partial(note_unanswered, audit)
        overview.unhelped.dismissed_id = audit.last("dismiss").get("outcome_id", 0)

    def stop(self, page: Page, intent: Intent) -> bool:
        """However late. Returns whether it went out."""
        if not self._allowed(page, intent):
            return False
        if not intent.text:
            self._overview.stop_all(page.you.name)
        elif intent.text in self._overview.roster.rovers:
            self._overview.stop(intent.text, _giver(page))
        else:
            return False
        return True

    def obey(self, page: Page, intent: Intent) -> None:
        """A button applies to what the page showed when it went down."""
        if not self._allowed(page, intent):
            return
        view, giver = self._overview, _giver(page)
        if (shown := page.shown_for(intent)) is None:
            self._audit.note("refused", giver.name, order=intent.action, why="it came too late")
        elif intent.do == "study" and intent.action in experimenter.ACTIONS:
            view.conduct(intent.action, giver.name, intent.text, intent.number)
            self._audit.note("study_request", giver.name, order=intent.action, trial=intent.number)
        elif status := shown.headline:
            screen.obey(view, intent.action, intent.texts, status, giver)
            if intent.action == "dismiss" and "dismiss" in status.actions:
                last = view.unhelped.dismissed_id
                self._audit.note("dismiss", giver.name, shown=status.detail, outcome_id=last)

    def _allowed(self, page: Page, intent: Intent) -> bool:
        if page.you.role != "supervisor":
            page.notice = "Only a supervisor can do that."
            self._audit.note("refused", page.you.name, why=f"{intent.do} needs a supervisor")
        return page.you.role == "supervisor"


def _giver(page: Page) -> Giver:
    return Giver(partial(setattr, page, "notice"), page.you.name)
