"""What sets each cohort apart. Effects are on form, the log of an operator's speed."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Recipe:
    summary: str
    noise: float = 0.3  # Standard deviation of log duration from one attempt to the next.
    talent: float = 0.1  # Standard deviation between operators.
    speciality: float = 0.04  # Between the task types of one operator.
    attention: float = 0.05  # Lost between no demand and the highest.
    workload: float = 0.05
    both_demands: float = 0.0  # Lost on top, when both are highest.
    overload: float = 0.0  # Lost past an operator's own limit of total demand.
    stress: float = 0.02  # Lost for one standard deviation of stress, which only sensors show.
    sensitivity: float = 0.2  # How much operators differ in these losses, as a share of them.
    learning: float = 0.0  # The mean handicap at the start, which practice removes.
    fatigue: float = 0.0  # The mean loss after 150 subtasks.
    wander: float = 0.0  # Standard deviation of slow good and bad spells.
    dropout: float = 0.0  # Share of the time that each sensor is silent.
    botch: float = 0.0  # Mean chance of an attempt that scores 0.


_STRESS = Recipe(summary="stress slows operators, and shows in heart rate and GSR", stress=0.2)

RECIPES = {
    "paper": Recipe(
        summary="effects as small as those of the paper's table II",
        noise=0.33,
        talent=0.083,
        attention=-0.045,
        workload=-0.1,
        both_demands=0.26,
    ),
    "specialists": Recipe(summary="each operator is good at some task types", speciality=0.25),
    "overload": Recipe(
        summary="operators break down past their own limit of demand",
        attention=0.15,
        workload=0.2,
        overload=0.5,
        sensitivity=0.4,
    ),
    "stress": replace(_STRESS, sensitivity=0.5),
    "drift": Recipe(
        summary="operators learn and tire, each at their own rate",
        learning=0.4,
        fatigue=0.3,
        wander=0.1,
    ),
    "dropouts": replace(
        _STRESS,
        summary="stress and demands matter, and sensors fall silent",
        speciality=0.12,
        workload=0.3,
        dropout=0.3,
    ),
    "botched": Recipe(
        summary="some attempts score 0, more often for some operators and under demand",
        speciality=0.12,
        attention=0.2,
        botch=0.15,
    ),
}
