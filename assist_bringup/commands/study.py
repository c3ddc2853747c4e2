"""`assist study`: one sitting of a human subject, or a dry run with simulated subjects."""

import argparse
from dataclasses import replace
from pathlib import Path

from assist_bringup.commands import options
from assist_bringup.processes import plan, running
from assist_bringup.processes.process_list import Parameters, Process
from assist_bringup.runtime.display import has_display
from assist_common.errors import InputError
from assist_common.mission.sources import Source
from assist_common.terminal import say
from assist_common.yaml_file import read_settings
from assist_data.output import numbered_folder
from assist_study.protocol import folder
from assist_study.protocol.drawing import sitting_mission
from assist_study.protocol.enrolment import enrol, open_study
from assist_study.protocol.model import Protocol, Subject
from teleop_ui.web.access import Site
from teleop_ui.web.users import invite

MAX_SIMULATED = 999


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", nargs="?", type=Path, metavar="STUDY", help="a study file; default: the paper's")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder of the whole study")
    add("--subject", metavar="ID", help="a pseudonym, to start or resume; default: the next sNNN")
    add("--sources", type=Path, metavar="FILE", help="a YAML list of this seat's sensors")
    add("--simulated", type=int, metavar="N", help="a dry run, with N simulated subjects in turn")
    add("--speed", type=float, metavar="X", help="times real time, for a dry run")
    options.add_web_options(parser)


def run(args: argparse.Namespace) -> int:
    _check(args)
    if web := options.web_site(args):
        web.url()  # Before anybody is enrolled.
    sources = read_settings(tuple[Source, ...], args.sources) if args.sources else ()
    out = args.out.resolve()
    protocol = open_study(out, args.study)
    if args.simulated is None:
        subject = enrol(out, protocol, args.subject, simulated=False)
        return _sit(out, protocol, subject, sources, None, web)
    for number in range(1, args.simulated + 1):
        subject = enrol(out, protocol, f"sim_{number:03d}", simulated=True)
        if status := _sit(out, protocol, subject, (), args.speed, None):
            return status
    return 0


def _check(args: argparse.Namespace) -> None:
    if args.simulated is None:
        if args.speed is not None:
            raise InputError("--speed: a human subject sits in real time; use it with --simulated")
        if not (args.web or has_display()):
            raise InputError("a subject needs a display or --web; for a dry run use --simulated N")
    elif args.subject or args.sources or args.web:
        raise InputError("--subject, --sources and --web are for human subjects, not for a dry run")
    elif not 1 <= args.simulated <= MAX_SIMULATED:
        raise InputError(f"--simulated: expected 1 to {MAX_SIMULATED}, found {args.simulated}")
    elif args.speed is not None and not plan.MIN_SPEED <= args.speed <= plan.MAX_SPEED:
        raise InputError(f"--speed: expected {plan.MIN_SPEED:g} to {plan.MAX_SPEED:g}")


def _sit(
    out: Path,
    protocol: Protocol,
    subject: Subject,
    sources: tuple[Source, ...],
    speed: float | None,
    web: Site | None,
) -> int:
    home, trials = out / subject.id, protocol.study.trials
    who = f"simulated subject {subject.id}" if subject.simulated else f"subject {subject.id}"
    with folder.locked(home, wait=False) as held:
        if not held and not subject.simulated:
            raise InputError(f"{home}: {who} is sitting now; end that sitting, or name another")
        done = _trials_done(home)
        if not held or done == trials:
            say(
                f"{who} has finished all {trials} trials" if held else f"{who} is sitting elsewhere"
            )
            return 0
        say(f"{who} resumes after {done} of {trials} trials" if done else f"{who} starts")
        mission = sitting_mission(protocol.study, subject, sources)
        runtime = running.runtime_for(mission)
        sitting = numbered_folder(home, folder.SITTING)
        console: Parameters | None = None if subject.simulated or web else {"operator": subject.id}
        processes = plan.prepare_run(mission, sitting, speed=speed, console=console, web=web)
        if web:
            say(f"give {who} this link: {invite(sitting, web.url(), subject.id, 'operator')}")
        status = running.run_processes([*map(_conducted, processes)], sitting, runtime)
        running.write_results(sitting)
        done = _trials_done(home)
    again = "the same command" if subject.simulated else f"--subject {subject.id}"
    cure = "" if done == trials else f"; resume with {again}"
    say(f"{who} has finished {done} of {trials} trials{cure}")
    return status or int(done < trials)


def _trials_done(home: Path) -> int:
    progress = folder.progress_in(folder.sittings(home))
    for note in progress.notes:
        say(note)
    return len(progress.finished)


def _conducted(process: Process) -> Process:
    if process.node != "executive":
        return process
    return replace(process, name="conductor", node="conductor")
