"""Take old requests out of a service's journal, and keep what was learned from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from assist_common.mission.model import Mission
from assist_common.records import Decision, HelpRequest, Instruction, Outcome, Reply
from assist_common.request_key import RequestKey, key_of
from assist_selector.entries import Entry, Expired, Outage
from assist_selector.journal import Journal, read_journal
from assist_selector.lessons import WALL_CLOCK_FROM_S
from assist_selector.physiology import DAY_S


def expiry_s(mission: Mission, now_s: float) -> float:
    """Requests that closed before this Unix time have had their period.

    None goes before its physiology has, so the policy learns the same from what is left.
    """
    record = mission.record
    if record.keep_journal_days is None:
        return 0.0
    return now_s - max(record.keep_journal_days, record.keep_physiology_days) * DAY_S


def expire(journal: Journal, before_s: float) -> Iterator[None]:
    """In short steps. Each request goes whole or not at all."""
    open_requests: dict[RequestKey, dict[int, Entry]] = {}
    leases: dict[int, Decision] = {}
    for number, entry in enumerate(read_journal(journal.path), 1):
        if isinstance(entry, HelpRequest):
            if entry.stamp_s >= before_s + DAY_S:
                break
            open_requests.setdefault(key_of(entry), {})
        elif isinstance(entry, Decision):
            leases[entry.id] = entry
        if (key := _request_of(entry, leases, open_requests)) in open_requests:
            open_requests[key][number] = _remains(entry, leases)
            if isinstance(entry, Outcome) and entry.final:
                entries = open_requests.pop(key)
                if WALL_CLOCK_FROM_S < entry.stamp_s < before_s:
                    journal.expire(entries)
        yield


def _request_of(
    entry: Entry, leases: dict[int, Decision], open_keys: Iterable[RequestKey]
) -> RequestKey:
    """An entry of an earlier version may give the request's id alone."""
    if isinstance(entry, Reply) and entry.lease_id in leases:
        return key_of(leases[entry.lease_id])
    if not isinstance(entry, HelpRequest | Decision | Reply | Outcome | Outage | Instruction):
        return RequestKey("", "")
    key = key_of(entry)
    return key if key.rover else next((each for each in open_keys if each.id == key.id), key)


def _remains(entry: Entry, leases: dict[int, Decision]) -> Expired:
    """Of an outcome, its ids and what `lesson_of` reads."""
    if not isinstance(entry, Outcome):
        return Expired(stamp_s=entry.stamp_s)
    offer = leases.pop(entry.decision_id, Decision())
    candidates = (replace(c, estimate=0, uncertainty=0, probability=0) for c in offer.candidates)
    return Expired(
        stamp_s=entry.stamp_s,
        decision=Decision(
            id=offer.id,
            operator=offer.operator,
            task_type=offer.task_type,
            difficulty=offer.difficulty,
            mode=offer.mode,
            candidates=tuple(candidates) if entry.lesson else (),
        ),
        outcome=replace(entry, stamp_s=0, request_id="", reply=Reply(), pickup_s=0, reward=0),
    )
