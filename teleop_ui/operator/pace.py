"""Why the robot's router slows it or holds it still, for the age of the picture."""

from dataclasses import dataclass

from assist_common.pace import speed_share
from teleop_ui.operator.situation import Situation


@dataclass(frozen=True)
class Pace:
    share: float = 1.0  # Of full speed.
    why: str = ""


def pace_of(situation: Situation, *, creeping: bool) -> Pace:
    """The older picture counts, of the operator's and the router's. The Mars arm needs neither."""
    limits, video = situation.limits, situation.oldest_video
    if situation.arm_silent:
        return Pace(0.0, "No word from the arm: it is HELD STILL until its view is live.")
    if situation.task.uses_arm or not limits.has_camera:
        return Pace()
    age_s = max(video.excess_s, limits.picture_age_s)
    share = speed_share(age_s, limits, creep=creeping)
    if age_s <= limits.picture_slow_s:
        return Pace(share)
    if video.excess_s > limits.picture_slow_s:
        seen = situation.picture_fault(video) or f"The picture is {video.age_s:.1f} s old"
    else:
        seen = limits.picture_fault or "The robot's router gets no fresh picture"
    if creeping and limits.creep_share:
        return Pace(share, f"{seen}: CREEPING.")
    if share:
        return Pace(share, f"{seen}: the robot is SLOWED to {share:.0%}.")
    cure = "Use Creep to move slowly without it." if limits.creep_share else "It may not creep."
    return Pace(0.0, f"{seen}: the robot is HELD STILL. {cure}")
