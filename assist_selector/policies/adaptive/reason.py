"""Why this candidate, in plain words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from assist_selector.policies.arrays import Array

_WORTH_SAYING = 0.01
_MOST_CAUSES = 3
_LONG_SHOT = 0.05


@dataclass(frozen=True, slots=True)
class Standing:
    """One value for each candidate."""

    estimates: Array
    uncertainties: Array
    chances: Array
    optimism: Array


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
    expected = (
        f"expected productivity {estimates[candidate]:.3g} \N{PLUS-MINUS SIGN} "
        f"{standing.uncertainties[candidate]:.2g} on {task_type}"
    )
    if len(estimates) == 1:
        return f"the only candidate; {expected}"
    lead = estimates[candidate] / np.delete(estimates, candidate).max() - 1
    if chances[candidate] < min(_LONG_SHOT, chances.max() / 2):
        return f"a random draw, to keep learning (chance {chances[candidate]:.1%}); {expected}"
    if lead <= -_WORTH_SAYING and optimism[candidate] > optimism[estimates.argmax()]:
        return f"worth a try, as less is known ({record}); {expected}, {-lead:.0%} below the best"
    place = f"{lead:.0%} above the next" if lead >= _WORTH_SAYING else "close to the best"
    leading = sorted(causes().items(), key=lambda item: -item[1])[:_MOST_CAUSES]
    helps = [f"{cause} (+{gain:.0%})" for cause, gain in leading if gain >= _WORTH_SAYING]
    return f"{expected}, {place}; " + (f"helped by {', '.join(helps)}" if helps else record)
