"""A study's own conditions: each level of a factor sets keys of the sitting's mission."""

from collections.abc import Iterator, Mapping
from typing import Any

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.settings import parse, unparse
from assist_common.states import Way
from assist_study.protocol.model import Study

INSTRUCTIONS = "instructions"  # The one key of a level that is not a mission's.
_EACH = ("operators", "rovers")
_THE_STUDYS = {
    "goals": "the study's trials take their place",
    "recoveries": "the study's trials take their place",
    "operators.id": "the study names its subjects",
    "operators.simulated": "--simulated makes a dry run",
    "operators.lambda_a": "the study's `levels` set the side tasks' rates",
    "operators.lambda_w": "the study's `levels` set the side tasks' rates",
    "rovers.id": "the study names its rover",
    "rovers.external": "the study must place its rover in the simulator",
    "record.raw_physiology": "subjects consent to it once, for the whole study",
}


def with_condition(mission: Mission, study: Study, condition: Mapping[str, str]) -> Mission:
    """What a level gives for `operators` or `rovers` holds for each of them."""
    settings, setters = unparse(mission), {"policy": "team.policies"} if study.team else {}
    for factor, level in condition.items():
        where = f"conditions.{factor}.{level}"
        given = {k: v for k, v in study.conditions[factor][level].items() if k != INSTRUCTIONS}
        for key in _keys(given):
            why = next((v for k, v in _THE_STUDYS.items() if f"{key}.".startswith(f"{k}.")), "")
            if why or setters.setdefault(key, where) != where:
                why = why or f"{setters[key]} sets it too"
                raise InputError(f"{where}.{key}: cannot be set here, since {why}; remove it")
            if key in _EACH:
                raise InputError(f"{where}.{key}: expected keys with values, which hold for each")
        settings = _merged(settings, given)
        mission = parse(Mission, settings, where)
    round_trip_s = 2 * mission.operators[0].link_delay_s
    if mission.help.modes == (Way.DRIVE,) and round_trip_s >= mission.help.drive_round_trip_s:
        raise InputError(
            f"conditions: {' with '.join(condition.values())}: no drive is offered at a round "
            f"trip of {round_trip_s:g} s; set help.drive_round_trip_s to {round_trip_s + 1:g}"
        )
    return mission


def instructions_for(study: Study, condition: Mapping[str, str]) -> str:
    own = (study.conditions[factor][level].get(INSTRUCTIONS) for factor, level in condition.items())
    return "\n\n".join([study.instructions, *map(str, filter(None, own))])


def _keys(settings: Mapping[str, Any]) -> Iterator[str]:
    for key, value in settings.items():
        below = [f".{each}" for each in _keys(value)] if isinstance(value, dict) else [""]
        yield from (f"{key}{each}".lower() for each in below)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, list) and isinstance(new, dict):
        return [_merged(each, new) for each in old]
    if isinstance(old, dict) and isinstance(new, dict):
        named = {str(key).lower() if str(key).lower() in old else key: v for key, v in new.items()}
        return old | {key: _merged(old.get(key), value) for key, value in named.items()}
    return new
