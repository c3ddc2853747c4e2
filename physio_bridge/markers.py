"""Markers over LSL, by which other equipment is aligned with a run. Each is one JSON object."""

import json
import math
import socket
from typing import Any, NamedTuple

from assist_common.records import Briefing, Decision, Outcome, Sitting

STREAM, VERSION = "assist_markers", 1


class Offer(NamedTuple):
    """What tells one offer from all others, also across sittings."""

    operator: str
    decision: int
    mission_ms: int


def offer_of(decision: Decision) -> Offer:
    return Offer(decision.operator, decision.id, round(1000 * decision.stamp_s))


def read_offer(text: str) -> Offer | None:
    """None for any other marker, of which a lab's own software may send many."""
    try:
        marker = json.loads(text)
        if (marker["assist"], marker["event"]) == (VERSION, "offer"):
            mission_ms = round(1000 * marker["mission_s"])
            return Offer(str(marker["operator"]), int(marker["decision"]), mission_ms)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        pass
    return None


class MarkerSender:
    """One operator's stream. Its source id lets a recorder find it again after a restart.

    A marker's time is when it is sent, so what happened before `since_s` is not sent late.
    """

    def __init__(self, pylsl: Any, operator: str) -> None:
        name, source_id = f"{STREAM}_{operator}", f"{STREAM}:{socket.gethostname()}:{operator}"
        info = pylsl.StreamInfo(name, "Markers", 1, pylsl.IRREGULAR_RATE, "string", source_id)
        self._outlet, self._operator = pylsl.StreamOutlet(info), operator
        self._step: int | None = None
        self._block = 0
        self.since_s = math.inf

    def offer(self, decision: Decision) -> None:
        facts = {"decision": decision.id, "task_type": decision.task_type}
        self._send("offer", decision.operator, decision.stamp_s, facts)

    def outcome(self, outcome: Outcome) -> None:
        facts = {"decision": outcome.decision_id, "ending": outcome.ending, "score": outcome.score}
        self._send("outcome", outcome.operator, outcome.stamp_s, facts)

    def phase(self, briefing: Briefing) -> None:
        """A countdown changes the briefing each second, but not its step."""
        if self._step != briefing.step:
            self._step, names = briefing.step, ("phase", "trials_done", "lambda_a", "lambda_w")
            facts = {name: getattr(briefing, name) for name in names}
            self._send("phase", self._operator, briefing.stamp_s, facts)

    def block(self, sitting: Sitting) -> None:
        """Block 0 is whatever is not a block: a break, a questionnaire, practice."""
        if self._block != sitting.block and sitting.stamp_s >= self.since_s:
            self._block = sitting.block
            facts = {"block": sitting.block, "policy": sitting.policy}
            self._send("block", self._operator, sitting.stamp_s, facts)

    def _send(self, event: str, operator: str, stamp_s: float, facts: dict[str, Any]) -> None:
        if operator == self._operator and stamp_s >= self.since_s:
            mission_s = round(1000 * stamp_s) / 1000
            head = {"assist": VERSION, "event": event, "operator": operator, "mission_s": mission_s}
            self._outlet.push_sample([json.dumps(head | facts)])
