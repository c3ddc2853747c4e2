"""How fast an operator may go, for the age of what they see. Routers enforce it."""

from assist_common.records import Safety


def speed_share(picture_age_s: float, limits: Safety, *, creep: bool) -> float:
    """The share of full speed. It falls evenly from `picture_slow_s` to 0 at `picture_stop_s`."""
    slow_s, stop_s = limits.picture_slow_s, limits.picture_stop_s
    if creep and limits.creep_share:  # Even with a good picture, so that its return is no lurch.
        return limits.creep_share
    if picture_age_s <= slow_s:
        return 1.0
    return (stop_s - picture_age_s) / (stop_s - slow_s) if picture_age_s < stop_s else 0.0
