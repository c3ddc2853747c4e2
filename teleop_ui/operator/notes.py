"""The note with which an operator passes a request on, or calls for someone on site."""

from dataclasses import dataclass

from assist_common.records import HelpRequest, Outcome, Reply
from assist_common.request_key import key_of
from assist_common.states import Answer, Cause, TicketState
from assist_common.stops.book import new_stop
from teleop_ui.operator.seat import News
from teleop_ui.operator.situation import Situation

MAX_NOTE = 500


@dataclass
class Note:
    kind: Answer
    rover: str
    request_id: str
    text: str = ""
    stopped: bool = False  # The console has stopped the robot for it.


class Notes:
    """Only the operator closes a note. One that did not reach the selector opens again."""

    def __init__(self, situation: Situation) -> None:
        self.open: Note | None = None
        self._situation = situation
        self._sent: Note | None = None
        self._unsent: dict[str, str] = {}  # By robot: the text that its next note begins with.
        situation.seat.listeners.append(self._hear)

    @property
    def too_late(self) -> bool:
        """Whether the open note's request is no longer the operator's."""
        note, ticket = self.open, self._situation.seat.ticket
        if note and ticket and key_of(ticket.request) == key_of(note):
            return ticket.state == TicketState.SCORING
        return note is not None

    def begin(self, kind: Answer, request: HelpRequest) -> None:
        self.open = Note(kind, request.rover, request.id, self._unsent.pop(request.rover, ""))

    def write(self, text: str) -> None:
        """The whole text of the open note."""
        if self.open:
            legible = "".join(each if each.isprintable() else " " for each in text[:MAX_NOTE])
            self.open.text = legible.strip()

    def put_aside(self) -> None:
        if self.open:
            self._unsent[self.open.rover], self.open = self.open.text, None

    def send(self) -> None:
        """A call for someone on site still holds the robot once its request has ended."""
        note, situation = self.open, self._situation
        if note and not self.too_late and situation.seat.can_respond:
            situation.seat.respond(Reply(answer=note.kind, note=note.text))
            self._sent, self.open = note, None
        elif note and self.too_late and note.kind == Answer.ON_SITE:
            owner, now_s = situation.seat.operator, situation.mission_s()
            stop = new_stop(owner, note.rover, Cause.ON_SITE, note.text, now_s)
            situation.safety.sender.unstored.append(stop)
            self.open = None

    def hold_robot(self) -> None:
        """Autonomy must not resume under a call that is still being written."""
        if self.open and not self.open.stopped:
            self.open.stopped = True
            self._situation.safety.sender.stop(self.open.rover, self._situation.mission_s())

    def _hear(self, news: News, rover: str) -> None:
        sent = self._sent
        if sent and isinstance(news, Outcome) and key_of(news) == key_of(sent):
            self._sent = None
            if news.ending != sent.kind:
                self.put_aside()
                self.open = sent
