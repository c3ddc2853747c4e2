"""How fast an operator may go, for the picture's age and the link's delay. Routers enforce it."""

from assist_common.records import Safety

PROMPT_S = 0.3
STALE_INPUT_S = 0.24  # With the router's tick, the stop goes out within 0.3 s.


def speed_share(picture_age_s: float, limits: Safety, *, creep: bool) -> float:
    """The share of full speed. It falls evenly from `picture_slow_s` to 0 at `picture_stop_s`."""
    slow_s, stop_s = limits.picture_slow_s, limits.picture_stop_s
    if creep and limits.creep_share:  # Even with a good picture, so that its return is no lurch.
        return limits.creep_share
    if picture_age_s <= slow_s:
        return 1.0
    return (stop_s - picture_age_s) / (stop_s - slow_s) if picture_age_s < stop_s else 0.0


def delay_share(round_trip_s: float, speed_mps: float, blind_m: float) -> float:
    """The share of `speed_mps` at which one round trip takes the robot no further than `blind_m`.

    A link that is as quick as a person's reaction lowers no speed.
    """
    if round_trip_s <= PROMPT_S or not speed_mps:
        return 1.0
    return min(1.0, max(blind_m / speed_mps, PROMPT_S) / round_trip_s)
