"""How fast an operator may go, for the age of what they see."""

from dataclasses import dataclass

from assist_common.records import Safety

UNTOLD = Safety(picture_slow_s=1.0, picture_stop_s=2.0)  # Until the router states its limits.


@dataclass(frozen=True)
class Pace:
    share: float = 1.0  # Of full speed.
    why: str = ""


def pace_for(excess_s: float, seen: str, limits: Safety, *, creeping: bool) -> Pace:
    """Falls evenly from `picture_slow_s` to rest at `picture_stop_s`. `seen` names the fault."""
    slow_s, stop_s = limits.picture_slow_s, limits.picture_stop_s
    can_creep = 0 < limits.creep_share <= 1
    if creeping and can_creep:  # Even with a good picture, so that its return causes no lurch.
        why = f"{seen}: CREEPING." if excess_s > slow_s else ""
        return Pace(limits.creep_share, why)
    if excess_s <= slow_s:
        return Pace()
    if excess_s < stop_s:
        share = (stop_s - excess_s) / (stop_s - slow_s)
        return Pace(share, f"{seen}: the rover is SLOWED to {share:.0%}.")
    cure = (
        "To creep without it, hold C or LB, or click Creep." if can_creep else "It may not creep."
    )
    return Pace(0.0, f"{seen}: the rover is HELD STILL. {cure}")
