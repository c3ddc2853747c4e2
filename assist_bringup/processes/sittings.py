"""Run the sittings that a subject, or a team, has left."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from assist_bringup.processes import plan, running
from assist_bringup.processes.process_list import Process, once_listening
from assist_common.errors import InputError
from assist_common.mission.model import Mission
from assist_common.mission.sources import Source
from assist_common.records import Event
from assist_common.stops.rules import SUPERVISOR
from assist_common.terminal import say
from assist_data.output import numbered_folder
from assist_server.accounts.access import Endpoint
from assist_server.accounts.logins import LOGINS_FILE
from assist_server.accounts.users import USERS_FILE, invite
from assist_study.protocol import folder
from assist_study.protocol.drawing import sitting_mission
from assist_study.protocol.erasure import empty, lacks_consent
from assist_study.protocol.events import Kind, append_event
from assist_study.protocol.model import Protocol, Team
from assist_study.protocol.schedule import mission_for, next_part


def sit(
    out: Path,
    protocol: Protocol,
    team: Team,
    *,
    sources: Sequence[tuple[Source, ...]] = (),
    speed: float | None = None,
    web: Endpoint | None = None,
) -> int:
    """The exit status is 0 once nothing is left."""
    home, trials = out / team.id, protocol.study.trials
    kind = "team" if team.policies else "subject"
    who = f"simulated {kind} {team.id}" if team.simulated else f"{kind} {team.id}"
    sensors = {member.id: each for member, each in zip(team.members, sources, strict=False)}
    with folder.locked(home, wait=False) as held:
        if not held and not team.simulated:
            raise InputError(f"{home}: {who} is sitting now; end that sitting, or name another")
        progress = _progress(home)
        part, done = next_part(protocol, team, progress), progress.trials_done
        if not held or part is None:
            say(
                f"{who} has finished all {trials} trials" if held else f"{who} is sitting elsewhere"
            )
            return 0
        say(f"{who} resumes after {done} of {trials} trials" if done else f"{who} starts")
        base, status, last = sitting_mission(protocol.study, team, sensors), 0, None
        while part and not status:
            mission = mission_for(protocol, team, part, progress, base)
            status, last = _run(mission, home, last, speed, web)
            if not folder.is_home(home) or lacks_consent(home, protocol):
                empty(home)
                say(f"{who} did not consent or withdrew, so all that was recorded has been erased")
                return status or 1
            running.write_results(last, status)
            before, progress = part, _progress(home)
            part = next_part(protocol, team, progress)
            if progress.leaving and progress.leaving.kind == Kind.WITHDRAWN:
                say(f"{who} has left the study, and chose to leave their data")
                return status or 1
            if part == before:
                status = status or 1
    again = "the same command" if team.simulated else f"--subject {team.id}"
    cure = f"; resume with {again}" if part else ""
    say(f"{who} has finished {progress.trials_done} of {trials} trials{cure}")
    return status


def _run(
    mission: Mission, home: Path, last: Path | None, speed: float | None, web: Endpoint | None
) -> tuple[int, Path]:
    """The links of the `last` sitting stay good, so a team's pages carry on by themselves."""
    runtime = running.runtime_for(mission)
    sitting, first = numbered_folder(home, folder.SITTING), mission.operators[0]
    console = None if first.simulated or web else {"operator": first.id}
    processes = plan.prepare_run(mission, sitting, speed=speed, console=console, web=web)
    if web and last:
        for name in (USERS_FILE, LOGINS_FILE):
            shutil.copy(last / name, sitting)
    elif web:
        url = web.url()
        links = [
            f"give subject {member.id} this link: {invite(sitting, url, member.id, 'operator')}"
            for member in mission.operators
        ]
        own = f"the experimenter's link: {invite(sitting, url, SUPERVISOR, 'supervisor')}"
        processes = once_listening(processes, *links, own)
    elif folder.progress_in(folder.sittings(home)).paused:
        append_event(
            sitting, Event(kind=Kind.RESUME, text="This sitting has no experimenter's page")
        )
    return running.run_processes([*map(_conducted, processes)], sitting, runtime), sitting


def _progress(home: Path) -> folder.Progress:
    progress = folder.progress_in(folder.sittings(home))
    for note in progress.notes:
        say(note)
    return progress


def _conducted(process: Process) -> Process:
    if process.node == "physio_bridge":
        return replace(process, parameters={**process.parameters, "study": True})
    if process.node != "executive":
        return process
    return replace(process, name="conductor", node="conductor")
