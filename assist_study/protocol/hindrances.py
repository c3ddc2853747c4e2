"""What keeps a sitting from going on, read from the selector's state."""

from assist_common.records import Board, Event, Roster, Stops
from assist_common.states import Availability
from assist_study.protocol.events import Kind

News = Board | Roster | Stops
_OF_MEMBERS: dict[str, tuple[Kind, str]] = {
    Availability.ABSENT: (Kind.ABSENT, "The subject's page is closed"),
    Availability.AWAY: (Kind.AWAY, "The subject missed a request, or is marked as away"),
}


def hindrances(news: News) -> set[Event]:
    """Each as the event that records its start."""
    if isinstance(news, Board):
        paused = Event(kind=Kind.OFFERS_PAUSED, text="Offers are paused")
        return {paused} if news.paused else set()
    if isinstance(news, Stops):
        return {
            Event(operator=s.owner, kind=Kind.STOP, text="STOP was pressed") for s in news.stops
        }
    return {
        Event(operator=member.id, kind=kind, text=text)
        for member in news.operators
        for state, (kind, text) in _OF_MEMBERS.items()
        if member.state == state
    }
