"""Fill the gaps among a journal's good entries with what the bags recorded."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from assist_common.records import Decision, HelpRequest, Outcome, Reply, RunInfo
from assist_common.request_key import RequestKey, key_of
from assist_common.states import Answer, Ending
from assist_selector.admission import normalised
from assist_selector.entries import Entry, Repair, ids_of

_LONGEST_WAIT_S = 86_400.0  # A request that seems older was stamped by another clock.


@dataclass
class Recorded:
    """What bags hold. Requests and acceptances are as they were sent, so some were refused."""

    info: RunInfo | None = None
    requests: dict[RequestKey, HelpRequest] = field(default_factory=dict)
    decisions: dict[int, Decision] = field(default_factory=dict)
    accepted: set[int] = field(default_factory=set)  # This and the next are by lease.
    responses: dict[int, Reply] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)

    def add(self, record: object) -> None:
        match record:
            case RunInfo():
                self.info = record
            case HelpRequest():
                self.requests.setdefault(key_of(record), replace(record, picture=b""))
            case Decision():
                if key_of(self.decisions.get(record.id, record)) != key_of(record):
                    # An earlier release began its ids again after it had lost a journal.
                    self.decisions, self.responses, self.outcomes = {}, {}, {}
                self.decisions.setdefault(record.id, record)
            case Reply(answer=Answer.ACCEPT):
                self.accepted.add(record.lease_id)
            case Reply() if record.request_id:
                self.responses.setdefault(record.lease_id, record)
            case Outcome():
                self.outcomes.setdefault(record.id, record)


@dataclass
class _Open:
    """What the mended entries have told of an open request so far."""

    offer: Decision | None = None
    accepted: bool = False
    responded: bool = False
    doubtful: bool = False  # It was open during a gap, so it may have ended there.


class GapFiller:
    """`entries` come in an order that a selector could have stored, so its state can apply them.

    `recovered` counts those that the journal lacked, by type.
    """

    def __init__(self, good: Mapping[int, Entry], bags: Recorded) -> None:
        self.entries: list[Entry] = []
        self.recovered: Counter[type] = Counter()
        self._bags = bags
        self._open: dict[RequestKey, _Open] = {}
        self._closed: set[RequestKey] = set()
        decisions = bags.decisions.keys() - ids_of(good.values(), Decision)
        outcomes = bags.outcomes.keys() - ids_of(good.values(), Outcome)
        self._decisions = deque(bags.decisions[number] for number in sorted(decisions))
        self._outcomes = deque(bags.outcomes[number] for number in sorted(outcomes))
        if bags.info and not isinstance(good.get(1), RunInfo):
            self._recover(bags.info)
        for number, entry in good.items():
            if number - 1 not in good:
                self.doubt_open_requests()
            self._catch_up(entry)
            self._add(entry)
        self._recover_decisions(up_to=max(decisions, default=0))
        self._recover_outcomes(up_to=max(outcomes, default=0))

    def doubt_open_requests(self) -> None:
        for request in self._open.values():
            request.doubtful = True

    def doubtful(self) -> tuple[RequestKey, ...]:
        return tuple(key for key, request in self._open.items() if request.doubtful)

    def _catch_up(self, entry: Entry) -> None:
        """Recover whatever must have come before this entry."""
        match entry:
            case Decision():
                self._recover_decisions(up_to=entry.id)
                self._recover_outcomes(up_to=self._last_outcome_before(entry))
            case Reply():
                self._recover_decisions(up_to=entry.lease_id)
            case Outcome():
                self._recover_outcomes(up_to=entry.id)
                self._recover_decisions(up_to=entry.decision_id)
            case Repair():
                self._recover_decisions(up_to=entry.decisions)
                self._recover_outcomes(up_to=entry.outcomes)

    def _last_outcome_before(self, decision: Decision) -> int:
        """Among those still to recover. The clock may have been set back, so ids count too."""
        earlier = self._open.get(key_of(decision), _Open()).offer
        last = 0
        for outcome in self._outcomes:
            if outcome.decision_id >= decision.id or outcome.lesson > decision.lessons:
                break
            ends_earlier = earlier and outcome.decision_id == earlier.id
            if ends_earlier or outcome.lesson or outcome.stamp_s <= decision.stamp_s:
                last = outcome.id
        return last

    def _recover_decisions(self, up_to: int) -> None:
        while self._decisions and self._decisions[0].id <= up_to:
            self._recover(self._decisions.popleft())

    def _recover_outcomes(self, up_to: int) -> None:
        while self._outcomes and self._outcomes[0].id <= up_to:
            self._recover(self._outcomes.popleft())

    def _recover(self, entry: Entry) -> None:
        if isinstance(entry, Decision):
            self._recover_outcomes(up_to=self._last_outcome_before(entry))
        elif isinstance(entry, Outcome):
            self._recover_decisions(up_to=entry.decision_id)
        if isinstance(entry, Decision | Outcome) and key_of(entry) in self._closed:
            return
        self.recovered[type(entry)] += 1
        self._add(entry)
        if isinstance(entry, Decision | Outcome) and key_of(entry) in self._open:
            self._open[key_of(entry)].doubtful = True

    def _add(self, entry: Entry) -> None:
        match entry:
            case HelpRequest():
                self._open[key_of(entry)] = _Open()
            case Decision():
                request = self._request_of(entry)
                request.offer, request.accepted, request.responded = entry, False, False
            case Reply(request_id=""):
                for request in self._open.values():
                    if request.offer and request.offer.id == entry.lease_id:
                        request.accepted = True
            case Reply():
                request = self._open.get(key_of(entry), _Open())
                if not (request.offer and request.offer.id == entry.lease_id):
                    return  # Its offer is lost.
                request.responded = True
            case Outcome():
                entry = self._end(entry)
            case Repair():
                self._open = {key: each for key, each in self._open.items() if not entry.drops(key)}
        self.entries.append(entry)

    def _request_of(self, entry: Decision | Outcome) -> _Open:
        """One that no bag holds is made up of what its offer or outcome says of it."""
        key = key_of(entry)
        bare = HelpRequest(id=key.id, rover=entry.rover, task_type=entry.task_type)
        request = self._bags.requests.get(key, bare)
        timely = 0 <= entry.stamp_s - request.stamp_s < _LONGEST_WAIT_S and request is not bare
        stamp_s = request.stamp_s if timely else entry.stamp_s
        request = normalised(request, stamp_s)
        if key not in self._open:
            self._recover(request)
        return self._open[key]

    def _end(self, outcome: Outcome) -> Outcome:
        request, lease = self._request_of(outcome), outcome.decision_id
        if request.offer is None or request.offer.id != lease:
            outcome = replace(outcome, lesson=0)  # What the policy saw of it is lost.
        else:
            taken = lease in self._bags.accepted and outcome.ending != Ending.TIMEOUT
            if taken and not (request.accepted or request.responded):
                reply = Reply(operator=outcome.operator, lease_id=lease, answer=Answer.ACCEPT)
                self._recover(replace(reply, stamp_s=request.offer.stamp_s + outcome.pickup_s))
            if lease in self._bags.responses and not request.responded:
                self._recover(self._bags.responses[lease])
        request.offer = None
        if outcome.final:
            self._closed.add(key_of(outcome))
            del self._open[key_of(outcome)]
        return outcome
