"""Keeps a folder's ledger up to date, and tells whoever is offered a request what came before."""

from collections.abc import Callable
from pathlib import Path

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.errors import AssistError
from assist_common.mission.model import Mission
from assist_common.records import Decision, Earlier
from assist_server.ledger.earlier import earlier_of
from assist_server.ledger.ledger import Ledger
from assist_server.ledger.reading import homes_of

TICK_S = 0.05
TURN_S = 0.03  # The longest that reading a long journal may hold up the rest of its node.
IDLE_S = 2.0


class Keeper:
    """Unless `always`, it touches the folder only when a person is offered a request."""

    def __init__(
        self, bus: Bus, folder: Path, complain: Callable[[str], None], *, always: bool
    ) -> None:
        self._bus, self._complain, self._always = bus, complain, always
        self._ledger = Ledger(folder, timeout_s=TURN_S)
        self._homes: dict[str, str] = {}
        self._tellers: dict[str, Callable[[Earlier], None]] = {}
        self._offers: dict[str, Decision] = {}  # By operator, those not yet told.
        self._due_s = 0.0
        bus.subscribe(topics.DECISIONS, self._hear_offer)
        bus.subscribe(topics.SITTING, lambda _: self._tellers.clear())  # It would change the task.
        bus.every(TICK_S, self._tick)

    def reload(self, mission: Mission) -> None:
        self._homes = homes_of(mission)
        for each in mission.operators:
            if not each.simulated and each.id not in self._tellers:
                self._tellers[each.id] = self._bus.publisher(topics.EARLIER.of(each.id))

    def close(self) -> None:
        self._ledger.close()

    def _hear_offer(self, offer: Decision) -> None:
        if offer.operator in self._tellers:
            self._offers[offer.operator], self._due_s = offer, 0.0

    def _tick(self) -> None:
        if self._bus.steady_s() < self._due_s or not (self._always or self._offers):
            return
        try:
            if not self._ledger.update(self._homes, TURN_S):
                return
            while self._offers:
                operator, offer = self._offers.popitem()
                with self._ledger.opened() as store:
                    earlier = earlier_of(store, offer)
                if operator in self._tellers:
                    self._tellers[operator](earlier)
        except AssistError as error:
            self._complain(str(error))
        self._due_s = self._bus.steady_s() + IDLE_S
