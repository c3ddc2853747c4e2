"""From a mission file and options to a mission that has been checked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.enrolled import refuse_agents_keys
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.model import Mission
from assist_common.mission.safety import refuse_unsafe
from assist_common.mission.team import Operator, Rover
from assist_common.settings import parse, suggest, unparse
from assist_selector.policies.registry import make_policy
from assist_sim.site import site_for
from assist_sim.world.build import build_of
from assist_tasks.registry import check_tasks, with_arms

USER = Operator(id="you", name="You", lambda_a=0.02, lambda_w=0.02)
MAX_ROVERS = 200
FIRST_OFFER_S = 120.0  # In the sample run, whose operator has yet to read the screen.


@dataclass(frozen=True, kw_only=True)
class Changes:
    """What the command line changes in a mission; None keeps the file's value."""

    recoveries: int | None = None
    rovers: int | None = None
    policy: str | None = None
    seed: int | None = None
    record: bool | None = None
    seat: str | None = None  # The operator at this screen: one of the mission's, or `USER`.


def load_mission(path: Path | None, changes: Changes) -> Mission:
    """The mission with the changes made, checked as far as it can be without starting."""
    first_try, path = path is None and changes.seat is not None, path or default_mission_path()
    mission = _change(read_mission(path), changes)
    if first_try:
        mission = replace(mission, help=replace(mission.help, offer_timeout_s=FIRST_OFFER_S))
    if changes.policy is not None:
        make_policy(mission.policy, mission.policy_settings)
    try:
        check_mission(mission)
        return with_arms(mission)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def check_mission(mission: Mission) -> None:
    """What only some missions have is imported only for them, which keeps `assist check` quick."""
    refuse_unsafe(mission)
    refuse_agents_keys(mission)
    check_tasks(mission)
    if mission.sign_in:
        from assist_server.accounts.provider import client_secret

        client_secret(mission.sign_in)
    make_policy(mission.policy, mission.policy_settings)
    if mission.apprentice and mission.apprentice.model:
        from assist_learning.apprentice.policy import read_apprentice

        read_apprentice(mission.apprentice.model)
    if mission.start_from:
        from assist_selector.prior import starting_lessons

        try:
            starting_lessons(mission)
        except InputError as error:
            raise InputError(f"start_from: {error}") from None
    if mission.simulated_rovers:
        site_for(mission)
    for rover in mission.simulated_rovers:
        build_of(rover)


def check_runnable(mission: Mission) -> None:
    """Only a service takes agents."""
    if remote := next((rover.id for rover in mission.rovers if rover.remote), None):
        raise InputError(f"rovers: {remote} comes by agent, so it needs assist serve")
    if not mission.rovers:
        raise InputError("rovers: a run needs one; list it, or use assist serve and add it later")


def mission_warnings(mission: Mission) -> Iterator[str]:
    """What is allowed, but is probably a mistake."""
    for key in ("rovers", "operators"):
        first: dict[str, str] = {}
        for entry in getattr(mission, key):
            if (other := first.setdefault(entry.id.lower(), entry.id)) != entry.id:
                yield (
                    f"{key}: {other} and {entry.id} differ only by letter case, so a spreadsheet "
                    "or a reader will take them for one; rename one"
                )


def _change(mission: Mission, changes: Changes) -> Mission:
    if changes.policy is not None and changes.policy.lower() != mission.policy.lower():
        mission = replace(mission, policy=changes.policy, policy_settings={})
    if changes.record is not None:
        mission = replace(mission, record=replace(mission.record, bag=changes.record))
    if changes.rovers is not None:
        mission = replace(mission, rovers=_fleet(mission.rovers, changes.rovers))
    if changes.seat is not None:
        mission = _seat(mission, changes.seat)
        mission = replace(mission, help=replace(mission.help, wait_for_newcomers=True))
    numbers = {"recoveries": changes.recoveries, "seed": changes.seed}
    return parse(Mission, unparse(mission) | {k: v for k, v in numbers.items() if v is not None})


def _fleet(rovers: tuple[Rover, ...], count: int) -> tuple[Rover, ...]:
    """The first `count` rovers, adding copies of the last under the next free ids."""
    if not 1 <= count <= MAX_ROVERS:
        raise InputError(f"rovers: expected a number from 1 to {MAX_ROVERS}, found {count}")
    taken = {rover.id for rover in rovers}
    ids = (f"rover_{number}" for number in range(len(rovers) + 1, 2 * count + 1))
    return (*rovers, *(replace(rovers[-1], id=i) for i in ids if i not in taken))[:count]


def _seat(mission: Mission, seat: str) -> Mission:
    if seat == USER.id and all(operator.id != seat for operator in mission.operators):
        return replace(mission, operators=(*mission.operators, USER))
    humans = [operator.id for operator in mission.operators if not operator.simulated]
    if seat not in humans:
        cure = suggest(seat, {*humans, USER.id} - {seat}) if seat != USER.id else "rename it"
        raise InputError(f"operator {seat} is not a human operator of this mission; {cure}")
    return mission
