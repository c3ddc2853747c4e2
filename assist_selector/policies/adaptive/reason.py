"""Why this candidate, in plain words."""

from collections.abc import Callable, Mapping

from assist_selector.policies.adaptive.standing import Standing
from assist_selector.policies.words import expectation

_WORTH_SAYING = 0.01
_MOST_CAUSES = 3
_LONG_SHOT = 0.05


def reason(
    standing: Standing,
    candidate: int,
    task_type: str,
    asked: int,
    any_scored: bool,
    causes: Callable[[], Mapping[str, float]],
) -> str:
    """`causes` gives how far each thing lifts the candidate above the others."""
    estimates, chances, optimism = standing.estimates, standing.chances, standing.optimism
    record = {0: "not yet asked", 1: "asked once"}.get(asked, f"asked {asked} times")
    if not any_scored:
        return f"nobody has scored yet, so this is a try; {record}"
    expected = expectation(estimates[candidate], task_type)
    if len(estimates) == 1:
        return f"nobody else was available; {expected}"
    lead = estimates[candidate] / max(estimates[:candidate] + estimates[candidate + 1 :]) - 1
    if chances[candidate] < min(_LONG_SHOT, max(chances) / 2):
        return f"picked at random, to keep learning; {expected}"
    if lead <= -_WORTH_SAYING and optimism[candidate] > optimism[estimates.index(max(estimates))]:
        return f"worth a try, as less is known of them ({record}); {expected}"
    place = "about as good as the best"
    if lead >= _WORTH_SAYING:
        place = f"likely to do {lead:.0%} better than the next person"
    leading = sorted(causes().items(), key=lambda item: -item[1])[:_MOST_CAUSES]
    helps = ", ".join(cause for cause, gain in leading if gain >= _WORTH_SAYING)
    return f"{place}, going by {helps}; {expected}" if helps else f"{place} ({record}); {expected}"
