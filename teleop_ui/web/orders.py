"""What a page may order of the whole fleet, if its user is a supervisor."""

from teleop_ui.supervisor import experimenter, fleet
from teleop_ui.supervisor.overview import Overview
from teleop_ui.web.audit import Audit
from teleop_ui.web.intent import Intent
from teleop_ui.web.page import Page


class Orders:
    def __init__(self, overview: Overview, audit: Audit) -> None:
        self._overview, self._audit = overview, audit

    def stop(self, page: Page, intent: Intent) -> bool:
        """However late. Returns whether it went out."""
        if not self._allowed(page, intent):
            return False
        if not intent.text:
            self._overview.stop_all(page.you.name)
        elif single := fleet.single(self._overview, intent.text):
            self._overview.act("stop", single, page.you.name)
        else:
            return False
        self._audit.note("stop", page.you.name, rover=intent.text)
        return True

    def obey(self, page: Page, intent: Intent) -> None:
        """A button applies to what the page showed when it went down."""
        if not (self._allowed(page, intent) and (shown := page.shown_for(intent))):
            return
        name, status = page.you.name, shown.single if intent.do == "rover" else shown.headline
        if intent.do == "reassign":
            self._overview.reassign(intent.text, intent.action)
            self._audit.note("reassign", name, request_id=intent.text, operator=intent.action)
        elif intent.do == "study" and intent.action in experimenter.ACTIONS:
            self._overview.conduct(intent.action, name, intent.text, intent.number)
            self._audit.note(f"study_{intent.action}", name, trial=intent.number)
        elif status and intent.action in status.actions:
            self._overview.act(intent.action, status, name)
            self._audit.note(intent.action, name, shown=f"{status.title}: {status.detail}")

    def _allowed(self, page: Page, intent: Intent) -> bool:
        if page.you.role != "supervisor":
            page.notice = "Only a supervisor can do that."
            self._audit.note("refused", page.you.name, why=f"{intent.do} needs a supervisor")
        return page.you.role == "supervisor"
