"""Which changes to its mission a service can take."""

from dataclasses import fields

from assist_common.errors import InputError
from assist_common.mission.model import Mission

_LIVE = ("rovers", "operators", "help", "record", "escalation")
_IN_THE_JOURNAL = ("seed", "policy", "policy_settings")
_NEW_FOLDER = "change it back, or give a new state folder and name the old one in `start_from`"


def check_servable(mission: Mission) -> None:
    if mission.recoveries:
        raise InputError("recoveries: a service does not end; remove this key")


def check_restart(old: Mission, new: Mission) -> None:
    """Raise unless `new` can carry on from what `old` stored."""
    for key in _IN_THE_JOURNAL:
        if getattr(old, key) != getattr(new, key):
            raise InputError(f"{key}: differs from what the service has stored; {_NEW_FOLDER}")
    if bool(old.simulated_rovers) != bool(new.simulated_rovers):
        raise InputError(
            "rovers: the first or last simulated rover changes the service's clock; mark a real "
            f"robot with `external: true`, or else {_NEW_FOLDER}"
        )


def check_reload(old: Mission, new: Mission) -> None:
    """Raise unless a running service can go from `old` to `new`."""
    check_restart(old, new)
    fixed = [field.name for field in fields(Mission) if field.name not in _LIVE]
    for key in fixed:
        if getattr(old, key) != getattr(new, key):
            raise InputError(f"{key}: cannot change live; change it back, or restart the service")
    if old.simulated_rovers != new.simulated_rovers:
        raise InputError(
            "rovers: a simulated rover cannot change live; change it back, or restart the service"
        )
