"""A policy's numbers, as a supervisor would say them."""

_MINUTES_FROM_S = 120
_HOPELESS_S = 86_400


def expectation(productivity: float, task_type: str) -> str:
    """Productivity is score a second, so its inverse is the time that a full score takes."""
    task = task_type.replace("_", " ")
    if not productivity > 1 / _HOPELESS_S:
        return f"no success is expected on {task}"
    time_s = 1 / productivity
    time = f"{time_s / 60:.0f} min" if time_s >= _MINUTES_FROM_S else f"{max(time_s, 1):.0f} s"
    return f"a success on {task} takes them about {time}"
