"""Scripted robots and operators on the real topics, for live tests and benchmarks."""

import time

import numpy as np

from assist_common import topics
from assist_common.records import HelpRequest, Indicator, Indicators, Presence, Reply, Score

INDICATORS = ("attention", "workload", "heart_rate_bpm", "rmssd_ms", "gsr_us")
TASK_TYPES = ("navigation", "grasping", "sample_handling")


class Crowd:
    """Operators accept at once. While `scoring`, robots score a lease as soon as they see it."""

    def __init__(self, bus, mission, scoring=True):
        self.scoring = scoring
        self.board = self.roster = None
        self.asked = 0
        self.open = {}  # rover: (request id, when it was sent)
        self.offer_delays_s = []
        self.outcomes = {}
        self.now_s = bus.now_s
        self._rng = np.random.default_rng(0)
        self._rovers = [rover.id for rover in mission.rovers]
        self._scored = set()
        self._beats = 0
        self.send_request = bus.publisher(topics.REQUESTS)
        self.send_score = bus.publisher(topics.SCORES)
        self._send_reply = bus.publisher(topics.REPLIES)
        self._send_presence = bus.publisher(topics.PRESENCE)
        self._people = [
            (each.id, bus.publisher(topics.INDICATORS.of(each.id))) for each in mission.operators
        ]
        bus.subscribe(topics.DECISIONS.raw, self._accept)  # So our own work is not timed.
        bus.subscribe(topics.BOARD, self._read_board)
        bus.subscribe(topics.OUTCOMES, self._read_outcome)
        bus.subscribe(topics.ROSTER, lambda roster: setattr(self, "roster", roster))
        bus.every(0.5 / len(self._people), self._beat)

    @property
    def ready(self):
        return self.roster and all(member.state == "free" for member in self.roster.operators)

    @property
    def lease(self):
        return next((t for t in self.board.tickets if t.state == "leased"), None)

    def ask(self):
        """From the next rover with no request open. Returns the request, if there is one."""
        turn = self.asked % len(self._rovers)
        rovers = self._rovers[turn:] + self._rovers[:turn]
        rover = next((rover for rover in rovers if rover not in self.open), None)
        if rover is None:
            return None
        self.asked += 1
        request = HelpRequest(
            stamp_s=self.now_s(),
            id=f"q{self.asked}",
            rover=rover,
            task_type=TASK_TYPES[self.asked % 3],
            difficulty=float(self._rng.integers(1, 4)),
            reason="scripted",
        )
        self.open[rover] = request.id, time.perf_counter()
        self.send_request(request)
        return request

    def _beat(self):
        lap, index = divmod(self._beats, len(self._people))
        self._beats += 1
        name, send_indicators = self._people[index]
        self._send_presence(Presence(operator=name, available=True))
        if lap % 2:
            values = tuple(Indicator(name=n, value=self._rng.random()) for n in INDICATORS)
            send_indicators(Indicators(stamp_s=self.now_s(), operator=name, indicators=values))

    def _accept(self, decision):
        request_id, sent_s = self.open.get(decision.rover, ("", 0))
        if request_id == decision.request_id:
            self.offer_delays_s.append(time.perf_counter() - sent_s)
        operator = getattr(decision, "operator_id", None) or decision.operator  # In memory.
        self._send_reply(Reply(operator=operator, lease_id=decision.id, answer="accept"))

    def _read_board(self, board):
        self.board = board
        leases = {t.lease_id: t.request for t in board.tickets if t.state == "leased"}
        if self.scoring:
            for lease_id in leases.keys() - self._scored:
                request, score = leases[lease_id], self._rng.uniform(0.7, 1)
                self.send_score(
                    Score(
                        request_id=request.id,
                        rover=request.rover,
                        lease_id=lease_id,
                        score=score,
                        complete=True,
                    )
                )
            self._scored = set() if board.paused else set(leases)

    def _read_outcome(self, outcome):
        self.outcomes[outcome.id] = outcome
        if outcome.final and self.open.get(outcome.rover, ("",))[0] == outcome.request_id:
            del self.open[outcome.rover]
