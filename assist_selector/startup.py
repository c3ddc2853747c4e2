"""Open a selector: a new journal, or one that a killed selector left."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.records import FORMAT_VERSION, RunInfo
from assist_selector.journal import FILE_NAME, Journal, read_info, read_journal
from assist_selector.lessons import encode_lessons, stored_settings
from assist_selector.policies.adaptive import REVISION
from assist_selector.policies.base import Lesson
from assist_selector.policies.registry import make_policy, with_revision
from assist_selector.selector import Announcement, Selector
from assist_selector.snapshot import read_snapshot
from assist_selector.state import SelectorState

REPEATED = 400  # The last entries may have been stored but not announced.


def open_selector(
    mission: Mission,
    folder: Path,
    announce: Callable[[Announcement], None],
    prior: Callable[[], Iterable[Lesson]] = list,
    *,
    service: bool = False,
    synced: bool = False,
) -> Selector:
    """`prior` gives the lessons to start from; it is called only for a new journal.

    A `service` may have changed its name and its operators since the journal began.
    """
    path = folder / FILE_NAME
    settings = with_revision(mission.policy, mission.policy_settings, _revision(path))
    info = RunInfo(
        format_version=FORMAT_VERSION,
        name=mission.name,
        sim_time=bool(mission.simulated_rovers),
        seed=mission.seed,
        policy=mission.policy,
        policy_settings=json.dumps(settings, sort_keys=True),
    )
    state = SelectorState(mission, make_policy(mission.policy, settings))
    if path.exists():
        state = _resumed(mission, state, path)
    if state.info and (changed := _changed(state, info, service)):
        raise InputError(
            f"{path}: belongs to another mission ({changed}); undo that, or give a new folder"
        )
    selector = Selector(mission, state, Journal(path, synced=synced), announce)
    if state.info is None:
        selector.commit(replace(info, prior_lessons=encode_lessons(prior())))
    for entry in selector.journal.latest(REPEATED):
        if isinstance(entry, Announcement):
            announce(entry)
    return selector


def _revision(path: Path) -> Any:
    """A journal carries on with the revision of the policy that began it."""
    info = read_info(path) if path.exists() else None
    return stored_settings(info).get("revision", REVISION) if info else REVISION


def _resumed(mission: Mission, blank: SelectorState, path: Path) -> SelectorState:
    known, state = read_snapshot(path.parent, blank)
    state.follow(mission)
    for entry in read_journal(path, after=known):
        try:
            state.apply(entry)
        except KeyError as error:
            raise InputError(
                f"{path}: the journal is damaged: it lacks the request {error}. Start a new run"
            ) from None
    return state


def _changed(state: SelectorState, info: RunInfo, service: bool) -> str:
    for key in ("seed", "policy", "sim_time", *["name"] * (not service)):
        if (was := getattr(state.info, key)) != getattr(info, key):
            return f"its {key} was {was!r:.100}"
    if state.info and (was := stored_settings(state.info)) != stored_settings(info):
        return f"its policy_settings were {json.dumps(was):.100}"
    strangers = sorted(state.operators.keys() - state.team.keys())
    return f"it has the operator {strangers[0]}" if strangers and not service else ""
