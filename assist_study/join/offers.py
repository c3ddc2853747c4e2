"""When each finished trial was offered."""

from dataclasses import dataclass
from pathlib import Path

from assist_common import topics
from assist_common.records import Decision
from assist_data.bag.reader import BagReader, splits_of
from assist_study.protocol import folder
from assist_study.protocol.model import subtask_id
from physio_bridge.markers import Offer, offer_of


@dataclass(frozen=True)
class Trial:
    number: int
    offer: Offer
    unix_s: float | None  # By the clock of the study's computer, if the sitting has a bag.


def trials_of(home: Path, count: int, subject: str) -> list[Trial]:
    """A trial that was offered again is timed by the offer that was scored."""
    trials: dict[int, Trial] = {}
    progress = folder.progress_in(folder.sittings(home))
    for sitting in folder.sittings(home):
        finished = {n: s for n, s in progress.finished.items() if progress.sittings[n] == sitting}
        offered_s, ended_s = _heard(sitting / "bag")
        for index in range(count):
            scored = finished.get(subtask_id(index))
            if scored and subject in (home.name, scored[0].operator):  # A team's are shared out.
                decision, outcome = scored
                unix_s = offered_s.get(decision.id)
                if unix_s and decision.id in ended_s and not decision.simulated:
                    # A recorder that was restarted hears of an offer late.
                    unix_s = min(unix_s, ended_s[decision.id] - outcome.duration_s)
                trials.setdefault(index, Trial(index + 1, offer_of(decision), unix_s))
    return [trials[index] for index in sorted(trials)]


def _heard(bag: Path) -> tuple[dict[int, float], dict[int, float]]:
    """By a decision's id, when the recorder first heard of it and of its outcome."""
    offered_s: dict[int, float] = {}
    ended_s: dict[int, float] = {}
    if bag.is_dir() and splits_of(bag):
        for unix_s, record in BagReader(bag, (topics.DECISIONS, topics.OUTCOMES)).timed_records():
            if isinstance(record, Decision):
                offered_s.setdefault(record.id, unix_s)
            else:
                ended_s.setdefault(record.decision_id, unix_s)
    return offered_s, ended_s
