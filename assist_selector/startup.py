"""Open a selector: a new journal, or one that a killed selector left."""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from assist_common.errors import InputError
from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import Mission
from assist_common.records import FORMAT_VERSION, Decision, RunInfo
from assist_common.terminal import say
from assist_selector import repair
from assist_selector.entries import Relearned
from assist_selector.journal import FILE_NAME, Journal, JournalDamagedError, read_journal
from assist_selector.ledger import Announcement, is_announced
from assist_selector.lessons import encode_lessons, sensed_s, stored_revision, stored_settings
from assist_selector.physiology import due_s, without_readings
from assist_selector.policies import compiled
from assist_selector.policies.base import Lesson
from assist_selector.policies.registry import is_compiled, make_policy, revision_of
from assist_selector.prior import carried_over
from assist_selector.progress import read_progress
from assist_selector.salvage import fault_of
from assist_selector.selector import Selector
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
    warn: Callable[[str], None] = say,
) -> Selector:
    """`prior` gives the lessons to start from; it is called only for a new journal.

    A `service` may have changed its name and its operators since the journal began. A journal that
    is damaged or missing is rebuilt.
    """

    def new_info() -> RunInfo:
        lessons = carried_over(prior(), mission, service=service, warn=warn)
        return replace(_info(mission), prior_lessons=encode_lessons(lessons))

    def opened() -> Selector:
        state = _resumed(mission, path, new_info)
        if state.info and (changed := _changed(state, _info(mission), service)):
            raise InputError(
                f"{path}: belongs to another mission ({changed}); undo that, or give a new folder"
            )
        selector = Selector(mission, state, Journal(path, synced=synced), announce)
        try:
            if state.info is None:
                selector.commit(new_info())
            _note_revision(selector)
            announce_again(selector, announce, service=service)
        except JournalDamagedError:
            selector.journal.close()
            raise
        return selector

    if is_compiled(mission.policy):
        compiled.load_in_background()
    path = folder / FILE_NAME
    try:
        selector = opened()
    except JournalDamagedError as error:
        repair.rebuild(path, f"is damaged ({error.cause})", new_info)
        selector = opened()
    selector.damage = repair.damage(folder)
    return selector


def announce_again(
    selector: Selector, announce: Callable[[Announcement], None], *, service: bool
) -> None:
    """A service leaves out indicator values that are due, or whose age it cannot tell."""
    before_s = due_s(selector.mission, time.time())
    undated_s = selector.journal.oldest_reading_s()
    for entry in selector.journal.latest(REPEATED):
        if service and isinstance(entry, Decision) and (sensed_s(entry) or undated_s) < before_s:
            announce(without_readings(entry))
        elif is_announced(entry):
            announce(entry)


def _info(mission: Mission) -> RunInfo:
    settings = dict(mission.policy_settings)
    if (revision := revision_of(mission.policy)) > 1:
        settings["revision"] = revision
    return RunInfo(
        format_version=FORMAT_VERSION,
        name=mission.name,
        sim_time=bool(mission.simulated_rovers),
        seed=mission.seed,
        policy=mission.policy,
        policy_settings=json.dumps(settings, sort_keys=True),
    )


def _resumed(mission: Mission, path: Path, new_info: Callable[[], RunInfo]) -> SelectorState:
    """With a snapshot only the journal's end is read. `Upkeep` checks the rest."""
    blank = SelectorState(mission, make_policy(mission.policy, mission.policy_settings))
    known, state = read_snapshot(path.parent, blank)
    if not known and (fault := fault_of(path)):
        repair.rebuild(path, fault, new_info)
    state.follow(mission)
    for entry in read_journal(path, after=known) if path.exists() else ():
        try:
            state.apply(entry)
        except KeyError as error:
            raise JournalDamagedError(path, f"it lacks the request {error}") from None
        known += 1
    if known < (expected := read_progress(path.parent).entries):
        raise JournalDamagedError(path, f"it ends after {known} of its {expected} entries")
    return state


def _note_revision(selector: Selector) -> None:
    """An earlier revision's lessons have just been learned by today's."""
    state, revision = selector.state, revision_of(selector.mission.policy)
    last = selector.journal.last_relearned()
    if state.info and (was := last.revision if last else stored_revision(state.info)) != revision:
        relearned = Relearned(
            stamp_s=state.latest_s,
            revision=revision,
            decisions=state.decisions,
            lessons=state.lessons,
            reason=f"the policy had revision {was} then, and has {revision} now",
        )
        selector.commit(relearned)


def _changed(state: SelectorState, info: RunInfo, service: bool) -> str:
    for key in (
        ("seed", "policy", "sim_time") if service else ("seed", "policy", "sim_time", "name")
    ):
        if (was := getattr(state.info, key)) != getattr(info, key):
            return f"its {key} was {was!r:.100}"
    if state.info and (was := stored_settings(state.info)) != stored_settings(info):
        return f"its policy_settings were {json.dumps(was):.100}"
    strangers = sorted(state.operators.keys() - state.team.keys() - {APPRENTICE})
    return f"it has the operator {strangers[0]}" if strangers and not service else ""
