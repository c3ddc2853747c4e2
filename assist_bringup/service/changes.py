"""Which changes to its mission a service can take, and how they are told."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from assist_common.errors import InputError
from assist_common.mission.enrolled import refuse_agents_keys
from assist_common.mission.escalation import SECRET_KEYS
from assist_common.mission.model import Mission
from assist_common.settings import unparse

_LIVE = ("rovers", "operators", "removed", "help", "record", "escalation", "sites", "sign_in")
_IN_THE_JOURNAL = ("seed", "policy", "policy_settings")
_NEW_FOLDER = "change it back, or give a new state folder and name the old one in `start_from`"
_MEMBERS = {"rovers": "robot", "operators": "operator"}


def check_servable(mission: Mission) -> None:
    if mission.recoveries:
        raise InputError("recoveries: a service does not end; remove this key")
    refuse_agents_keys(mission)


def check_whole(old_text: bytes, new_text: bytes) -> None:
    """A file that was cut off at a line is still good YAML, whose missing keys take defaults."""
    if old_text.startswith(new_text) and old_text[len(new_text) :].strip():
        raise InputError(
            "it is only the start of the file that was last read, so it seems to be cut off; "
            "mend it, or if you meant to shorten it, end it with the line `# end`"
        )


def check_restart(old: Mission, new: Mission) -> None:
    """Raise unless `new` can carry on from what `old` stored."""
    for key in _MEMBERS:
        kept = {*new.removed, *(member.id for member in getattr(new, key))}
        if missing := [member.id for member in getattr(old, key) if member.id not in kept]:
            ids = ", ".join(missing)
            raise InputError(
                f"{key}: {ids} would be dropped; if the file is cut off, mend it, and if you "
                f"mean this, add `removed: [{ids}]`"
            )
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


def describe(old: Mission, new: Mission) -> str:
    """Every difference, on one line. The webhook's address is a secret, and is not shown."""
    before, after = unparse(old), unparse(new)
    changes = []
    for key, noun in _MEMBERS.items():
        was, now = ({each["id"]: each for each in side.pop(key)} for side in (before, after))
        changes += [f"REMOVED {noun} {name}" for name in was if name not in now]
        changes += [f"added {noun} {name}" for name in now if name not in was]
        for name in filter(was.__contains__, now):
            changes += _differences(f"{key}.{name}", was[name], now[name])
    for key in after:
        if key != "removed":
            changes += _differences(key, before[key], after[key])
    return "; ".join(changes) or "nothing changed"


def _differences(key: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(f"{key}[{number}]", *pair)
    elif isinstance(old, dict) or isinstance(new, dict):
        old, new = old or {}, new or {}
        for name in old | new:
            yield from _differences(f"{key}.{name}", old.get(name), new.get(name))
    elif key.partition("[")[0] in [f"escalation.{secret}" for secret in SECRET_KEYS]:
        yield f"{key}: {'changed' if new else 'REMOVED'}"
    else:
        yield f"{key}: {old!s:.200} -> {new!s:.200}"
