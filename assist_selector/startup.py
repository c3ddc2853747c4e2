"""Open a selector: a new journal, or one that a killed selector left."""

import json
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.records import FORMAT_VERSION, Decision, Outcome, RunInfo
from assist_selector.journal import FILE_NAME, Journal, read_journal
from assist_selector.lessons import encode_lessons
from assist_selector.policies.base import Lesson
from assist_selector.policies.registry import make_policy
from assist_selector.selector import Selector
from assist_selector.state import SelectorState

REPEATED = 200  # The last entries may have been stored but not announced.


def open_selector(
    mission: Mission,
    folder: Path,
    announce: Callable[[Decision | Outcome], None],
    prior: Callable[[], Iterable[Lesson]] = list,
) -> Selector:
    """`prior` gives the lessons to start from; it is called only for a new journal."""
    path = folder / FILE_NAME
    info = RunInfo(
        format_version=FORMAT_VERSION,
        name=mission.name,
        sim_time=bool(mission.simulated_rovers),
        seed=mission.seed,
        policy=mission.policy,
        policy_settings=json.dumps(mission.policy_settings, sort_keys=True),
    )
    state = SelectorState(mission, make_policy(mission.policy, mission.policy_settings))
    recent: deque[Decision | Outcome] = deque(maxlen=REPEATED)
    other_mission = InputError(f"{path}: belongs to another mission; give a new folder as `out`")
    for entry in read_journal(path) if path.exists() else ():
        if isinstance(entry, RunInfo) and replace(entry, prior_lessons="") != info:
            raise other_mission
        try:
            state.apply(entry)
        except KeyError:
            raise other_mission from None
        if isinstance(entry, Decision | Outcome):
            recent.append(entry)
    selector = Selector(mission, state, Journal(path), announce)
    if state.info is None:
        selector.commit(replace(info, prior_lessons=encode_lessons(prior())))
    for entry in recent:
        announce(entry)
    return selector
