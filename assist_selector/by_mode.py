"""What each mode of help cost: people's time, and apart from it the robots'."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from assist_common.records import Decision, Outcome
from assist_common.states import Ending


@dataclass(frozen=True)
class ModeCost:
    """Times run from each offer to its end, so they leave out the wait in the queue."""

    mode: str
    offers: int
    switched_to: int  # Those that were made in another mode.
    recovered: int
    human_s: float
    downtime_s: float


def costs_by_mode(offers: Iterable[tuple[Decision, Outcome | None]]) -> list[ModeCost]:
    """By the mode that was used. Offers that were stored without one are left out."""
    groups = defaultdict(list)
    for decision, outcome in offers:
        if outcome and outcome.mode:
            groups[str(outcome.mode)].append((decision, outcome))
    return [
        ModeCost(
            mode,
            offers=len(group),
            switched_to=sum(decision.mode != mode for decision, _ in group),
            recovered=sum(outcome.ending == Ending.RECOVERED for _, outcome in group),
            human_s=sum(outcome.duration_s - outcome.free_s for _, outcome in group),
            downtime_s=sum(outcome.duration_s for _, outcome in group),
        )
        for mode, group in sorted(groups.items())
    ]
